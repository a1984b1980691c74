//! `pattern`: ECMA-262's meaning, matched in linear time.

use std::sync::OnceLock;

use regex::Regex;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Clone, Debug)]
pub struct Pattern {
    source: String,
    compiled: OnceLock<Result<Regex, String>>,
}

impl Pattern {
    pub fn new(source: impl Into<String>) -> Self {
        Self {
            source: source.into(),
            compiled: OnceLock::new(),
        }
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    /// The compiled pattern, or why there is none.
    pub fn regex(&self) -> Result<&Regex, &str> {
        self.compiled
            .get_or_init(|| compile(&self.source))
            .as_ref()
            .map_err(String::as_str)
    }

    /// Short strings that probably match.
    pub fn witnesses(&self) -> impl Iterator<Item = String> {
        let shortest = jsonschema_regex::pattern_witness(&self.source);
        shortest
            .into_iter()
            .chain(jsonschema_regex::pattern_witness_through_optional_parts(
                &self.source,
            ))
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.regex().is_ok_and(|regex| regex.is_match(text))
    }
}

fn compile(source: &str) -> Result<Regex, String> {
    let reason = |error: regex::Error| match error {
        regex::Error::CompiledTooBig(_) => "it repeats too often to compile".to_owned(),
        other => {
            let text = other.to_string();
            text.lines()
                .last()
                .unwrap_or_default()
                .trim_start_matches("error: ")
                .to_owned()
        }
    };
    let translated = jsonschema_regex::to_rust_regex(source);
    let regex = Regex::new(translated.as_deref().unwrap_or(source)).map_err(reason)?;
    // Rust's own syntax, such as `(?i)`, would mean nothing to a client.
    if translated.is_err() || !jsonschema_regex::is_valid_ecma_regex(source) {
        return Err("it is not ECMA-262 syntax".to_owned());
    }
    Ok(regex)
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.source == other.source
    }
}

impl Serialize for Pattern {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.source.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Pattern {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(Self::new)
    }
}
