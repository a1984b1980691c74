//! The tree of a YAML or JSON file.

use std::rc::Rc;

/// Byte offsets in the source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

/// A value, and where it stands in the file.
#[derive(Clone, Debug)]
pub struct Node {
    pub span: Span,
    pub value: Value,
}

#[derive(Clone, Debug)]
pub enum Value {
    /// Unquoted text, which may spell null, a boolean or a number.
    Plain(Rc<str>),
    /// Quoted or block text, which is always a string.
    Quoted(Rc<str>),
    Sequence(Rc<[Node]>),
    /// Keys are scalars and unique; merge keys are applied.
    Mapping(Rc<[(Node, Node)]>),
}

/// What YAML 1.2 takes a scalar for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar<'a> {
    Null,
    Boolean(bool),
    /// As typed, which may not be how JSON spells it: `007`, `0x1F`, `.5`, `.inf`.
    Number(&'a str),
    Text(&'a str),
}

impl Node {
    /// A scalar's text, as typed.
    pub fn text(&self) -> Option<&str> {
        match &self.value {
            Value::Plain(text) | Value::Quoted(text) => Some(text),
            Value::Sequence(_) | Value::Mapping(_) => None,
        }
    }

    pub fn scalar(&self) -> Option<Scalar<'_>> {
        let Value::Plain(text) = &self.value else {
            return self.text().map(Scalar::Text);
        };
        Some(match &**text {
            "" | "~" | "null" | "Null" | "NULL" => Scalar::Null,
            "true" | "True" | "TRUE" => Scalar::Boolean(true),
            "false" | "False" | "FALSE" => Scalar::Boolean(false),
            text if is_number(text) => Scalar::Number(text),
            text => Scalar::Text(text),
        })
    }

    pub fn is_null(&self) -> bool {
        self.scalar() == Some(Scalar::Null)
    }

    pub fn noun(&self) -> &'static str {
        match (&self.value, self.scalar()) {
            (Value::Sequence(_), _) => "a list",
            (Value::Mapping(_), _) => "a mapping",
            (_, Some(Scalar::Null)) => "nothing",
            (_, Some(Scalar::Boolean(_))) => "a boolean",
            (_, Some(Scalar::Number(_))) => "a number",
            _ => "text",
        }
    }
}

fn is_number(text: &str) -> bool {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    if !unsigned.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
        return false;
    }
    let has_radix = |prefix: &str, radix: u32| {
        text.strip_prefix(prefix).is_some_and(|digits| {
            !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix))
        })
    };
    unsigned.parse::<f64>().is_ok()
        || has_radix("0x", 16)
        || has_radix("0o", 8)
        || [".inf", ".nan"]
            .iter()
            .any(|word| unsigned.eq_ignore_ascii_case(word))
}
