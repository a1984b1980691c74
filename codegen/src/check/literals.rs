//! The values that a catalog states: `enum`, `const`, `default`, `examples` and `fixed`.

use std::collections::HashSet;

use toolroute_model::json::{self, Json, JsonType, Literal, ObjectWriter};
use toolroute_model::number::Number;
use toolroute_model::schema::{Kind, Schema};
use toolroute_model::validate::{DEFAULT_GROWTH_BYTES, Validator, validate_untrusted};
use toolroute_model::words;

use super::Checker;
use super::carried::Claim;
use crate::diagnostic::Span;
use crate::written::{self, FromYaml};
use crate::yaml::{Node, Scalar, Value};

/// How much the defaults inside a catalog's stated values may add to them in all. A type
/// that has `default: {}` twice at each level doubles with each.
const MAX_FILLED_BYTES: usize = 4 * DEFAULT_GROWTH_BYTES;
const FEWER_DEFAULTS: &str = "make the objects inside it `optional`, in place of their `default`";

impl Checker<'_> {
    /// Reads `enum` or `const`, and takes the type from them where none is stated.
    pub(super) fn listed_values(&mut self, written: &written::Schema, schema: &mut Schema) {
        let (key, nodes) = match (written.values.get(), written.constant.get()) {
            (None, None) => return,
            (Some(nodes), None) => ("enum", nodes.as_slice()),
            (None, Some(node)) => ("const", std::slice::from_ref(node)),
            (Some(_), Some(_)) => {
                return self.diagnostics.error(
                    written.at.key("const"),
                    "a schema has `enum` or `const`, not both",
                    "remove one",
                );
            }
        };
        if nodes.is_empty() {
            return self.diagnostics.error(
                written.at.key(key),
                "no value meets an empty `enum`",
                "list the values",
            );
        }
        let infers_kind = written.kind.is_absent() && schema.branches().is_empty();
        let has_text = nodes
            .iter()
            .any(|node| matches!(node.scalar(), Some(Scalar::Text(_))));
        let mut seen = HashSet::new();
        let mut values = Vec::new();
        for node in nodes {
            let Some(value) = self.literal(node, schema.kind == Kind::String) else {
                continue;
            };
            let (rule, help) = match node.scalar() {
                Some(Scalar::Null) if schema.nullable && nodes.len() > 1 => continue,
                Some(Scalar::Null) if infers_kind && nodes.len() > 1 => {
                    schema.nullable = true;
                    continue;
                }
                Some(Scalar::Null) if !schema.nullable && schema.kind.json_type().is_some() => (
                    format!(
                        "YAML reads this as null, which is not of type `{}`",
                        schema.kind.as_str()
                    ),
                    "put it in quotes if it is text, or add `nullable: true`",
                ),
                Some(Scalar::Number(typed)) if infers_kind && has_text && typed != value.text() => {
                    (
                        format!(
                            "YAML reads `{}` as the number {}",
                            words::clip(typed),
                            value.text()
                        ),
                        "add `type: string`, or put it in quotes",
                    )
                }
                _ if !seen.insert(value.text().to_owned()) => (
                    format!("`{}` is listed twice", words::clip(value.text())),
                    "remove one",
                ),
                _ => {
                    values.push((key, value, node.span));
                    continue;
                }
            };
            self.diagnostics.error(node.span, rule, help);
        }
        if values.is_empty() && nodes.iter().all(|node| node.is_null()) && nodes.len() > 1 {
            self.diagnostics.error(
                written.at.key(key),
                "`null` is listed twice",
                "write `const: null`",
            );
        }
        if infers_kind {
            schema.kind = common_kind(values.iter().map(|(_, value, _)| value.json()), schema);
        }
        let mut listed = values.iter().map(|(_, value, _)| value.clone());
        let unlisted = schema.clone();
        match key {
            "enum" => schema.values = listed.collect(),
            _ => schema.constant = listed.next_back(),
        }
        self.claim(unlisted, values);
    }

    /// Reads `default`, `examples` and `fixed`, and checks them if the schema is sound.
    pub(super) fn stated_values(
        &mut self,
        written: &written::Schema,
        schema: &mut Schema,
        is_sound: bool,
    ) {
        // Beside an enum of strings, `default: 1.10` is the text that the enum lists.
        let as_typed = schema.kind == Kind::String && !schema.listed().is_empty();
        let mut values = Vec::new();
        let mut read = |key: &'static str, node: &Node, as_typed: bool| {
            let value = self.literal(node, as_typed)?;
            values.push((key, value.clone(), node.span));
            Some(value)
        };
        schema.default = written
            .default
            .get()
            .and_then(|node| read("default", node, as_typed));
        schema.examples = written
            .examples
            .get()
            .into_iter()
            .flatten()
            .filter_map(|node| read("examples", node, as_typed))
            .collect();
        if let Some(node) = written.fixed.get() {
            let fixed = read("fixed", node, schema.kind == Kind::String);
            // A query carries text, so `1.10` would silently become `1.1`.
            if let (Some(Scalar::Number(typed)), Some(value), Kind::Any) =
                (node.scalar(), &fixed, &schema.kind)
                && typed != value.text()
            {
                let rule = format!(
                    "YAML reads `{}` as the number {}",
                    words::clip(typed),
                    value.text()
                );
                self.diagnostics
                    .error(node.span, rule, "put it in quotes, or add `type: number`");
            }
            schema.fixed = fixed.or_else(|| Literal::new(Json::assume(r#""broken""#)).ok());
        }
        if is_sound && !values.is_empty() {
            self.claim(schema.clone(), values);
        }
    }

    fn claim(&mut self, schema: Schema, values: Vec<(&'static str, Literal, Span)>) {
        self.claims.push(Claim {
            schema,
            values,
            subject: self.diagnostics.subject.clone(),
        });
    }

    /// Checks that each stated value fits its schema, with the defaults inside it filled in.
    pub(super) fn settle_claims(&mut self) {
        let types = &self.definition.types;
        // This is `None` once filling has failed. Other values would fail for the same cause, as slowly.
        let mut bytes_left = Some(MAX_FILLED_BYTES);
        for claim in std::mem::take(&mut self.claims) {
            self.diagnostics.subject = claim.subject;
            for (key, value, span) in claim.values {
                let fits_unfilled = || Validator::new(types).fits(&claim.schema, value.json());
                if bytes_left.is_none() && fits_unfilled() {
                    continue;
                }
                match validate_untrusted(types, &claim.schema, value.json()) {
                    Ok(filled) => {
                        let added = filled.len().saturating_sub(value.text().len());
                        bytes_left = bytes_left.and_then(|left| left.checked_sub(added));
                        if bytes_left.is_none() {
                            let rule = format!(
                                "the defaults inside defaults and examples add more than the limit of {} MiB",
                                MAX_FILLED_BYTES >> 20
                            );
                            self.diagnostics.error(span, rule, FEWER_DEFAULTS);
                        }
                    }
                    Err(violations) => {
                        let help = if fits_unfilled() {
                            bytes_left = None;
                            FEWER_DEFAULTS
                        } else {
                            "correct the value, or the schema"
                        };
                        for violation in violations.iter().take(1) {
                            let rule = format!(
                                "a value of `{key}` must fit its own schema, and {violation}"
                            );
                            self.diagnostics.error(span, rule, help);
                        }
                    }
                }
            }
        }
    }

    fn literal(&mut self, node: &Node, as_typed: bool) -> Option<Literal> {
        let text = match node.text() {
            Some(text) if as_typed && !node.is_null() => json::quote(text),
            _ => self.json_text(node)?,
        };
        Literal::new(Json::assume(&text)).ok()
    }

    fn json_text(&mut self, node: &Node) -> Option<String> {
        Some(match (&node.value, node.scalar()) {
            (Value::Sequence(items), _) => {
                let items: Vec<_> = items
                    .iter()
                    .map(|item| self.json_text(item))
                    .collect::<Option<_>>()?;
                format!("[{}]", items.join(","))
            }
            (Value::Mapping(entries), _) => {
                let mut object = ObjectWriter::default();
                for (key, value) in entries.iter() {
                    object.member(key.text()?, &self.json_text(value)?);
                }
                object.finish()
            }
            (_, Some(Scalar::Number(_))) => Number::from_yaml(node, self.diagnostics)?.to_string(),
            (_, Some(Scalar::Boolean(flag))) => flag.to_string(),
            (_, Some(Scalar::Text(text))) => json::quote(text),
            (_, Some(Scalar::Null) | None) => "null".to_owned(),
        })
    }
}

/// The scalar type that all `values` have, or `any`.
fn common_kind<'v>(values: impl Iterator<Item = Json<'v>>, schema: &Schema) -> Kind {
    let kinds = values.map(|value| match (value.json_type(), value.as_number()) {
        (_, Some(Number::Integer(integer))) if schema.integer_range().contains(&integer) => {
            Kind::Integer
        }
        (JsonType::Number, _) => Kind::Number,
        (JsonType::String, _) => Kind::String,
        (JsonType::Boolean, _) => Kind::Boolean,
        _ => Kind::Any,
    });
    kinds
        .reduce(|one, other| match one.json_type() == other.json_type() {
            true if one == other => one,
            true => Kind::Number,
            false => Kind::Any,
        })
        .unwrap_or_default()
}
