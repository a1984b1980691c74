//! `openapi.json`: the REST API behind the tools, as an OpenAPI 3.1 document.
//!
//! It is written as text, since the order of a `serde_json::Map` depends on the features of a build.

mod components;
mod json;
mod operation;
mod request;
mod responses;
mod routes;

use std::collections::HashSet;

use indexmap::IndexMap;
use toolroute_model::definition::{CatalogDefinition, Ceremony};
use toolroute_model::json::{Json, lay_out, quote};
use toolroute_model::words;

use self::components::Components;
use self::json::{object, unused_name};
use self::operation::BEARER;
use self::routes::uses_by_path;
use crate::checked::Catalog;

/// The member by which `generate` knows that an `openapi.json` is its own to replace.
pub const OPENAPI_MARK: &str = "x-generated-by-toolroute";

pub fn openapi(catalog: &Catalog) -> String {
    // There is no `..` here, so that the compiler asks for each new key's place in the document.
    let CatalogDefinition {
        name,
        description,
        ceremonies,
        // Each operation names its scopes, and refers to the types.
        scopes: _,
        types: _,
        // These concern only tools.
        check_handlers: _,
        max_result_bytes: _,
    } = &catalog.definition;
    let paragraphs = description.iter().cloned().chain(left_out(ceremonies));
    let description = Vec::from_iter(paragraphs).join("\n\n");
    let mut info = vec![("title", quote(name)), ("version", quote("0.0.0"))];
    info.extend((!description.is_empty()).then(|| ("description", quote(&description))));

    let mut components = Components::new(catalog);
    let paths = paths(catalog, &mut components);
    let bearer = r#"{"type":"http","scheme":"bearer"}"#.to_owned();
    let document = object([
        ("openapi", quote("3.1.0")),
        (OPENAPI_MARK, "true".to_owned()),
        ("info", object(info)),
        ("security", format!(r#"[{{"{BEARER}":[]}}]"#)),
        ("paths", paths),
        (
            "components",
            object([
                ("securitySchemes", object([(BEARER, bearer)])),
                ("responses", responses::shared(&components)),
                ("schemas", components.finish(responses::refusal_schema())),
            ]),
        ),
    ]);
    let mut text = String::new();
    lay_out(Json::assume(&document), 0, 100, &mut text);
    text + "\n"
}

/// The catalog has only the routes of its ceremonies, so they are named and not described.
fn left_out(ceremonies: &IndexMap<String, Ceremony>) -> Option<String> {
    let lines = ceremonies
        .iter()
        .map(|(name, Ceremony { reason, routes })| {
            let routes = words::list(routes.iter().map(|own| own.as_str()), "and");
            format!("\n- `{name}`, on {routes}: {reason}")
        });
    let heading = "These routes are left out, since the catalog does not describe their requests:";
    (!ceremonies.is_empty()).then(|| format!("{heading}\n{}", String::from_iter(lines)))
}

fn paths(catalog: &Catalog, components: &mut Components<'_>) -> String {
    // An operation's first route has its name. No further route may take another operation's.
    let names = catalog
        .operations
        .iter()
        .map(|own| own.definition.name.clone());
    let mut ids = HashSet::from_iter(names);
    let mut paths = Vec::new();
    for (path, methods) in uses_by_path(catalog) {
        let operations = methods.iter().map(|(method, uses)| {
            let (first, name) = (&uses[0], &uses[0].operation.definition.name);
            let id = match first.operation.definition.rest.first() == Some(first.route) {
                true => name.clone(),
                false => unused_name(format!("{name}_{}", first.scopes[0]), &mut ids),
            };
            let operation = operation::write(catalog, &id, uses, components);
            (method.as_str().to_ascii_lowercase(), operation)
        });
        paths.push((path, object(operations)));
    }
    object(paths)
}
