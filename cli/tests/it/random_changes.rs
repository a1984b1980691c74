//! Random changes to a catalog. The real validator and shaper say what each did, and `diff` must agree.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use serde_json::{Value, json};
use toolroute_codegen::__private::{Catalog, load_text};
use toolroute_model::json::Json;
use toolroute_model::mask::{MASK, mask};
use toolroute_model::output::{on_request_members, shape};
use toolroute_model::validate::validate;

use crate::support::{Folder, is_soak};

/// Few names and values, so that branches often overlap.
const MEMBERS: [&str; 3] = ["k", "x", "y"];
const TYPES: [&str; 2] = ["TypeA", "TypeB"];
const CASES_IN_A_RUN: u64 = 250;

fn pick(rng: &mut Rng, options: &Value) -> Value {
    rng.choice(options.as_array().unwrap()).unwrap().clone()
}

fn schema(rng: &mut Rng, depth: u8) -> Value {
    match rng.u8(..if depth == 0 { 4 } else { 13 }) {
        0 => json!({ "type": rng.choice(TYPES) }),
        1..4 => pick(
            rng,
            &json!([
                { "type": "string" }, { "type": "string", "maxLength": 1 }, { "type": "integer" },
                { "type": "integer", "maximum": 1 }, { "type": "number" }, { "type": "boolean" },
                { "type": "any" }, { "const": "a" }, { "const": "b" }, { "const": 1 }, { "enum": ["a", "b"] },
                { "enum": [1, 2] }, { "enum": ["a", 1, { "x": 1 }] }, { "type": "bytes" }, { "const": null },
            ]),
        ),
        4 => json!({ "type": "array", "items": schema(rng, depth - 1) }),
        5..8 => object(rng, depth - 1),
        kind => {
            let branch = |_| {
                if kind % 2 == 0 {
                    object(rng, depth - 1)
                } else {
                    schema(rng, depth - 1)
                }
            };
            let branches: Value = (0..1 + kind % 3).map(branch).collect();
            json!({ rng.choice(["oneOf", "anyOf"]).unwrap(): branches })
        }
    }
}

fn object(rng: &mut Rng, depth: u8) -> Value {
    let mut properties = json!({});
    for name in MEMBERS {
        properties[name] = match rng.u8(..7) {
            0 | 1 => continue,
            2..5 if name == "k" => pick(
                rng,
                &json!([{ "const": "a" }, { "const": "b" }, { "enum": ["a", "b"] }]),
            ),
            2 => json!({ "type": "integer", "default": rng.u8(..2) }),
            _ => schema(rng, depth),
        };
        if rng.bool() && properties[name].get("default").is_none() {
            properties[name]["optional"] = true.into();
        }
    }
    json!({ "type": "object", "properties": properties })
}

/// The JSON Pointer of `schema`, which is at `pointer`, and of each schema inside it.
fn places(schema: &Value, pointer: String, found: &mut Vec<String>) {
    for key in ["oneOf", "anyOf"] {
        for (index, branch) in schema[key].as_array().into_iter().flatten().enumerate() {
            places(branch, format!("{pointer}/{key}/{index}"), found);
            found.push(pointer.clone());
        }
    }
    for (name, member) in schema["properties"].as_object().into_iter().flatten() {
        places(member, format!("{pointer}/properties/{name}"), found);
    }
    for key in ["items", "additionalProperties"] {
        if schema[key].is_object() {
            places(&schema[key], format!("{pointer}/{key}"), found);
        }
    }
    found.push(pointer);
}

/// One case is the schema of an argument or of an output, and the types that it may name.
fn places_in(case: &Value) -> Vec<String> {
    let mut found = Vec::new();
    for key in ["root", TYPES[0], TYPES[1]] {
        places(&case[key], format!("/{key}"), &mut found);
    }
    found
}

fn change(rng: &mut Rng, case: &mut Value) {
    let place = rng.choice(places_in(case)).unwrap();
    let own = case.pointer_mut(&place).unwrap();
    let union = ["oneOf", "anyOf"]
        .into_iter()
        .find(|key| own.get(key).is_some());
    let keywords = own.as_object_mut().unwrap();
    match (rng.u8(..12), union) {
        (0 | 1, Some(key)) => keywords[key].as_array_mut().unwrap().rotate_left(1),
        (2, Some(key)) => {
            let branches = keywords.remove(key).unwrap();
            own[if key == "oneOf" { "anyOf" } else { "oneOf" }] = branches;
        }
        (3, Some(key)) => *own = pick(rng, &own[key]),
        (4, Some(key)) if keywords[key].get(1).is_some() => {
            drop(keywords[key].as_array_mut().unwrap().remove(0))
        }
        (5, Some(key)) => {
            let more = if rng.bool() {
                schema(rng, 1)
            } else {
                pick(rng, &keywords[key])
            };
            let branches = keywords[key].as_array_mut().unwrap();
            branches.insert(rng.usize(..=branches.len()), more);
        }
        (7..10, None) if keywords.contains_key("default") => {
            keywords["default"] = rng.u8(..2).into()
        }
        (0, None) => *own = schema(rng, 1),
        (1 | 6, _) => {
            let optional = keywords.remove("optional");
            let mut branches = vec![own.take(), schema(rng, 1)];
            branches.truncate(rng.usize(1..=2));
            rng.shuffle(&mut branches);
            *own = json!({ rng.choice(["oneOf", "anyOf"]).unwrap(): branches });
            own.as_object_mut()
                .unwrap()
                .extend(optional.map(|flag| ("optional".into(), flag)));
        }
        (2 | 3, None) if keywords.contains_key("properties") => {
            let (name, members) = (rng.choice(MEMBERS).unwrap(), &mut keywords["properties"]);
            if members.as_object_mut().unwrap().remove(name).is_none() {
                members[name] = schema(rng, 0);
            }
        }
        _ => {
            let options = json!([
                ["optional", true], ["nullable", true], ["private", true], ["on_request", true],
                ["additionalProperties", { "type": "any" }], ["additionalProperties", { "type": "integer" }],
                ["type", "integer"], ["type", "number"], ["type", "string"], ["type", "object"],
                ["type", TYPES[0]], ["type", TYPES[1]], ["maximum", 1], ["minimum", 1], ["multipleOf", 2],
                ["maxLength", 1], ["maxProperties", 1], ["minProperties", 1], ["maxItems", 1], ["default", 1],
                ["enum", ["a", "b"]], ["enum", [1, 2]], ["enum", [{ "x": 1 }, {}]], ["const", "a"],
            ]);
            let option = pick(rng, &options);
            let key = option[0].as_str().unwrap();
            if keywords.remove(key).as_ref() != Some(&option[1]) {
                keywords.insert(key.to_owned(), option[1].clone());
            }
        }
    }
}

/// A value that mostly fits `schema`. An answer often has further members, or lacks some.
fn value(rng: &mut Rng, case: &Value, schema: &Value, slip_odds: u8, depth: u8) -> Value {
    let inner = |rng: &mut Rng, schema| value(rng, case, schema, slip_odds, depth + 1);
    let kind = schema["type"].as_str().unwrap_or("any");
    if depth > 6 || rng.u8(..slip_odds) == 0 || schema.is_null() {
        return pick(
            rng,
            &json!([null, true, 0, 1, 1.0, 2, 0.5, "", "a", "b", "ab", [], [1], {}, { "x": 1 }]),
        );
    } else if let Some(branches) = schema.get("oneOf").or(schema.get("anyOf")) {
        let branch = rng.choice(branches.as_array().unwrap()).unwrap();
        return inner(rng, branch);
    }
    match kind {
        _ if schema.get("const").is_some() => schema["const"].clone(),
        _ if schema.get("enum").is_some() => pick(rng, &schema["enum"]),
        "string" | "bytes" => pick(rng, &json!(["", "a", "b", "ab", "AA=="])),
        "integer" | "number" => pick(rng, &json!([0, 1, 1.0, 2, 3, 0.5])),
        "boolean" => true.into(),
        "array" => (0..rng.u8(..3))
            .map(|_| inner(rng, &schema["items"]))
            .collect(),
        "object" => {
            let mut object = json!({});
            for name in MEMBERS {
                let member = schema["properties"]
                    .get(name)
                    .or(schema.get("additionalProperties"));
                let is_usual = member.is_some_and(|own| {
                    own.get("optional").or(own.get("default")).is_none() || rng.bool()
                });
                if is_usual != (rng.u8(..slip_odds / 2) == 0) {
                    object[name] = inner(rng, member.unwrap_or(&Value::Null));
                }
            }
            object
        }
        name => inner(rng, &case[name]),
    }
}

/// A catalog with a tool for each case. An even seed makes an argument, and an odd one an output.
fn catalog<'c>(cases: impl IntoIterator<Item = (u64, &'c Value)>) -> Value {
    let mut catalog = json!({ "version": 1, "name": "random", "types": {}, "operations": {} });
    for (seed, case) in cases {
        let case = case.to_string().replace("Type", &format!("Type{seed}"));
        let mut case: serde_json::Map<_, _> = serde_json::from_str(&case).unwrap();
        let mut tool =
            json!({ "description": "A.", "sensitivity": "read", "rest": format!("POST /{seed}") });
        match (seed % 2, case.remove("root")) {
            (0, root) => tool["input"] = json!({ "value": root }),
            (_, root) => tool["output"] = root.into(),
        }
        catalog["operations"][format!("op{seed}")] = tool;
        catalog["types"].as_object_mut().unwrap().extend(case);
    }
    catalog
}

fn checked(seed: u64, case: &Value) -> Option<Catalog> {
    load_text("random", &catalog([(seed, case)]).to_string()).catalog
}

/// The first valid result of one or two changes.
fn changed(rng: &mut Rng, seed: u64, case: &Value) -> Value {
    loop {
        let mut new = case.clone();
        (0..1 + rng.u8(..3) / 2).for_each(|_| change(rng, &mut new));
        if checked(seed, &new).is_some() {
            return new;
        }
    }
}

fn random_case(rng: &mut Rng, seed: u64) -> Value {
    loop {
        let case =
            json!({ "root": schema(rng, 2), TYPES[0]: schema(rng, 2), TYPES[1]: object(rng, 1) });
        if checked(seed, &case).is_some() {
            return (0..rng.u8(..4)).fold(case, |case, _| changed(rng, seed, &case));
        }
    }
}

/// Each part of a value, with its path. What is masked is left out.
fn parts(value: &Value, path: String, found: &mut BTreeSet<String>) {
    match value {
        Value::Object(members) => {
            (members.iter()).for_each(|(name, own)| parts(own, format!("{path}.{name}"), found))
        }
        // An item that is left out moves the others, so their positions say nothing.
        Value::Array(items) => items
            .iter()
            .for_each(|own| parts(own, format!("{path}[]"), found)),
        _ if value == MASK => return,
        _ => drop(found.insert(format!("{path} = {value}"))),
    }
    found.insert(path);
}

fn parts_of(text: Option<String>) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    if let Some(text) = text {
        parts(
            &serde_json::from_str(&text).unwrap(),
            String::new(),
            &mut found,
        );
    }
    found
}

const ANY_GATE: &[&str] = &["breaking", "widening", "extending"];

/// What the change does to `value`, each with the kinds of finding of which `diff` must report one.
fn effects(catalogs: &[Catalog; 2], value: &str) -> Vec<(&'static str, &'static [&'static str])> {
    let sides =
        (catalogs.each_ref()).map(|own| (&own.definition.types, &own.operations[0].definition));
    let mut found = Vec::new();
    if sides[0].1.output.is_some() {
        for asks_for_all in [false, true] {
            let [was, is] = sides.map(|(types, tool)| {
                let output = tool.output.as_ref().unwrap();
                let members = on_request_members(types, output)
                    .into_iter()
                    .filter(|_| asks_for_all);
                let included = Vec::from_iter(members.flat_map(|own| own.properties));
                parts_of(shape(types, output, &included, value).unwrap().json)
            });
            found.extend((!is.is_subset(&was)).then_some(("newly shown", &["widening"][..])));
            found.extend((!was.is_subset(&is)).then_some(("no longer shown", &["breaking"][..])));
        }
        return found;
    }
    let arguments = format!(r#"{{"value":{value}}}"#);
    let arguments = Json::assume(&arguments);
    let [was, is] = sides.map(|(types, tool)| validate(types, &tool.input, arguments).ok());
    match [was, is].map(|sent| sent.map(|text| serde_json::from_str::<Value>(&text).unwrap())) {
        [None, None] => {}
        [None, Some(_)] => found.push(("newly accepted", &["widening", "extending"])),
        [Some(_), None] => found.push(("newly refused", &["breaking"])),
        [was, is] if was != is => found.push(("sent otherwise", ANY_GATE)),
        _ => {
            let [was, is] =
                sides.map(|(types, tool)| parts_of(Some(mask(types, &tool.input, arguments))));
            found.extend((!is.is_subset(&was)).then_some(("newly logged", ANY_GATE)));
        }
    }
    found
}

fn runs() -> impl Iterator<Item = std::ops::Range<u64>> {
    (0..if is_soak() { 160 } else { 3 }).map(|run| run * CASES_IN_A_RUN..(run + 1) * CASES_IN_A_RUN)
}

fn report(old: &str, new: &str) -> Value {
    let result = Folder::with(&[("old", old), ("new", new)])
        .run(&["diff", "old", "new", "--format", "json"]);
    let report: Value = serde_json::from_str(&result.stdout).expect(&result.stderr);
    assert_eq!(
        result.code == 1,
        ANY_GATE.iter().any(|kind| report[kind] != json!([]))
    );
    report
}

#[test]
fn whatever_is_newly_accepted_sent_or_shown_fails_the_gate() {
    let (mut seen, mut passed, mut missed) = (BTreeSet::new(), 0, BTreeMap::new());
    for seeds in runs() {
        let cases = Vec::from_iter(seeds.map(|seed| {
            let rng = &mut Rng::with_seed(seed);
            let old = random_case(rng, seed);
            let mut pair = [changed(rng, seed, &old), old];
            rng.shuffle(&mut pair);
            (seed, pair)
        }));
        let [old, new] = [0, 1]
            .map(|side| catalog(cases.iter().map(|(seed, pair)| (*seed, &pair[side]))).to_string());
        let report = report(&old, &new);
        for (seed, pair) in &cases {
            let (rng, tool) = (&mut Rng::with_seed(*seed), format!("op{seed}"));
            let is_reported = |kind: &&&str| {
                (report[kind].as_array().unwrap().iter()).any(|own| own["subject"] == tool)
            };
            let reported = Vec::from_iter(ANY_GATE.iter().filter(is_reported));
            passed += usize::from(reported.is_empty());
            let catalogs = pair.each_ref().map(|case| checked(*seed, case).unwrap());
            let slip_odds = if seed % 2 == 0 { 16 } else { 6 };
            let values = (pair.iter().cycle().take(80))
                .map(|case| value(rng, case, &case["root"], slip_odds, 0).to_string());
            for value in BTreeSet::from_iter(values) {
                for (effect, kinds) in effects(&catalogs, &value) {
                    seen.insert(effect);
                    if !kinds.iter().any(|kind| reported.contains(&kind)) {
                        missed.insert(
                            *seed,
                            format!(
                                "seed {seed}: {value} is {effect}\n{}\n{}\n",
                                pair[0], pair[1]
                            ),
                        );
                    }
                }
            }
        }
    }
    let mut missed = Vec::from_iter(missed.into_values());
    missed.sort_by_key(String::len);
    assert!(
        missed.is_empty(),
        "{} missed, such as:\n{}",
        missed.len(),
        missed[..missed.len().min(8)].concat()
    );
    // The judges saw each effect, and the gate is not simply always shut.
    assert_eq!(seen.len(), 6, "{seen:?}");
    assert!(passed * 10 > runs().flatten().count());
}

/// JSON with the keys of each object in a random order.
fn shuffled(rng: &mut Rng, value: &Value) -> String {
    match value {
        Value::Object(members) => {
            let mut members = Vec::from_iter(
                members
                    .iter()
                    .map(|(key, own)| format!("\"{key}\": {}", shuffled(rng, own))),
            );
            rng.shuffle(&mut members);
            format!("{{{}}}", members.join(", "))
        }
        Value::Array(items) => format!(
            "[{}]",
            Vec::from_iter(items.iter().map(|own| shuffled(rng, own))).join(", ")
        ),
        _ => value.to_string(),
    }
}

#[test]
fn renaming_a_type_writing_it_out_or_reordering_keys_is_no_change() {
    for seeds in runs() {
        let rng = &mut Rng::with_seed(seeds.start);
        let cases = seeds.map(|seed| (seed, random_case(&mut Rng::with_seed(seed), seed)));
        // `include` names a member by the path on which its type is first met, which these rewrites do change.
        let old =
            Vec::from_iter(cases.filter(|(_, case)| !case.to_string().contains("on_request")));
        let new = Vec::from_iter(old.iter().map(|(seed, case)| {
            let mut new = case.clone();
            for place in places_in(case).iter().filter(|_| rng.bool()) {
                let own = new.pointer_mut(place).unwrap().as_object_mut().unwrap();
                if let Some(named) = own.get("type").and_then(|name| case.get(name.as_str()?)) {
                    own.remove("type");
                    own.extend(named.as_object().unwrap().clone());
                }
            }
            (
                *seed,
                if checked(*seed, &new).is_some() {
                    new
                } else {
                    case.clone()
                },
            )
        }));
        let [old_text, new_text] = [&old, &new].map(|cases| {
            shuffled(
                rng,
                &catalog(cases.iter().map(|(seed, case)| (*seed, case))),
            )
        });

        let report = report(&old_text, &new_text.replace("Type", "Renamed"));

        if let Some(finding) = report
            .as_object()
            .unwrap()
            .values()
            .find_map(|list| list.get(0))
        {
            let index = old
                .iter()
                .position(|(seed, _)| finding["subject"] == format!("op{seed}"));
            panic!(
                "{finding}\n{}\n{}",
                old[index.unwrap()].1,
                new[index.unwrap()].1
            );
        }
    }
}
