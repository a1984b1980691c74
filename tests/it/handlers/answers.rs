//! Each `output` is compared with the answer of its handler.
//!
//! Each function is the handler of the operation of that name in catalogs/answers.yaml.

#![allow(dead_code)]

use std::collections::BTreeMap;

use axum::Json;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use self::catalog::types;
use super::assert_findings;
use super::recheck::Case;

toolroute::catalog!(pub mod catalog = "answers", state = ());

/// Each finding: its operation, its member, and some of its text.
#[rustfmt::skip]
const DRIFTS: &[(&str, &str, &str)] = &[
    ("renamed", "output.titel", "is not in the answer, whose nearest member is `title`"),
    ("removed", "output.pages", "is not in the answer"),
    ("optional_removed", "output.pages", "is not in the answer"),
    ("skipped", "output.cost", "is not in the answer"),
    ("renamed_when_serialized", "output.added", "is not in the answer"),
    ("case_changed", "output.due_date", "`dueDate`"),
    ("retyped", "output.id", "is a string, and the answer has an integer there"),
    ("now_a_fraction", "output.price", "is an integer, and the answer has a number there"),
    ("now_nullable", "output.shelf", "may be null"),
    ("now_left_out_if_empty", "output.tags", "may be absent"),
    ("item_retyped", "output.tags[]", "the answer has a string there"),
    ("put_in_an_envelope", "output.id", "which has it inside `data`"),
    ("taken_out_of_an_envelope", "output.data", "has its members one level up"),
    ("list_put_in_a_page", "output", "with an array in `items`"),
    ("now_a_list", "output", "is an object, and the answer has an array there"),
    ("whole_may_be_null", "output", "may be null"),
    ("gone_under_flatten", "output.author", "is not in the answer"),
    ("gone_deep_in_a_list", "output.items[].isbn", "is not in the answer"),
    ("variant_gone", "output", "a branch whose `kind` is `\"gift\"`"),
    ("retyped_in_a_variant", "output.cents", "the answer has an integer there"),
    ("now_only_in_one_variant", "output.days", "may be absent"),
    ("values_respelt", "output", "has `\"new\"` or `\"used\"` there"),
    ("map_value_retyped", "output.*", "the answer has an integer there"),
    ("retyped_in_a_recursive_type", "output.name", "the answer has an integer there"),
    ("drifted_in_another_module", "output.id", "`elsewhere::show`"),
    ("generated_removed", "output.pages", "is not in the answer"),
    ("generated_retyped", "output[].id", "the answer has an integer there"),
    ("generated_nullable", "output.shelf", "may be null"),
];

#[rustfmt::skip]
const UNCHECKED: &[(&str, &str, &str)] = &[
    ("opaque", "output", "opaque -> Json<TYPE>"),
    ("without_a_schema", "output", "#[derive(schemars::JsonSchema)]"),
    ("any_value", "output.data", "may be any value"),
    ("member_of_a_map", "output.id", "may have any member"),
];

#[derive(Serialize, JsonSchema)]
pub(super) struct Book {
    id: u64,
    title: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    subtitle: Option<String>,
    shelf: Option<String>,
    price: f64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tags: Vec<String>,
    #[serde(skip_serializing)]
    cost: u32,
    #[serde(rename(serialize = "created"))]
    added: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Reminder {
    due_date: String,
}

#[derive(Serialize, JsonSchema)]
struct Stock {
    #[serde(flatten)]
    book: Book,
    copies: u8,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Envelope<T> {
    data: T,
}

#[derive(Serialize, JsonSchema)]
struct Page<T> {
    items: Vec<T>,
    next: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Deal {
    Loan { days: u8 },
    Sale { cents: u64 },
}

#[derive(Serialize, JsonSchema)]
#[serde(tag = "t", content = "c")]
enum Adjacent {
    Found(Box<Book>),
    Missing,
}

#[derive(Serialize, JsonSchema)]
enum External {
    Found(Box<Book>),
    Missing,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
enum Untagged {
    Found(Box<Book>),
    Ordered { id: String },
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Condition {
    New,
    Used,
}

#[derive(Serialize, JsonSchema)]
struct Tree<T> {
    name: T,
    below: Vec<Tree<T>>,
}

#[derive(Serialize)]
struct Plain {
    id: u64,
    title: String,
}

struct Created<T>(T);

impl<T> toolroute::handlers::AnswersLike for Created<T> {
    type Answer = Json<T>;
}

impl<T: Serialize> IntoResponse for Created<T> {
    fn into_response(self) -> Response {
        (StatusCode::CREATED, Json(self.0)).into_response()
    }
}

type Found<T> = Result<Json<T>, StatusCode>;

macro_rules! handlers {
    ($($($name:ident)+: $answer:ty,)*) => {$($(
        #[toolroute::handler($name, catalog = self::catalog)]
        async fn $name() -> $answer {
            unreachable!("the check runs no handler")
        }
    )+)*};
}

handlers! {
    renamed removed optional_removed skipped renamed_when_serialized retyped now_a_fraction: Json<Book>,
    now_nullable now_left_out_if_empty item_retyped taken_out_of_an_envelope: Json<Book>,
    all_members fewer_members left_out_if_none_or_empty serialized_name integer_as_number: Json<Book>,
    case_changed: Json<Reminder>,
    put_in_an_envelope envelope shown_whole: Json<Envelope<Book>>,
    list_put_in_a_page gone_deep_in_a_list page: Json<Page<Book>>,
    now_a_list: Json<Vec<Book>>,
    whole_may_be_null: Json<Option<Book>>,
    gone_under_flatten flattened: Json<Stock>,
    variant_gone retyped_in_a_variant now_only_in_one_variant: Json<Deal>,
    internally_tagged one_variant_shown variants_as_one_object: Json<Deal>,
    adjacently_tagged: Json<Adjacent>,
    externally_tagged: Json<External>,
    untagged: Json<Untagged>,
    values_respelt fewer_values: Json<Condition>,
    map_value_retyped map member_of_a_map: Json<BTreeMap<String, u32>>,
    retyped_in_a_recursive_type: Json<Tree<u8>>,
    recursive: Json<Tree<String>>,
    generated_removed generated_nullable generated: Json<types::Book>,
    generated_retyped generated_with_more: Found<types::Books>,
    inside_a_result: Result<Json<Book>, StatusCode>,
    inside_a_tuple: Result<(StatusCode, HeaderMap, Json<Book>), StatusCode>,
    through_an_alias: Found<Book>,
    through_a_wrapper: Created<Book>,
    without_a_schema: Json<Plain>,
    any_value: Json<Envelope<Value>>,
}

#[toolroute::handler(beside_an_opaque_error, catalog = self::catalog)]
async fn beside_an_opaque_error() -> Result<Json<Book>, impl IntoResponse> {
    Err(StatusCode::NOT_FOUND)
}

#[toolroute::handler(opaque, named_on_the_handler -> Json<Book>, catalog = self::catalog)]
async fn opaque() -> impl IntoResponse {}

mod elsewhere {
    pub(super) async fn show() -> super::Found<super::Book> {
        unreachable!("the check runs no handler")
    }
}

toolroute::mounted!(
    drifted_in_another_module = elsewhere::show,
    catalog = self::catalog
);

pub(super) fn cases() -> Vec<Case> {
    cases_of!(catalog, "answers.yaml")
}

#[test]
fn each_drift_of_an_answer_is_found_by_name_and_nothing_else_is() {
    let mismatches = catalog::check_handlers().unwrap_err();

    assert_findings(mismatches.iter(), DRIFTS);
}

#[test]
fn an_answer_agrees_unless_it_is_listed_apart_as_unchecked() {
    let has_drifted = |case: &Case| DRIFTS.iter().any(|(name, ..)| *name == case.name);
    let others = cases().into_iter().filter(|case| !has_drifted(case));

    let checked: Vec<_> = others.map(|case| case.check().unwrap()).collect();

    assert_eq!(checked.len(), 26 + UNCHECKED.len());
    assert_findings(checked.iter().flat_map(|own| own.unchecked()), &[]);
    assert_findings(
        checked.iter().flat_map(|own| own.unchecked_answers()),
        UNCHECKED,
    );
}

#[test]
fn a_message_names_the_member_the_answer_and_the_fix() {
    let mismatches = catalog::check_handlers().unwrap_err();

    snapbox::assert_data_eq!(
        mismatches.iter().next().unwrap().to_string(),
        "\
`renamed`: `output.titel` is not in the answer, whose nearest member is `title`
handler: `renamed` at [..]answers.rs:[..], which returns `Json<Book>`
help: rename it to `title`
help: if middleware changes the answer, name the type that is sent in the macro that names the route:
    renamed -> Json<TYPE>"
    );
}
