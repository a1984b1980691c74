//! The trait of every generated type, and of the built-in types that their fields have.

use std::fmt;

use super::cursor::Cursor;
use super::encoded::Encoded;
use super::shape::Shape;

pub trait Value: fmt::Debug {
    fn decode(cursor: Cursor<'_>) -> Self
    where
        Self: Sized;

    fn encode(&self, shape: Shape) -> Encoded<'_>;
}
