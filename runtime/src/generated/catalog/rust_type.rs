//! A user's own type that a named type has as its `rust`, behind function pointers.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::Serialize;
use serde::de::{DeserializeOwned, Error};
use serde_json::Value;

pub(crate) type OwnValue = Box<dyn Any + Send + Sync>;

pub struct RustType {
    /// The named type.
    pub(crate) name: &'static str,
    pub(crate) type_name: fn() -> &'static str,
    read: fn(&Value) -> serde_json::Result<OwnValue>,
    pub(crate) write: fn(&dyn Any) -> serde_json::Result<Value>,
    pub(crate) are_equal: fn(&dyn Any, &dyn Any) -> bool,
}

/// Why a type did not take a value.
pub(crate) enum Refusal {
    Error(String),
    Panic,
}

impl RustType {
    pub const fn of<T>(name: &'static str) -> Self
    where
        T: PartialEq + Serialize + DeserializeOwned + Send + Sync + 'static,
    {
        Self {
            name,
            type_name: std::any::type_name::<T>,
            read: |json| Ok(Box::new(T::deserialize(json)?)),
            write: |value| match value.downcast_ref::<T>() {
                Some(value) => serde_json::to_value(value),
                None => Err(Error::custom("a field has another type than its `rust`")),
            },
            are_equal: |one, other| one.downcast_ref::<T>() == other.downcast_ref::<T>(),
        }
    }

    /// A caller chooses the value, so a `Deserialize` that panics on it only refuses it.
    pub(crate) fn read(&self, json: &Value) -> Result<OwnValue, Refusal> {
        catch_unwind(AssertUnwindSafe(|| (self.read)(json)))
            .map_err(|_| Refusal::Panic)?
            .map_err(|error| Refusal::Error(error.to_string()))
    }
}
