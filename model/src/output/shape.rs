//! Keeps only what `output` declares of an answer, in one pass. Kept values keep their spelling.
//!
//! Whatever this writes must fit the published schema, and be readable by every client. A value
//! that would not is left out and named, and so is a required member that the answer lacks. Bounds
//! and listed values are not enforced here, so a new enum value of the API does not vanish.

use std::collections::HashSet;

use super::branch::{is_of_type, is_possible, nearest_branch};
use super::publish::{NOTE, is_wrapped};
use crate::json::{Json, JsonType, Malformed, Parser, push_quoted};
use crate::number::Number;
use crate::schema::{Kind, Schema, Types};
use crate::validate::Validator;
use crate::words;

/// Clients' parsers give up on values that nest much deeper.
const MAX_DEPTH: usize = 64;

/// Python refuses an integer with thousands of digits.
const MAX_NUMBER_BYTES: usize = 300;

/// This many values that do not fit are each named. After that only the first at each place is.
const MAX_NAMED: usize = 10;
/// A recursive type has endless places.
const MAX_GAPS: usize = 200;

pub struct Shaped {
    /// `None` if the answer as a whole is not of the declared type.
    pub json: Option<String>,
    pub gaps: Vec<Gap>,
    /// How many values were [unfit](Loss::Unfit), named or not.
    pub unfit_count: usize,
}

/// A place at which the result has less than `output` declares.
pub struct Gap {
    pub loss: Loss,
    /// A JSON Pointer into the API's answer.
    pub pointer: String,
    /// The same with `*` for each index and each key of a map, so that it holds none of the answer's data.
    pub place: String,
    /// The members that an [emptied](Loss::Emptied) object declares.
    pub declared: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Loss {
    /// The value is of another type, or only another branch of a union declares it.
    Unfit,
    /// A required member is absent.
    Missing,
    /// The object has members, and none that is declared.
    Emptied,
}

/// `included` are the `on_request` properties to keep.
pub fn shape(
    types: &Types,
    output: &Schema,
    included: &[&Schema],
    answer: &str,
) -> Result<Shaped, Malformed> {
    let mut shaper = Shaper {
        types,
        included,
        reserves_note: !is_wrapped(types, output),
        out: String::new(),
        gaps: Vec::new(),
        unfit_count: 0,
        path: 0,
        reported: HashSet::new(),
        seen: Vec::new(),
    };
    let mut parser = Parser::new(answer);
    let fits = shaper.value(output, &mut parser, 0)?;
    parser.finish()?;
    Ok(Shaped {
        json: fits.then_some(shaper.out),
        gaps: shaper.gaps,
        unfit_count: shaper.unfit_count,
    })
}

struct Shaper<'s> {
    types: &'s Types,
    included: &'s [&'s Schema],
    /// Whether the root's members stand beside the note, so that none may take its name.
    reserves_note: bool,
    out: String,
    gaps: Vec<Gap>,
    unfit_count: usize,
    /// A hash of the schemas around the value, which tells apart two uses of one named type.
    path: usize,
    /// The places that already have a gap of each kind.
    reported: HashSet<(usize, *const Schema, Loss)>,
    /// For each property of each open object, whether the answer has had it.
    seen: Vec<bool>,
}

impl Shaper<'_> {
    /// Records a gap in the value that is being read, or in its member `name`.
    fn report(&mut self, loss: Loss, schema: &Schema, name: Option<&str>) {
        self.unfit_count += usize::from(loss == Loss::Unfit);
        let is_first =
            self.gaps.len() < MAX_GAPS && self.reported.insert((self.path, schema, loss));
        if is_first || loss == Loss::Unfit && self.unfit_count <= MAX_NAMED {
            let pointer = name.map_or_else(String::new, |name| {
                format!("/{}", words::pointer_token(name))
            });
            self.gaps.push(Gap {
                loss,
                declared: (schema
                    .properties
                    .keys()
                    .filter(|_| loss == Loss::Emptied)
                    .cloned())
                .collect(),
                place: pointer.clone(),
                pointer,
            });
        }
    }

    fn is_asked_for(&self, member: &Schema) -> bool {
        !member.on_request
            || self
                .included
                .iter()
                .any(|included| std::ptr::eq(*included, member))
    }

    /// Shapes by the nearest branch. A member that only another possible branch declares is then
    /// not shown, although the catalog promises it, so it is named.
    fn union(&mut self, schema: &Schema, json: Json<'_>, depth: usize) -> Result<bool, Malformed> {
        let branches = schema.alternatives(self.types);
        let Some(nearest) = nearest_branch(self.types, branches.clone(), json) else {
            return Ok(false);
        };
        let names = json.members().filter_map(|(key, _)| key.as_str());
        let undeclared =
            |name: &str| nearest.describes_members() && nearest.member_schema(name).is_none();
        for name in names.filter(|name| undeclared(name)) {
            let declared = branches.iter().find_map(|branch| {
                branch
                    .properties
                    .get(&*name)
                    .filter(|_| is_possible(self.types, branch, json))
            });
            if let Some(member) = declared.filter(|member| self.is_asked_for(member)) {
                self.report(Loss::Unfit, member, Some(&name));
            }
        }
        self.value(nearest, &mut Parser::new(json.text()), depth)
    }

    /// Reads one value, and writes what is kept of it. `Ok(false)` if it does not fit, and nothing was written.
    fn value(
        &mut self,
        written: &Schema,
        parser: &mut Parser<'_>,
        depth: usize,
    ) -> Result<bool, Malformed> {
        let schema = written.resolve(self.types);
        match parser.next_type() {
            _ if depth == MAX_DEPTH => parser.value().map(|_| false),
            JsonType::Object if schema.describes_members() => {
                self.object(schema, parser, depth).map(|()| true)
            }
            JsonType::Array if schema.kind == Kind::Array && schema.branches().is_empty() => self
                .array(schema.item_schema(), parser, depth)
                .map(|()| true),
            _ => {
                let json = parser.value()?;
                let fits = if json.is_null() {
                    Validator::new(self.types).fits(written, json)
                } else if schema.branches().is_empty() {
                    is_of_type(schema, json) && is_readable(json, MAX_DEPTH - depth)
                } else {
                    return self.union(schema, json, depth);
                };
                self.out.push_str(if fits { json.text() } else { "" });
                Ok(fits)
            }
        }
    }

    fn object(
        &mut self,
        schema: &Schema,
        parser: &mut Parser<'_>,
        depth: usize,
    ) -> Result<(), Malformed> {
        self.out.push('{');
        let (start, first, mut has_others) = (self.out.len(), self.seen.len(), false);
        self.seen.resize(first + schema.properties.len(), false);
        parser.object(|name, parser| {
            let (member, step) = match schema.property_index(name) {
                Some(index) => {
                    self.seen[first + index] = true;
                    (Some(&schema.properties[index]), Step::Member(name))
                }
                None if depth == 0 && self.reserves_note && name == NOTE => (None, Step::Key(name)),
                None => (schema.additional_properties.as_deref(), Step::Key(name)),
            };
            has_others |= member.is_none();
            match member.filter(|member| self.is_asked_for(member)) {
                Some(member) => self.child(member, parser, depth, start, step),
                None => parser.value().map(drop),
            }
        })?;
        for (index, (name, member)) in schema.properties.iter().enumerate() {
            if !self.seen[first + index] && member.is_required() && self.is_asked_for(member) {
                self.report(Loss::Missing, member, Some(name));
            }
        }
        if has_others && !schema.properties.is_empty() && !self.seen[first..].contains(&true) {
            self.report(Loss::Emptied, schema, None);
        }
        self.seen.truncate(first);
        self.out.push('}');
        Ok(())
    }

    fn array(
        &mut self,
        item: &Schema,
        parser: &mut Parser<'_>,
        depth: usize,
    ) -> Result<(), Malformed> {
        self.out.push('[');
        let start = self.out.len();
        parser.array(|index, parser| self.child(item, parser, depth, start, Step::Index(index)))?;
        self.out.push(']');
        Ok(())
    }

    /// Writes a member or an item of the container whose children begin at `start`.
    fn child(
        &mut self,
        schema: &Schema,
        parser: &mut Parser<'_>,
        depth: usize,
        start: usize,
        step: Step<'_>,
    ) -> Result<(), Malformed> {
        let (written, named) = (self.out.len(), self.gaps.len());
        if written > start {
            self.out.push(',');
        }
        if let Step::Member(name) | Step::Key(name) = step {
            push_quoted(&mut self.out, name);
            self.out.push(':');
        }
        let outer = self.path;
        self.path =
            (outer.rotate_left(5) ^ std::ptr::from_ref(schema).addr()).wrapping_mul(0x9e37_79b9);
        let fits = self.value(schema, parser, depth + 1)?;
        self.path = outer;
        if !fits {
            self.out.truncate(written);
            self.report(Loss::Unfit, schema, None);
        }
        // Each level puts its own step in front, so a value that fits costs no pointer.
        for gap in &mut self.gaps[named..] {
            let token = match step {
                Step::Member(name) | Step::Key(name) => words::pointer_token(name),
                Step::Index(index) => index.to_string(),
            };
            let place = if let Step::Member(_) = step {
                &token
            } else {
                "*"
            };
            gap.place = format!("/{place}{}", gap.place);
            gap.pointer = format!("/{token}{}", gap.pointer);
        }
        Ok(())
    }
}

#[derive(Clone, Copy)]
enum Step<'a> {
    Member(&'a str),
    /// A member that is no declared property.
    Key(&'a str),
    Index(usize),
}

/// Whether every client can parse `json`, which may have `levels` more levels of nesting.
fn is_readable(json: Json<'_>, levels: usize) -> bool {
    let mut depth = 0;
    let mut is_readable_token = |token: &str| match token.as_bytes()[0] {
        b'[' | b'{' => {
            depth += 1;
            depth < levels
        }
        b']' | b'}' => {
            depth -= 1;
            true
        }
        // Half of a surrogate pair is not Unicode.
        b'"' => !token.contains("\\u") || Json::assume(token).as_str().is_some(),
        b'-' | b'0'..=b'9' => {
            token.len() <= MAX_NUMBER_BYTES
                && (Number::is_plain_integer(token) || Number::parse(token).is_some())
        }
        _ => true,
    };
    match json.is_container() {
        true => json.tokens().all(is_readable_token),
        false => is_readable_token(json.text()),
    }
}
