//! Turns a written schema into a checked one: finds its type, and checks which keys it may have.

use toolroute_model::format::Format;
use toolroute_model::pattern::{MAX_SET_BYTES, Pattern, PatternError};
use toolroute_model::schema::{Kind, Schema};
use toolroute_model::words;

use super::Checker;
use crate::diagnostic::Span;
use crate::written::{self, Additional, Bound, Field, SchemaForm, Spanned};

/// rustc gives up on types that nest much deeper.
const MAX_DEPTH: usize = 32;

/// The keys that say where an argument travels.
pub const WIRE_KEYS: [&str; 8] = [
    "in",
    "wire",
    "style",
    "explode",
    "fixed",
    "from",
    "contentTypeOf",
    "filenameOf",
];

/// Where in a catalog a schema stands.
#[derive(Clone, Copy, PartialEq)]
pub enum Position {
    /// Directly under `types`. Its properties may become arguments.
    Type,
    Argument,
    Property,
    /// An element, a map's value or a branch.
    Inner,
    /// An entry of a condition, which narrows a value that has a schema elsewhere.
    Condition,
}

impl Checker<'_> {
    pub(super) fn schema(&mut self, form: Option<&SchemaForm>, position: Position) -> Schema {
        match form {
            None => Schema::default(),
            Some(SchemaForm::Word(word)) => Schema::of(self.kind(word).unwrap_or_default()),
            Some(SchemaForm::Keys(written)) if self.schema_depth == MAX_DEPTH => {
                let rule = format!("a schema nests at most {MAX_DEPTH} levels");
                self.diagnostics
                    .error(written.at.whole, rule, "end it sooner with `any`");
                Schema::default()
            }
            Some(SchemaForm::Keys(written)) => {
                self.schema_depth += 1;
                let schema = self.schema_with_keys(written, position, None);
                self.schema_depth -= 1;
                schema
            }
        }
    }

    pub(super) fn kind(&mut self, word: &Spanned<String>) -> Option<Kind> {
        let kind = Kind::from_word(&word.value);
        if !matches!(kind, Kind::Named(_)) || self.written_types.contains_key(word.value.as_str()) {
            return Some(kind);
        }
        let known = Kind::BUILT_IN.iter().chain(self.written_types.keys());
        let usual = match word.value.as_str() {
            "int" | "i32" | "i64" | "u32" | "u64" | "long" => Some("write `integer`"),
            "str" | "text" => Some("write `string`"),
            "bool" => Some("write `boolean`"),
            "float" | "double" | "f64" => Some("write `number`"),
            "list" => Some("write `{ type: array, items: … }`"),
            "map" | "dict" => Some("write `{ type: object, additionalProperties: … }`"),
            "null" => Some("add `nullable: true` to the other type, or write `const: null`"),
            word if word.ends_with('?') => Some("write `{ type: …, optional: true }`"),
            word if Format::WORDS.contains(&word) => {
                Some("that is a format; write `{ type: string, format: … }`")
            }
            _ => None,
        };
        let help = usual
            .map(str::to_owned)
            .or_else(|| self.diagnostics.suggest(&word.value, known));
        let help = help.unwrap_or_else(|| {
            format!(
                "declare it under `types`, or use {}",
                words::list(Kind::BUILT_IN, "or")
            )
        });
        self.diagnostics.error(
            word.span,
            format!("`{}` is not a type", words::clip(&word.value)),
            help,
        );
        None
    }

    /// `inherited` gives the type and the format of a schema that states none.
    pub(super) fn schema_with_keys(
        &mut self,
        written: &written::Schema,
        position: Position,
        inherited: Option<&Schema>,
    ) -> Schema {
        let errors = self.diagnostics.errors();
        let stated = written.kind.spanned().and_then(|word| self.kind(word));
        let stated = stated.or_else(|| Some(inherited?.kind.clone()));
        let number = |field: &Field<Bound>| field.get().map(|bound| bound.0);
        let inner = if position == Position::Type {
            Position::Argument
        } else {
            Position::Property
        };
        let mut schema = Schema {
            kind: stated.clone().unwrap_or_default(),
            description: written.description.get().cloned(),
            optional: written.optional.is_true(),
            nullable: written.nullable.is_true(),
            private: written.private.is_true(),
            on_request: written.on_request.is_true(),
            format: written.format.word().or_else(|| inherited?.format),
            pattern: written
                .pattern
                .spanned()
                .and_then(|pattern| self.compile_pattern(pattern)),
            min_length: written.min_length.get().copied(),
            max_length: written.max_length.get().copied(),
            minimum: number(&written.minimum),
            maximum: number(&written.maximum),
            exclusive_minimum: number(&written.exclusive_minimum),
            exclusive_maximum: number(&written.exclusive_maximum),
            multiple_of: number(&written.multiple_of),
            items: written
                .items
                .get()
                .map(|items| self.schema(Some(items), Position::Inner).into()),
            min_items: written.min_items.get().copied(),
            max_items: written.max_items.get().copied(),
            unique_items: written.unique_items.is_true(),
            properties: (written.properties.entries().iter())
                .map(|(name, form)| (name.value.clone(), self.schema(form.as_ref(), inner)))
                .collect(),
            additional_properties: match written.additional_properties.get() {
                None | Some(Additional::Flag(false)) => None,
                Some(Additional::Flag(true)) => Some(Box::default()),
                Some(Additional::Schema(form)) => {
                    Some(self.schema(Some(form), Position::Inner).into())
                }
            },
            min_properties: written.min_properties.get().copied(),
            max_properties: written.max_properties.get().copied(),
            one_of: self.branches(&written.one_of),
            any_of: self.branches(&written.any_of),
            place: written.place.word(),
            wire: written.wire.get().cloned(),
            style: written.style.word().unwrap_or_default(),
            explode: written.explode.get().copied(),
            from: written.from.spanned().map(|from| self.key_id(from)),
            content_type_of: written.content_type_of.get().cloned(),
            filename_of: written.filename_of.get().cloned(),
            ..Schema::default()
        };
        // A condition that names no members says nothing about them.
        if position == Position::Condition
            && schema.kind == Kind::Object
            && (schema.properties.is_empty() && schema.branches().is_empty())
            && written.additional_properties.is_absent()
        {
            schema.additional_properties = Some(Box::default());
        }
        self.listed_values(written, &mut schema);
        let has_kind = stated.is_some() || written.kind.is_absent() && self.may_omit_type(written);
        if has_kind {
            self.check_keys_apply(written, &schema, position);
        }
        self.check_union(written, &schema);
        if has_kind && self.diagnostics.errors() == errors {
            self.check_bounds(written, &schema);
        }
        let is_sound = has_kind && self.diagnostics.errors() == errors;
        self.stated_values(written, &mut schema, is_sound);
        schema
    }

    fn may_omit_type(&mut self, written: &written::Schema) -> bool {
        let absent = [
            written.one_of.is_absent(),
            written.any_of.is_absent(),
            written.values.is_absent(),
            written.constant.is_absent(),
            written.fixed.is_absent(),
            written.from.is_absent(),
        ];
        if absent.contains(&false) {
            return true;
        }
        let likely = written
            .at
            .keys
            .iter()
            .find_map(|(key, _)| kinds_of(key).first())
            .unwrap_or(&"string");
        self.diagnostics.error(
            written.at.whole,
            "a schema needs a `type`",
            format!("add one, such as `type: {likely}`"),
        );
        false
    }

    fn check_keys_apply(&mut self, written: &written::Schema, schema: &Schema, position: Position) {
        let kind = schema.kind.as_str();
        for &(key, span) in &written.at.keys {
            let is_wire_key = WIRE_KEYS.contains(&key);
            let suits_a_named_type = is_wire_key
                || [
                    "type",
                    "description",
                    "optional",
                    "nullable",
                    "private",
                    "on_request",
                    "default",
                    "rust",
                ]
                .contains(&key);
            let kinds = match (key, schema.format) {
                ("format", Some(Format::Uint64)) => &["integer"],
                ("format", None) => continue,
                _ => kinds_of(key),
            };
            let (rule, help) = if is_wire_key && position != Position::Argument {
                (
                    format!("`{key}` belongs to a top-level argument"),
                    "remove it; a nested value travels inside its argument".into(),
                )
            } else if key == "rust" && position != Position::Type {
                (
                    "`rust` belongs to a named type".into(),
                    "move this schema under `types`, and write its name here".into(),
                )
            } else if matches!(key, "optional" | "default" | "on_request")
                && !matches!(position, Position::Argument | Position::Property)
            {
                (
                    format!("`{key}` belongs to a property"),
                    "move it to the property that has this schema".into(),
                )
            } else if matches!(schema.kind, Kind::Named(_)) && !suits_a_named_type {
                (
                    format!("`{key}` cannot stand beside a named type"),
                    format!("move it into `{kind}`, or write the schema out here"),
                )
            } else if !kinds.is_empty() && !kinds.contains(&kind) {
                (
                    format!("`{key}` does not apply to `{kind}`"),
                    misapplied(key, kind, kinds),
                )
            } else if !schema.branches().is_empty()
                && ["properties", "additionalProperties", "items"].contains(&key)
            {
                (
                    format!("`{key}` cannot stand beside `oneOf` or `anyOf`"),
                    "move it into each branch".into(),
                )
            } else if (!written.fixed.is_absent() || !written.from.is_absent())
                && !may_join_supplied(key, written)
            {
                (
                    format!(
                        "a value with `fixed` or `from` is no argument, so it takes no `{key}`"
                    ),
                    format!("remove `{key}`"),
                )
            } else {
                continue;
            };
            self.diagnostics.error(span, rule, help);
        }
        if schema.from.is_some() && !matches!(schema.kind, Kind::String | Kind::Any) {
            self.diagnostics.error(
                written.at.key("type"),
                "an id of the caller's key is a string",
                "remove `type`",
            );
        }
    }

    fn branches(&mut self, field: &Field<Vec<SchemaForm>>) -> Vec<Schema> {
        if let Some(empty) = field.spanned().filter(|branches| branches.value.is_empty()) {
            self.diagnostics.error(
                empty.span,
                "a union needs a branch",
                "list the schemas that the value may have",
            );
        }
        field
            .get()
            .into_iter()
            .flatten()
            .map(|form| self.schema(Some(form), Position::Inner))
            .collect()
    }

    fn check_union(&mut self, written: &written::Schema, schema: &Schema) {
        if !schema.one_of.is_empty() && !schema.any_of.is_empty() {
            self.diagnostics.error(
                written.at.key("anyOf"),
                "a schema has `oneOf` or `anyOf`, not both",
                "remove one",
            );
        }
        let forms = written
            .one_of
            .get()
            .or(written.any_of.get())
            .into_iter()
            .flatten();
        for (form, branch) in forms.zip(schema.branches()) {
            let (outer, inner) = (schema.kind.json_type(), branch.kind.json_type());
            if outer.is_some() && inner.is_some() && outer != inner {
                let rule = format!(
                    "no value is both `{}` and `{}`",
                    schema.kind.as_str(),
                    branch.kind.as_str()
                );
                self.diagnostics
                    .error(span_of(form), rule, "remove the `type` beside the union");
            }
        }
    }

    fn compile_pattern(&mut self, source: &Spanned<String>) -> Option<Pattern> {
        let was_full = self.patterns.is_full();
        let reason = match self.patterns.compile(&source.value) {
            Ok(pattern) => return Some(pattern),
            Err(PatternError::Syntax(reason)) => reason,
            Err(PatternError::TooLarge) => "it repeats too often to compile".to_owned(),
            // The pattern that passed the limit has been reported.
            Err(PatternError::SetIsFull) if was_full => return None,
            Err(PatternError::SetIsFull) => {
                let rule = format!(
                    "with this one, the catalog's patterns take more than the limit of {} MiB once compiled",
                    MAX_SET_BYTES >> 20
                );
                let help = "a counted repeat copies its class; write `+` for `{1,100}`, and add `maxLength: 100`";
                self.diagnostics.error(source.span, rule, help);
                return None;
            }
        };
        let help = "write an ECMA-262 pattern without lookaround or backreferences; bound lengths with `maxLength`";
        self.diagnostics.error(
            source.span,
            format!("this pattern cannot be enforced: {reason}"),
            help,
        );
        None
    }

    fn key_id(&mut self, from: &Spanned<String>) -> String {
        let id = from.value.strip_prefix("key.").unwrap_or_else(|| {
            let help = format!("write `from: key.{}`", words::clip(&from.value));
            self.diagnostics
                .error(from.span, "`from` names an id of the caller's key", help);
            &from.value
        });
        id.to_owned()
    }
}

pub fn span_of(form: &SchemaForm) -> Span {
    match form {
        SchemaForm::Word(word) => word.span,
        SchemaForm::Keys(keys) => keys.at.whole,
    }
}

/// The types that a keyword constrains; empty if it suits all.
fn kinds_of(key: &str) -> &'static [&'static str] {
    match key {
        "minLength" | "maxLength" => &["string", "bytes"],
        "pattern" | "format" => &["string"],
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" | "multipleOf" => {
            &["integer", "number"]
        }
        "items" | "minItems" | "maxItems" | "uniqueItems" => &["array"],
        "properties" | "additionalProperties" | "minProperties" | "maxProperties" => &["object"],
        _ => &[],
    }
}

/// The advice for a keyword that does not apply to `kind`.
fn misapplied(key: &str, kind: &str, kinds: &[&str]) -> String {
    let bounds = match kind {
        "string" | "bytes" => Some(["minLength", "maxLength"]),
        "integer" | "number" => Some(["minimum", "maximum"]),
        "array" => Some(["minItems", "maxItems"]),
        "object" => Some(["minProperties", "maxProperties"]),
        _ => None,
    };
    match bounds.and_then(|bounds| {
        bounds
            .into_iter()
            .find(|bound| key.starts_with(&bound[..3]))
    }) {
        Some(bound) => format!("did you mean `{bound}`?"),
        None => format!("remove it, or make the type {}", words::list(kinds, "or")),
    }
}

/// Whether `key` may stand beside `fixed` or `from`.
fn may_join_supplied(key: &str, written: &written::Schema) -> bool {
    match key {
        "type" | "description" | "private" | "in" | "wire" | "fixed" | "contentTypeOf"
        | "filenameOf" => true,
        "from" => written.fixed.is_absent(),
        "optional" | "nullable" | "default" => false,
        _ => written.from.is_absent(),
    }
}
