//! The keywords of strings and numbers.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::{At, Validator};
use crate::json::Json;
use crate::number::Number;
use crate::schema::{Kind, Schema};

impl Validator<'_> {
    pub(super) fn string(&mut self, schema: &Schema, json: Json<'_>, at: At<'_>) -> bool {
        let bounds = [schema.min_length, schema.max_length];
        let is_free = bounds == [None, None]
            && schema.pattern.is_none()
            && schema.format.is_none()
            && schema.kind != Kind::Bytes;
        // Only a `\u` escape can make a well-formed string unreadable.
        if is_free && !has_unicode_escape(json.text()) {
            return true;
        }
        let Some(text) = json.as_str() else {
            return self.refuse(at, || {
                "holds half of a surrogate pair; send whole characters".to_owned()
            });
        };
        let mut valid = self.size(
            text.chars().count(),
            bounds,
            ["character", "characters"],
            at,
        );
        if let Some(pattern) = schema
            .pattern
            .as_ref()
            .filter(|pattern| !pattern.is_match(&text))
        {
            valid = self.refuse(at, || {
                format!("must match the pattern `{}`", pattern.source())
            });
        }
        if let Some(format) = schema.format.filter(|format| !format.admits(&text)) {
            let (noun, example) = format.describe();
            valid = self.refuse(at, || format!("must be {noun}, such as `{example}`"));
        }
        if schema.kind == Kind::Bytes && BASE64_STANDARD.decode(&*text).is_err() {
            valid = self.refuse(at, || {
                "must be base64, with padding and no line breaks".to_owned()
            });
        }
        valid
    }

    pub(super) fn number(&mut self, schema: &Schema, json: Json<'_>, at: At<'_>) -> bool {
        let Some(number) = json.as_number() else {
            return self.refuse(at, || "is too large for a 64-bit float".to_owned());
        };
        if schema.kind == Kind::Integer {
            let range = schema.integer_range();
            match number {
                Number::Integer(integer) if range.contains(&integer) => {}
                Number::Float(float) if float.abs() < 1e18 => {
                    return self.refuse(at, || "must be an integer, without a fraction".to_owned());
                }
                _ => {
                    return self.refuse(at, || {
                        format!(
                            "must be an integer from {} to {}",
                            range.start(),
                            range.end()
                        )
                    });
                }
            }
            if at.is_some() && !Number::is_plain_integer(json.text()) {
                self.respell(json, number);
            }
        }
        let broken = [
            (schema.minimum.filter(|&bound| number < bound), "at least"),
            (schema.maximum.filter(|&bound| number > bound), "at most"),
            (
                schema.exclusive_minimum.filter(|&bound| number <= bound),
                "greater than",
            ),
            (
                schema.exclusive_maximum.filter(|&bound| number >= bound),
                "less than",
            ),
            (
                schema
                    .multiple_of
                    .filter(|&step| !number.is_multiple_of(step)),
                "a multiple of",
            ),
        ];
        let mut valid = true;
        for (bound, relation) in broken {
            if let Some(bound) = bound {
                valid = self.refuse(at, || format!("must be {relation} {bound}"));
            }
        }
        valid
    }

    /// Spells an integer plainly, once: a union and its branch may both ask.
    fn respell(&mut self, json: Json<'_>, number: Number) {
        let start = json.text().as_ptr().addr() - self.origin;
        if self
            .edits
            .last()
            .is_none_or(|edit| edit.range.start != start)
        {
            self.replace(json.text(), number.to_string());
        }
    }
}

fn has_unicode_escape(text: &str) -> bool {
    crate::json::has_escape(text) && text.contains("\\u")
}
