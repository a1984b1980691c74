//! The layer: identify, read, authorize, record the intent, run, record the result.

mod admit;
mod answer;
mod call;
mod intent;
mod routes;
mod run;

use std::convert::Infallible;
use std::fmt;
use std::sync::Arc;
use std::task::{Context, Poll};

use axum::Extension;
use axum::body::Bytes;
use axum::extract::{FromRequest, Request};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use futures_util::future::BoxFuture;
use futures_util::{FutureExt, TryFutureExt};
use toolroute::__private::KeyProbe;
use toolroute::Operation;
use toolroute::agent::Grant;
use tower::{Layer, Service};
use tracing::Instrument;

pub(crate) use answer::Refusal;
pub use call::Call;

use self::admit::Admission;
use self::intent::Intent;
use self::routes::{Matched, Routes};
use crate::{Caller, Ledger};

pub(crate) const DEFAULT_STORED_BYTES: usize = 1024 * 1024;

type Check<In, Out> = Arc<dyn Fn(In) -> BoxFuture<'static, Result<Out, Response>> + Send + Sync>;
/// The rest of the router, for one request.
type Next = Box<dyn FnOnce(Request) -> BoxFuture<'static, Response> + Send>;

/// Protects a router's keyed routes. From [`Ledger::layer`].
#[derive(Clone)]
#[must_use]
pub struct LedgerLayer {
    ledger: Ledger,
    routes: Arc<Routes>,
    identify: Check<Parts, Caller>,
    authorize: Check<Call, ()>,
    admits_keyless: bool,
    stores_redacted: bool,
    stored_bytes: usize,
}

impl Ledger {
    /// A layer for each of `operations` that has `idempotency: key` with the key in a header.
    /// Other requests pass through untouched.
    ///
    /// - `identify` says who calls. What it refuses is not recorded, since it belongs to no tenant.
    /// - `authorize` must make the permission check that the handler makes. It
    ///   runs before any replay, conflict or reconciliation, and what it refuses
    ///   is recorded as rejected. Leave out what the first call uses up, such as a quota.
    ///
    /// Add it with `Router::layer`, inside authentication and any `DefaultBodyLimit`,
    /// on the router that `catalog::tools` is given. See the [crate's example](crate).
    pub fn layer<I, Identified, Unknown, A, Authorized, Forbidden>(
        &self,
        operations: &[Operation],
        identify: I,
        authorize: A,
    ) -> LedgerLayer
    where
        I: Fn(Parts) -> Identified + Send + Sync + 'static,
        Identified: Future<Output = Result<Caller, Unknown>> + Send + 'static,
        Unknown: IntoResponse + 'static,
        A: Fn(Call) -> Authorized + Send + Sync + 'static,
        Authorized: Future<Output = Result<(), Forbidden>> + Send + 'static,
        Forbidden: IntoResponse + 'static,
    {
        self.mark_serving();
        LedgerLayer {
            ledger: self.clone(),
            routes: Arc::new(Routes::new(operations)),
            identify: Arc::new(move |parts| {
                identify(parts).map_err(Unknown::into_response).boxed()
            }),
            authorize: Arc::new(move |call| {
                authorize(call).map_err(Forbidden::into_response).boxed()
            }),
            admits_keyless: false,
            stores_redacted: false,
            stored_bytes: DEFAULT_STORED_BYTES,
        }
    }
}

impl LedgerLayer {
    /// Runs a request that has no key, in place of answering 400: for an existing API's clients.
    ///
    /// Each such request is an operation of its own. It is audited, and a repeat acts again.
    pub fn admit_keyless(self, admits_keyless: bool) -> Self {
        Self {
            admits_keyless,
            ..self
        }
    }

    /// Stores the members that the catalog's `redact` names, so that a REST replay has them.
    ///
    /// They are often secrets, so by default they are not stored. The audit never shows them.
    pub fn store_redacted(self, stores_redacted: bool) -> Self {
        Self {
            stores_redacted,
            ..self
        }
    }

    /// The largest response body that is stored: 1 MiB by default.
    ///
    /// A larger one reaches the first caller whole. Repeats get its status, and `response_not_stored`.
    pub fn max_stored_bytes(self, stored_bytes: usize) -> Self {
        Self {
            stored_bytes,
            ..self
        }
    }

    async fn protect(self: Arc<Self>, matched: Matched, request: Request, next: Next) -> Response {
        let (mut parts, body) = request.into_parts();
        if let Some(probe) = parts.extensions.remove::<KeyProbe>() {
            return Extension(probe).into_response();
        }
        let caller = match (self.identify)(parts.clone()).await {
            Ok(caller) => caller,
            Err(refusal) => return answer::rejected(refusal),
        };
        // The action could never be linked to its operation.
        let grant = parts.extensions.get::<Grant>();
        if grant.is_some_and(|grant| *grant.principal() != caller.clone().into()) {
            return Refusal::OtherPrincipal.response(None);
        }
        // axum's extractor finds `DefaultBodyLimit` in the extensions.
        let body = match Bytes::from_request(Request::from_parts(parts.clone(), body), &()).await {
            Ok(body) => body,
            Err(refusal) => return answer::rejected(refusal.into_response()),
        };
        let intent = match Intent::read(&matched, caller, &mut parts, &body).await {
            Ok(Some(intent)) => intent,
            Ok(None) => return next(Request::from_parts(parts, body.into())).await,
            Err(error) => return answer::unavailable(&error),
        };
        // From here on, a client that leaves stops nothing.
        let call = self.ledger.0.calls.clone().read_owned().await;
        let task = async move {
            let _call = call;
            self.serve(intent, parts, body, next).await
        };
        let ended = tokio::spawn(task.in_current_span()).await;
        ended.unwrap_or_else(|_| Refusal::Interrupted.response(None))
    }

    async fn serve(&self, intent: Intent, mut parts: Parts, body: Bytes, next: Next) -> Response {
        let call = Call::new(
            intent.operation,
            intent.caller.clone(),
            parts.clone(),
            body.clone(),
        );
        let refusal = match ((self.authorize)(call).await, intent.key_fault) {
            (Err(refusal), _) => Some(refusal),
            (Ok(()), Some(Refusal::KeyRequired)) if self.admits_keyless => None,
            (Ok(()), fault) => fault.map(|fault| fault.response(None)),
        };
        if let Some(refusal) = refusal {
            return self.refuse(&intent, refusal).await;
        }
        match self.admit(&intent).await {
            Ok(Admission::Answer(response)) => response,
            Ok(Admission::Run(attempt)) => {
                parts.extensions.insert(attempt.clone());
                self.run(
                    &intent,
                    &attempt,
                    Request::from_parts(parts, body.into()),
                    next,
                )
                .await
            }
            Err(error) => answer::unavailable(&error),
        }
    }
}

impl<S> Layer<S> for LedgerLayer {
    type Service = LedgerService<S>;

    fn layer(&self, inner: S) -> LedgerService<S> {
        LedgerService {
            layer: Arc::new(self.clone()),
            inner,
        }
    }
}

/// A route behind a [`LedgerLayer`].
#[derive(Clone, Debug)]
pub struct LedgerService<S> {
    layer: Arc<LedgerLayer>,
    inner: S,
}

impl<S> Service<Request> for LedgerService<S>
where
    S: Service<Request, Response = Response, Error = Infallible> + Clone + Send + 'static,
    S::Future: Send,
{
    type Response = Response;
    type Error = Infallible;
    // Boxed for an unkeyed route too, so that the public type names no other crate's `Either`.
    type Future = BoxFuture<'static, Result<Response, Infallible>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        self.inner.poll_ready(context)
    }

    fn call(&mut self, request: Request) -> Self::Future {
        let Some(matched) = self.layer.routes.find(&request) else {
            return self.inner.call(request).boxed();
        };
        // The one that was polled is the one that is ready.
        let fresh = self.inner.clone();
        let mut ready = std::mem::replace(&mut self.inner, fresh);
        let next: Next = Box::new(move |request| {
            Box::pin(async move {
                let Ok(response) = ready.call(request).await;
                response
            })
        });
        let layer = self.layer.clone();
        layer.protect(matched, request, next).map(Ok).boxed()
    }
}

impl fmt::Debug for LedgerLayer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("LedgerLayer")
            .finish_non_exhaustive()
    }
}
