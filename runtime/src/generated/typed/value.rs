//! The trait of every generated type, and of each type that their fields have.

use std::fmt;

use serde::{Serialize, Serializer};

use super::cursor::{Cursor, Fields};
use super::view::{Part, Shaped, View};
use crate::generated::catalog::Shape;

/// Generated code cannot implement a trait for a type of a third crate, and a `rust` type may well be
/// `String` or a `Vec`. So `Via` says at what depth of a field's type the `rust` type stands.
pub trait Value<Via = Plain>: fmt::Debug + Sized {
    fn decode(cursor: Cursor<'_>) -> Self;

    fn view(&self) -> View<'_>;

    #[inline]
    fn take(fields: &mut Fields<'_>) -> Self {
        Self::decode(fields.next_field())
    }

    #[inline]
    fn part(&self) -> Part<'_> {
        Part {
            debug: self,
            view: self.view(),
        }
    }
}

/// No `rust` type stands in this type, but for those in the fields of a generated one.
pub struct Plain;

/// This is a `rust` type.
pub struct Own;

/// This is an `Option`, a `Vec` or their like, around a type that is reached by `Via`.
pub struct Around<Via>(Via);

/// A `Via` that a container can have.
pub trait Wrapper {
    type Inner;
}

impl Wrapper for Plain {
    type Inner = Self;
}

impl<Via> Wrapper for Around<Via> {
    type Inner = Via;
}

pub fn serialize<S: Serializer>(
    value: &impl Value,
    shape: Shape,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    Shaped(&value.view(), shape).serialize(serializer)
}

pub fn debug(value: &impl Value, shape: Shape, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
    fmt::Debug::fmt(&Shaped(&value.view(), shape), formatter)
}
