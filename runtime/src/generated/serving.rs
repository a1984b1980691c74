//! What the generated `router` and `tools` call.

use std::pin::Pin;

use axum::Router;
use axum::extract::Request;
use axum::response::Response;
use axum::routing::{MethodFilter, on};

pub const GET: MethodFilter = MethodFilter::GET;
pub const POST: MethodFilter = MethodFilter::POST;
pub const PUT: MethodFilter = MethodFilter::PUT;
pub const PATCH: MethodFilter = MethodFilter::PATCH;
pub const DELETE: MethodFilter = MethodFilter::DELETE;

pub(crate) type Boxed<T> = Pin<Box<dyn Future<Output = T> + Send>>;

pub type Serving = Boxed<Response>;

/// A route's handler; `None` where the user mounts the route.
pub type Handler<S> = Option<fn(Request, S) -> Serving>;

/// Implemented for a catalog's `Scope` and its one state type, which lets rustc infer that type.
#[diagnostic::on_unimplemented(
    message = "this catalog was declared with another state type than `{S}`",
    note = "see `state = …` in `toolroute::catalog!`"
)]
pub trait ServedWith<S> {}

/// One handler type for all routes, so that axum's routing is compiled once and not for each.
#[derive(Clone)]
struct Erased<S>(fn(Request, S) -> Serving);

impl<S: Clone + 'static> axum::handler::Handler<(), S> for Erased<S> {
    type Future = Serving;

    fn call(self, request: Request, state: S) -> Serving {
        (self.0)(request, state)
    }
}

pub fn router<S: Clone + Send + Sync + 'static>(
    routes: &[(MethodFilter, &str, Handler<S>)],
) -> Router<S> {
    routes.iter().fold(
        Router::new(),
        |router, &(method, path, handler)| match handler {
            Some(handler) => router.route(path, on(method, Erased(handler))),
            None => router,
        },
    )
}
