//! The way into a validation, and the step that hands each keyword to its check.

use std::borrow::Cow;

use super::scalars::{NumberRules, StringRules};
use super::validator::{At, DEFAULT_GROWTH_BYTES, MAX_NESTING, Validator, size_limit};
use super::violation::{self, Pointer, Violation};
use crate::json::{Json, JsonType, Literal, Outline};
use crate::schema::{Kind, Schema, Types};

/// Bounds the stack: each level of a value may pass through several unions.
const MAX_DEPTH: usize = 4 * MAX_NESTING;

/// Validates `json`, and returns it with defaults filled and `1.0` as `1`.
pub fn validate<'a>(
    types: &Types,
    schema: &Schema,
    json: Json<'a>,
) -> Result<Cow<'a, str>, Vec<Violation>> {
    let limit = size_limit(json.text().len(), DEFAULT_GROWTH_BYTES);
    validate_within(types, schema, json, limit)
}

/// Like [`validate`], for a value whose nesting nothing has limited yet.
pub fn validate_untrusted<'a>(
    types: &Types,
    schema: &Schema,
    json: Json<'a>,
) -> Result<Cow<'a, str>, Vec<Violation>> {
    if crate::json::nests_deeper_than(json.text().as_bytes(), MAX_NESTING) {
        let message = format!("nests deeper than {MAX_NESTING} levels");
        return Err(vec![Violation::new("", message)]);
    }
    validate(types, schema, json)
}

/// Like [`validate`], and stops as soon as the result would have more than `limit` bytes.
pub fn validate_within<'a>(
    types: &Types,
    schema: &Schema,
    json: Json<'a>,
    limit: usize,
) -> Result<Cow<'a, str>, Vec<Violation>> {
    Validator::new(types).validate(schema, json, limit)
}

impl<'t> Validator<'t> {
    #[inline]
    pub(super) fn validate<'a: 't>(
        &mut self,
        schema: &Schema,
        json: Json<'a>,
        limit: usize,
    ) -> Result<Cow<'a, str>, Vec<Violation>> {
        let output = match self.normalise(schema, json, limit) {
            None => return Err(std::mem::take(&mut self.violations)),
            Some(Cow::Borrowed(_)) => return Ok(json.text().into()),
            Some(Cow::Owned(output)) => output,
        };
        if self.rewrite.needs_second_look {
            let mut second = Validator::new(self.types);
            if second
                .normalise(schema, Json::assume(&output), limit)
                .is_none()
            {
                for violation in &mut second.violations {
                    violation.message.insert_str(0, "gets defaults, and then ");
                }
                return Err(second.violations);
            }
        }
        Ok(output.into())
    }

    /// Whether `json` meets the keywords of `schema`. What `any` admits is not looked into.
    pub fn fits(&mut self, schema: &Schema, json: Json<'_>) -> bool {
        self.outline.cover(json);
        self.value(schema, json, None)
    }

    /// The value as a handler should get it; `None` if it is refused.
    pub(super) fn normalise(
        &mut self,
        schema: &Schema,
        json: Json<'t>,
        limit: usize,
    ) -> Option<Cow<'t, str>> {
        self.outline = Outline::new(json);
        self.may_have_escapes = memchr::memchr(b'\\', json.text().as_bytes()).is_some();
        self.rewrite.source = json.text();
        self.rewrite.limit = limit;
        if !self.value(schema, json, Some(&Pointer::ROOT)) {
            return None;
        }
        let rewrite = &mut self.rewrite;
        if rewrite.output.is_empty() {
            return Some(rewrite.source.into());
        }
        rewrite.output.push_str(&rewrite.source[rewrite.consumed..]);
        Some(std::mem::take(&mut rewrite.output).into())
    }

    pub(super) fn value(&mut self, schema: &Schema, json: Json<'_>, at: At<'_>) -> bool {
        if self.depth >= MAX_DEPTH {
            return self.refuse(at, || "nests too deeply".to_owned());
        }
        let (mut nullable, mut private, mut resolved) = (schema.nullable, schema.private, schema);
        while let Some(target) = resolved.target(self.types) {
            nullable |= target.nullable;
            private |= target.private;
            resolved = target;
        }
        let found = json.json_type();
        if nullable && found == JsonType::Null {
            return true;
        }
        let hidden = at.filter(|_| private).map(Pointer::with_keys_hidden);
        let at = hidden.as_ref().or(at);
        if (resolved.kind.json_type()).is_some_and(|wanted| wanted != found) {
            let types = self.types;
            return self.refuse(at, || violation::wrong_type(types, schema, json));
        }
        self.depth += 1;
        self.work += 1;
        let reported = self.violations.len();
        let valid = self.check_keywords(resolved, json, at);
        self.depth -= 1;
        if !valid
            && violation::is_blank_for_absent(schema, json)
            && let Some(first) = self.violations.get_mut(reported)
            && !first.message.ends_with(violation::LEAVE_IT_OUT)
        {
            first.message.push_str(violation::LEAVE_IT_OUT);
        }
        valid
    }

    #[inline]
    fn check_keywords(&mut self, schema: &Schema, json: Json<'_>, at: At<'_>) -> bool {
        // Every field is named, so that a new keyword does not compile until it is checked here.
        let Schema {
            kind,
            values,
            constant,
            format,
            pattern,
            min_length,
            max_length,
            minimum,
            maximum,
            exclusive_minimum,
            exclusive_maximum,
            multiple_of,
            min_items,
            max_items,
            unique_items,
            min_properties,
            max_properties,
            one_of,
            any_of,
            // `check_array` and `check_object` descend into these, and read each property's presence.
            items: _,
            properties: _,
            additional_properties: _,
            optional: _,
            default: _,
            // `value` has read these.
            nullable: _,
            private: _,
            // These say nothing about which values are valid.
            description: _,
            examples: _,
            on_request: _,
            place: _,
            wire: _,
            style: _,
            explode: _,
            fixed: _,
            from: _,
            content_type_of: _,
            filename_of: _,
            shared: _,
        } = schema;
        let is_listed = constant.is_some() || !values.is_empty();
        if is_listed && !is_among(schema.listed(), json) {
            return self.refuse(at, || {
                violation::not_listed(schema.listed().iter(), json, at)
            });
        }
        let written = self.rewrite.output.len();
        let valid = match json.json_type() {
            JsonType::Null | JsonType::Boolean => true,
            JsonType::Number => {
                let rules = NumberRules {
                    integer_range: (*kind == Kind::Integer).then(|| schema.integer_range()),
                    minimum,
                    maximum,
                    exclusive_minimum,
                    exclusive_maximum,
                    multiple_of,
                };
                self.check_number(rules, json, at)
            }
            JsonType::String => {
                let rules = StringRules {
                    length: [*min_length, *max_length],
                    pattern: pattern.as_ref(),
                    format: *format,
                    is_base64: *kind == Kind::Bytes,
                };
                self.check_string(rules, json, at)
            }
            JsonType::Array => {
                self.check_array(schema, [*min_items, *max_items], *unique_items, json, at)
            }
            JsonType::Object => {
                self.check_object(schema, [*min_properties, *max_properties], json, at)
            }
        } && (one_of.is_empty() && any_of.is_empty()
            || self.check_union(schema, json, at));
        if self.rewrite.output.len() != written {
            self.rewrite.needs_second_look |=
                is_listed || *unique_items || max_properties.is_some() || !one_of.is_empty();
        }
        valid
    }
}

pub(crate) fn is_among(listed: &[Literal], json: Json<'_>) -> bool {
    // A value with more tokens than any literal has bytes equals none of them, and is not worth sorting.
    let longest = || listed.iter().map(|value| value.text().len()).max();
    if json.is_container() && json.tokens().nth(longest().unwrap_or(0)).is_some() {
        return false;
    }
    let canonical = json.canonical();
    listed.iter().any(|value| value.text() == canonical)
}
