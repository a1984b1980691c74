//! Judges a value by its schema, and fills in defaults.
//!
//! One walk serves two purposes. With a [`Pointer`] it reports every violation
//! and records the edits that normalise the value. Without one it only tries a
//! union's branch, and stops at the first fault.

mod containers;
mod scalars;
mod union;
mod violation;

use std::borrow::Cow;
use std::collections::HashMap;

pub use violation::{MAX_VIOLATIONS, Pointer, Violation};

use crate::json::{Json, JsonType};
use crate::schema::{Schema, Types};

/// The most nesting that any setting admits, safely below `serde_json`'s own 128.
pub const MAX_NESTING: usize = 100;

/// Bounds the stack: each level of a value may pass through several unions.
const MAX_STEPS: usize = 4 * MAX_NESTING;

/// Validates `json`, and returns it with defaults filled and `1.0` as `1`.
pub fn validate<'a>(
    types: &Types,
    schema: &Schema,
    json: Json<'a>,
) -> Result<Cow<'a, str>, Vec<Violation>> {
    Validator::new(types).run(schema, json)
}

/// Like [`validate`], for a value whose nesting nothing has limited yet.
pub fn validate_untrusted<'a>(
    types: &Types,
    schema: &Schema,
    json: Json<'a>,
) -> Result<Cow<'a, str>, Vec<Violation>> {
    if crate::json::nests_deeper_than(json.text().as_bytes(), MAX_NESTING) {
        return Err(vec![Violation::new(
            "",
            format!("nests deeper than {MAX_NESTING} levels"),
        )]);
    }
    validate(types, schema, json)
}

pub struct Validator<'t> {
    types: &'t Types,
    violations: Vec<Violation>,
    steps: usize,
    /// Each union's verdict on each container, by address. Without it,
    /// recursive unions take exponential time.
    verdicts: HashMap<(usize, usize), union::Verdict>,
    /// The address of the value being normalised, and the changes to it, in order.
    origin: usize,
    edits: Vec<Edit>,
}

struct Edit {
    range: std::ops::Range<usize>,
    text: String,
}

type At<'p> = Option<&'p Pointer<'p>>;

impl<'t> Validator<'t> {
    /// A validator remembers addresses, so use it only while its values live.
    pub fn new(types: &'t Types) -> Self {
        Self {
            types,
            violations: Vec::new(),
            steps: 0,
            verdicts: HashMap::new(),
            origin: 0,
            edits: Vec::new(),
        }
    }

    pub fn fits(&mut self, schema: &Schema, json: Json<'_>) -> bool {
        self.value(schema, json, None)
    }

    fn run<'a>(mut self, schema: &Schema, json: Json<'a>) -> Result<Cow<'a, str>, Vec<Violation>> {
        let source = json.text();
        self.origin = source.as_ptr().addr();
        if !self.value(schema, json, Some(&Pointer::ROOT)) {
            return Err(self.violations);
        }
        if self.edits.is_empty() {
            return Ok(source.into());
        }
        let added: usize = self.edits.iter().map(|edit| edit.text.len()).sum();
        let mut text = String::with_capacity(source.len() + added);
        let mut copied = 0;
        for edit in &self.edits {
            text.extend([&source[copied..edit.range.start], &edit.text]);
            copied = edit.range.end;
        }
        text.push_str(&source[copied..]);
        Ok(text.into())
    }

    /// Replaces `part`, a slice of the value being normalised.
    fn replace(&mut self, part: &str, text: String) {
        let start = part.as_ptr().addr() - self.origin;
        self.edits.push(Edit {
            range: start..start + part.len(),
            text,
        });
    }

    /// Records a violation, unless this is a trial. Always `false`.
    fn refuse(&mut self, at: At<'_>, message: impl FnOnce() -> String) -> bool {
        if let Some(pointer) = at
            && self.violations.len() < MAX_VIOLATIONS
        {
            self.violations
                .push(Violation::new(pointer.render(), message()));
        }
        false
    }

    /// Whether a walk that has found a fault has nothing more to do.
    fn is_done(&self, at: At<'_>) -> bool {
        at.is_none() || self.violations.len() >= MAX_VIOLATIONS
    }

    fn value(&mut self, schema: &Schema, json: Json<'_>, at: At<'_>) -> bool {
        if self.steps >= MAX_STEPS {
            return self.refuse(at, || "nests too deeply".to_owned());
        }
        let (mut nullable, mut private, mut resolved) = (false, false, schema);
        for link in schema.chain(self.types) {
            nullable |= link.nullable;
            private |= link.private;
            resolved = link;
        }
        if nullable && json.is_null() {
            return true;
        }
        let sealed = at.filter(|_| private).map(Pointer::sealed);
        let at = sealed.as_ref().or(at);
        if resolved
            .kind
            .json_type()
            .is_some_and(|wanted| wanted != json.json_type())
        {
            let types = self.types;
            return self.refuse(at, || violation::wrong_type(types, schema, json));
        }
        self.steps += 1;
        let valid = self.constraints(resolved, json, at) && self.union(resolved, json, at);
        self.steps -= 1;
        valid
    }

    fn constraints(&mut self, schema: &Schema, json: Json<'_>, at: At<'_>) -> bool {
        self.listed(schema, json, at)
            && match json.json_type() {
                JsonType::Null | JsonType::Boolean => true,
                JsonType::Number => self.number(schema, json, at),
                JsonType::String => self.string(schema, json, at),
                JsonType::Array => self.array(schema, json, at),
                JsonType::Object => self.object(schema, json, at),
            }
    }

    fn listed(&mut self, schema: &Schema, json: Json<'_>, at: At<'_>) -> bool {
        let listed = schema.listed();
        if listed.is_empty() {
            return true;
        }
        let canonical = json.canonical();
        listed.iter().any(|value| value.text() == canonical)
            || self.refuse(at, || violation::not_listed(listed.iter(), json, at))
    }

    /// Checks a size against its bounds; `units` is the singular and the plural.
    fn size(
        &mut self,
        size: usize,
        bounds: [Option<u64>; 2],
        units: [&str; 2],
        at: At<'_>,
    ) -> bool {
        let (relation, bound) = match bounds {
            [Some(minimum), _] if (size as u64) < minimum => ("at least", minimum),
            [_, Some(maximum)] if size as u64 > maximum => ("at most", maximum),
            _ => return true,
        };
        self.refuse(at, || {
            format!(
                "must have {relation} {}",
                crate::words::count(bound, units[0], units[1])
            )
        })
    }
}
