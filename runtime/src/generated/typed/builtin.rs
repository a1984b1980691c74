//! The Rust types that the catalog's built-in types become.
//!
//! A container's `decode` is a plain loop. In a debug build each of an iterator's adapters would hold
//! another copy of the element on the stack, at each level of a value that a caller has nested.

use std::any::Any;
use std::collections::BTreeMap;
use std::fmt::Debug;

use base64::prelude::{BASE64_STANDARD, Engine};
use toolroute_model::number::Number;

use super::cursor::{Cursor, VALIDATED};
use super::own_values::tree;
use super::value::{Own, Value, Wrapper};
use super::view::View;
use crate::generated::maybe::Maybe;

macro_rules! leaves {
    ($($type:ty: |$json:ident| $decode:expr, |$value:ident| $view:expr;)*) => {$(
        impl Value for $type {
            fn decode(cursor: Cursor<'_>) -> Self {
                let $json = cursor.present();
                $decode.expect(VALIDATED)
            }

            fn view(&self) -> View<'_> {
                let $value = self;
                $view
            }
        }
    )*};
}

fn integer<T: TryFrom<i128>>(number: Number) -> Option<T> {
    match number {
        Number::Integer(integer) => integer.try_into().ok(),
        Number::Float(_) => None,
    }
}

leaves! {
    bool: |json| json.text().parse().ok(), |flag| View::Boolean(*flag);
    i64: |json| json.as_number().and_then(integer), |integer| View::Signed(*integer);
    u64: |json| json.as_number().and_then(integer), |integer| View::Unsigned(*integer);
    f64: |json| json.as_number().map(Number::as_f64), |float| View::Float(*float);
    String: |json| json.as_str().map(String::from), |text| View::Text(text);
    Vec<u8>: |json| json.as_str().and_then(|text| BASE64_STANDARD.decode(&*text).ok()), |bytes| View::Bytes(bytes);
}

impl Value for serde_json::Value {
    fn decode(cursor: Cursor<'_>) -> Self {
        tree(cursor.present())
    }

    fn view(&self) -> View<'_> {
        View::Any(self)
    }
}

/// The catalog's table asks for the other traits, so a missing one is reported there and not at each field.
impl<T: Any + Debug> Value<Own> for T {
    fn decode(cursor: Cursor<'_>) -> Self {
        cursor.own()
    }

    fn view(&self) -> View<'_> {
        View::Own(self)
    }
}

impl<Via: Wrapper, T: Value<Via::Inner>> Value<Via> for Vec<T> {
    fn decode(cursor: Cursor<'_>) -> Self {
        let mut items = Vec::new();
        for item in cursor.items() {
            items.push(T::decode(item));
        }
        items
    }

    fn view(&self) -> View<'_> {
        View::List(self.iter().map(T::view).collect())
    }
}

impl<Via: Wrapper, T: Value<Via::Inner>> Value<Via> for BTreeMap<String, T> {
    fn decode(cursor: Cursor<'_>) -> Self {
        let mut map = Self::new();
        for (name, value) in cursor.others() {
            map.insert(name, T::decode(value));
        }
        map
    }

    fn view(&self) -> View<'_> {
        View::Map(Vec::from_iter(
            self.iter().map(|(name, value)| (&**name, value.view())),
        ))
    }
}

impl<Via: Wrapper, T: Value<Via::Inner>> Value<Via> for Box<T> {
    fn decode(cursor: Cursor<'_>) -> Self {
        Box::new(T::decode(cursor))
    }

    fn view(&self) -> View<'_> {
        T::view(self)
    }
}

/// `any` admits null as a value of its own, unless it is `nullable`.
fn is_null(cursor: Cursor<'_>) -> bool {
    cursor.present().is_null() && cursor.shape.schema.is_nullable(cursor.shape.types)
}

impl<Via: Wrapper, T: Value<Via::Inner>> Value<Via> for Maybe<T> {
    fn decode(cursor: Cursor<'_>) -> Self {
        match cursor.json {
            None => Self::Absent,
            Some(_) if is_null(cursor) => Self::Null,
            Some(_) => Self::Value(T::decode(cursor)),
        }
    }

    fn view(&self) -> View<'_> {
        match self {
            Self::Absent => View::Absent,
            Self::Null => View::Null,
            Self::Value(value) => value.view(),
        }
    }
}

impl<Via: Wrapper, T: Value<Via::Inner>> Value<Via> for Option<T> {
    fn decode(cursor: Cursor<'_>) -> Self {
        match cursor.json {
            Some(_) if !is_null(cursor) => Some(T::decode(cursor)),
            _ => None,
        }
    }

    fn view(&self) -> View<'_> {
        self.as_ref().map_or(View::Nothing, T::view)
    }
}
