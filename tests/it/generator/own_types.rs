//! `rust` gives fields a user's own types, and generated types take the form that one would write by hand.

use axum::http::Request;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};
use toolroute_codegen::__private::{load_text, review, tools_json};
use uuid::Uuid;

use crate::support::send;

echo_api!("own_types"; book Book, wide Wide, a_l_l ALL,);

const ID: &str = "123e4567-e89b-42d3-a456-426614174000";
const CATALOG: &str = include_str!("../../catalogs/own_types.yaml");

/// Its last digit is a check digit, which no schema can describe.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Card(String);

impl TryFrom<String> for Card {
    type Error = String;

    fn try_from(digits: String) -> Result<Self, String> {
        match digits.as_str() {
            "6666" => panic!("a careless parser"),
            "7777" => Err(format!("{digits} is blocked")),
            _ if digits.ends_with('5') => Ok(Self(digits)),
            _ => Err("the check digit is wrong".to_owned()),
        }
    }
}

#[tokio::test]
async fn a_value_reaches_its_own_type_from_every_place() {
    let arguments = json!({
        "id": ID, "day": "2024-02-29", "others": [ID, ID], "cards": { "a": "1235" }, "secret": null,
        "rule": { "kind": "forward", "to": ID }, "mood": "sad",
    });

    let (answer, _) = api().await.call("book", &arguments.to_string()).await;
    let typed: catalog::Book = serde_json::from_value(json!({ "id": ID, "others": [ID] })).unwrap();

    assert_eq!(answer.content().parse::<Value>().unwrap(), arguments);
    let id = Uuid::parse_str(ID).unwrap();
    assert_eq!(
        (typed.id, typed.day, typed.others),
        (id, jiff::civil::date(2024, 2, 29), Some(vec![id]))
    );
}

#[tokio::test]
async fn a_value_that_only_the_type_refuses_is_an_error_in_the_arguments() {
    let api = api().await;
    for (more, pointer, message) in [
        (json!({ "cards": { "a": "123" } }), "/cards/a", "must match"),
        (
            json!({ "cards": { "a": "1231" } }),
            "/cards/a",
            "is not a valid `Card`: the check digit is wrong",
        ),
        (
            json!({ "cards": { "a": "6666" } }),
            "/cards/a",
            "is not a valid `Card`",
        ),
        (
            json!({ "cards": { "a": "7777" } }),
            "/cards/a",
            "is not a valid `Card`",
        ),
        (
            json!({ "secret": "1231" }),
            "/secret",
            "is not a valid `Card`",
        ),
    ] {
        let mut arguments = more.clone();
        arguments["id"] = ID.into();
        let request =
            Request::post(format!("/books/{ID}")).header("content-type", "application/json");

        let by_tool = api.refusal("book", &arguments.to_string()).await;
        let by_rest = send(&api.app, request.body(more.to_string().into()).unwrap()).await;

        assert!(
            by_tool[0].starts_with(&format!("{pointer} {message}")),
            "{by_tool:?}"
        );
        assert_eq!(by_rest.status, 400);
        assert_eq!(by_rest.json["violations"][0]["pointer"], pointer);
        let said = format!("{by_tool:?}{}", by_rest.text);
        assert!(
            !said.contains("7777") && (pointer != "/secret" || !said.contains("digit")),
            "{said}"
        );
    }
}

#[test]
fn no_client_or_reviewer_sees_a_rust_type() {
    let without: Vec<_> = (CATALOG.lines())
        .map(|line| {
            line.split_once(", rust: ")
                .map_or(line.to_owned(), |(kept, _)| format!("{kept} }}"))
        })
        .collect();
    let [with, without] =
        [CATALOG, &without.join("\n")].map(|text| load_text("", text).catalog.unwrap());

    assert_eq!((with.rust_types.len(), without.rust_types.len()), (3, 0));
    assert_eq!(tools_json(&with), tools_json(&without));
    assert_eq!(review(&with), review(&without));
    assert_eq!(json!(with.definition), json!(without.definition));
}

#[tokio::test]
async fn a_struct_stays_small_however_its_types_multiply() {
    let (answer, _) = api().await.call("wide", r#"{"a":{"b":{}}}"#).await;

    assert_eq!(answer.content(), r#"{"a":{"b":{}}}"#);
    assert!(size_of::<catalog::Wide>() < 8 << 10);
    // A type of an ordinary size holds its members in place.
    assert_eq!(
        size_of::<catalog::types::D>(),
        6 * size_of::<catalog::types::E>()
    );
}

#[test]
fn a_required_const_has_no_field_and_a_union_of_consts_is_a_plain_enum() {
    use catalog::types::{Mood, Rule, RuleForward};
    let to = Uuid::parse_str(ID).unwrap();
    let mood = Mood::Glad;
    let copies = [mood, mood];

    assert_eq!(
        json!(Rule::Forward(RuleForward { to })),
        json!({ "kind": "forward", "to": ID })
    );
    assert_eq!(copies.map(|own| own.to_string()), ["glad", "glad"]);
}

#[tokio::test]
async fn a_deprecated_tool_says_what_to_use() {
    let description = &api().await.published().await["wide"]["description"];

    assert_eq!(
        description,
        "Deprecated. Use `book`. Six members in each of five levels."
    );
}

#[test]
fn a_catalog_compiles_inside_a_function() {
    toolroute::catalog!(mod inner = "own_types");

    assert_eq!(inner::OPERATIONS.len(), 3);
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Fragile;

impl<'de> Deserialize<'de> for Fragile {
    fn deserialize<D: Deserializer<'de>>(_: D) -> Result<Self, D::Error> {
        panic!("a careless parser")
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "String")]
pub struct Lopsided {
    text: String,
}

impl From<String> for Lopsided {
    fn from(text: String) -> Self {
        Self { text }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "String")]
pub struct Payee(String);

impl From<String> for Payee {
    fn from(text: String) -> Self {
        Self(text.to_lowercase())
    }
}

mod loose {
    echo_api!("loose_types"; first First, second Second, pay Pay,);
}

#[test]
fn the_handler_check_finds_each_type_that_disagrees_with_its_schema_once() {
    let _ = loose::api;
    let mismatches = loose::catalog::check_handlers().unwrap_err();

    let mut found: Vec<_> = mismatches.iter().collect();
    found.sort_by_key(|finding| finding.argument());
    let expected = [
        ("fragile", "its `Deserialize` panicked"),
        (
            "id",
            "the type `Id` admits \"sample\", which `uuid::Uuid` refuses",
        ),
        (
            "lopsided",
            "writes it as a value that the type `Lopsided` refuses",
        ),
        ("payee", "reads two spellings"),
        ("sizes[]", "the type `Small` admits 300, which `u8` refuses"),
    ];
    assert_eq!(found.len(), expected.len(), "{mismatches}");
    for (finding, (argument, text)) in found.iter().zip(expected) {
        assert_eq!(finding.argument(), Some(argument));
        assert!(finding.to_string().contains(text), "{finding}");
    }
}

#[test]
fn a_check_digit_is_listed_and_does_not_stop_the_server() {
    let checked = catalog::check_handlers().unwrap();

    assert_eq!(checked.unchecked().len(), 1, "{checked}");
    assert!(
        checked.to_string().contains("the type `Card` admits"),
        "{checked}"
    );
}
