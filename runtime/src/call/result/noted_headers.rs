//! Chooses the response headers that a model is shown.

use axum::http::{HeaderMap, HeaderName, HeaderValue, header};

use super::note::Note;
use crate::Operation;

/// Shown unless the catalog has `response_headers`. They say where a page continues, what was made, and its version.
const USUAL: [&str; 5] = ["Link", "Location", "ETag", "X-Total-Count", "Content-Range"];

/// A longer value would take too much of a model's context.
const MAX_VALUE_BYTES: usize = 4096;

/// The response headers that a result of `operation` may show. A ledger keeps them for its replays.
pub fn noted_headers(operation: Operation) -> impl Iterator<Item = &'static str> {
    let named = operation.0.definition().response_headers.as_deref();
    let usual = USUAL.into_iter().filter(move |_| named.is_none());
    usual.chain(named.into_iter().flatten().map(String::as_str))
}

pub(in crate::call) fn is_noted(operation: Operation, name: &HeaderName) -> bool {
    let name = name.as_str();
    match &operation.0.definition().response_headers {
        Some(named) => named.iter().any(|noted| noted.eq_ignore_ascii_case(name)),
        None => USUAL.iter().any(|noted| noted.eq_ignore_ascii_case(name)),
    }
}

/// `host` is the `Host` of the caller's request.
pub(in crate::call) fn note_headers(
    note: &mut Note,
    operation: Operation,
    headers: &HeaderMap,
    host: Option<&HeaderValue>,
) {
    let definition = operation.0.definition();
    let is_named = definition.response_headers.is_some();
    for name in noted_headers(operation).filter(|&name| headers.contains_key(name)) {
        let lines = headers.get_all(name).into_iter();
        let value =
            Vec::from_iter(lines.map(|line| String::from_utf8_lossy(line.as_bytes()))).join(", ");
        // A header may repeat what `redact` removes, and a URL on another host may be presigned.
        let is_safe = is_named
            || definition.redact.is_empty()
                && urls_in(name, &value).all(|url| is_on_host(url, host));
        match is_safe && value.len() <= MAX_VALUE_BYTES {
            true => note.headers.push((name, value)),
            false => note.headers_withheld.push(name),
        }
    }
}

/// Each place at which a URL starts. A `Location` that came twice has been joined with a comma.
fn urls_in<'a>(name: &str, value: &'a str) -> impl Iterator<Item = &'a str> {
    let is_link = name == header::LINK;
    let separator = (is_link.then_some('<')).or((name == header::LOCATION).then_some(','));
    // A link's quoted parameter may be a URL, or a cursor that only looks as if it had a scheme.
    let quoted = (value.split('"')).filter(move |text| is_link && text.contains(['/', '\\']));
    (separator.into_iter())
        .flat_map(|separator| value.split(separator))
        .chain(quoted)
}

/// Whether `url` is relative, or has exactly the authority `host`.
fn is_on_host(url: &str, host: Option<&HeaderValue>) -> bool {
    let url = url.trim_ascii_start();
    let is_scheme = |text: &str| {
        !text.is_empty()
            && text
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte))
    };
    let after_scheme =
        (url.split_once(':')).and_then(|(scheme, rest)| is_scheme(scheme).then_some(rest));
    // Browsers read a backslash as a slash.
    let after_slashes = (after_scheme.unwrap_or(url).strip_prefix(['/', '\\']))
        .and_then(|rest| rest.strip_prefix(['/', '\\']));
    match after_slashes {
        Some(rest) => {
            let authority = rest.split(['/', '?', '#', '>']).next().unwrap_or_default();
            host.is_some_and(|host| host.as_bytes().eq_ignore_ascii_case(authority.as_bytes()))
        }
        None => after_scheme.is_none(),
    }
}
