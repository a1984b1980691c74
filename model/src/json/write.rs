//! Writes JSON text from parts that are JSON text already.

use super::scan::has_escape;
use super::view::{Json, JsonType};

/// `text` as a JSON string.
pub fn quote(text: &str) -> String {
    serde_json::to_string(text).unwrap_or_default()
}

/// Appends `text` as a JSON string.
pub fn push_quoted(out: &mut String, text: &str) {
    if has_escape(text) {
        out.push_str(&quote(text));
    } else {
        out.push('"');
        out.push_str(text);
        out.push('"');
    }
}

/// Compact JSON laid out for reading: what fits in `width` columns stays on one line.
pub fn lay_out(json: Json<'_>, indent: usize, width: usize, out: &mut String) {
    let (open, close) = match json.json_type() {
        JsonType::Array => ('[', ']'),
        JsonType::Object => ('{', '}'),
        _ => return out.push_str(json.text()),
    };
    let column = out.len() - out.rfind('\n').map_or(0, |end| end + 1);
    if column + json.text().len() < width || json.text().len() == 2 {
        return out.push_str(json.text());
    }
    let members = json.members().map(|(key, value)| (Some(key), value));
    let mut separator = open;
    for (key, value) in members.chain(json.items().map(|item| (None, item))) {
        out.extend([std::mem::replace(&mut separator, ','), '\n']);
        out.push_str(&" ".repeat(indent + 2));
        out.extend(key.into_iter().flat_map(|key| [key.text(), ": "]));
        lay_out(value, indent + 2, width, out);
    }
    out.push('\n');
    out.push_str(&" ".repeat(indent));
    out.push(close);
}

/// Builds a JSON object from values that are JSON text already.
#[derive(Default)]
pub struct ObjectWriter(String);

impl ObjectWriter {
    pub fn with_capacity(bytes: usize) -> Self {
        Self(String::with_capacity(bytes))
    }

    /// Goes on after the last member of `object`, which has no space inside its braces.
    pub fn reopen(object: &str) -> Self {
        Self(
            object
                .strip_suffix('}')
                .filter(|open| *open != "{")
                .unwrap_or_default()
                .to_owned(),
        )
    }

    pub fn member(&mut self, name: &str, value: &str) {
        self.0.push(if self.0.is_empty() { '{' } else { ',' });
        push_quoted(&mut self.0, name);
        self.0.extend([":", value]);
    }

    pub fn finish(mut self) -> String {
        self.0.push_str(if self.0.is_empty() { "{}" } else { "}" });
        self.0
    }
}
