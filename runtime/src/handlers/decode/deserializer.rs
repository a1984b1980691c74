//! Deserializes a [`Node`], and notes on each node what was asked of it and whether that failed.
//!
//! This is compiled once for each of the user's types, so the generic functions are kept small.

use std::slice;

use serde::de::value::MapAccessDeserializer;
use serde::de::{
    DeserializeSeed, Deserializer, Error, Expected, MapAccess, SeqAccess, Unexpected, Visitor,
};
use toolroute_model::number::Number;

use super::node::{Asked, Node, Value};
use super::refusal::{Cause, Refusal};
use super::text::Text;

/// Not UTF-8, so that `String` refuses it too.
const UNREADABLE: &[u8] = &[0xff];

impl Node {
    /// Notes the request, and returns the node that answers it. A path's only parameter answers for the path.
    fn ask(&self, asked: Asked) -> &Self {
        self.asked.set(asked);
        match (&self.value, self.members(), asked) {
            (_, _, Asked::Tuple(_)) => self,
            (Value::Parameters(_), [(_, only)], _) if asked.arity().is_some() => only.ask(asked),
            _ => self,
        }
    }

    pub(super) fn note<T>(&self, result: Result<T, Refusal>) -> Result<T, Refusal> {
        self.has_failed.set(result.is_err());
        result
    }

    fn wrong_type(&self, expected: &dyn Expected) -> Refusal {
        let found = match &self.value {
            Value::Null => Unexpected::Unit,
            Value::Boolean(value) => Unexpected::Bool(*value),
            Value::Number(_) => Unexpected::Other("number"),
            Value::String(text) | Value::Text { text, .. } => Unexpected::Str(text),
            Value::List(_) => Unexpected::Seq,
            Value::Object(_) | Value::Parameters(_) => Unexpected::Map,
            Value::Unreadable => Unexpected::Bytes(UNREADABLE),
        };
        Refusal::invalid_type(found, expected)
    }

    fn visit<'de, V: Visitor<'de>>(&'de self, visitor: V) -> Result<V::Value, Refusal> {
        match &self.value {
            Value::Null => visitor.visit_unit(),
            Value::Boolean(value) => visitor.visit_bool(*value),
            Value::Number(number) => match *number {
                Number::Integer(integer) if integer < 0 => visitor.visit_i64(integer as i64),
                Number::Integer(integer) => visitor.visit_u64(integer as u64),
                Number::Float(float) => visitor.visit_f64(float),
            },
            Value::String(text) | Value::Text { text, .. } => visitor.visit_borrowed_str(text),
            Value::List(_) => self.visit_items(visitor),
            Value::Object(_) | Value::Parameters(_) => self.visit_members(visitor),
            Value::Unreadable => visitor.visit_bytes(UNREADABLE),
        }
    }

    fn visit_items<'de, V: Visitor<'de>>(&'de self, visitor: V) -> Result<V::Value, Refusal> {
        let items: Vec<_> = match &self.value {
            Value::List(items) => items.iter().collect(),
            Value::Parameters(members) => members.iter().map(|(_, node)| node).collect(),
            Value::Text {
                text,
                may_be_list: true,
            } => return visitor.visit_seq(OnlyItem(Some(text))),
            _ => return Err(self.wrong_type(&visitor)),
        };
        visitor.visit_seq(Items(items.into_iter()))
    }

    fn visit_members<'de, V: Visitor<'de>>(&'de self, visitor: V) -> Result<V::Value, Refusal> {
        match &self.value {
            Value::Object(_) | Value::Parameters(_) => visitor.visit_map(Members::of(self)),
            _ => Err(self.wrong_type(&visitor)),
        }
    }
}

macro_rules! scalars {
    ($($method:ident => $asked:expr,)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
            let node = self.ask($asked);
            match &node.value {
                Value::Text { text, .. } => Text(text).$method(visitor),
                _ => node.visit(visitor),
            }
        }
    )*};
}

macro_rules! integer {
    ($type:ty) => {
        Asked::Integer(<$type>::MIN.into(), <$type>::MAX.into())
    };
}

impl<'de> Deserializer<'de> for &'de Node {
    type Error = Refusal;

    scalars! {
        deserialize_any => Asked::Any,
        deserialize_bool => Asked::Boolean,
        deserialize_i8 => integer!(i8),
        deserialize_i16 => integer!(i16),
        deserialize_i32 => integer!(i32),
        deserialize_i64 => integer!(i64),
        deserialize_i128 => integer!(i64),
        deserialize_u8 => integer!(u8),
        deserialize_u16 => integer!(u16),
        deserialize_u32 => integer!(u32),
        deserialize_u64 => integer!(u64),
        deserialize_u128 => integer!(u64),
        deserialize_f32 => Asked::Float,
        deserialize_f64 => Asked::Float,
        deserialize_char => Asked::String,
        deserialize_str => Asked::String,
        deserialize_string => Asked::String,
        deserialize_bytes => Asked::String,
        deserialize_byte_buf => Asked::String,
        deserialize_identifier => Asked::String,
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        self.ask(Asked::Skip);
        visitor.visit_unit()
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        match self.ask(Asked::Unit).value {
            Value::Null | Value::Parameters(_) => visitor.visit_unit(),
            _ => Err(self.wrong_type(&visitor)),
        }
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Refusal> {
        self.deserialize_unit(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        self.is_option.set(true);
        match self.ask(Asked::Unit).value {
            Value::Null => visitor.visit_none(),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Refusal> {
        // Only serde_json can make a `RawValue`, which takes any value. So it is given a null.
        if name.starts_with("$serde_json")
            && !matches!(self.ask(Asked::Any).value, Value::Unreadable)
        {
            let raw = serde_json::Value::Null.deserialize_newtype_struct(name, visitor);
            return raw.map_err(Refusal::custom);
        }
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        self.ask(Asked::List).visit_items(visitor)
    }

    fn deserialize_tuple<V: Visitor<'de>>(
        self,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Refusal> {
        self.ask(Asked::Tuple(length)).visit_items(visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Refusal> {
        self.deserialize_tuple(length, visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        self.ask(Asked::Map).visit_members(visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Refusal> {
        self.ask(Asked::Struct(fields)).visit_members(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Refusal> {
        let node = self.ask(Asked::Enum(variants));
        match &node.value {
            Value::String(text) | Value::Text { text, .. } => {
                Text(text).deserialize_enum(name, variants, visitor)
            }
            Value::Object(members) if members.len() == 1 => {
                visitor.visit_enum(MapAccessDeserializer::new(Members::of(node)))
            }
            _ => Err(node.wrong_type(&visitor)),
        }
    }
}

struct Items<'de>(std::vec::IntoIter<&'de Node>);

impl<'de> SeqAccess<'de> for Items<'de> {
    type Error = Refusal;

    fn next_element_seed<T: DeserializeSeed<'de>>(
        &mut self,
        seed: T,
    ) -> Result<Option<T::Value>, Refusal> {
        let item = self.0.next();
        item.map(|node| node.note(seed.deserialize(node)))
            .transpose()
    }
}

/// A single value of a query, read as a list of one.
struct OnlyItem<'de>(Option<&'de str>);

impl<'de> SeqAccess<'de> for OnlyItem<'de> {
    type Error = Refusal;

    fn next_element_seed<T: DeserializeSeed<'de>>(
        &mut self,
        seed: T,
    ) -> Result<Option<T::Value>, Refusal> {
        let item = self.0.take();
        item.map(|text| seed.deserialize(Text(text))).transpose()
    }
}

struct Members<'de> {
    remaining: slice::Iter<'de, (String, Node)>,
    current: &'de Node,
}

impl<'de> Members<'de> {
    fn of(object: &'de Node) -> Self {
        Self {
            remaining: object.members().iter(),
            current: object,
        }
    }

    /// A map may want its keys to be numbers. The check made the key up, so that is no wrong type.
    fn refuse_key(&self, mut refusal: Refusal) -> Refusal {
        self.current
            .has_failed
            .set(refusal.cause == Cause::UnknownField);
        if refusal.cause == Cause::WrongType {
            refusal.cause = Cause::WrongValue;
        }
        refusal
    }
}

impl<'de> MapAccess<'de> for Members<'de> {
    type Error = Refusal;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, Refusal> {
        let Some((name, node)) = self.remaining.next() else {
            return Ok(None);
        };
        self.current = node;
        match seed.deserialize(Text(name)) {
            Ok(key) => Ok(Some(key)),
            Err(refusal) => Err(self.refuse_key(refusal)),
        }
    }

    fn next_value_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<T::Value, Refusal> {
        self.current.note(seed.deserialize(self.current))
    }
}
