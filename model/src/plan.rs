//! Where each value of an operation travels on one of its routes.

use crate::definition::OperationDefinition;
use crate::json::Json;
use crate::route::{Method, Route};
use crate::schema::{Kind, Place, Schema, Style, Types};
use crate::validate::Validator;

/// What fills a path parameter.
#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    /// An index of [`OperationDefinition::values`].
    Value(usize),
    /// An id of the caller's key.
    Key(String),
}

impl Source {
    /// Finds what `{parameter}` names: an id, a value, or a path value's `wire` name.
    pub fn of(parameter: &str, operation: &OperationDefinition) -> Option<Self> {
        if let Some(id) = parameter.strip_prefix("key.") {
            return Some(Self::Key(id.to_owned()));
        }
        let by_name = operation.values().position(|(name, schema)| {
            name == parameter && schema.place.is_none_or(|place| place == Place::Path)
        });
        let by_wire = || {
            operation.values().position(|(_, schema)| {
                schema.place == Some(Place::Path) && schema.wire.as_deref() == Some(parameter)
            })
        };
        by_name.or_else(by_wire).map(Self::Value)
    }
}

#[derive(Clone, Debug)]
pub struct Plan {
    /// For each segment of the route.
    pub sources: Vec<Option<Source>>,
    /// For each of [`OperationDefinition::values`].
    pub places: Vec<Place>,
    /// Where a value goes that says nothing, such as a member of an open `input`.
    pub usual_place: Place,
    pub has_body: bool,
}

impl Plan {
    pub fn new(operation: &OperationDefinition, route: &Route) -> Self {
        let sources: Vec<_> = route
            .segments
            .iter()
            .map(|segment| Source::of(segment.parameter.as_deref()?, operation))
            .collect();
        let usual_place = match route.method {
            Method::Get | Method::Delete => Place::Query,
            Method::Post | Method::Put | Method::Patch => Place::Body,
        };
        let places: Vec<_> = operation
            .values()
            .enumerate()
            .map(|(index, (_, schema))| match schema.place {
                Some(place) => place,
                None if sources.contains(&Some(Source::Value(index))) => Place::Path,
                None => usual_place,
            })
            .collect();
        let has_body = places
            .iter()
            .any(|place| matches!(place, Place::Body | Place::Payload))
            || usual_place == Place::Body
                && (operation.input.additional_properties.is_some()
                    || operation.encoding.is_some()
                    || operation.content_type.is_some());
        Self {
            sources,
            places,
            usual_place,
            has_body,
        }
    }
}

/// The names that an argument takes in a query or a form.
pub struct Spread<'a> {
    pub names: Vec<&'a str>,
    /// Whether it is an open object, which can take any other name too.
    pub is_open: bool,
}

impl Schema {
    /// Whether an object's members become pairs under their own names.
    pub fn spreads_members(&self) -> bool {
        self.style != Style::DeepObject && self.explodes()
    }

    /// What a required value's absence stands for outside JSON, where null, `[]` and `{}` are sent as nothing.
    pub fn unsent(&self, types: &Types) -> Option<&'static str> {
        let mut validator = Validator::new(types);
        let resolved = self.resolve(types);
        let is_any = resolved.kind == Kind::Any && resolved.branches().is_empty();
        let may_be_unsent = self.is_required() && (self.is_nullable(types) || !is_any);
        ["null", "[]", "{}"]
            .into_iter()
            .filter(|_| may_be_unsent)
            .find(|empty| validator.fits(self, Json::assume(empty)))
    }

    /// Whether `empty`, for which nothing is sent, still means the same when it is read.
    pub fn reads_absence_as(&self, types: &Types, empty: Json<'_>) -> bool {
        match &self.default {
            Some(default) => default.json().canonical() == empty.canonical(),
            None if self.optional => true,
            None => (self.unsent(types))
                .is_some_and(|read| Json::assume(read).json_type() == empty.json_type()),
        }
    }

    /// The names that this argument, called `name`, takes in a query or a form.
    pub fn spread<'a>(&'a self, types: &'a Types, name: &'a str) -> Spread<'a> {
        let mut spread = Spread {
            names: Vec::new(),
            is_open: false,
        };
        for alternative in self.alternatives(types) {
            if alternative.kind == Kind::Object && self.spreads_members() {
                spread
                    .names
                    .extend(alternative.properties.keys().map(String::as_str));
                spread.is_open |=
                    alternative.additional_properties.is_some() || !alternative.describes_members();
            } else {
                spread.names.push(self.wire_name(name));
            }
        }
        spread
    }
}
