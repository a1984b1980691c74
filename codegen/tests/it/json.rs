//! The short cut for JSON gives the tree that the YAML reader gives.

use serde_json::{Value, json};
use toolroute_codegen::__private::yaml::{self, Document, Node};
use toolroute_model::json::Json;

fn read(text: &str) -> Document {
    yaml::from_json(text, Json::parse(text).unwrap())
}

/// Each scalar with its place, and the brackets around them.
fn outline(node: &Node) -> String {
    match &node.value {
        yaml::Value::Sequence(items) => format!("{:?}", Vec::from_iter(items.iter().map(outline))),
        yaml::Value::Mapping(entries) => {
            let entries = entries
                .iter()
                .map(|(key, value)| outline(key) + &outline(value));
            format!("{{{}}}", entries.collect::<String>())
        }
        scalar => format!("{scalar:?}@{}", node.span.start),
    }
}

fn random_value(random: &mut fastrand::Rng, depth: u8) -> Value {
    let text = |random: &mut fastrand::Rng| {
        let pieces = [
            "a", " ", "\"", "\\", "]", "{", ",", ": ", "#", "\n", "é", "1",
        ];
        String::from_iter((0..random.u8(..4)).map(|_| pieces[random.usize(..pieces.len())]))
    };
    let members = 0..random.u8(..4);
    match random.u8(..if depth < 4 { 6 } else { 4 }) {
        0 => json!([null, true, false])[random.usize(..3)].clone(),
        1 => json!([0, -7, 2.5e-30, u64::MAX])[random.usize(..4)].clone(),
        2 | 3 => text(random).into(),
        4 => members.map(|_| random_value(random, depth + 1)).collect(),
        _ => members
            .map(|_| (text(random), random_value(random, depth + 1)))
            .collect(),
    }
}

#[test]
fn both_readers_agree() {
    for seed in 0..500 {
        let value = json!([random_value(&mut fastrand::Rng::with_seed(seed), 0)]);
        for text in [format!("{value}"), format!("\n{value:#}\n")] {
            let [short, long] = [read(&text), yaml::parse(&text, 0)].map(|tree| tree.root.unwrap());

            assert_eq!(outline(&short), outline(&long), "{text}");
        }
    }
}

#[test]
fn a_surrogate_pair_is_one_character_and_half_of_one_stays_as_spelt() {
    for (text, expected) in [(r#""\ud83d\ude42""#, "🙂"), (r#""\ud83d""#, r"\ud83d")] {
        assert_eq!(read(text).root.unwrap().text(), Some(expected));
    }
}

#[test]
fn deep_nesting_is_refused() {
    let depth = 100_000;
    let document = read(&("[".repeat(depth) + &"]".repeat(depth)));

    assert!(document.root.is_none() && document.faults.len() == 1);
}
