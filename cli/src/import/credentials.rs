//! Which parameters carry a credential, and which requests set one.

use heck::ToSnakeCase;
use toolroute_codegen::__private::yaml::Node;
use toolroute_model::json_schema::{Document, Lookup, near_members, stated_or_implied_types};
use toolroute_model::secrets::looks_like_secret;

const HEADER_ENDINGS: [&str; 5] = [
    "-token",
    "-auth",
    "-authorization",
    "-access-key",
    "-subscription-key",
];
/// Words of a token that marks a place or an attempt, and grants nothing.
const BOOKMARKS: [&str; 5] = ["page", "next", "continuation", "sync", "idempotency"];

const PASSWORDS: [&str; 3] = ["password", "passwd", "passphrase"];
/// Beside these, a password is an account's, and not that of a file or of another service.
const OF_AN_ACCOUNT: [&str; 9] = [
    "new",
    "old",
    "current",
    "initial",
    "confirm",
    "confirmation",
    "user",
    "admin",
    "hash",
];
const ROLES: [&str; 5] = [
    "admin",
    "administrator",
    "superuser",
    "super_user",
    "site_admin",
];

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

/// What a request seems to be for, if it sets a password or makes an administrator.
pub fn purpose_by_members<'d>(
    document: &Document<'d>,
    operation: &'d Node,
) -> Option<&'static str> {
    let body = document.follow(operation.get("requestBody")?).ok()?;
    let schemas =
        (body.map("content")).filter_map(|(_, media)| document.follow(media).ok()?.get("schema"));
    let mut members = schemas.flat_map(|schema| near_members(document, schema));
    members.find_map(|(name, schema)| {
        let name = name.to_snake_case();
        let may_be = |word| {
            let types = stated_or_implied_types(document, Some(schema));
            types.is_empty() || types.contains(&word)
        };
        let words = || name.split('_');
        if words().any(|word| PASSWORDS.contains(&word))
            && words().all(|word| PASSWORDS.contains(&word) || OF_AN_ACCOUNT.contains(&word))
        {
            may_be("string").then_some("credentials")
        } else {
            let role = name.strip_prefix("is_").unwrap_or(&name);
            (ROLES.contains(&role) && may_be("boolean")).then_some("administration")
        }
    })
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
