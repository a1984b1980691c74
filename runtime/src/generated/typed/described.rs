//! The schema of what a generated type serializes to, for the check of a handler's answer.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use toolroute_model::schema::{Kind, Schema, Types};

use crate::generated::catalog::Shape;

pub struct Description {
    /// The named types of the catalog that the schema is from, if it is from one.
    pub(crate) types: Option<&'static Types>,
    pub(crate) schema: Schema,
}

/// A generated type, a type that a generated alias can stand for, or a container of those.
pub trait Described {
    fn describe() -> Description;
}

impl Description {
    fn of(kind: Kind) -> Self {
        Self {
            types: None,
            schema: Schema::of(kind),
        }
    }

    pub fn of_shape(shape: Shape) -> Self {
        let mut names = shape.types.iter();
        let name = names.find(|(_, own)| std::ptr::eq(*own, shape.schema) && !own.nullable);
        Self {
            types: Some(shape.types),
            schema: match name {
                Some((name, _)) => Schema::of(Kind::Named(name.clone())),
                // These belong to the `Option` around a type, not to the type.
                None => Schema {
                    nullable: false,
                    optional: false,
                    default: None,
                    ..shape.schema.clone()
                },
            },
        }
    }

    fn inside(self, wrap: fn(Schema) -> Schema) -> Self {
        Self {
            schema: wrap(self.schema),
            ..self
        }
    }
}

fn list(item: Schema) -> Schema {
    Schema {
        items: Some(item.into()),
        ..Schema::of(Kind::Array)
    }
}

fn map(value: Schema) -> Schema {
    Schema {
        additional_properties: Some(value.into()),
        ..Schema::of(Kind::Object)
    }
}

fn or_null(schema: Schema) -> Schema {
    Schema {
        nullable: true,
        ..schema
    }
}

macro_rules! described {
    ($([$($generics:tt)*] $type:ty => $description:expr;)*) => {$(
        impl<$($generics)*> Described for $type {
            fn describe() -> Description {
                $description
            }
        }
    )*};
}

described! {
    [] String => Description::of(Kind::String);
    [] bool => Description::of(Kind::Boolean);
    [] i64 => Description::of(Kind::Integer);
    [] u64 => Description::of(Kind::Integer);
    [] f64 => Description::of(Kind::Number);
    [] serde_json::Value => Description::of(Kind::Any);
    [T: Described] Vec<T> => T::describe().inside(list);
    [T: Described] [T] => T::describe().inside(list);
    [T: Described] Option<T> => T::describe().inside(or_null);
    [K, T: Described] BTreeMap<K, T> => T::describe().inside(map);
    [K, T: Described, H] HashMap<K, T, H> => T::describe().inside(map);
    [T: Described + ?Sized] &T => T::describe();
    [T: Described + ?Sized] Box<T> => T::describe();
    [T: Described + ?Sized] Arc<T> => T::describe();
    [T: Described + ToOwned + ?Sized] Cow<'_, T> => T::describe();
}
