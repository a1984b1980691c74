//! A route's path with its values, none of which may move the request elsewhere.

use axum::extract::{MatchedPath, NestedPath};
use axum::http::{Extensions, Method};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use toolroute_model::headers::{is_safe_rest, is_safe_segment};
use toolroute_model::json::Json;
use toolroute_model::plan::Source;
use toolroute_model::route::Fence;
use toolroute_model::validate::Violation;

use super::text::bare;
use crate::generated::catalog::{Entry, Mapping};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

const RESERVED_IN_WILDCARD: &AsciiSet = &RESERVED.remove(b'/');

/// Gives the id with this name that the caller's key carries.
pub(crate) type KeyId<'a, 'i> = &'a dyn Fn(&str) -> Option<&'i str>;

/// `values` follows the operation's own order.
pub(super) fn write(
    entry: &Entry,
    mapping: &Mapping,
    values: &[Option<Json<'_>>],
    key_id: KeyId<'_, '_>,
    violations: &mut Vec<Violation>,
) -> String {
    let mut path = String::with_capacity(mapping.route.path().len() + 96);
    let mut has_slash = false;
    for (segment, source) in mapping.route.segments.iter().zip(&mapping.plan.sources) {
        path.extend(["/", &segment.prefix]);
        let Some(source) = source else { continue };
        let text = match source {
            Source::Key(id) => key_id(id).map(Into::into),
            Source::Value(index) => values[*index]
                .filter(|json| !json.is_container() && !json.is_null())
                .map(bare),
        };
        let (is_safe, reserved): (fn(&str) -> bool, _) = match segment.is_wildcard {
            true => (is_safe_rest, RESERVED_IN_WILDCARD),
            false => (is_safe_segment, RESERVED),
        };
        match text.filter(|text| is_safe(text)) {
            Some(text) => {
                has_slash |= text.contains(['/', '\\']);
                path.extend(utf8_percent_encode(&text, reserved));
            }
            None if segment.is_wildcard => violations.push(violation(entry, source, "is the rest of a path, so it must be steps with one slash between them, none of which is empty, `.` or `..`")),
            None => violations.push(violation(entry, source, "is part of a path, so it must be text that is not empty, `.` or `..`, and has no such step between slashes")),
        }
        path.push_str(&segment.suffix);
    }
    if violations.is_empty()
        && (has_slash || !mapping.fences.is_empty() || !mapping.rivals.is_empty())
        && is_fenced_off(entry, mapping, &path)
    {
        violations.extend(moved(entry, mapping));
    }
    path
}

/// Reads the path as a router does, as a handler does, and as a catch-all parameter does.
fn is_fenced_off(entry: &Entry, mapping: &Mapping, path: &str) -> bool {
    let encoded: Vec<_> = path.split('/').skip(1).collect();
    let decoded: Vec<_> = encoded
        .iter()
        .map(|segment| percent_decode_str(segment).decode_utf8_lossy())
        .collect();
    // A handler that serves files may take a backslash for a slash.
    let split: Vec<_> = decoded
        .iter()
        .flat_map(|segment| segment.split(['/', '\\']))
        .collect();
    let method = mapping.route.method;
    let admits = |fence: &Fence| {
        fence.admits(method, &encoded)
            || fence.admits(method, &decoded)
            || fence.admits(method, &split)
    };
    entry.fences().any(admits) || mapping.rivals.iter().any(admits)
}

/// The violations of a call whose path values select another route.
pub(crate) fn moved(entry: &Entry, mapping: &Mapping) -> Vec<Violation> {
    const MESSAGE: &str =
        "makes the path of another route, which this tool may not call; use another value";
    let sources = mapping.plan.sources.iter().flatten();
    let arguments = sources.filter(|source| matches!(source, Source::Value(index) if *index < entry.definition().input.properties.len()));
    let mut violations: Vec<_> = arguments
        .map(|source| violation(entry, source, MESSAGE))
        .collect();
    if violations.is_empty() {
        violations.push(Violation::new(
            "",
            "cannot be sent: this key's ids make the path of another route",
        ));
    }
    violations
}

fn violation(entry: &Entry, source: &Source, message: &str) -> Violation {
    match source {
        Source::Value(index) if *index < entry.definition().input.properties.len() => {
            Violation::of_argument(
                entry
                    .definition()
                    .value(*index)
                    .map_or("", |(name, _)| name),
                message,
            )
        }
        _ => Violation::new("", format!("cannot be sent: an id of this key {message}")),
    }
}

/// Each method and path under which a catalog may know the route that a request has matched.
pub fn matched_routes<'a>(
    method: &'a Method,
    extensions: &'a Extensions,
) -> impl Iterator<Item = (&'a Method, &'a str)> {
    // axum gives a HEAD to the handler of GET.
    let method = if method == Method::HEAD {
        &Method::GET
    } else {
        method
    };
    let whole = extensions.get().map_or("", MatchedPath::as_str);
    // The router may be nested under a prefix that the catalog does not know.
    let prefix = extensions.get().map_or("", NestedPath::as_str).len();
    let starts = whole
        .match_indices('/')
        .take_while(move |(start, _)| *start <= prefix);
    starts.map(move |(start, _)| (method, &whole[start..]))
}
