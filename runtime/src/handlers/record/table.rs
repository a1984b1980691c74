//! A catalog's table of routes, and the router that is made of it.

use axum::Router;
use axum::extract::Request;
use axum::routing::{MethodFilter, on};

use super::signature::{Handler, Signature};
use crate::generated::catalog::Catalog;
use crate::generated::operation::{Operation, Route};
use crate::generated::serving::Serving;
use crate::handlers::request::catalog_path;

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

/// One handler type for all routes, so that axum's routing is compiled once and not for each.
#[derive(Clone)]
struct Erased<S>(fn(Request, S) -> Serving);

impl<S: Clone + 'static> axum::handler::Handler<(), S> for Erased<S> {
    type Future = Serving;

    fn call(self, request: Request, state: S) -> Serving {
        (self.0)(request, state)
    }
}

pub fn router<S: Clone + Send + Sync + 'static>(table: &Table, serves: &[Serve<S>]) -> Router<S> {
    let mut router = Router::new();
    for (&(route, _), serve) in table.routes.iter().zip(serves) {
        if let (Some(serve), Ok(method)) = (*serve, MethodFilter::try_from(route.method())) {
            router = router.route(&catalog_path(route), on(method, Erased(serve)));
        }
    }
    router
}
