//! The values that revision 2026-07-28 repeats in headers, for proxies to route by.

use axum::http::header::IntoHeaderName;
use axum::http::{HeaderMap, HeaderName};
use serde_json::Value;
use toolroute_model::headers::is_valid_name;
use toolroute_model::json::Json;

use crate::protocol::headers;

const KEYWORD: &str = "x-mcp-header";

/// Far above real use, and far below what a `HeaderMap` can hold.
const MAX_MIRRORS: usize = 100;

/// The arguments that a schema marks with `x-mcp-header`, each by its path.
#[derive(Default)]
pub(super) struct Mirrors(Vec<(HeaderName, Vec<String>)>);

impl Mirrors {
    /// `None` if a mark breaks the protocol's rules, or if the marks cannot be read safely.
    pub fn of_schema(schema: &str) -> Option<Self> {
        let mut mirrors = Self::default();
        if schema.contains(KEYWORD) {
            (!Json::assume(schema).has_reserved_key()).then_some(())?;
            mirrors.collect(&serde_json::from_str(schema).ok()?, &mut Vec::new(), true)?;
        }
        Some(mirrors)
    }

    /// `direct` says that `schema` was reached through `properties` alone.
    fn collect<'a>(
        &mut self,
        schema: &'a Value,
        path: &mut Vec<&'a str>,
        direct: bool,
    ) -> Option<()> {
        for item in schema.as_array().into_iter().flatten() {
            self.collect(item, path, false)?;
        }
        for (keyword, value) in schema.as_object().into_iter().flatten() {
            match keyword.as_str() {
                KEYWORD => {
                    let scalar =
                        matches!(schema["type"].as_str()?, "string" | "integer" | "boolean");
                    let name = value.as_str().filter(|name| is_valid_name(name))?;
                    let name = HeaderName::try_from(format!("mcp-param-{name}")).ok()?;
                    let unique = self.0.iter().all(|(other, _)| *other != name);
                    let allowed = direct && scalar && unique && !path.is_empty();
                    (allowed && self.0.len() < MAX_MIRRORS).then_some(())?;
                    self.0
                        .push((name, path.iter().map(|&step| step.into()).collect()));
                }
                "const" | "default" | "enum" | "examples" => {}
                "properties" | "patternProperties" | "$defs" | "definitions" => {
                    for (name, property) in value.as_object().into_iter().flatten() {
                        path.push(name);
                        self.collect(property, path, direct && keyword == "properties")?;
                        path.pop();
                    }
                }
                _ => self.collect(value, path, false)?,
            }
        }
        Some(())
    }

    pub fn write(&self, arguments: Json<'_>, headers: &mut HeaderMap) {
        for (name, path) in &self.0 {
            let value = path.iter().try_fold(arguments, |json, step| json.get(step));
            if let Some(value) = value.filter(|value| !value.is_null() && !value.is_container()) {
                let text = value.as_str().unwrap_or_else(|| value.canonical());
                insert(headers, name.clone(), &text);
            }
        }
    }
}

/// Sets a header to any text, in base64 where a header could not carry it.
pub(super) fn insert(map: &mut HeaderMap, name: impl IntoHeaderName, text: &str) {
    if let Some(value) = headers::mirror(text) {
        map.insert(name, value);
    }
}
