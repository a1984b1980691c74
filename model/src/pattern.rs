//! `pattern`: ECMA-262's meaning, matched in linear time.

use std::collections::HashMap;
use std::sync::OnceLock;

use regex_automata::meta::{BuildError, Regex};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::witness::witness;

/// The most memory that each automaton of one pattern may take, as in the `regex` crate.
const MAX_AUTOMATON_BYTES: usize = 10 << 20;
/// The most memory that all the distinct patterns of a catalog may take once compiled.
pub const MAX_SET_BYTES: usize = 128 << 20;

/// A regular expression, which is compiled when it is first used.
#[derive(Clone, Debug)]
pub struct Pattern {
    source: String,
    compiled: OnceLock<Result<Regex, PatternError>>,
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

    fn regex(&self) -> Result<&Regex, &PatternError> {
        self.compiled.get_or_init(|| compile(&self.source)).as_ref()
    }

    /// Short strings that probably match.
    pub fn witnesses(&self) -> impl Iterator<Item = String> {
        let plain = unescape_angle_brackets(&self.source);
        let translated = jsonschema_regex::to_rust_regex(&plain).ok();
        let tree = translated.and_then(|regex| regex_syntax::parse(&regex).ok());
        ([0, 1].into_iter()).filter_map(move |repeats| witness(tree.as_ref()?, repeats))
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.regex().is_ok_and(|regex| regex.is_match(text))
    }
}

/// Why a pattern cannot be enforced.
#[derive(Clone, Debug, PartialEq)]
pub enum PatternError {
    Syntax(String),
    /// It repeats so often that it passes the limit for one pattern.
    TooLarge,
    /// With the patterns before it, it passes [`MAX_SET_BYTES`].
    SetIsFull,
}

/// The patterns of one catalog. Each is compiled once, and together they stay within a limit:
/// one as short as `^\p{L}{1,100}x7$` takes megabytes.
#[derive(Default)]
pub struct PatternSet {
    patterns: HashMap<String, Pattern>,
    bytes: usize,
}

impl PatternSet {
    /// The compiled pattern, whose clones share their automata.
    pub fn compile(&mut self, source: &str) -> Result<Pattern, PatternError> {
        if !self.patterns.contains_key(source) {
            if self.is_full() {
                return Err(PatternError::SetIsFull);
            }
            let pattern = Pattern::new(source);
            self.bytes += match pattern.regex() {
                Ok(regex) => regex.memory_usage(),
                // It was built that far before it was given up, and that took time.
                Err(PatternError::TooLarge) => MAX_AUTOMATON_BYTES,
                Err(_) => 0,
            };
            if self.is_full() {
                return Err(PatternError::SetIsFull);
            }
            self.patterns.insert(source.to_owned(), pattern);
        }
        let pattern = &self.patterns[source];
        pattern.regex().map_err(PatternError::clone)?;
        Ok(pattern.clone())
    }

    /// Whether it refuses every new pattern.
    pub fn is_full(&self) -> bool {
        self.bytes > MAX_SET_BYTES
    }
}

fn compile(source: &str) -> Result<Regex, PatternError> {
    let explain = |error: BuildError| match error.syntax_error() {
        Some(syntax) => {
            let text = syntax.to_string();
            let reason = text.lines().last().unwrap_or_default();
            PatternError::Syntax(reason.trim_start_matches("error: ").to_owned())
        }
        None => PatternError::TooLarge,
    };
    let plain = unescape_angle_brackets(source);
    let translated = jsonschema_regex::to_rust_regex(&plain);
    let regex = Regex::builder()
        .configure(Regex::config().nfa_size_limit(Some(MAX_AUTOMATON_BYTES)))
        .build(translated.as_deref().unwrap_or(source))
        .map_err(explain)?;
    // Rust's own syntax, such as `(?i)`, would mean nothing to a client.
    if translated.is_err() || !jsonschema_regex::is_valid_ecma_regex(source) {
        return Err(PatternError::Syntax("it is not ECMA-262 syntax".to_owned()));
    }
    Ok(regex)
}

/// In ECMA-262, `\<` and `\>` are the characters themselves. Rust would read them as the edges of a word.
fn unescape_angle_brackets(source: &str) -> String {
    let between_backslashes = source.split(r"\\");
    let parts = between_backslashes.map(|part| part.replace(r"\<", "<").replace(r"\>", ">"));
    parts.collect::<Vec<_>>().join(r"\\")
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
