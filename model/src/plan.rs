//! Where each value of an operation travels on one of its routes.

use crate::definition::OperationDefinition;
use crate::route::{Method, Route};
use crate::schema::Place;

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
