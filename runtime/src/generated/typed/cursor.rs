//! A place in a validated JSON value, with its schema.

use std::any::Any;
use std::cell::RefCell;

use toolroute_model::json::Json;
use toolroute_model::validate::Validator;

use super::own_values::OwnValues;
use crate::generated::catalog::Shape;

pub(super) const VALIDATED: &str = "only values that passed their schema are decoded";

/// What the cursors into one value share.
pub(super) struct Decoding {
    validator: RefCell<Validator<'static>>,
    own: RefCell<OwnValues>,
}

impl Decoding {
    pub fn new(shape: Shape, own: OwnValues) -> Self {
        Self {
            validator: Validator::new(shape.types).into(),
            own: own.into(),
        }
    }

    pub fn cursor<'a>(&'a self, shape: Shape, json: Json<'a>) -> Cursor<'a> {
        Cursor {
            shape,
            json: Some(json),
            decoding: self,
        }
    }
}

/// A value that passed its schema, or the absence of an optional one.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub(super) shape: Shape,
    pub(super) json: Option<Json<'a>>,
    decoding: &'a Decoding,
}

/// What fills a struct's fields, in their order.
pub struct Fields<'a> {
    object: Cursor<'a>,
    declared: std::vec::IntoIter<Cursor<'a>>,
}

impl<'a> Fields<'a> {
    /// The next property; after the last, the object itself for the map of its other members.
    pub(super) fn next_field(&mut self) -> Cursor<'a> {
        (self.declared.find(|own| !own.shape.is_implied())).unwrap_or(self.object)
    }
}

impl<'a> Cursor<'a> {
    pub(super) fn present(self) -> Json<'a> {
        self.json.expect(VALIDATED)
    }

    pub(super) fn items(self) -> impl Iterator<Item = Self> {
        let shape = self.shape.items();
        (self.present().items()).map(move |item| self.decoding.cursor(shape, item))
    }

    /// The members that the schema does not name.
    pub(super) fn others(self) -> impl Iterator<Item = (String, Self)> {
        let (properties, shape) = (&self.shape.resolved().properties, self.shape.map_values());
        self.present().members().filter_map(move |(name, value)| {
            let name = name
                .as_str()
                .filter(|name| !properties.contains_key(&**name))?;
            Some((name.into_owned(), self.decoding.cursor(shape, value)))
        })
    }

    pub(super) fn own<T: Any>(self) -> T {
        let value = (self.decoding.own.borrow_mut()).take(self.shape, self.present());
        *(value.and_then(|value| value.downcast().ok())).expect(VALIDATED)
    }

    pub fn fields(self) -> Fields<'a> {
        let absent = |(_, shape): (&str, Shape)| Self {
            shape,
            json: shape.schema.default.as_ref().map(|default| default.json()),
            ..self
        };
        let mut declared: Vec<_> = self.shape.properties().map(absent).collect();
        let properties = &self.shape.resolved().properties;
        for (key, value) in self.present().members() {
            if let Some(index) = key
                .as_str()
                .and_then(|name| properties.get_index_of(&*name))
            {
                declared[index].json = Some(value);
            }
        }
        Fields {
            object: self,
            declared: declared.into_iter(),
        }
    }

    /// The position of the value among the variants of an enum of strings.
    pub fn choice(self) -> usize {
        let canonical = self.present().canonical();
        (0..)
            .map_while(|variant| self.shape.value_of(variant))
            .position(|value| value.text() == canonical)
            .expect(VALIDATED)
    }

    /// The first branch of the union that the value fits.
    pub fn branch(self) -> (usize, Self) {
        let index = (self.decoding.validator.borrow_mut())
            .branch(self.shape.resolved(), self.present())
            .expect(VALIDATED);
        let shape = self.shape.branch(index);
        (index, Self { shape, ..self })
    }

    /// For the arm of a `match` on [`Self::branch`] that no index reaches.
    pub fn past_the_branches(self) -> ! {
        unreachable!("{VALIDATED}")
    }
}
