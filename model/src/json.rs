//! A view of JSON text that builds no tree.
//!
//! Arguments stay in the buffer that they arrived in. That keeps memory at the
//! size of the request, numbers exact, and repeated keys visible.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::number::Number;

/// One well-formed JSON value, without surrounding space.
#[derive(Clone, Copy)]
pub struct Json<'a>(&'a str);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JsonType {
    Null,
    Boolean,
    Number,
    String,
    Array,
    Object,
}

impl JsonType {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Boolean => "a boolean",
            Self::Number => "a number",
            Self::String => "a string",
            Self::Array => "an array",
            Self::Object => "an object",
        }
    }
}

impl<'a> From<&'a RawValue> for Json<'a> {
    fn from(raw: &'a RawValue) -> Self {
        Self(raw.get())
    }
}

impl<'a> Json<'a> {
    pub const NULL: Self = Self("null");
    pub const EMPTY_OBJECT: Self = Self("{}");

    pub fn parse(text: &'a str) -> serde_json::Result<Self> {
        serde_json::from_str::<&RawValue>(text).map(Self::from)
    }

    pub fn parse_bytes(bytes: &'a [u8]) -> serde_json::Result<Self> {
        serde_json::from_slice::<&RawValue>(bytes).map(Self::from)
    }

    /// For text that this workspace wrote. Malformed text reads as cut short.
    pub fn assume(text: &'a str) -> Self {
        Self(text)
    }

    pub fn text(self) -> &'a str {
        self.0
    }

    #[inline]
    pub fn json_type(self) -> JsonType {
        match self.0.as_bytes().first() {
            Some(b'"') => JsonType::String,
            Some(b'{') => JsonType::Object,
            Some(b'[') => JsonType::Array,
            Some(b't' | b'f') => JsonType::Boolean,
            Some(b'n') | None => JsonType::Null,
            Some(_) => JsonType::Number,
        }
    }

    pub fn is_null(self) -> bool {
        self.json_type() == JsonType::Null
    }

    pub fn is_container(self) -> bool {
        matches!(self.json_type(), JsonType::Array | JsonType::Object)
    }

    /// `None` for another type, and for a string with half a surrogate pair.
    #[inline]
    pub fn as_str(self) -> Option<Cow<'a, str>> {
        let inner = self.0.strip_prefix('"')?.strip_suffix('"')?;
        if has_escape(inner) {
            serde_json::from_str(self.0).ok().map(Cow::Owned)
        } else {
            Some(Cow::Borrowed(inner))
        }
    }

    pub fn as_number(self) -> Option<Number> {
        (self.json_type() == JsonType::Number).then(|| Number::parse(self.0))?
    }

    /// The elements of an array; nothing for another type.
    pub fn items(self) -> impl Iterator<Item = Json<'a>> {
        let mut rest = self.0.strip_prefix('[').unwrap_or_default();
        std::iter::from_fn(move || take_value(&mut rest))
    }

    /// The keys and values of an object; nothing for another type.
    pub fn members(self) -> impl Iterator<Item = (Json<'a>, Json<'a>)> {
        let mut rest = self.0.strip_prefix('{').unwrap_or_default();
        std::iter::from_fn(move || Some((take_value(&mut rest)?, take_value(&mut rest)?)))
    }

    /// Each scalar and each bracket, in one pass however deeply they nest.
    pub fn tokens(self) -> impl Iterator<Item = &'a str> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let start = (rest.bytes()).position(|byte| !matches!(byte, b',' | b':' | ..=b' '))?;
            let bytes = &rest.as_bytes()[start..];
            let length = match bytes[0] {
                b'[' | b']' | b'{' | b'}' => 1,
                b'"' => string_end(bytes, 0)?,
                _ => word_end(bytes).unwrap_or(bytes.len()),
            };
            let token;
            (token, rest) = rest[start..].split_at_checked(length)?;
            Some(token)
        })
    }

    pub fn get(self, name: &str) -> Option<Json<'a>> {
        self.members()
            .find(|(key, _)| key.as_str().is_some_and(|key| key == name))
            .map(|(_, value)| value)
    }

    /// One spelling for all equal values: sorted keys, no space, exact
    /// integers. Recursive, so check the nesting first.
    pub fn canonical(self) -> Cow<'a, str> {
        match self.json_type() {
            JsonType::String if self.0.contains('\\') => self
                .as_str()
                .map_or(self.0.into(), |text| quote(&text).into()),
            JsonType::Number if !Number::is_plain_integer(self.0) => {
                Number::parse(self.0).map_or(self.0.into(), |number| number.to_string().into())
            }
            JsonType::Array => {
                let items: Vec<_> = self.items().map(Json::canonical).collect();
                format!("[{}]", items.join(",")).into()
            }
            JsonType::Object => {
                let mut members: Vec<_> = self
                    .members()
                    .map(|(key, value)| format!("{}:{}", key.canonical(), value.canonical()))
                    .collect();
                members.sort_unstable();
                format!("{{{}}}", members.join(",")).into()
            }
            _ => self.0.into(),
        }
    }
}

/// Takes the next value and the separator after it; `None` at a closing bracket.
///
/// serde_json has judged the text already, so this only looks for the value's
/// end. Asking serde_json again for each value doubles the cost of a call.
fn take_value<'a>(rest: &mut &'a str) -> Option<Json<'a>> {
    let text = rest.trim_ascii_start();
    let bytes = text.as_bytes();
    let length = match bytes.first()? {
        b']' | b'}' => return None,
        b'"' => string_end(bytes, 0)?,
        b'[' | b'{' => container_end(bytes)?,
        _ => word_end(bytes)?,
    };
    let (value, after) = text.split_at_checked(length)?;
    *rest = after.trim_ascii_start().get(1..).unwrap_or_default();
    Some(Json(value))
}

#[inline]
pub(crate) fn has_escape(text: &str) -> bool {
    find(text.as_bytes(), b'\\', b'\\').is_some()
}

/// The first of two bytes. Most keys and values end before a vectorised search would pay.
#[inline]
fn find(bytes: &[u8], one: u8, other: u8) -> Option<usize> {
    let (near, far) = bytes.split_at(bytes.len().min(16));
    match near.iter().position(|&byte| byte == one || byte == other) {
        None if !far.is_empty() => Some(near.len() + memchr::memchr2(one, other, far)?),
        found => found,
    }
}

/// The offset after the string that opens at `start`.
fn string_end(bytes: &[u8], start: usize) -> Option<usize> {
    let mut offset = start + 1;
    loop {
        offset += find(bytes.get(offset..)?, b'"', b'\\')?;
        if bytes[offset] == b'"' {
            return Some(offset + 1);
        }
        offset += 2;
    }
}

/// The offset after the number, boolean or null that `bytes` starts with.
fn word_end(bytes: &[u8]) -> Option<usize> {
    (bytes.iter()).position(|byte| matches!(byte, b',' | b']' | b'}' | ..=b' '))
}

/// The offset after the array or object that `bytes` starts with.
fn container_end(bytes: &[u8]) -> Option<usize> {
    let (mut offset, mut depth) = (1, 1usize);
    while depth > 0 {
        match bytes.get(offset)? {
            b'"' => offset = string_end(bytes, offset)? - 1,
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth -= 1,
            _ => {}
        }
        offset += 1;
    }
    Some(offset)
}

/// `text` as a JSON string.
pub fn quote(text: &str) -> String {
    serde_json::to_string(text).unwrap_or_default()
}

/// Compact JSON laid out for reading: what fits in `width` columns stays on one line.
pub fn lay_out(json: Json<'_>, indent: usize, width: usize, out: &mut String) {
    let (open, close) = match json.json_type() {
        JsonType::Array => ('[', ']'),
        JsonType::Object => ('{', '}'),
        _ => return out.push_str(json.0),
    };
    let column = out.len() - out.rfind('\n').map_or(0, |end| end + 1);
    if column + json.0.len() < width || json.0.len() == 2 {
        return out.push_str(json.0);
    }
    let members = json.members().map(|(key, value)| (Some(key), value));
    let mut separator = open;
    for (key, value) in members.chain(json.items().map(|item| (None, item))) {
        out.extend([std::mem::replace(&mut separator, ','), '\n']);
        out.push_str(&" ".repeat(indent + 2));
        out.extend(key.into_iter().flat_map(|key| [key.0, ": "]));
        lay_out(value, indent + 2, width, out);
    }
    out.push('\n');
    out.push_str(&" ".repeat(indent));
    out.push(close);
}

/// Whether `text` has more than `limit` brackets open at once.
pub fn nests_deeper_than(text: &[u8], limit: usize) -> bool {
    // Counting the opening brackets settles nearly every real request.
    if text.len() <= limit || memchr::memchr2_iter(b'[', b'{', text).nth(limit).is_none() {
        return false;
    }
    let mut depth = 0usize;
    let mut in_string = false;
    let mut bytes = text.iter();
    while let Some(byte) = bytes.next() {
        match (in_string, byte) {
            (true, b'\\') => drop(bytes.next()),
            (_, b'"') => in_string = !in_string,
            (false, b'[' | b'{') if depth == limit => return true,
            (false, b'[' | b'{') => depth += 1,
            (false, b']' | b'}') => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    false
}

/// Builds a JSON object from values that are JSON text already.
#[derive(Default)]
pub struct ObjectWriter(String);

impl ObjectWriter {
    pub fn with_capacity(bytes: usize) -> Self {
        Self(String::with_capacity(bytes))
    }

    pub fn member(&mut self, name: &str, value: &str) {
        self.0.push(if self.0.is_empty() { '{' } else { ',' });
        if name
            .bytes()
            .all(|byte| byte >= b' ' && byte != b'"' && byte != b'\\')
        {
            self.0.extend(["\"", name, "\""]);
        } else {
            self.0.push_str(&quote(name));
        }
        self.0.extend([":", value]);
    }

    pub fn finish(mut self) -> String {
        self.0.push_str(if self.0.is_empty() { "{}" } else { "}" });
        self.0
    }
}

/// A value that the catalog states, in canonical form, so equal text means equal value.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub struct Literal(Box<RawValue>);

impl Literal {
    pub fn new(json: Json<'_>) -> serde_json::Result<Self> {
        RawValue::from_string(json.canonical().into_owned()).map(Self)
    }

    pub fn json(&self) -> Json<'_> {
        Json(self.0.get())
    }

    pub fn text(&self) -> &str {
        self.0.get()
    }
}

impl<'de> Deserialize<'de> for Literal {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::new(<&RawValue>::deserialize(deserializer)?.into()).map_err(serde::de::Error::custom)
    }
}

impl PartialEq for Literal {
    fn eq(&self, other: &Self) -> bool {
        self.text() == other.text()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_values_have_one_canonical_form() {
        let spaced = Json::parse(r#" { "b" : [ 1.0 , -0, 1e2 ] , "\u0061" : "\/" } "#).unwrap();
        assert_eq!(spaced.canonical(), r#"{"a":"/","b":[1,0,100]}"#);
    }

    #[test]
    fn canonical_integers_keep_every_digit() {
        let large = Json::parse("[9007199254740993.0,9007199254740992]").unwrap();
        assert_eq!(large.canonical(), "[9007199254740993,9007199254740992]");
    }

    #[test]
    fn values_end_where_json_says() {
        let parts = [
            r#""a\\""#,
            r#""]\"}""#,
            r#"{"k":["]",{}]}"#,
            "-1.5e3",
            "null",
            "[ ]",
        ];
        let text = format!("[ {}\n]", parts.join(" ,\t"));
        assert_eq!(
            Json::parse(&text)
                .unwrap()
                .items()
                .map(Json::text)
                .collect::<Vec<_>>(),
            parts
        );
    }

    #[test]
    fn brackets_in_strings_are_not_nesting() {
        assert!(!nests_deeper_than(br#"["[[[\"[[", [], []]"#, 2));
        assert!(nests_deeper_than(br#"["\\", [[]]]"#, 2));
    }
}
