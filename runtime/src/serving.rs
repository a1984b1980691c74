//! What the generated `router` and `tools` call.

use std::pin::Pin;
use std::sync::Arc;

use axum::Router;
use axum::extract::{FromRequestParts, Request};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodFilter, on};

use crate::catalog::{Caller, Catalog};
use crate::{Operation, ToolsBuilder};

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

#[diagnostic::on_unimplemented(
    message = "toolroute cannot tell which scope a caller has",
    label = "`{Self}` is not an extractor",
    note = "write `impl FromRequestParts<{S}> for {Self}`, and authenticate there as the API's middleware does"
)]
pub trait Authenticates<S>: Sized {
    fn authenticate(
        parts: &mut Parts,
        state: &S,
    ) -> impl Future<Output = Result<Self, Response>> + Send;
}

#[diagnostic::do_not_recommend]
impl<S: Sync, T: FromRequestParts<S>> Authenticates<S> for T {
    async fn authenticate(parts: &mut Parts, state: &S) -> Result<Self, Response> {
        T::from_request_parts(parts, state)
            .await
            .map_err(IntoResponse::into_response)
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

pub fn tools<Scope, S>(
    catalog: &'static Catalog,
    operations: &'static [Operation],
    api: Router,
    state: S,
) -> ToolsBuilder
where
    Scope: Caller + Authenticates<S>,
    S: Clone + Send + Sync + 'static,
{
    let state = Arc::new(state);
    let authenticate = move |mut parts: Parts| -> Boxed<Result<Arc<dyn Caller>, Response>> {
        let state = Arc::clone(&state);
        Box::pin(async move {
            Ok(Arc::new(Scope::authenticate(&mut parts, &state).await?) as Arc<dyn Caller>)
        })
    };
    ToolsBuilder::new(catalog, operations, api, Box::new(authenticate))
}
