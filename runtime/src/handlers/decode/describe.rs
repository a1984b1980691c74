//! Works out the schema that a type wants in one place, and puts a value of it there.

use toolroute_model::format::Format;
use toolroute_model::json::{Json, Literal, quote};
use toolroute_model::number::Number;
use toolroute_model::pattern::Pattern;
use toolroute_model::schema::{Kind, Schema};

use super::decoder::Decoder;
use super::node::{Asked, Node, Step, Value, member_of};
use super::refusal::Cause;

/// Recursive types never end, so a description stops at this depth or after this many values.
const MAX_DEPTH: usize = 6;
const MAX_VALUES: usize = 400;

const FORMATS: [Format; 5] = [
    Format::Uuid,
    Format::DateTime,
    Format::Date,
    Format::Email,
    Format::Uri,
];

/// A time without an offset, which chrono's `NaiveDateTime` takes and no `format` describes.
const LOCAL_TIME: &str = r#""2030-01-31T09:30:00""#;
const LOCAL_TIME_PATTERN: &str = "^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}$";

#[derive(Default)]
pub(crate) struct Wanted {
    pub schema: Schema,
    /// Whether a value was found that the type accepts.
    pub is_found: bool,
    /// Whether it has a field that serde does not reveal, as under `flatten`, or one that could not be described.
    pub is_partial: bool,
}

impl Wanted {
    pub(crate) fn of(schema: Schema) -> Self {
        Self {
            schema,
            is_found: true,
            is_partial: false,
        }
    }
}

impl Decoder {
    pub(crate) fn describe(self, root: &mut Node, at: &[Step]) -> Wanted {
        let mut search = Search {
            decoder: self,
            root,
            open_structs: Vec::new(),
            remaining: MAX_VALUES,
            undescribed: 0,
            is_partial: false,
        };
        let schema = search.fill(at, 0);
        Wanted {
            is_found: search.is_accepted(at),
            is_partial: search.is_partial,
            schema,
        }
    }
}

struct Search<'a> {
    decoder: Decoder,
    root: &'a mut Node,
    /// The fields of each struct that is being described, by which a recursive one is known.
    open_structs: Vec<&'static [&'static str]>,
    remaining: usize,
    /// How many values stand as `any` in the description, although the type does not take any value.
    undescribed: usize,
    is_partial: bool,
}

impl Search<'_> {
    fn cause(&self) -> Option<Cause> {
        self.decoder
            .attempt(self.root)
            .refusal
            .map(|refusal| refusal.cause)
    }

    fn has_failed(&self, at: &[Step]) -> bool {
        self.root.get(at).is_none_or(|node| node.has_failed.get())
    }

    /// Whether the value at `at` passes, though decoding may fail elsewhere.
    fn is_accepted(&self, at: &[Step]) -> bool {
        let Some(refusal) = self.decoder.attempt(self.root).refusal else {
            return true;
        };
        if self.has_failed(at) {
            return false;
        }
        if self
            .root
            .get(at)
            .is_some_and(|node| node.asked() != Asked::Any)
        {
            return true;
        }
        // The type kept a copy, so the error may yet be this value's.
        let mut without = self.root.clone();
        without.remove(at);
        match refusal.cause {
            Cause::MissingField(_) => true,
            Cause::NoVariant => false,
            _ => self.decoder.attempt(&without).refusal == Some(refusal),
        }
    }

    fn accepts(&mut self, at: &[Step], json: &str) -> bool {
        self.root.set(at, Node::from_json(Json::assume(json)));
        self.is_accepted(at)
    }

    fn fill(&mut self, at: &[Step], depth: usize) -> Schema {
        self.root.set(at, Value::Unreadable);
        self.decoder.trace(self.root);
        let notes = self
            .root
            .get(at)
            .map(|node| (node.asked(), node.is_option.get()));
        let (asked, is_option) = notes.unwrap_or((Asked::Nothing, false));
        self.remaining = self.remaining.saturating_sub(1);
        let may_descend = depth < MAX_DEPTH && self.remaining > 0;
        let schema = match asked {
            Asked::Boolean => self.scalar(at, "true", Schema::of(Kind::Boolean)),
            Asked::Integer(least, most) => self.scalar(at, "1", integer(least, most)),
            Asked::Float => self.scalar(at, "1.5", Schema::of(Kind::Number)),
            Asked::Enum(variants) => self.choice(at, variants),
            Asked::List if may_descend => self.array(at, None, depth),
            Asked::Tuple(length) if may_descend => self.array(at, Some(length), depth),
            Asked::Struct(fields) if may_descend && !self.open_structs.contains(&fields) => {
                self.open_structs.push(fields);
                let schema = self.object(at, fields, depth);
                self.open_structs.pop();
                schema
            }
            Asked::Map if may_descend => self.map(at, depth),
            Asked::String => self.guess(at).unwrap_or(Schema::of(Kind::String)),
            _ => self.guess(at).unwrap_or_default(),
        };
        if schema.says_nothing() && !self.takes_any_value(at) {
            self.undescribed += 1;
            self.is_partial = true;
        }
        Schema {
            optional: is_option,
            ..schema
        }
    }

    fn takes_any_value(&mut self, at: &[Step]) -> bool {
        let before = self.root.clone();
        let takes_both = self.accepts(at, "1") && self.accepts(at, r#""sample""#);
        *self.root = before;
        takes_both
    }

    fn scalar(&mut self, at: &[Step], json: &str, schema: Schema) -> Schema {
        self.root.set(at, Node::from_json(Json::assume(json)));
        schema
    }

    /// The variants that are plain words. A variant with fields has no such form.
    fn choice(&mut self, at: &[Step], variants: &[&str]) -> Schema {
        let mut words: Vec<_> = variants.iter().map(|variant| quote(variant)).collect();
        words.retain(|word| self.accepts(at, word));
        let Some(first) = words.first() else {
            return Schema::default();
        };
        let values = words
            .iter()
            .filter_map(|word| Literal::new(Json::assume(word)).ok());
        self.scalar(
            at,
            first,
            Schema {
                values: values.collect(),
                ..Schema::of(Kind::String)
            },
        )
    }

    /// Tries a value of each kind, for a type that does not say what it wants.
    fn guess(&mut self, at: &[Step]) -> Option<Schema> {
        let takes_number = self.accepts(at, "1");
        if self.accepts(at, r#""sample""#) {
            return Some(Schema::of(if takes_number {
                Kind::Any
            } else {
                Kind::String
            }));
        }
        if let Some(Cause::UnknownVariant(variants)) = self.cause() {
            return Some(self.choice(at, variants));
        }
        let format = FORMATS
            .into_iter()
            .find(|format| self.accepts(at, &quote(format.describe().1)));
        if format.is_some() {
            return Some(Schema {
                format,
                ..Schema::of(Kind::String)
            });
        }
        if self.accepts(at, LOCAL_TIME) {
            return Some(Schema {
                pattern: Some(Pattern::new(LOCAL_TIME_PATTERN)),
                examples: Vec::from_iter(Literal::new(Json::assume(LOCAL_TIME))),
                ..Schema::of(Kind::String)
            });
        }
        let others = [
            ("1.5", Kind::Number),
            ("1", Kind::Integer),
            ("true", Kind::Boolean),
            (r#""1""#, Kind::String),
            ("[]", Kind::Array),
            ("{}", Kind::Any),
            ("null", Kind::Any),
        ];
        let (_, kind) = others
            .into_iter()
            .find(|(json, _)| self.accepts(at, json))?;
        let items = (kind == Kind::Array).then(Box::default);
        Some(Schema {
            items,
            ..Schema::of(kind)
        })
    }

    fn array(&mut self, at: &[Step], length: Option<usize>, depth: usize) -> Schema {
        let count = length.unwrap_or(1).min(MAX_VALUES);
        self.root
            .set(at, Value::List(vec![Value::Unreadable.into(); count]));
        let mut items: Vec<_> = (0..count)
            .map(|index| self.fill(&[at, &[Step::Item(index)]].concat(), depth + 1))
            .collect();
        if length.is_none() && !self.is_accepted(at) {
            self.root.set(at, Value::List(Vec::new()));
        }
        items.dedup();
        let item = items.pop().filter(|_| items.is_empty()).unwrap_or_default();
        Schema {
            items: Some(as_element(item)),
            min_items: length.map(|length| length as u64),
            max_items: length.map(|length| length as u64),
            ..Schema::of(Kind::Array)
        }
    }

    fn object(&mut self, at: &[Step], fields: &[&str], depth: usize) -> Schema {
        self.root.set(at, Value::Object(Vec::new()));
        let mut object = Schema::of(Kind::Object);
        let mut undescribed = Vec::new();
        for &name in fields {
            let field = member_of(at, name);
            self.root.set(&field, Value::Unreadable);
            let is_alias = matches!(self.cause(), Some(Cause::RepeatedField(_)));
            if !is_alias {
                let before = self.undescribed;
                (object.properties).insert(name.to_owned(), self.fill(&field, depth + 1));
                undescribed.extend((self.undescribed > before).then_some(name));
                self.undescribed = before;
            }
            if is_alias || !self.is_accepted(&field) {
                self.root.remove(&field);
            }
        }
        // A field with `#[serde(default)]` shows itself only by not being missed.
        for (name, schema) in &mut object.properties {
            let mut without = self.root.clone();
            without.remove(&member_of(at, name));
            self.decoder.trace(&without);
            schema.optional |= without.get(at).is_some_and(|node| !node.has_failed.get());
        }
        // The type would refuse most of what such a field's schema admits, so it is better left out.
        for name in undescribed {
            match object.properties[name].optional {
                true => drop(object.properties.shift_remove(name)),
                false => self.undescribed += 1,
            }
        }
        object
    }

    /// A map, or a struct with `flatten`, whose required fields show themselves by being missed.
    fn map(&mut self, at: &[Step], depth: usize) -> Schema {
        self.root.set(at, Value::Object(Vec::new()));
        let mut object = Schema::of(Kind::Object);
        while let Some(Cause::MissingField(name)) = self.cause()
            && self.has_failed(at)
            && !object.properties.contains_key(name)
        {
            let schema = self.fill(&member_of(at, name), depth + 1);
            object.properties.insert(name.to_owned(), schema);
        }
        let other = member_of(at, "sample_key");
        let before = self.cause();
        self.root.set(&other, Value::Unreadable);
        let after = self.cause();
        if after == before && !self.has_failed(&other) || after == Some(Cause::UnknownField) {
            self.is_partial = true;
        } else {
            object.additional_properties = Some(as_element(self.fill(&other, depth + 1)));
        }
        self.root.remove(&other);
        object
    }
}

/// An element cannot be left out, so its `Option` means null.
fn as_element(schema: Schema) -> Box<Schema> {
    Box::new(Schema {
        nullable: schema.optional,
        optional: false,
        ..schema
    })
}

fn integer(least: i128, most: i128) -> Schema {
    Schema {
        minimum: (least > i64::MIN.into()).then_some(Number::Integer(least)),
        maximum: (most < i64::MAX.into()).then_some(Number::Integer(most)),
        ..Schema::of(Kind::Integer)
    }
}
