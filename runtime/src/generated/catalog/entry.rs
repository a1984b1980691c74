//! One operation, and what is known of its routes before a call.

use std::collections::HashSet;
use std::ops::Deref;
use std::sync::OnceLock;

use toolroute_model::definition::{Encoding, OperationDefinition};
use toolroute_model::plan::Plan;
use toolroute_model::route::{Fence, Route};
use toolroute_model::schema::{Place, Types};

use super::shape::Shape;
use super::shared::{Catalog, UNREADABLE};

/// One operation.
pub struct Entry {
    catalog: &'static Catalog,
    text: &'static str,
    prepared: OnceLock<Box<Prepared>>,
    routes: OnceLock<Box<[NthRoute]>>,
}

struct Prepared {
    definition: OperationDefinition,
    mappings: Vec<Mapping>,
    has_rust_types: bool,
}

/// One route of an operation, with all that can be known before a call.
pub struct Mapping {
    pub(crate) route: Route,
    pub(crate) plan: Plan,
    /// The ceremonies that an argument could steer this route into.
    pub(crate) fences: Vec<&'static Fence>,
    /// The catalog's other routes that it could be steered into, and that the router takes for this one.
    pub(crate) rivals: Vec<Fence>,
    /// The names that declared values take, present or not, which no open object may use.
    pub(crate) query_names: HashSet<String>,
    pub(crate) body_names: HashSet<String>,
    /// Whether the valid arguments are the JSON body, just as they are.
    pub(crate) is_verbatim: bool,
}

impl Entry {
    pub const fn new(catalog: &'static Catalog, text: &'static str) -> Self {
        Self {
            catalog,
            text,
            prepared: OnceLock::new(),
            routes: OnceLock::new(),
        }
    }

    /// The schema that `steps` reach from the operation's input.
    pub fn locate(&'static self, steps: &[usize]) -> Shape {
        Shape::new(self.catalog, &self.definition().input).descend(steps)
    }

    /// Whether an argument can hold a value of a `rust` type.
    pub(crate) fn has_rust_types(&self) -> bool {
        self.prepared().has_rust_types
    }

    pub(crate) fn definition(&self) -> &OperationDefinition {
        &self.prepared().definition
    }

    pub(crate) fn mappings(&self) -> &[Mapping] {
        &self.prepared().mappings
    }

    pub(crate) fn routes(&'static self) -> &'static [NthRoute] {
        let positions = 0..self.mappings().len();
        (self.routes).get_or_init(|| positions.map(|index| NthRoute(self, index)).collect())
    }

    pub(crate) fn types(&self) -> &'static Types {
        &self.catalog.definition().types
    }

    pub(crate) fn fences(&self) -> impl Iterator<Item = &'static Fence> {
        self.catalog
            .definition()
            .ceremonies
            .values()
            .flat_map(|ceremony| &ceremony.routes)
    }

    #[inline]
    fn prepared(&self) -> &Prepared {
        self.prepared.get_or_init(|| {
            let definition: OperationDefinition =
                serde_json::from_str(self.text).expect(UNREADABLE);
            let mappings = (0..definition.rest.len())
                .map(|position| self.map(&definition, position))
                .collect();
            let is_own = |schema: &_| self.catalog.rust_type(schema).is_some();
            Box::new(Prepared {
                has_rust_types: self.catalog.has_rust_types()
                    && definition.input.reaches(self.types(), is_own),
                definition,
                mappings,
            })
        })
    }

    fn map(&self, definition: &OperationDefinition, position: usize) -> Mapping {
        let route = &definition.rest[position];
        let plan = Plan::new(definition, route);
        let names = |wanted: Place| {
            let placed = definition
                .values()
                .zip(&plan.places)
                .filter(|(_, place)| **place == wanted);
            let names =
                placed.flat_map(|((name, schema), _)| match definition.is_in_pairs(wanted) {
                    true => schema.spread(self.types(), name).names,
                    false => vec![schema.wire_name(name)],
                });
            names.map(str::to_owned).collect()
        };
        let is_verbatim = plan.has_body
            && plan.usual_place == Place::Body
            && plan.places.iter().all(|&place| place == Place::Body)
            && definition.body_encoding() == Encoding::Json
            && definition.supplied.is_empty()
            && (definition.values()).all(|(name, schema)| schema.wire_name(name) == name);
        Mapping {
            is_verbatim,
            route: route.clone(),
            fences: self
                .fences()
                .filter(|fence| fence.may_meet(route))
                .collect(),
            rivals: definition.rivals.get(position).cloned().unwrap_or_default(),
            query_names: names(Place::Query),
            body_names: names(Place::Body),
            plan,
        }
    }
}

/// The route at a position of an entry's `rest`. A `static` can hold it before the entry has been read.
pub struct NthRoute(pub &'static Entry, pub usize);

impl Deref for NthRoute {
    type Target = Mapping;

    fn deref(&self) -> &Mapping {
        &self.0.mappings()[self.1]
    }
}
