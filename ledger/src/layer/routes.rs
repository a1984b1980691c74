//! Finds the operations that a routed request may be a call of.

use axum::extract::{MatchedPath, NestedPath, Request};
use axum::http::Method;
use toolroute::__private::KeyProbe;
use toolroute::{Idempotency, Invocation, Operation, Route};

use crate::Attempt;

pub(super) struct Routes {
    /// The routes on which the layer takes a request.
    watched: Vec<Route>,
    enforces_approval: bool,
    all: Vec<(Route, Operation)>,
}

/// A route that has a keyed operation, or one whose approval is enforced.
pub(super) struct Matched {
    pub route: Route,
    /// The route's path as the router has it, without the prefix of an outer router.
    pub path: String,
    /// The operations on this route. They are sorted by name, so that the catalog's order does not matter.
    pub operations: Vec<Operation>,
}

/// The header of the operation's key, if the layer protects it.
pub(super) fn key_header(operation: Operation) -> Option<&'static str> {
    operation
        .key_header()
        .filter(|_| operation.idempotency() == Idempotency::Key)
}

fn is_watched(operation: Operation, enforces_approval: bool) -> bool {
    key_header(operation).is_some() || enforces_approval && operation.needs_approval()
}

impl Routes {
    pub(super) fn new(operations: &[Operation]) -> Self {
        let routes =
            |&operation: &Operation| operation.routes().map(move |route| (route, operation));
        let mut all: Vec<_> = operations.iter().flat_map(routes).collect();
        all.sort_by_key(|(_, operation)| operation.name());
        Self::watching(all, false)
    }

    pub(super) fn enforcing_approval(&self) -> Self {
        Self::watching(self.all.clone(), true)
    }

    fn watching(all: Vec<(Route, Operation)>, enforces_approval: bool) -> Self {
        let watched =
            (all.iter()).filter(|(_, operation)| is_watched(*operation, enforces_approval));
        Self {
            watched: watched.map(|(route, _)| *route).collect(),
            enforces_approval,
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
        if is_unkeyed_call && !self.enforces_approval {
            return None;
        }
        // axum gives a HEAD to the handler of GET.
        let method = match KeyProbe::method_of(request) {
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
            if is_unkeyed_call && !operations.iter().copied().any(Operation::needs_approval) {
                return None;
            }
            Some(Matched {
                route,
                path: path.to_owned(),
                operations,
            })
        })
    }
}
