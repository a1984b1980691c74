//! The static facts of a catalog's operations.

use std::fmt;

use axum::http::Method;
use toolroute_model::definition::{self, OPERATION_KEY, OperationDefinition};
use toolroute_model::route;
use toolroute_model::schema::{Place, Types};

use crate::generated::catalog::{Entry, NthRoute};
use crate::generated::typed::Value;

/// One operation of a catalog, from `catalog::OPERATIONS` or [`Request::operation`].
#[derive(Clone, Copy)]
pub struct Operation(pub(crate) &'static Entry);

/// The most that an operation may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Sensitivity {
    /// It changes nothing.
    Read,
    /// It changes something.
    Write,
    /// It may lose data.
    Destructive,
}

/// What happens when a call is repeated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Idempotency {
    /// It acts again.
    None,
    /// It is safe to repeat.
    Natural,
    /// It acts once for each `operation_key`, which the ledger sees to.
    Key,
    /// It acts once for each `operation_key`, which the API's own handler sees to.
    OwnKey,
}

/// The arguments of one operation. Each generated request struct implements it.
pub trait Request: serde::Serialize + Value + Send + Sized + 'static {
    /// The operation that takes these arguments.
    fn operation() -> Operation {
        Self::__INPUT_OF.operation
    }

    #[doc(hidden)]
    const __INPUT_OF: InputOf;
}

/// A request struct's operation, with what rustc needs to know to refuse its `Input` on another route.
#[derive(Clone, Copy)]
pub struct InputOf {
    pub(crate) operation: Operation,
    pub(crate) catalog: &'static str,
    pub(crate) name: &'static str,
    /// As the table of routes spells them.
    pub(crate) routes: &'static [&'static str],
}

impl InputOf {
    /// `names` has the catalog's, the operation's, and then each of its routes.
    pub const fn new(entry: &'static Entry, names: &'static [&'static str]) -> Self {
        Self {
            operation: Operation(entry),
            catalog: names[0],
            name: names[1],
            routes: names.split_at(2).1,
        }
    }
}

/// The public handle to an entry.
pub const fn operation(entry: &'static Entry) -> Operation {
    Operation(entry)
}

/// The public handle to a route.
pub const fn route(route: &'static NthRoute) -> Route {
    Route(route)
}

impl Operation {
    /// The tool's name.
    pub fn name(self) -> &'static str {
        &self.0.definition().name
    }

    /// The catalog's `description`.
    pub fn description(self) -> &'static str {
        &self.0.definition().description
    }

    /// The catalog's `sensitivity`.
    pub fn sensitivity(self) -> Sensitivity {
        match self.0.definition().sensitivity {
            definition::Sensitivity::Read => Sensitivity::Read,
            definition::Sensitivity::Write => Sensitivity::Write,
            definition::Sensitivity::Destructive => Sensitivity::Destructive,
        }
    }

    /// The catalog's `idempotency`.
    pub fn idempotency(self) -> Idempotency {
        match self.0.definition().idempotency {
            definition::Idempotency::None => Idempotency::None,
            definition::Idempotency::Natural => Idempotency::Natural,
            definition::Idempotency::Key => Idempotency::Key,
            definition::Idempotency::OwnKey => Idempotency::OwnKey,
        }
    }

    /// Whether the catalog asks for approval, of each call or of those that meet its `when`, and whoever asks the person.
    pub fn needs_approval(self) -> bool {
        self.0.definition().approval.asks_a_person()
    }

    /// Whether a call has the argument `operation_key`.
    pub fn takes_key(self) -> bool {
        self.0.definition().idempotency.takes_key()
    }

    /// Whether it reaches outside the API.
    pub fn is_external(self) -> bool {
        self.0.definition().external
    }

    /// The catalog's `group`.
    pub fn group(self) -> Option<&'static str> {
        self.0.definition().group.as_deref()
    }

    /// The header in which the operation key travels, if it has a key and the key travels in one.
    pub fn key_header(self) -> Option<&'static str> {
        let key = self.0.definition().input.properties.get(OPERATION_KEY)?;
        (key.place == Some(Place::Header)).then(|| key.wire_name(OPERATION_KEY))
    }

    /// Each route that some scope's call takes.
    pub fn routes(self) -> impl Iterator<Item = Route> {
        self.0.routes().iter().map(Route)
    }

    pub(crate) fn is_read(self) -> bool {
        self.sensitivity() == Sensitivity::Read
    }
}

/// An operation as the catalog states it, and the types that it may name.
#[cfg_attr(not(feature = "agent"), expect(dead_code))]
pub fn definition_of(operation: Operation) -> (&'static Types, &'static OperationDefinition) {
    (operation.0.types(), operation.0.definition())
}

impl PartialEq for Operation {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Operation {}

impl fmt::Debug for Operation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_tuple("Operation")
            .field(&self.name())
            .finish()
    }
}

/// A REST route of an operation. It displays as the catalog states it: `GET /v1/items/{id}`.
///
/// The generated module `catalog::routes` has a constant for each, which `catalog::dispatch` returns.
/// Two routes are equal when they are the same route of the same operation.
#[derive(Clone, Copy)]
pub struct Route(pub(crate) &'static NthRoute);

impl Route {
    /// The HTTP method.
    pub fn method(self) -> Method {
        match self.0.route.method {
            route::Method::Get => Method::GET,
            route::Method::Post => Method::POST,
            route::Method::Put => Method::PUT,
            route::Method::Patch => Method::PATCH,
            route::Method::Delete => Method::DELETE,
        }
    }

    /// The path as the catalog states it.
    pub fn path(self) -> &'static str {
        self.0.route.path()
    }

    /// Whether a request with this method and axum `MatchedPath` is on this route,
    /// whatever the router calls the parameters.
    pub fn matches(self, method: &Method, matched_path: &str) -> bool {
        self.method() == method && self.0.route.is_mounted_as(matched_path)
    }
}

impl PartialEq for Route {
    fn eq(&self, other: &Self) -> bool {
        let (NthRoute(entry, position), NthRoute(other_entry, other_position)) = (self.0, other.0);
        std::ptr::eq(*entry, *other_entry) && position == other_position
    }
}

impl Eq for Route {}

impl fmt::Display for Route {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.route.fmt(formatter)
    }
}

impl fmt::Debug for Route {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_tuple("Route")
            .field(&self.0.route.as_str())
            .finish()
    }
}
