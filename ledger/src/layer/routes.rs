//! Finds the operations that a routed request may be a call of.

use axum::extract::{MatchedPath, NestedPath, Request};
use axum::http::Method;
use toolroute::__private::definition_of;
use toolroute::{Idempotency, Invocation, Operation, Route, Sensitivity};

use crate::Attempt;

/// What the layer takes beside keyed calls.
#[derive(Clone, Copy, Default)]
struct Reach {
    records_writes: bool,
}

impl Reach {
    fn takes_without_key(self, operation: Operation) -> bool {
        definition_of(operation).1.approval.needs_ledger()
            || self.records_writes && is_write(operation)
    }
}

pub(super) struct Routes {
    /// The routes on which the layer takes a request.
    watched: Vec<Route>,
    reach: Reach,
    all: Vec<(Route, Operation)>,
}

/// A route that has an operation which the layer takes.
pub(super) struct Matched {
    pub route: Route,
    /// The route's path as the router has it, without the prefix of an outer router.
    pub path: String,
    /// The operations on this route. They are sorted by name, so that the catalog's order does not matter.
    pub operations: Vec<Operation>,
    pub records_writes: bool,
}

/// The header of the operation's key, if the layer protects it.
pub(super) fn key_header(operation: Operation) -> Option<&'static str> {
    operation
        .key_header()
        .filter(|_| operation.idempotency() == Idempotency::Key)
}

pub(super) fn is_write(operation: Operation) -> bool {
    operation.sensitivity() != Sensitivity::Read
}

impl Routes {
    pub(super) fn new(operations: &[Operation]) -> Self {
        let routes =
            |&operation: &Operation| operation.routes().map(move |route| (route, operation));
        let mut all: Vec<_> = operations.iter().flat_map(routes).collect();
        all.sort_by_key(|(_, operation)| operation.name());
        Self::watching(all, Reach::default())
    }

    pub(super) fn recording_writes(&self, records_writes: bool) -> Self {
        Self::watching(self.all.clone(), Reach { records_writes })
    }

    pub(super) fn operations(&self) -> impl Iterator<Item = Operation> {
        self.all.iter().map(|(_, operation)| *operation)
    }

    fn watching(all: Vec<(Route, Operation)>, reach: Reach) -> Self {
        let is_watched =
            |operation| key_header(operation).is_some() || reach.takes_without_key(operation);
        let watched = all.iter().filter(|(_, operation)| is_watched(*operation));
        Self {
            watched: watched.map(|(route, _)| *route).collect(),
            reach,
            all,
        }
    }

    pub(super) fn find(&self, request: &Request) -> Option<Matched> {
        let extensions = request.extensions();
        let called = extensions.get::<Invocation>().map(Invocation::operation);
        // If the layer was added twice, the inner one must not take this call for a repeat of itself.
        if extensions.get::<Attempt>().is_some() {
            return None;
        }
        let is_unkeyed_call = called.is_some_and(|called| key_header(called).is_none());
        // axum gives a HEAD to the handler of GET.
        let method = match request.method() {
            &Method::HEAD => &Method::GET,
            method => method,
        };
        let whole = extensions.get::<MatchedPath>()?.as_str();
        // The router may be nested under a prefix that the catalog does not know.
        let prefix = extensions
            .get::<NestedPath>()
            .map_or(0, |nested| nested.as_str().len());
        let starts = whole
            .match_indices('/')
            .take_while(|(start, _)| *start <= prefix);
        starts.map(|(start, _)| &whole[start..]).find_map(|path| {
            let is_taken = |route: &Route| route.matches(method, path);
            let route = self.watched.iter().copied().find(is_taken)?;
            let sharing = self.all.iter().filter(|(route, _)| is_taken(route));
            let mut operations: Vec<_> = sharing.map(|(_, operation)| *operation).collect();
            operations.dedup();
            let is_taken = |&operation: &Operation| self.reach.takes_without_key(operation);
            if is_unkeyed_call && !operations.iter().any(is_taken) {
                return None;
            }
            Some(Matched {
                route,
                path: path.to_owned(),
                operations,
                records_writes: self.reach.records_writes,
            })
        })
    }
}
