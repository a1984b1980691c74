//! Finds the tools that a routed request may be a call of.

use axum::extract::Request;
use toolroute::__private::ledger::{Errand, definition_of, matched_routes};
use toolroute::{Invocation, Operation, Route, Sensitivity};

pub(super) struct Routes {
    /// Sorted by the tool's name, so that the catalog's order does not matter.
    all: Vec<(Route, Operation)>,
    /// The routes that have a tool with one of the ledger's rules.
    guarded: Vec<Route>,
}

/// A route on which the layer takes a request. It is also an extension of that request.
#[derive(Clone)]
pub(super) struct Matched {
    pub route: Route,
    /// The route's path as the router has it, without the prefix of an outer router.
    pub path: String,
    pub tools: Vec<Operation>,
}

/// The header of the tool's key, if it is the ledger that makes that key act once.
pub(super) fn key_header(tool: Operation) -> Option<&'static str> {
    tool.key_header()
        .filter(|_| definition_of(tool).1.idempotency.needs_ledger())
}

pub(super) fn is_write(tool: Operation) -> bool {
    tool.sensitivity() != Sensitivity::Read
}

impl Routes {
    pub(super) fn new(tools: &[Operation]) -> Self {
        let routes = |&tool: &Operation| tool.routes().map(move |route| (route, tool));
        let mut all: Vec<_> = tools.iter().flat_map(routes).collect();
        all.sort_by_key(|(_, tool)| tool.name());
        let guarded = all
            .iter()
            .filter(|(_, tool)| definition_of(*tool).1.ledger_rules().next().is_some());
        Self {
            guarded: guarded.map(|(route, _)| *route).collect(),
            all,
        }
    }

    pub(super) fn find(&self, request: &Request, records_writes: bool) -> Option<Matched> {
        let extensions = request.extensions();
        let is_agents = matches!(extensions.get(), Some(Errand::Agent(_)));
        let called = extensions.get::<Invocation>().map(Invocation::operation);
        let is_wanted = |tool: Operation| {
            (records_writes || is_agents) && is_write(tool)
                || is_agents && called == Some(tool) && tool.needs_approval()
        };
        let others = if records_writes || is_agents {
            &self.all[..]
        } else {
            &[]
        };
        let matched = matched_routes(request.method(), extensions).find_map(|(method, path)| {
            let is_taken = |route: &Route| route.matches(method, path);
            let wanted = others
                .iter()
                .filter(|(_, tool)| is_wanted(*tool))
                .map(|(route, _)| route);
            let route = self.guarded.iter().chain(wanted).copied().find(is_taken)?;
            let sharing = self.all.iter().filter(|(route, _)| is_taken(route));
            let mut tools: Vec<_> = sharing.map(|(_, tool)| *tool).collect();
            tools.dedup();
            Some(Matched {
                route,
                path: path.to_owned(),
                tools,
            })
        })?;
        // If the layer was added twice, the inner one must not take this call for a repeat of itself.
        let is_taken = extensions
            .get::<Matched>()
            .is_some_and(|outer| outer.tools == matched.tools);
        (!is_taken).then_some(matched)
    }
}
