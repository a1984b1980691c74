//! Names that give a secret away.

use heck::ToSnakeCase;

const SECRETS: &[&str] = &[
    "password",
    "passwd",
    "passphrase",
    "password_hash",
    "password_digest",
    "secret",
    "api_key",
    "apikey",
    "private_key",
    "secret_key",
    "access_token",
    "refresh_token",
    "auth_token",
    "api_token",
    "bearer_token",
    "session_token",
    "secret_access_key",
    "credential",
    "credentials",
];

/// Whether the last words of `name`, which is in snake case, are `ending`.
pub fn ends_with_words(name: &str, ending: &str) -> bool {
    name.strip_suffix(ending)
        .is_some_and(|rest| rest.is_empty() || rest.ends_with('_'))
}

pub fn looks_like_secret(name: &str) -> bool {
    let name = name.to_snake_case();
    name == "token" || SECRETS.iter().any(|secret| ends_with_words(&name, secret))
}
