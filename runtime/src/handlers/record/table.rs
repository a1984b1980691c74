//! A catalog's table of routes.

use axum::extract::Request;

use super::signature::{Handler, Signature};
use crate::generated::catalog::Catalog;
use crate::generated::operation::{Operation, Route};
use crate::generated::serving::Serving;

/// Calls a route's handler. `None` where the user mounts the route.
pub type Serve<S> = Option<fn(Request, S) -> Serving>;

/// Each distinct route. The lists of signatures and of [`Serve`] have the same order.
pub struct Table {
    pub catalog: &'static Catalog,
    pub operations: &'static &'static [Operation],
    /// The name of the generated `Scope`, which says in what module the generated types are.
    pub scope: fn() -> &'static str,
    /// Each with the name of the struct that `Input` reads there, or an empty one.
    pub routes: &'static [(Route, &'static str)],
}

impl Table {
    /// The handler of each route.
    pub(crate) fn handlers(&self, signatures: &[Signature]) -> Vec<Handler> {
        let module = (self.scope)().strip_suffix("::Scope").unwrap_or_default();
        (self.routes.iter().zip(signatures))
            .map(|(&(route, request), signature)| Handler::new(route, (module, request), signature))
            .collect()
    }
}
