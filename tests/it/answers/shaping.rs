//! Seeded properties of shaping and cutting, against references that work on `serde_json::Value`.

use fastrand::Rng;
use serde_json::{Value, json};
use toolroute_codegen::__private::load_text;
use toolroute_corpus::{Values, count, random_catalog};
use toolroute_model::output::{Keep, cut_to, is_wrapped, on_request_members, output_schema, shape};
use toolroute_model::schema::{Kind, Schema, Types};
use toolroute_model::validate::validate;

use crate::support::reference_validator;

struct Reference<'a> {
    types: &'a Types,
    included: &'a [&'a Schema],
}

impl Reference<'_> {
    /// The projection of `value`; `None` if it is left out. Where a union leaves a choice, it follows `shown`.
    fn project(&self, written: &Schema, value: &Value, shown: Option<&Value>) -> Option<Value> {
        let schema = written.resolve(self.types);
        let is_valid = || {
            validate(
                self.types,
                written,
                toolroute_model::json::Json::assume(&value.to_string()),
            )
            .is_ok()
        };
        if value.is_null() {
            return is_valid().then_some(Value::Null);
        }
        if !schema.branches().is_empty() {
            let all: Vec<_> = (schema.branches().iter())
                .filter_map(|branch| self.project(branch, value, shown))
                .collect();
            // A valid value must be shown. An invalid one may have another branch's tag.
            let fallback = all.first().filter(|_| shown.is_some() || is_valid());
            return all
                .iter()
                .find(|projected| Some(*projected) == shown)
                .or(fallback)
                .cloned();
        }
        match (&schema.kind, value) {
            (Kind::Object, Value::Object(members)) => Some(Value::from_iter(
                members.iter().filter_map(|(name, member)| {
                    let declared = schema.member_schema(name)?;
                    let is_shown = !declared.on_request
                        || self
                            .included
                            .iter()
                            .any(|included| std::ptr::eq(*included, declared));
                    Some((
                        name,
                        self.project(declared, member, shown.and_then(|shown| shown.get(name)))
                            .filter(|_| is_shown)?,
                    ))
                }),
            )),
            (Kind::Array, Value::Array(items)) => {
                let mut kept = Vec::new();
                for item in items {
                    let next = shown.and_then(|shown| shown.get(kept.len()));
                    let projected = self.project(schema.item_schema(), item, next);
                    // A union may leave out an invalid item, and then `next` belongs to a later one.
                    let is_gone = projected.as_ref() != next
                        && self.project(schema.item_schema(), item, None).is_none();
                    kept.extend(projected.filter(|_| !is_gone));
                }
                Some(kept.into())
            }
            (Kind::Any, Value::Array(_) | Value::Object(_)) if !schema.listed().is_empty() => {
                is_valid().then(|| value.clone())
            }
            (Kind::Integer, Value::Number(number)) => {
                (number.as_f64()?.fract() == 0.0).then(|| value.clone())
            }
            (Kind::Any, _)
            | (Kind::Number, Value::Number(_))
            | (Kind::Boolean, Value::Bool(_))
            | (Kind::String | Kind::Bytes, Value::String(_)) => Some(value.clone()),
            _ => None,
        }
    }
}

/// Gives objects members that no catalog declares, as an API does over time.
fn add_members(rng: &mut Rng, value: &mut Value) {
    match value {
        Value::Object(members) => {
            members
                .values_mut()
                .for_each(|member| add_members(rng, member));
            if rng.u8(..3) == 0 {
                members.insert("added later".into(), json!({ "a": 1 }));
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| add_members(rng, item)),
        _ => {}
    }
}

#[test]
fn a_shaped_answer_is_the_reference_projection_and_fits_the_published_schema() {
    let (mut rng, mut changed, mut all) = (Rng::with_seed(9), 0, 0);
    for seed in 0..count(4, 100) as u64 {
        let mut written = random_catalog(seed, 20);
        for operation in written["operations"].as_object_mut().unwrap().values_mut() {
            let mut properties = operation["input"].take();
            (properties.as_object_mut().unwrap()).retain(|_, schema| schema.get("in").is_none());
            let output =
                json!({ "type": "object", "properties": properties, "nullable": rng.bool() });
            *operation = json!({ "description": "Random.", "sensitivity": "write", "rest": "POST /a", "output": output });
        }
        let text = written
            .to_string()
            .replace(r#""private":"#, r#""on_request":"#);
        let catalog = load_text("", &text).catalog.unwrap();
        let (types, mut values) = (&catalog.definition.types, Values::new(&written, seed));
        for operation in &catalog.operations {
            let (name, output) = (
                &operation.definition.name,
                operation.definition.output.as_ref().unwrap(),
            );
            let published = reference_validator(&output_schema(types, output).parse().unwrap());
            for _ in 0..30 {
                let mut answer =
                    values.arguments(&written["operations"][name]["output"]["properties"]);
                add_members(&mut rng, &mut answer);
                let members = on_request_members(types, output).into_iter();
                let included: Vec<_> = members
                    .filter(|_| rng.bool())
                    .flat_map(|member| member.properties)
                    .collect();

                let shaped = shape(types, output, &included, &format!("{answer:#}")).unwrap();

                let shown: Value = shaped.json.unwrap().parse().unwrap();
                let expected = Reference {
                    types,
                    included: &included,
                }
                .project(output, &answer, Some(&shown));
                assert_eq!(
                    Some(&shown),
                    expected.as_ref(),
                    "seed {seed}, {name}: {answer}"
                );
                let structured = if is_wrapped(types, output) {
                    json!({ "result": shown })
                } else {
                    shown.clone()
                };
                assert!(
                    published.is_valid(&structured),
                    "seed {seed}, {name}: {shown}"
                );
                (changed, all) = (changed + usize::from(shown != answer), all + 1);
            }
        }
    }
    assert!(
        (all / 4..all * 9 / 10).contains(&changed),
        "{changed} of {all}"
    );
}

pub fn random_value(rng: &mut Rng, depth: u8) -> Value {
    match rng.u8(if depth == 0 { 0..2 } else { 0..6 }) {
        0 => rng.i32(..).into(),
        1 => rng
            .choice(["a", "é\"", "🙂\n", "\u{1}"])
            .unwrap()
            .repeat(rng.usize(..200))
            .into(),
        2 | 3 => (0..rng.usize(..8))
            .map(|_| random_value(rng, depth - 1))
            .collect(),
        _ => (0..rng.usize(..4))
            .map(|index| (format!("k/{index}"), random_value(rng, depth - 1)))
            .collect(),
    }
}

/// Whether `cut` is `whole` with some arrays, objects and texts ended early.
fn is_start_of(cut: &Value, whole: &Value) -> bool {
    match (cut, whole) {
        (Value::String(cut), Value::String(whole)) => whole.starts_with(cut),
        (Value::Array(cut), Value::Array(whole)) => {
            cut.len() <= whole.len()
                && cut
                    .iter()
                    .zip(whole)
                    .all(|(cut, whole)| is_start_of(cut, whole))
        }
        (Value::Object(cut), Value::Object(whole)) => (cut.iter().zip(whole))
            .all(|((name, cut), (own, whole))| name == own && is_start_of(cut, whole)),
        _ => cut == whole,
    }
}

#[test]
fn a_cut_keeps_json_valid_stays_in_its_budget_and_is_told_truly() {
    let (mut rng, mut cut_results, mut given_up) = (Rng::with_seed(10), 0, 0);
    let length = |value: &Value| match value {
        Value::Array(items) => items.len(),
        Value::Object(members) => members.len(),
        text => text.as_str().unwrap().chars().count(),
    };
    for _ in 0..count(1_000, 50_000) {
        let (whole, budget) = (random_value(&mut rng, 4), rng.usize(256..2_000));
        let mut text = if rng.bool() {
            whole.to_string()
        } else {
            format!("{whole:#}\n")
        };

        let Some(cuts) = cut_to(&mut text, budget, Keep::Start) else {
            given_up += 1;
            continue;
        };

        let shown: Value = text.parse().unwrap();
        assert!(
            text.len() <= budget && is_start_of(&shown, &whole),
            "{text}"
        );
        assert_eq!(cuts.is_empty(), shown == whole);
        for cut in &cuts {
            let lengths = [&shown, &whole].map(|value| value.pointer(&cut.pointer).map(length));
            assert_eq!(lengths, [Some(cut.shown), Some(cut.of)], "{cuts:?} {text}");
        }
        cut_results += usize::from(!cuts.is_empty());
    }
    assert!(
        cut_results > 200 && given_up < cut_results / 10,
        "{cut_results} {given_up}"
    );
}

#[test]
fn long_lists_are_cut_before_a_long_text_and_a_short_list_is_not() {
    let cut_places = |whole: Value| {
        let cuts = cut_to(&mut whole.to_string(), 80_000, Keep::Start).unwrap();
        Vec::from_iter(cuts.into_iter().map(|cut| cut.pointer))
    };
    let (list, text) = (vec![1000; 10_000], "a".repeat(70_000));

    assert_eq!(
        cut_places(json!({ "a": list, "b": list, "text": text })),
        ["/a", "/b"]
    );
    let many =
        (0..20).map(|index| json!({ "text": text[..10_000], "list": list[..520], "n": index }));
    let many = many
        .enumerate()
        .map(|(index, part)| (index.to_string(), part));
    assert_eq!(cut_places(Value::Object(many.collect())), [""]);
    assert_eq!(
        cut_places(json!({ "tags": [1, 2], "text": text.repeat(2) })),
        ["/text"]
    );
}

#[test]
fn a_cut_of_white_space_alone_is_not_told() {
    let mut text = "[1, 2    ]".to_owned();

    assert_eq!(cut_to(&mut text, 8, Keep::Start), Some(Vec::new()));
    assert_eq!(text, "[1, 2]");
}
