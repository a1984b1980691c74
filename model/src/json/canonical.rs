//! One spelling for all equal values. Digests of it are stored, so it may never change.

use std::borrow::Cow;

use super::outline::Outline;
use super::view::{Json, JsonType};
use super::write::quote;
use crate::number::Number;

impl<'a> Json<'a> {
    /// This value with sorted keys, no space and exact integers. It recurses, so check the nesting first.
    pub fn canonical(self) -> Cow<'a, str> {
        let text = self.text();
        match self.json_type() {
            JsonType::String if text.contains('\\') => self
                .as_str()
                .map_or(text.into(), |text| quote(&text).into()),
            JsonType::Number if !Number::is_plain_integer(text) => {
                Number::parse(text).map_or(text.into(), |number| number.to_string().into())
            }
            JsonType::Array | JsonType::Object => {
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
