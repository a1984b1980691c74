//! Refuses a call that lands on a route the catalog did not mean.
//!
//! With `POST /v1/keys/{id}` as a tool, the id `rotate` would select
//! `POST /v1/keys/rotate`. Only the router knows which route won, so this
//! layer must run after routing and before all middleware: it is the last one
//! put on `Tools`' own copy of the router.

use std::convert::Infallible;
use std::future::{Ready, ready};
use std::sync::Arc;
use std::task::{Context, Poll};

use axum::body::Body;
use axum::extract::{MatchedPath, Request};
use axum::http::Extensions;
use axum::response::Response;
use futures_util::future::Either;
use tower::Service;

use super::invocation::Invocation;
use super::presence::Presence;
use crate::{Operation, Route};

/// On a response: the guard made it, and no middleware or handler ran.
#[derive(Clone)]
pub(crate) struct Stopped {
    pub(crate) matched: Option<MatchedPath>,
    /// For a [`Probe`]: the operations of each ledger's layer that the request would have met.
    pub(super) ledgers: Vec<Arc<[Operation]>>,
}

/// On a request: it is start-up's, and asks which ledgers lie behind the guard.
#[derive(Clone)]
pub(super) struct Probe;

/// On a request: stop at the guard even on the right route.
#[derive(Clone)]
pub(crate) struct Rehearsal;

/// Start-up has shown that a path without parameters reaches its route, so such a call can skip the guard.
pub(super) fn needs_guard(route: Route, extensions: &Extensions) -> bool {
    route.0.route.parameters().next().is_some() || extensions.get::<Rehearsal>().is_some()
}

#[derive(Clone)]
pub(super) struct Guard<S>(pub S);

impl<S> Service<Request> for Guard<S>
where
    S: Service<Request, Response = Response, Error = Infallible> + Clone,
{
    type Response = Response;
    type Error = Infallible;
    type Future = Either<S::Future, Ready<Result<Response, Infallible>>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        self.0.poll_ready(context)
    }

    fn call(&mut self, request: Request) -> Self::Future {
        let extensions = request.extensions();
        let matched = extensions.get::<MatchedPath>();
        let meant = extensions
            .get::<Invocation>()
            .map(|invocation| invocation.route);
        let is_meant = meant
            .zip(matched)
            .is_some_and(|(route, matched)| route.matches(request.method(), matched.as_str()));
        if is_meant && extensions.get::<Rehearsal>().is_none() {
            return Either::Left(self.0.call(request));
        }
        let mut response = Response::new(Body::empty());
        response.extensions_mut().insert(Stopped {
            matched: matched.cloned(),
            ledgers: (extensions.get::<Probe>())
                .map_or_else(Vec::new, |_| Presence::within(&self.0)),
        });
        Either::Right(ready(Ok(response)))
    }
}
