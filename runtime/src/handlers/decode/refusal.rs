//! The error type of the check's deserializer, which keeps the kind of each of serde's errors.

use std::cell::RefCell;
use std::fmt;

use serde::de::value::Error as Plain;
use serde::de::{self, Expected, Unexpected};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cause {
    MissingField(&'static str),
    UnknownField,
    RepeatedField(&'static str),
    /// The variants are those that the type has.
    UnknownVariant(&'static [&'static str]),
    WrongType,
    /// No variant of an untagged enum has the value's shape.
    NoVariant,
    /// The type has a rule of its own, which this value breaks.
    WrongValue,
    Panic,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Refusal {
    pub cause: Cause,
    pub message: String,
}

thread_local! {
    /// An untagged enum discards the error of each variant that it tries, so they are noted as they are made.
    static RAISED: RefCell<Vec<Refusal>> = const { RefCell::new(Vec::new()) };
}

/// All errors made on this thread since the last call.
pub(super) fn take_raised() -> Vec<Refusal> {
    RAISED.take()
}

impl Refusal {
    fn raise(cause: Cause, message: impl fmt::Display) -> Self {
        let message = message.to_string();
        let refusal = Self { cause, message };
        RAISED.with_borrow_mut(|raised| raised.push(refusal.clone()));
        refusal
    }
}

impl de::Error for Refusal {
    fn custom<T: fmt::Display>(message: T) -> Self {
        let message = message.to_string();
        match message.starts_with("data did not match any variant") {
            true => Self::raise(Cause::NoVariant, message),
            false => Self::raise(Cause::WrongValue, message),
        }
    }

    fn invalid_type(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        let found = match found {
            Unexpected::Unit => Unexpected::Other("null"),
            other => other,
        };
        Self::raise(Cause::WrongType, Plain::invalid_type(found, expected))
    }

    fn unknown_variant(name: &str, variants: &'static [&'static str]) -> Self {
        let message = Plain::unknown_variant(name, variants);
        Self::raise(Cause::UnknownVariant(variants), message)
    }

    fn unknown_field(name: &str, fields: &'static [&'static str]) -> Self {
        Self::raise(Cause::UnknownField, Plain::unknown_field(name, fields))
    }

    fn missing_field(name: &'static str) -> Self {
        Self::raise(Cause::MissingField(name), Plain::missing_field(name))
    }

    fn duplicate_field(name: &'static str) -> Self {
        Self::raise(Cause::RepeatedField(name), Plain::duplicate_field(name))
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Refusal {}
