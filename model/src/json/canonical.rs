//! One spelling for all equal values. Digests of it are stored, so it may never change.

use std::borrow::Cow;

use super::outline::Outline;
use super::scan::nests_deeper_than;
use super::view::{Json, JsonType};
use super::write::quote;
use crate::number::Number;

/// Above the nesting of any valid value, and far below what would overflow the stack.
const MAX_REWRITTEN_NESTING: usize = 256;

impl<'a> Json<'a> {
    /// Whether `text` is a number equal to this one, as a handler may read `1.0` or `01` for 1.
    pub fn is_number_spelt(self, text: &str) -> bool {
        let integer = text.parse::<i128>().map(|integer| integer.to_string());
        let sent = Json::parse(integer.as_deref().unwrap_or(text)).ok();
        self.json_type() == JsonType::Number
            && sent.is_some_and(|sent| sent.canonical() == self.canonical())
    }

    /// This value with sorted keys, no space and exact integers. A value too deep to be valid stays as it is.
    pub fn canonical(self) -> Cow<'a, str> {
        let text = self.text();
        match self.json_type() {
            JsonType::String if text.contains('\\') => self
                .as_str()
                .map_or(text.into(), |text| quote(&text).into()),
            JsonType::Number if !Number::is_plain_integer(text) => {
                match Number::parse(text) {
                    // A handler cannot tell `1.0000000000000000001` from 1, so no comparison may.
                    Some(float @ Number::Float(_)) => float.as_handler_reads().to_string().into(),
                    Some(integer) => integer.to_string().into(),
                    None => text.into(),
                }
            }
            JsonType::Array | JsonType::Object
                if !nests_deeper_than(text.as_bytes(), MAX_REWRITTEN_NESTING) =>
            {
                let mut out = String::with_capacity(text.len());
                write(self, &Outline::new(self), &mut out);
                out.into()
            }
            _ => text.into(),
        }
    }
}

fn write(json: Json<'_>, outline: &Outline, out: &mut String) {
    match json.json_type() {
        JsonType::Array => {
            out.push('[');
            for (index, item) in outline.items(json).enumerate() {
                out.push_str(if index == 0 { "" } else { "," });
                write(item, outline, out);
            }
            out.push(']');
        }
        JsonType::Object => {
            let members = outline.members(json);
            let mut members: Vec<_> = members
                .map(|(key, value)| (key.canonical(), value))
                .collect();
            members.sort_by(|left, right| left.0.cmp(&right.0));
            out.push('{');
            for (index, (key, value)) in members.into_iter().enumerate() {
                out.extend([if index == 0 { "" } else { "," }, &key, ":"]);
                write(value, outline, out);
            }
            out.push('}');
        }
        _ => out.push_str(&json.canonical()),
    }
}
