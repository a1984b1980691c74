//! The headers that no argument may set.

/// What every call carries over from its caller.
pub const FORWARDED: [&str; 5] = [
    "authorization",
    "host",
    "traceparent",
    "tracestate",
    "x-request-id",
];

const CREDENTIALS: &[&str] = &["authorization", "cookie", "x-api-key"];
const IDENTITY: &[&str] = &["host", "forwarded", "x-real-ip"];
const ROUTING: &[&str] = &[
    "x-http-method",
    "x-http-method-override",
    "x-method-override",
];
const FRAMING: &[&str] = &[
    "connection",
    "content-length",
    "content-type",
    "keep-alive",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
];

/// Why an argument may not set the header `name`, if it may not.
pub fn reserved_because(name: &str) -> Option<&'static str> {
    // Some proxies and frameworks read `_` as `-`.
    let name = name.to_ascii_lowercase().replace('_', "-");
    let among = |names: &[&str]| names.contains(&name.as_str());
    if among(CREDENTIALS) || name.starts_with("proxy-") {
        Some("it carries a credential")
    } else if among(IDENTITY) || name.starts_with("x-forwarded-") {
        Some("it says where a request came from or is going")
    } else if among(ROUTING) {
        Some("it changes the method")
    } else if among(FRAMING) {
        Some("it describes the connection or the body")
    } else if among(&FORWARDED) || name.starts_with("toolroute-") {
        Some("toolroute sets it")
    } else {
        None
    }
}

/// Whether a response header called `name` may hold a cookie or a credential, so that no model may see it.
pub fn may_hold_credential(name: &str) -> bool {
    let name = name.to_ascii_lowercase().replace('_', "-");
    // A token that continues a list is no credential.
    let is_token = name.ends_with("token")
        && !["page", "next", "continuation"]
            .iter()
            .any(|word| name.contains(word));
    let words = [
        "cookie",
        "authorization",
        "authenticat",
        "api-key",
        "apikey",
        "secret",
        "password",
        "session",
        "credential",
        "jwt",
        "access-key",
        "private-key",
        "subscription-key",
    ];
    is_token
        || name.split('-').any(|word| word == "auth")
        || words.iter().any(|word| name.contains(word))
}

pub fn is_valid_name(name: &str) -> bool {
    (1..=256).contains(&name.len())
        && name
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte))
}

/// Whether a header carries `text` unchanged: printable ASCII, with no outer space.
pub fn is_valid_value(text: &str) -> bool {
    text.bytes().all(|byte| (b' '..=b'~').contains(&byte)) && text.trim_ascii() == text
}

/// Whether `text` stays one path segment for every router and proxy.
pub fn is_safe_segment(text: &str) -> bool {
    !text.is_empty()
        && !text
            .split(['/', '\\'])
            .any(|step| matches!(step, "." | ".."))
}

/// Whether `text` stays below the start of a wildcard's path for every router and proxy.
pub fn is_safe_rest(text: &str) -> bool {
    text.split(['/', '\\']).all(is_safe_segment)
}

#[cfg(test)]
mod tests {
    use super::may_hold_credential;

    #[test]
    fn a_credentials_header_is_told_from_a_cursors() {
        for name in [
            "X-Auth",
            "X-Auth-Key",
            "X_Access_Key",
            "X-Jwt",
            "X-Credential",
            "X-Token",
        ] {
            assert!(may_hold_credential(name), "{name}");
        }
        for name in [
            "X-Author",
            "X-OAuth-Scopes",
            "X-Next-Token",
            "Idempotency-Key",
        ] {
            assert!(!may_hold_credential(name), "{name}");
        }
    }
}
