//! What a caller is told about a wrong value.
//!
//! A message never repeats a value. It holds the schema's words and the JSON
//! type that was found. A pointer repeats keys, cut short, and none that the
//! caller chose inside a private value.

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use crate::json::{Json, JsonType, Literal};
use crate::schema::{Kind, Schema, Types};
use crate::words;

/// The most violations that one answer lists.
pub const MAX_VIOLATIONS: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Violation {
    pub pointer: String,
    pub message: String,
}

impl Violation {
    pub fn new(pointer: impl Into<String>, message: impl Into<String>) -> Self {
        Self {
            pointer: pointer.into(),
            message: message.into(),
        }
    }

    /// A violation of the top-level argument `name`.
    pub fn of_argument(name: &str, message: impl Into<String>) -> Self {
        Self::new(Pointer::ROOT.member(name, true).render(), message)
    }
}

impl std::fmt::Display for Violation {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.pointer.as_str() {
            "" => write!(formatter, "the value {}", self.message),
            pointer => write!(formatter, "`{pointer}` {}", self.message),
        }
    }
}

/// A place in a value, kept on the stack until a violation needs it.
#[derive(Clone, Copy)]
pub struct Pointer<'p> {
    step: Option<(&'p Pointer<'p>, Step<'p>)>,
    private: bool,
}

#[derive(Clone, Copy)]
enum Step<'p> {
    Member(&'p str),
    PrivateMember,
    Index(usize),
}

impl<'p> Pointer<'p> {
    pub const ROOT: Self = Self {
        step: None,
        private: false,
    };

    /// The same place, inside a private value, where the keys that a caller chose are not repeated.
    pub fn with_keys_hidden(&self) -> Self {
        Self {
            private: true,
            ..*self
        }
    }

    pub fn index(&'p self, index: usize) -> Self {
        Self {
            step: Some((self, Step::Index(index))),
            private: self.private,
        }
    }

    pub fn member(&'p self, name: &'p str, declared: bool) -> Self {
        let step = if declared || !self.private {
            Step::Member(name)
        } else {
            Step::PrivateMember
        };
        Self {
            step: Some((self, step)),
            private: self.private,
        }
    }

    pub fn render(&self) -> String {
        let Some((parent, step)) = self.step else {
            return String::new();
        };
        let token = match step {
            Step::Member(name) => words::pointer_token(name),
            Step::PrivateMember => "*".to_owned(),
            Step::Index(index) => index.to_string(),
        };
        format!("{}/{token}", parent.render())
    }
}

fn is_private(at: Option<&Pointer<'_>>) -> bool {
    at.is_some_and(|pointer| pointer.private)
}

/// What `schema` wants, as in "a string or null".
pub(super) fn wanted(types: &Types, schema: &Schema) -> String {
    let mut nouns: Vec<String> = Vec::new();
    for alternative in schema.alternatives(types) {
        let noun = match (&alternative.kind, alternative.format) {
            _ if !alternative.listed().is_empty() => {
                words::list(alternative.listed().iter().map(Literal::text), "or")
            }
            (Kind::String, Some(format)) => format!("a string that is {}", format.describe().0),
            (Kind::Integer, _) => "an integer".to_owned(),
            (Kind::Bytes, _) => "a base64 string".to_owned(),
            (kind, _) => kind
                .json_type()
                .map_or("any value", JsonType::noun)
                .to_owned(),
        };
        if nouns.len() < 16 && !nouns.contains(&noun) {
            nouns.push(noun);
        }
    }
    if schema.is_nullable(types) {
        nouns.push("null".to_owned());
    }
    words::join(nouns, "or")
}

pub(super) const LEAVE_IT_OUT: &str = "; leave it out instead";

/// Models often send an empty string for an optional value that they have no use for.
pub(super) fn is_blank_for_absent(schema: &Schema, json: Json<'_>) -> bool {
    json.text() == r#""""# && !schema.is_required()
}

pub(super) fn wrong_type(types: &Types, schema: &Schema, json: Json<'_>) -> String {
    let alternatives = schema.alternatives(types);
    let admits = |json_type| {
        alternatives
            .iter()
            .any(|schema| schema.kind.json_type() == Some(json_type))
    };
    let unquoted = json
        .as_str()
        .and_then(|text| Some(Json::parse(&text).ok()?.json_type()));
    let advice = match json.json_type() {
        _ if is_blank_for_absent(schema, json) => LEAVE_IT_OUT,
        JsonType::String if unquoted.is_some_and(admits) => "; send it unquoted",
        JsonType::Null if !schema.is_required() => LEAVE_IT_OUT,
        JsonType::Null => "",
        JsonType::Number | JsonType::Boolean if admits(JsonType::String) => "; put it in quotes",
        _ if admits(JsonType::Array) => "; put even one item in `[` and `]`",
        _ => "",
    };
    let wanted = match schema.resolve(types) {
        // The union's own `type` is what failed.
        Schema { kind, .. } if admits(json.json_type()) => {
            kind.json_type().map_or("", JsonType::noun).to_owned()
        }
        _ => wanted(types, schema),
    };
    format!("must be {wanted}, not {}{advice}", json.json_type().noun())
}

pub(super) fn not_listed<'l>(
    listed: impl Iterator<Item = &'l Literal>,
    json: Json<'_>,
    at: Option<&Pointer<'_>>,
) -> String {
    let listed: IndexSet<_> = listed.map(Literal::text).collect();
    let choices = words::list(&listed, "or");
    let strings = listed.iter().filter_map(|text| Json::assume(text).as_str());
    let suggestion = json
        .as_str()
        .filter(|text| !text.is_empty() && listed.len() > 1 && !is_private(at))
        .and_then(|text| words::closest(&text, strings));
    match suggestion {
        Some(value) => format!(
            "must be {choices}; did you mean `{}`?",
            crate::json::quote(&words::clip(&value))
        ),
        None => format!("must be {choices}"),
    }
}

pub(super) fn unknown_member(object: &Schema, name: &str, at: Option<&Pointer<'_>>) -> String {
    let noun = if at.is_some_and(|pointer| pointer.step.is_none()) {
        "argument"
    } else {
        "property"
    };
    match words::closest(name, object.properties.keys()).filter(|_| !is_private(at)) {
        Some(known) => format!("is not a known {noun}; did you mean `{known}`?"),
        None if object.properties.is_empty() => format!("is not a known {noun}; there are none"),
        None => format!(
            "is not a known {noun}; use {}",
            words::list(object.properties.keys(), "or")
        ),
    }
}
