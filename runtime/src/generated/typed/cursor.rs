//! A place in a validated JSON value, with its schema.

use std::cell::RefCell;

use toolroute_model::json::Json;
use toolroute_model::validate::Validator;

use super::shape::Shape;

pub(super) const VALIDATED: &str = "only values that passed their schema are decoded";

/// A value that passed its schema, or the absence of an optional one.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub(super) shape: Shape,
    pub(super) json: Option<Json<'a>>,
    validator: &'a RefCell<Validator<'static>>,
}

/// An object's properties in the schema's order, then its other members.
pub struct Fields<'a> {
    pub(super) object: Cursor<'a>,
    pub(super) declared: std::vec::IntoIter<Cursor<'a>>,
}

impl<'a> Cursor<'a> {
    pub(super) fn present(self) -> Json<'a> {
        self.json.expect(VALIDATED)
    }

    pub(super) fn to(self, shape: Shape, json: Json<'a>) -> Self {
        Self {
            shape,
            json: Some(json),
            ..self
        }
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

    /// The position of the value in its `enum`.
    pub fn choice(self) -> usize {
        let canonical = self.present().canonical();
        self.shape
            .resolved()
            .values
            .iter()
            .position(|value| value.text() == canonical)
            .expect(VALIDATED)
    }

    /// The first branch of the union that the value fits.
    pub fn branch(self) -> (usize, Self) {
        let index = self
            .validator
            .borrow_mut()
            .branch(self.shape.resolved(), self.present())
            .expect(VALIDATED);
        (
            index,
            Self {
                shape: self.shape.branch(index),
                ..self
            },
        )
    }

    /// For the arm of a `match` on [`Self::branch`] that no index reaches.
    pub fn past_the_branches(self) -> ! {
        unreachable!("{VALIDATED}")
    }
}

pub(super) fn with_cursor<T>(
    shape: Shape,
    json: Json<'_>,
    read: impl FnOnce(Cursor<'_>) -> T,
) -> T {
    read(Cursor {
        shape,
        json: Some(json),
        validator: &RefCell::new(Validator::new(shape.types)),
    })
}

/// Text that has passed its schema, with all that decoding it needs.
pub(crate) struct Validated {
    shape: Shape,
    text: String,
    validator: RefCell<Validator<'static>>,
}

impl Validated {
    pub fn new(shape: Shape, text: String) -> Self {
        Self {
            shape,
            text,
            validator: RefCell::new(Validator::new(shape.types)),
        }
    }

    pub fn cursor(&self) -> Cursor<'_> {
        Cursor {
            shape: self.shape,
            json: Some(Json::assume(&self.text)),
            validator: &self.validator,
        }
    }
}
