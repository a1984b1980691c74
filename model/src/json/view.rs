//! One JSON value, read in place.

use std::borrow::Cow;

use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::scan::{has_escape, nests_deeper_than, string_end, take_value, word_end};
use crate::number::Number;

/// serde_json takes an object with such a key for something else, such as JSON to be parsed again. Its
/// reader would then get a value that was never validated, and whose nesting nothing has limited.
pub const SERDE_JSON_PREFIX: &str = "$serde_json::private::";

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

/// Whether `text` is a JSON Pointer of 1 to 64 steps.
pub fn is_pointer(text: &str) -> bool {
    let escapes_are_valid = text
        .split('~')
        .skip(1)
        .all(|rest| rest.starts_with(['0', '1']));
    text.starts_with('/') && escapes_are_valid && text.matches('/').count() <= 64
}

impl<'a> Json<'a> {
    /// This object's text without the members whose keys `is_left_out` picks.
    pub fn without_members(self, is_left_out: impl Fn(Json<'_>) -> bool) -> String {
        let mut rest = String::from("{");
        for (key, value) in self.members().filter(|&(key, _)| !is_left_out(key)) {
            let separator = if rest.len() > 1 { "," } else { "" };
            rest.extend([separator, key.text(), ":", value.text()]);
        }
        rest + "}"
    }

    pub const NULL: Self = Self("null");
    pub const EMPTY_OBJECT: Self = Self("{}");

    pub fn parse(text: &'a str) -> serde_json::Result<Self> {
        // A `RawValue` would refuse an object whose first key is serde_json's private one.
        serde_json::from_str::<IgnoredAny>(text).map(|_| Self(text.trim_ascii()))
    }

    pub fn parse_bytes(bytes: &'a [u8]) -> serde_json::Result<Self> {
        Self::parse(std::str::from_utf8(bytes).map_err(serde::de::Error::custom)?)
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

    /// Whether its arrays and objects nest more than `limit` levels deep.
    pub fn nests_deeper_than(self, limit: usize) -> bool {
        // Each level takes two brackets, so a short value needs no search.
        self.0.len() / 2 > limit && nests_deeper_than(self.0.as_bytes(), limit)
    }

    /// `None` for another type, and for a string with half a surrogate pair.
    #[inline]
    pub fn as_str(self) -> Option<Cow<'a, str>> {
        match self.as_plain_str() {
            Some(text) => Some(Cow::Borrowed(text)),
            None => self.unescaped().map(Cow::Owned),
        }
    }

    /// The text of a string that has no escape.
    #[inline]
    pub fn as_plain_str(self) -> Option<&'a str> {
        self.inside_quotes().filter(|inner| !has_escape(inner))
    }

    /// A string's text as it is spelt, with any escapes.
    #[inline]
    pub(crate) fn inside_quotes(self) -> Option<&'a str> {
        self.0
            .get(1..self.0.len().checked_sub(1)?)
            .filter(|_| self.0.starts_with('"'))
    }

    #[cold]
    fn unescaped(self) -> Option<String> {
        self.inside_quotes()
            .and_then(|_| serde_json::from_str(self.0).ok())
    }

    /// Whether this is the string `text`, which needs no escaping.
    #[inline]
    pub fn is_text(self, text: &str) -> bool {
        self.inside_quotes() == Some(text) || self.as_str().is_some_and(|decoded| decoded == text)
    }

    pub fn as_number(self) -> Option<Number> {
        (self.json_type() == JsonType::Number).then(|| Number::parse(self.0))?
    }

    /// The elements of an array; nothing for another type.
    pub fn items(self) -> impl Iterator<Item = Json<'a>> {
        let mut rest = self.0.strip_prefix('[').unwrap_or_default();
        std::iter::from_fn(move || next_value(&mut rest))
    }

    /// The keys and values of an object; nothing for another type.
    pub fn members(self) -> impl Iterator<Item = (Json<'a>, Json<'a>)> {
        let mut rest = self.0.strip_prefix('{').unwrap_or_default();
        std::iter::from_fn(move || Some((next_value(&mut rest)?, next_value(&mut rest)?)))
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

    /// Whether any key, at any depth, starts with [`SERDE_JSON_PREFIX`]. Only recent releases of serde_json
    /// refuse such a key in a `RawValue`, and a user's lock file may have an older one.
    pub fn has_reserved_key(self) -> bool {
        let is_key = |token: &str| {
            let end = token.as_ptr().addr() - self.0.as_ptr().addr() + token.len();
            self.0[end..].trim_ascii_start().starts_with(':')
        };
        (self.0.contains(SERDE_JSON_PREFIX) || self.0.contains("\\u"))
            && (self.tokens().filter(|token| is_key(token)))
                .filter_map(|key| Self(key).as_str())
                .any(|name| name.starts_with(SERDE_JSON_PREFIX))
    }

    /// The value that a JSON Pointer names.
    pub fn pointer(self, pointer: &str) -> Option<Json<'a>> {
        (pointer.split('/').skip(1)).try_fold(self, |json, step| {
            let member = json.get(&step.replace("~1", "/").replace("~0", "~"));
            member.or_else(|| json.items().nth(step.parse().ok()?))
        })
    }

    pub fn get(self, name: &str) -> Option<Json<'a>> {
        self.members()
            .find(|(key, _)| key.as_str().is_some_and(|key| key == name))
            .map(|(_, value)| value)
    }
}

fn next_value<'a>(rest: &mut &'a str) -> Option<Json<'a>> {
    take_value(rest, |_| None).map(Json)
}
