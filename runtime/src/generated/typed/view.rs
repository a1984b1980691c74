//! What a generated value holds, as one borrowed tree. `Serialize` and `Debug` are written once, for that.

use std::any::Any;
use std::fmt;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::ser::{Error, Serialize, SerializeMap, Serializer};
use toolroute_model::json::Literal;
use toolroute_model::mask::MASK;
use toolroute_model::validate::MAX_NESTING;

use crate::generated::catalog::Shape;

pub enum View<'a> {
    Absent,
    Null,
    /// An empty `Option`: absent where the schema allows that, and otherwise null.
    Nothing,
    Boolean(bool),
    Signed(i64),
    Unsigned(u64),
    Float(f64),
    Text(&'a str),
    Bytes(&'a [u8]),
    Any(&'a serde_json::Value),
    /// A value of a `rust` type.
    Own(&'a dyn Any),
    List(Vec<View<'a>>),
    Map(Vec<(&'a str, View<'a>)>),
    /// The struct's name and its fields' names, and its fields. One past the properties is an open object's map.
    Record(&'static [&'static str], Vec<Part<'a>>),
    /// The variant's position and name, and its value unless it stands for just one.
    Variant(usize, &'static str, Option<Box<Part<'a>>>),
    Newtype(&'static str, Box<Part<'a>>),
}

/// A field of a generated type.
pub struct Part<'a> {
    pub(super) debug: &'a dyn fmt::Debug,
    pub(super) view: View<'a>,
}

impl<'a> View<'a> {
    pub fn record<const N: usize>(names: &'static [&'static str], fields: [Part<'a>; N]) -> Self {
        Self::Record(names, fields.into())
    }

    pub fn variant<const N: usize>(index: usize, name: &'static str, value: [Part<'a>; N]) -> Self {
        Self::Variant(index, name, value.into_iter().next().map(Box::new))
    }

    pub fn newtype(name: &'static str, value: Part<'a>) -> Self {
        Self::Newtype(name, value.into())
    }
}

/// A value with its schema.
pub(super) struct Shaped<'a>(pub &'a View<'a>, pub Shape);

impl Shaped<'_> {
    fn is_absent(&self) -> bool {
        match self.0 {
            View::Absent => true,
            View::Nothing => self.1.schema.may_be_absent(),
            _ => false,
        }
    }
}

fn tree<E: Error>(value: &Literal) -> Result<serde_json::Value, E> {
    serde_json::from_str(value.text()).map_err(E::custom)
}

impl Serialize for Shaped<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let shape = self.1;
        match self.0 {
            View::Absent | View::Null | View::Nothing => serializer.serialize_none(),
            View::Boolean(flag) => flag.serialize(serializer),
            View::Signed(integer) => integer.serialize(serializer),
            View::Unsigned(integer) => integer.serialize(serializer),
            // serde_json would write null, which may mean "clear it".
            View::Float(float) if !float.is_finite() => {
                Err(Error::custom("a number must be finite"))
            }
            View::Float(float) => float.serialize(serializer),
            View::Text(text) => text.serialize(serializer),
            View::Bytes(bytes) => BASE64_STANDARD.encode(bytes).serialize(serializer),
            View::Any(value) => value.serialize(serializer),
            View::Own(value) => {
                let written = shape.rust_type().map(|own| (own.write)(*value));
                (written.transpose().map_err(Error::custom)?).serialize(serializer)
            }
            View::List(items) => {
                serializer.collect_seq(items.iter().map(|item| Shaped(item, shape.items())))
            }
            View::Map(members) => serializer.collect_map(others(members, shape)),
            View::Record(_, fields) => serialize_record(fields, shape, serializer),
            View::Variant(index, _, Some(value)) => {
                Shaped(&value.view, shape.branch(*index)).serialize(serializer)
            }
            View::Variant(index, _, None) => {
                (shape.value_of(*index).map(tree).transpose()?).serialize(serializer)
            }
            View::Newtype(_, value) => Shaped(&value.view, shape).serialize(serializer),
        }
    }
}

fn others<'a>(
    members: &'a [(&'a str, View<'a>)],
    object: Shape,
) -> impl Iterator<Item = (&'a str, Shaped<'a>)> {
    let values = object.map_values();
    (members.iter()).map(move |(name, value)| (*name, Shaped(value, values)))
}

fn serialize_record<S: Serializer>(
    fields: &[Part<'_>],
    shape: Shape,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    enum Member<'a> {
        Field(Shaped<'a>),
        Implied(&'a Literal),
    }
    let mut fields = fields.iter().map(|field| &field.view);
    let declared = shape.properties().filter_map(|(name, property)| {
        let member = match property.schema.implied(shape.types) {
            Some(value) => Member::Implied(value),
            None => Member::Field(
                Some(Shaped(fields.next()?, property)).filter(|own| !own.is_absent())?,
            ),
        };
        Some((name, member))
    });
    // Some formats need the length first.
    let mut members: Vec<_> = declared.collect();
    if let Some(View::Map(map)) = fields.next() {
        members.extend(others(map, shape).map(|(name, value)| (name, Member::Field(value))));
    }
    let mut object = serializer.serialize_map(Some(members.len()))?;
    for (name, member) in members {
        match member {
            Member::Field(value) => object.serialize_entry(name, &value)?,
            Member::Implied(value) => object.serialize_entry(name, &tree::<S::Error>(value)?)?,
        }
    }
    object.end()
}

struct Hidden;

impl fmt::Debug for Hidden {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(MASK)
    }
}

/// The field's own `Debug`, unless it is private or is a collection of private values. A generated
/// type inside it hides its own parts. A `rust` type knows nothing of the catalog, so it is hidden whole.
fn shown<'a>(field: &Part<'a>, shape: Shape) -> &'a dyn fmt::Debug {
    let elements = |shape: &Shape| {
        let schema = shape.resolved();
        let map_values =
            (schema.additional_properties.as_deref()).filter(|_| schema.properties.is_empty());
        let inner = schema.items.as_deref().or(map_values)?;
        Some(shape.inner(inner))
    };
    let is_hidden = |shape: Shape| {
        shape.is_private()
            || shape.rust_type().is_some() && shape.schema.reaches(shape.types, |own| own.private)
    };
    // An array may hold itself, so the walk needs an end.
    let mut levels = std::iter::successors(Some(shape), elements).take(MAX_NESTING);
    match levels.any(is_hidden) {
        true => &Hidden,
        false => field.debug,
    }
}

/// Only for the view of a generated type.
impl fmt::Debug for Shaped<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, value, shape) = match self.0 {
            View::Record([name, names @ ..], fields) => {
                let properties = self.1.properties().map(|(_, shape)| shape);
                let shapes = properties.filter(|shape| !shape.is_implied());
                let shapes = shapes.chain([self.1.map_values()]);
                let mut record = formatter.debug_struct(name);
                for ((name, field), shape) in names.iter().zip(fields).zip(shapes) {
                    record.field(name.trim_start_matches("r#"), shown(field, shape));
                }
                return record.finish();
            }
            View::Variant(index, name, value) => (name, value.as_ref(), self.1.variant(*index)),
            View::Newtype(name, value) => (name, Some(value), self.1),
            _ => return Hidden.fmt(formatter),
        };
        if shape.is_private() {
            return Hidden.fmt(formatter);
        }
        let mut tuple = formatter.debug_tuple(name);
        if let Some(value) = value {
            tuple.field(shown(value, shape));
        }
        tuple.finish()
    }
}
