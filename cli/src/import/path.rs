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
}

pub fn steps(endpoint: &Endpoint<'_>) -> Result<Vec<Step>, String> {
    let encode = |text: &str| utf8_percent_encode(text, ENCODED).to_string();
    let step = |text: &str| {
        if text.contains('*') || text.contains("+}") || text.contains("{+") {
            return Err(format!(
                "`{text}` is a wildcard, which would let a model choose the route"
            ));
        }
        let braced = text.split_once('{');
        let parts = braced.and_then(|(prefix, rest)| Some((prefix, rest.rsplit_once('}')?)));
        // axum 0.7 wrote `:name`, and so did specifications made from its routers.
        let parts = parts.or_else(|| Some(("", (text.strip_prefix(':')?, ""))));
        Ok(match parts {
            Some((prefix, (name, suffix))) => Step {
                prefix: encode(prefix),
                parameter: Some(name.to_owned()),
                suffix: encode(suffix),
            },
            None => Step {
                prefix: encode(text),
                ..Step::default()
            },
        })
    };
    endpoint.full_path().split('/').skip(1).map(step).collect()
}

/// Writes the path again. `name` gives each parameter its name in the catalog.
pub fn join(steps: &[Step], mut name: impl FnMut(&str) -> String) -> String {
    let step = |step: &Step| match &step.parameter {
        Some(parameter) => format!("/{}{{{}}}{}", step.prefix, name(parameter), step.suffix),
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
