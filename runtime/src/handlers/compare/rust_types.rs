//! Looks for values that a named type's schema admits, and that its `rust` type refuses or changes.

use std::collections::HashSet;

use toolroute_model::json::{Json, quote};
use toolroute_model::schema::{Kind, Schema};
use toolroute_model::validate::validate;

use super::report::{Note, Report, Verdict};
use crate::generated::catalog::{Refusal, RustType, Shape};
use crate::generated::operation::Operation;
use crate::generated::typed::tree;
use crate::handlers::cases::{Case, is_free_text_under_safeguard, value_cases};
use crate::handlers::members::{OTHER_MEMBER, join};
use crate::handlers::samples::Sampler;

/// The named types that have a finding, so that each is reported for one operation only.
pub(crate) type Reported = HashSet<&'static str>;

pub(super) fn check_rust_types(
    operation: Operation,
    report: &mut Report<'_>,
    reported: &mut Reported,
) {
    if !operation.0.has_rust_types() {
        return;
    }
    let (mut pending, mut seen) = (
        vec![(operation.0.locate(&[]), String::new())],
        HashSet::new(),
    );
    while let Some((shape, path)) = pending.pop() {
        let resolved = shape.resolved();
        if let Some(own) = shape.rust_type() {
            let trial = Trial {
                operation,
                own,
                shape,
                path: &path,
            };
            if let Some(note) = (!reported.contains(own.name))
                .then(|| trial.run())
                .flatten()
            {
                report.add(note);
                reported.extend(report.covers(&path).then_some(own.name));
            }
        } else if seen.insert(std::ptr::from_ref(resolved)) {
            let branches = 0..resolved.branches().len();
            pending.extend(branches.map(|index| (shape.branch(index), path.clone())));
            pending.extend((shape.properties()).map(|(name, inner)| (inner, join(&path, name))));
            if resolved.items.is_some() {
                pending.push((shape.items(), format!("{path}[]")));
            }
            if resolved.additional_properties.is_some() {
                pending.push((shape.map_values(), join(&path, OTHER_MEMBER)));
            }
        }
    }
}

/// One `rust` type, at one place in an operation's arguments.
struct Trial<'a> {
    operation: Operation,
    own: &'static RustType,
    shape: Shape,
    path: &'a str,
}

impl Trial<'_> {
    fn run(&self) -> Option<Note> {
        let (types, schema) = (self.shape.types, self.shape.resolved());
        let without_examples = Schema {
            examples: Vec::new(),
            ..schema.clone()
        };
        let made_up = Sampler::new(types, false).value(&without_examples, 0, 0);
        let others = made_up
            .into_iter()
            .chain((schema.kind == Kind::String).then(|| quote("")));
        let mut cases = value_cases(
            types,
            self.operation.0.definition(),
            self.shape.schema,
            self.path,
        );
        cases.extend(others.map(|json| Case::new(json, self.path)));
        // Null belongs to the `Option` around the type.
        cases.retain(|case| case.json != "null");
        let mut notes: Vec<_> = cases.iter().filter_map(|case| self.judge(case)).collect();
        notes.sort_by_key(|note| note.verdict != Verdict::Mismatch);
        notes.into_iter().next()
    }

    fn judge(&self, case: &Case) -> Option<Note> {
        let (types, schema) = (self.shape.types, self.shape.resolved());
        let text = validate(types, self.shape.schema, Json::assume(&case.json)).ok()?;
        let (name, rust, shown) = (
            self.own.name,
            (self.own.type_name)(),
            toolroute_model::words::clip(&text),
        );
        let value = match self.own.read(&tree(Json::assume(&text))) {
            Ok(value) => value,
            Err(refusal) => {
                // No schema can say all that a type checks, such as a check digit.
                let is_described = schema.pattern.is_some()
                    && !schema.examples.is_empty()
                    && schema.examples.iter().all(|example| example.text() != text);
                let verdict = match case.is_unbounded || is_described {
                    true => Verdict::Unchecked,
                    false => Verdict::Mismatch,
                };
                let problem = format!("the type `{name}` admits {shown}, which `{rust}` refuses");
                let note = match (Note::new(verdict, self.path, problem), refusal) {
                    (note, Refusal::Error(reason)) => note.because(&reason),
                    (note, Refusal::Panic) => note.remark("its `Deserialize` panicked"),
                };
                let help = format!(
                    "give `{name}` the `format`, `pattern` or bounds that the Rust type needs"
                );
                return Some(note.help(help).or_exempt("if no schema can say that"));
            }
        };
        let written = (self.own.write)(&*value).map(|json| json.to_string());
        if !written
            .is_ok_and(|json| validate(types, self.shape.schema, Json::assume(&json)).is_ok())
        {
            let problem = format!(
                "`{rust}` reads {shown}, and writes it as a value that the type `{name}` refuses"
            );
            let help = "make its `Serialize` write what its `Deserialize` reads";
            return Some(Note::mismatch(self.path, problem).help(help));
        }
        self.is_spelt_in_two_ways(Json::assume(&text)).then(|| {
            let problem = format!(
                "`{rust}` reads two spellings of {shown} as one value, and a safeguard would take them for two"
            );
            let help = format!("give `{name}` a `format`, or a `pattern` that admits one spelling");
            Note::mismatch(self.path, problem).help(help)
        })
    }

    fn is_spelt_in_two_ways(&self, json: Json<'_>) -> bool {
        let definition = self.operation.0.definition();
        let is_compared =
            is_free_text_under_safeguard(definition, self.path, self.shape.resolved());
        let Some(text) = json.as_str().filter(|_| is_compared) else {
            return false;
        };
        let read = |text: &str| self.own.read(&text.into()).ok();
        [text.to_uppercase(), format!("{text} ")]
            .iter()
            .any(|other| {
                *other != text
                    && (read(&text).zip(read(other)))
                        .is_some_and(|(one, other)| (self.own.are_equal)(&*one, &*other))
            })
    }
}
