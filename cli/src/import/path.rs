//! A specification's path as a catalog's route.

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use super::endpoints::Endpoint;

const ENCODED: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'<')
    .add(b'>')
    .add(b'[')
    .add(b']')
    .add(b'\\')
    .add(b'^')
    .add(b'`')
    .add(b'|');

/// One segment of a path: `prefix{parameter}suffix`, or only a prefix if it has no parameter.
#[derive(Default)]
pub struct Step {
    pub prefix: String,
    /// The text between the segment's outermost braces. For `{a}.{b}` that is `a}.{b`.
    pub parameter: Option<String>,
    pub suffix: String,
    /// Whether the parameter stands for the rest of the path.
    pub is_wildcard: bool,
}

pub fn steps(endpoint: &Endpoint<'_>) -> Vec<Step> {
    let encode = |text: &str| utf8_percent_encode(text, ENCODED).to_string();
    let step = |text: &str| {
        if let Some((prefix, name)) = wildcard(text) {
            return Step {
                prefix: encode(prefix),
                parameter: Some(name.to_owned()),
                is_wildcard: true,
                ..Step::default()
            };
        }
        let braced = text.split_once('{');
        let parts = braced.and_then(|(prefix, rest)| Some((prefix, rest.rsplit_once('}')?)));
        // axum 0.7 wrote `:name`, and so did specifications made from its routers.
        let parts = parts.or_else(|| Some(("", (text.strip_prefix(':')?, ""))));
        match parts {
            Some((prefix, (name, suffix))) => Step {
                prefix: encode(prefix),
                parameter: Some(name.to_owned()),
                suffix: encode(suffix),
                is_wildcard: false,
            },
            None => Step {
                prefix: encode(text),
                ..Step::default()
            },
        }
    };
    endpoint.full_path().split('/').skip(1).map(step).collect()
}

/// The prefix and the name of a wildcard, as routers and their generators write one: `{*path}`,
/// `{path+}`, `{+path}`, `{path:.*}`, `*path` or `**`.
fn wildcard(text: &str) -> Option<(&str, &str)> {
    let braced = text.strip_suffix('}').and_then(|text| text.split_once('{'));
    let (prefix, inner) = braced.or_else(|| text.starts_with('*').then_some(("", text)))?;
    let (name, rule) = inner.split_once([':', '=']).unwrap_or((inner, ""));
    let bare = parameter_name(name);
    let is_wildcard = bare != name || [".*", ".+", "**", "path"].contains(&rule);
    (is_wildcard && !inner.contains('{'))
        .then_some((prefix, if bare.is_empty() { "path" } else { bare }))
}

/// A path parameter's name, which some generators declare with its wildcard's mark.
pub fn parameter_name(written: &str) -> &str {
    written.trim_matches(['*', '+'])
}

/// Writes the path again. `name` gives each parameter its name in the catalog.
pub fn join(steps: &[Step], mut name: impl FnMut(&str) -> String) -> String {
    let step = |step: &Step| match &step.parameter {
        Some(parameter) => {
            let star = if step.is_wildcard { "*" } else { "" };
            format!(
                "/{}{{{star}{}}}{}",
                step.prefix,
                name(parameter),
                step.suffix
            )
        }
        None => format!("/{}", step.prefix),
    };
    steps.iter().map(step).collect()
}

/// The pairs after a `?` in the path. A value of `{name}` is a parameter, and is `None`.
pub fn query(path: &str) -> Vec<(String, Option<String>)> {
    let decode = |text: &str| {
        let spaced = text.replace('+', " ");
        percent_decode_str(&spaced).decode_utf8_lossy().into_owned()
    };
    let path = path.split('#').next().unwrap_or_default();
    let query = path.split_once('?').map_or("", |(_, query)| query);
    let pairs = query.split('&').filter(|pair| !pair.is_empty());
    pairs
        .map(|pair| pair.split_once('=').unwrap_or((pair, "")))
        .map(|(name, value)| {
            (
                decode(name),
                (!value.starts_with('{')).then(|| decode(value)),
            )
        })
        .collect()
}
