//! The check writes the entries of operations that have only a route.

#![allow(dead_code)]

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;
use toolroute_codegen::__private::load_text;

use super::extractors::*;
use super::recheck::{check, parse};

toolroute::catalog!(pub mod catalog = "bare", state = (), authenticate = "GET /ping");

#[derive(Deserialize, JsonSchema)]
struct NewBook {
    /// As on its cover.
    #[schemars(length(min = 1, max = 200))]
    title: String,
    #[schemars(range(min = 1))]
    copies: u8,
    /// Whether it may leave the building.
    lent: Option<Answer>,
    shelf: Shelf,
    #[serde(flatten)]
    print: Print,
}

#[derive(Deserialize, JsonSchema)]
struct Print {
    year: Option<i16>,
}

/// The catalog has another type of this name.
#[derive(Deserialize, JsonSchema)]
struct Shelf {
    label: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Answer {
    Yes,
    No,
}

#[derive(Deserialize, JsonSchema)]
struct Search {
    /// Part of the title.
    text: Option<String>,
    lent: Option<Answer>,
}

#[derive(Serialize, JsonSchema)]
struct Book {
    /// Unique in the library. It is never used again.
    id: u64,
    title: String,
    due: Option<String>,
}

/// It derives no `JsonSchema`.
#[derive(Deserialize)]
struct Application {
    name: String,
    age: Option<u8>,
}

#[derive(Serialize, JsonSchema)]
struct Reader {
    name: String,
    password: String,
}

#[toolroute::handler(add_book, catalog = self::catalog)]
async fn add_book(_: Path<(uuid::Uuid, u8)>, _: Json<NewBook>) -> Json<Book> {
    unreachable!("the check runs no handler")
}

#[toolroute::handler(find_books, catalog = self::catalog)]
async fn find_books(_: Query<Search>) -> Json<Vec<Book>> {
    unreachable!("the check runs no handler")
}

#[toolroute::handler(join, catalog = self::catalog)]
async fn join(_: Form<Application>) -> Json<Reader> {
    unreachable!("the check runs no handler")
}

#[toolroute::handler(list_shelves, catalog = self::catalog)]
async fn list_shelves() -> Json<Vec<catalog::types::Shelf>> {
    unreachable!("the check runs no handler")
}

#[toolroute::handler(ping, catalog = self::catalog)]
async fn ping() {}

#[toolroute::handler(show_shelf, catalog = self::catalog)]
async fn show_shelf() -> Json<catalog::types::Shelf> {
    unreachable!("the check runs no handler")
}

fn draft() -> String {
    let mismatches = catalog::check_handlers().unwrap_err();
    assert!(
        mismatches
            .to_string()
            .ends_with(mismatches.draft().unwrap())
    );
    mismatches.draft().unwrap().to_owned()
}

#[test]
fn one_block_has_the_comments_bounds_and_nulls_of_the_types() {
    snapbox::assert_data_eq!(draft(), snapbox::file!["draft.yaml"].raw());
}

#[test]
fn a_catalog_that_is_pasted_from_the_block_passes_with_nothing_left_to_say() {
    let mut pasted = parse(include_str!("../../catalogs/bare.yaml"));
    for (section, entries) in parse(&draft()).as_object().unwrap() {
        for (name, entry) in entries.as_object().unwrap() {
            let own = &mut pasted[section][name];
            // An entry without `rest` asks to keep the operation's other keys.
            let is_partial = section == "operations" && entry.get("rest").is_none();
            match (own, entry.clone()) {
                (Value::Object(own), Value::Object(keys)) if is_partial => own.extend(keys),
                (own, entry) => *own = entry,
            }
        }
    }
    let signatures = <catalog::Scope as catalog::__serving::Handlers>::SIGNATURES;

    let checked = check(&pasted.to_string(), signatures, || "").unwrap();

    assert_eq!(
        checked.to_string(),
        "6 operations passed the handler check."
    );
    assert_eq!(load_text("", &pasted.to_string()).report.render(false), "");
}

#[tokio::test]
async fn start_up_ends_its_error_with_the_block() {
    let error = catalog::tools(catalog::router(), ()).await.unwrap_err();

    let indented = draft().replace('\n', "\n    ");
    assert!(error.to_string().ends_with(&indented), "{error}");
}
