//! The Rust types that the catalog's built-in types become.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use toolroute_model::number::Number;

use super::cursor::{Cursor, VALIDATED};
use super::encoded::Encoded;
use super::shape::Shape;
use super::value::Value;
use crate::generated::maybe::Maybe;

macro_rules! leaf {
    ($type:ty, |$json:ident| $decode:expr, |$value:ident| $encode:expr) => {
        impl Value for $type {
            fn decode(cursor: Cursor<'_>) -> Self {
                let $json = cursor.present();
                $decode.expect(VALIDATED)
            }

            fn encode(&self, _: Shape) -> Encoded<'_> {
                let $value = self;
                $encode
            }
        }
    };
}

fn integer<T: TryFrom<i128>>(number: Number) -> Option<T> {
    match number {
        Number::Integer(integer) => integer.try_into().ok(),
        Number::Float(_) => None,
    }
}

leaf!(bool, |json| json.text().parse().ok(), |flag| {
    Encoded::Boolean(*flag)
});
leaf!(i64, |json| json.as_number().and_then(integer), |integer| {
    Encoded::Signed(*integer)
});
leaf!(u64, |json| json.as_number().and_then(integer), |integer| {
    Encoded::Unsigned(*integer)
});
leaf!(f64, |json| json.as_number().map(Number::as_f64), |float| {
    Encoded::Float(*float)
});
leaf!(String, |json| json.as_str().map(String::from), |text| {
    Encoded::Text(text.into())
});
leaf!(
    Vec<u8>,
    |json| json
        .as_str()
        .and_then(|text| BASE64_STANDARD.decode(&*text).ok()),
    |bytes| Encoded::Text(BASE64_STANDARD.encode(bytes).into())
);

impl Value for serde_json::Value {
    // Built by hand: serde_json's parser gives some keys a meaning of their own,
    // and refuses some long spellings of numbers that the validator admits.
    fn decode(cursor: Cursor<'_>) -> Self {
        use toolroute_model::json::JsonType;
        let json = cursor.present();
        let inner = |json| Self::decode(cursor.to(cursor.shape, json));
        match json.json_type() {
            JsonType::Null => Self::Null,
            JsonType::Boolean => bool::decode(cursor).into(),
            JsonType::String => String::decode(cursor).into(),
            JsonType::Number => match json
                .as_number()
                .filter(|_| Number::is_plain_integer(json.text()))
            {
                Some(number) if integer::<i64>(number).is_some() => i64::decode(cursor).into(),
                Some(number) if integer::<u64>(number).is_some() => u64::decode(cursor).into(),
                _ => f64::decode(cursor).into(),
            },
            JsonType::Array => json.items().map(inner).collect(),
            JsonType::Object => json
                .members()
                .map(|(key, value)| (key.as_str().expect(VALIDATED), inner(value)))
                .collect(),
        }
    }

    fn encode(&self, _: Shape) -> Encoded<'_> {
        Encoded::Any(self)
    }
}

impl<T: Value> Value for Vec<T> {
    fn decode(cursor: Cursor<'_>) -> Self {
        let items = cursor.shape.items();
        cursor
            .present()
            .items()
            .map(|item| T::decode(cursor.to(items, item)))
            .collect()
    }

    fn encode(&self, shape: Shape) -> Encoded<'_> {
        Encoded::Array(self.iter().map(|item| item.encode(shape.items())).collect())
    }
}

impl<T: Value> Value for BTreeMap<String, T> {
    fn decode(cursor: Cursor<'_>) -> Self {
        cursor.others()
    }

    fn encode(&self, shape: Shape) -> Encoded<'_> {
        Encoded::Object(
            self.iter()
                .map(|(name, value)| (name.as_str(), value.encode(shape.map_values())))
                .collect(),
        )
    }
}

impl<T: Value> Value for Box<T> {
    fn decode(cursor: Cursor<'_>) -> Self {
        Box::new(T::decode(cursor))
    }

    fn encode(&self, shape: Shape) -> Encoded<'_> {
        T::encode(self, shape)
    }
}

impl<T: Value> Value for Maybe<T> {
    fn decode(cursor: Cursor<'_>) -> Self {
        match cursor.json {
            None => Self::Absent,
            // `any` admits null as a value of its own.
            Some(json) if json.is_null() && cursor.shape.schema.is_nullable(cursor.shape.types) => {
                Self::Null
            }
            Some(_) => Self::Value(T::decode(cursor)),
        }
    }

    fn encode(&self, shape: Shape) -> Encoded<'_> {
        match self {
            Self::Absent => Encoded::Absent,
            Self::Null => Encoded::Null,
            Self::Value(value) => value.encode(shape),
        }
    }
}

impl<T: Value> Value for Option<T> {
    fn decode(cursor: Cursor<'_>) -> Self {
        Maybe::decode(cursor).into_change().flatten()
    }

    fn encode(&self, shape: Shape) -> Encoded<'_> {
        match self {
            Some(value) => value.encode(shape),
            None if shape.schema.may_be_absent() => Encoded::Absent,
            None => Encoded::Null,
        }
    }
}
