//! Random schemas, judged by the `jsonschema` crate: an import never refuses what the
//! source admits, and an exact one admits nothing more. `diff` is held to the same values.

use fastrand::Rng;
use serde_json::{Value, json};

use super::import_value;
use crate::support::{Folder, is_soak};

fn pick(rng: &mut Rng, options: Value) -> Value {
    let options = options.as_array().unwrap();
    options[rng.usize(..options.len())].clone()
}

fn value(rng: &mut Rng, depth: usize) -> Value {
    match rng.usize(..if depth == 0 { 3 } else { 5 }) {
        0..3 => pick(
            rng,
            json!([null, true, 0, 1, 2, 3, -1, 1.5, "", "a", "b", "ab", "abc"]),
        ),
        3 => (0..rng.usize(..3)).map(|_| value(rng, depth - 1)).collect(),
        _ => {
            let names: Vec<_> = ["a", "b"].into_iter().filter(|_| rng.bool()).collect();
            names
                .into_iter()
                .map(|name| (name, value(rng, depth - 1)))
                .collect()
        }
    }
}

/// Each object declares every property that a value has, as closing it is the one licence.
fn schema(rng: &mut Rng, depth: usize, may_refer: bool) -> Value {
    let inner = |rng: &mut Rng| schema(rng, depth - 1, may_refer);
    let (mut schema, extras) = match rng.usize(..if depth == 0 { 5 } else { 11 }) {
        0 => (
            json!({ "type": pick(rng, json!(["string", ["string", "null"]])) }),
            json!([{ "minLength": 1 }, { "maxLength": 2 }, { "pattern": "^a" }, { "enum": ["a", "b", null] }]),
        ),
        1 => (
            json!({ "type": pick(rng, json!(["integer", "number", ["integer", "string"]])) }),
            json!([{ "minimum": 1 }, { "exclusiveMaximum": 3 }, { "multipleOf": 2 }]),
        ),
        2 => (json!({ "enum": [value(rng, 0), value(rng, 0)] }), json!([])),
        3 => (
            pick(
                rng,
                json!([{}, { "type": "null" }, { "type": "boolean" }, { "const": "a" }]),
            ),
            json!([]),
        ),
        4 if may_refer => (
            json!({ "$ref": "#/components/schemas/A" }),
            json!([{ "description": "A." }, { "type": ["string", "object", "null"] }]),
        ),
        4 => (
            json!({ "type": "string" }),
            json!([{ "not": { "const": "a" } }]),
        ),
        5 => (
            json!({ "type": "array", "items": inner(rng) }),
            json!([{ "minItems": 1 }, { "maxItems": 1 }, { "uniqueItems": true }]),
        ),
        6 => (
            json!({ "type": "object", "properties": { "a": inner(rng), "b": inner(rng) } }),
            json!([{ "required": ["a"] }, { "required": ["b"] }, { "maxProperties": 1 }]),
        ),
        7 => (
            json!({ "type": "object", "additionalProperties": inner(rng) }),
            json!([{ "minProperties": 1 }]),
        ),
        kind => (
            json!({ ["allOf", "anyOf", "oneOf"][kind - 8]: [inner(rng), inner(rng)] }),
            json!([{ "type": ["string", "integer", "object"] }]),
        ),
    };
    for extra in extras
        .as_array()
        .unwrap()
        .iter()
        .filter(|_| rng.usize(..3) == 0)
    {
        schema
            .as_object_mut()
            .unwrap()
            .extend(extra.as_object().unwrap().clone());
    }
    schema
}

fn seeds() -> std::ops::Range<u64> {
    0..if is_soak() { 3000 } else { 400 }
}

#[test]
fn an_import_never_narrows_and_an_exact_one_never_widens() {
    let (mut exact, mut admitted) = (0, 0);
    for seed in seeds() {
        let rng = &mut Rng::with_seed(seed);
        let (source, components) = (schema(rng, 3, true), json!({ "A": schema(rng, 2, false) }));
        let judge = jsonschema::validator_for(
            &json!({ "allOf": [source], "components": { "schemas": components } }),
        )
        .unwrap();
        let imported = import_value(&source, &components);
        exact += usize::from(imported.is_exact());
        for value in (0..200).map(|_| value(rng, 2)) {
            let (theirs, ours) = (
                judge.is_valid(&value),
                imported.admits(&json!({ "value": value })),
            );
            admitted += usize::from(theirs);
            assert!(
                ours == theirs || ours && !imported.is_exact(),
                "seed {seed}: {value} is {theirs} for {source} with {components}\n{}",
                imported.text
            );
        }
    }
    assert!(exact * 2 > seeds().count() && admitted > 10 * seeds().count());
}

#[test]
fn diff_reports_every_value_that_is_newly_refused() {
    let mut narrowed = 0;
    for seed in seeds() {
        let rng = &mut Rng::with_seed(seed);
        let source = schema(rng, 2, true);
        let [old, new] = [(); 2].map(|()| {
            let source = if seed % 2 == 0 {
                source.clone()
            } else {
                schema(rng, 1, true)
            };
            import_value(&source, &json!({ "A": schema(rng, 1, false) }))
        });
        let folder = Folder::with(&[("old", &old.text), ("new", &new.text)]);
        let said = folder.run(&["diff", "old", "new"]).stdout;
        let mut values = (0..200).map(|_| json!({ "value": value(rng, 2) }));
        if let Some(lost) = values.find(|value| old.admits(value) && !new.admits(value)) {
            narrowed += 1;
            // Another branch may admit what one now refuses, so there `diff` asks for a review.
            let in_a_union = new.text.contains("anyOf") || new.text.contains("oneOf");
            assert!(
                said.starts_with("Breaks callers")
                    || in_a_union && said.contains("May break or widen"),
                "seed {seed}: {lost}\n{}{}{said}",
                old.text,
                new.text
            );
        }
        assert_eq!(
            folder.run(&["diff", "old", "old"]).stdout,
            "No change.\n",
            "{}",
            old.text
        );
    }
    assert!(narrowed * 5 > seeds().count());
}
