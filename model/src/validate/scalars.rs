//! The keywords of strings and numbers.

use std::ops::RangeInclusive;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::validator::{At, SizeBounds, Validator, is_over};
use crate::format::Format;
use crate::json::Json;
use crate::number::Number;
use crate::pattern::Pattern;

pub(super) struct StringRules<'s> {
    pub length: SizeBounds,
    pub pattern: Option<&'s Pattern>,
    pub format: Option<Format>,
    pub is_base64: bool,
}

pub(super) struct NumberRules<'s> {
    /// `None` unless the type is `integer`.
    pub integer_range: Option<RangeInclusive<i128>>,
    pub minimum: &'s Option<Number>,
    pub maximum: &'s Option<Number>,
    pub exclusive_minimum: &'s Option<Number>,
    pub exclusive_maximum: &'s Option<Number>,
    pub multiple_of: &'s Option<Number>,
}

impl Validator<'_> {
    #[inline]
    pub(super) fn check_string(
        &mut self,
        rules: StringRules<'_>,
        json: Json<'_>,
        at: At<'_>,
    ) -> bool {
        let is_free = matches!(
            rules,
            StringRules {
                length: [None, None],
                pattern: None,
                format: None,
                is_base64: false
            }
        );
        // Only a `\u` escape can make a well-formed string unreadable.
        let is_readable = || {
            !self.may_have_escapes
                || at.is_none()
                || json.as_plain_str().is_some()
                || !json.text().contains("\\u")
        };
        is_free && is_readable() || self.check_text(rules, json, at)
    }

    #[inline(never)]
    fn check_text(&mut self, rules: StringRules<'_>, json: Json<'_>, at: At<'_>) -> bool {
        let StringRules {
            length: bounds,
            pattern,
            format,
            is_base64,
        } = rules;
        self.work += json.text().len() / 64;
        let Some(text) = self.text_of(json) else {
            return self.refuse(at, || {
                "holds half of a surrogate pair; send whole characters".to_owned()
            });
        };
        let mut valid = true;
        if bounds != [None, None] {
            let length = text.chars().count();
            valid = self.check_size(length, bounds, ["character", "characters"], at);
            // `maxLength` is what bounds the cost of the other keywords.
            if is_over(length, bounds) {
                return false;
            }
        }
        if let Some(pattern) = pattern.filter(|pattern| !pattern.is_match(&text)) {
            valid = self.refuse(at, || {
                format!("must match the pattern `{}`", pattern.source())
            });
        }
        if let Some(format) = format.filter(|format| !format.admits(&text)) {
            let (noun, example) = format.describe();
            valid = self.refuse(at, || format!("must be {noun}, such as `{example}`"));
        }
        if is_base64 && BASE64_STANDARD.decode(&*text).is_err() {
            valid = self.refuse(at, || {
                "must be base64, with padding and no line breaks".to_owned()
            });
        }
        valid
    }

    #[inline(never)]
    pub(super) fn check_number(
        &mut self,
        rules: NumberRules<'_>,
        json: Json<'_>,
        at: At<'_>,
    ) -> bool {
        let NumberRules {
            integer_range,
            minimum,
            maximum,
            exclusive_minimum,
            exclusive_maximum,
            multiple_of,
        } = rules;
        let Some(number) = json.as_number() else {
            return self.refuse(at, || "is too large for a 64-bit float".to_owned());
        };
        if let Some(range) = &integer_range {
            let is_within = matches!(number, Number::Integer(integer) if range.contains(&integer));
            let is_near = !is_within
                && number.as_f64().fract() == 0.0
                && (*range.start() < 0 || number.as_f64() >= 0.0);
            self.near_integers += usize::from(is_near);
            match number {
                _ if is_within || is_near && self.admits_near_integers => {}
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
        }
        // serde_json reads `1.0` as a float, which an integer type refuses and which rounds a large integer.
        let is_integer = integer_range.is_some();
        let must_be_plain = is_integer || number.is_exact_only_as_integer();
        if must_be_plain
            && at.is_some()
            && !Number::is_plain_integer(json.text())
            && !self.replace(json.text(), &[&number.to_string()])
        {
            return false;
        }
        // A handler may read a `number` as an `f64`, which can round onto an exclusive bound.
        let reaches = |bound: Number| !is_integer && number.as_f64() == bound.as_f64();
        let is_off_step = |step: Number| {
            !number.is_multiple_of(step)
                || !is_integer && !number.as_handler_reads().is_multiple_of(step)
        };
        let mut valid = true;
        let mut refuse_if = |broken: Option<Number>, relation: &str| {
            if let Some(bound) = broken {
                valid = self.refuse(at, || format!("must be {relation} {bound}"));
            }
        };
        refuse_if(minimum.filter(|&bound| number < bound), "at least");
        refuse_if(maximum.filter(|&bound| number > bound), "at most");
        refuse_if(
            exclusive_minimum.filter(|&bound| number <= bound || reaches(bound)),
            "greater than",
        );
        refuse_if(
            exclusive_maximum.filter(|&bound| number >= bound || reaches(bound)),
            "less than",
        );
        refuse_if(
            multiple_of.filter(|&step| is_off_step(step)),
            "a multiple of",
        );
        valid
    }
}
