//! Which parameters carry a credential.

use toolroute_codegen::__private::looks_like_secret;
use toolroute_codegen::__private::yaml::Node;

use super::document::Document;
use super::node::Lookup;
use super::schema::stated_or_implied_types;

const HEADER_ENDINGS: [&str; 5] = [
    "-token",
    "-auth",
    "-authorization",
    "-access-key",
    "-subscription-key",
];
/// Words of a token that marks a place or an attempt, and grants nothing.
const BOOKMARKS: [&str; 5] = ["page", "next", "continuation", "sync", "idempotency"];

/// Whether the parameter `name` is a credential. `schema` is its schema, if it declares one.
pub fn is_credential<'d>(
    document: &Document<'d>,
    place: &str,
    name: &str,
    schema: Option<&'d Node>,
) -> bool {
    // A switch such as `hide_secret` grants nothing, whatever it is called.
    let types = stated_or_implied_types(document, schema);
    let is_switch =
        types.contains(&"boolean") && types.iter().all(|word| ["boolean", "null"].contains(word));
    let lower = name.to_ascii_lowercase().replace('_', "-");
    let is_token_header = place == "header"
        && HEADER_ENDINGS.iter().any(|end| lower.ends_with(end))
        && !BOOKMARKS.iter().any(|word| lower.contains(word));
    !is_switch && (is_token_header || looks_like_secret(name))
        || ["authorization", "cookie"].contains(&lower.as_str())
        || is_in_a_scheme(document, place, name)
}

fn is_in_a_scheme(document: &Document<'_>, place: &str, name: &str) -> bool {
    let components = document.root.get("components");
    let mut schemes = components
        .into_iter()
        .flat_map(|all| all.map("securitySchemes"));
    schemes.any(|(_, scheme)| {
        let scheme = document.follow(scheme).unwrap_or(scheme);
        scheme.word("in") == Some(place)
            && scheme
                .word("name")
                .is_some_and(|own| own.eq_ignore_ascii_case(name))
    })
}
