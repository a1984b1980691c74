//! Takes each request on a watched route through the ledger's steps.

use std::convert::Infallible;
use std::sync::Arc;
use std::task::{Context, Poll};

use axum::body::Bytes;
use axum::extract::{FromRequest, Request};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use toolroute::__private::{Presence, read_arguments};
use toolroute::agent::Grant;
use toolroute::{Operation, Outcome};
use tower::{Layer, Service};
use tracing::Instrument;

use super::admit::Admission;
use super::call::Call;
use super::intent::Intent;
use super::need::Need;
use super::routes::{Matched, is_write, key_header};
use super::run::Next;
use super::settings::LedgerLayer;
use crate::approvals::live_approver;
use crate::refusal::{Refusal, rejected, unavailable};

impl LedgerLayer {
    async fn protect(self: Arc<Self>, matched: Matched, request: Request, next: Next) -> Response {
        let (mut parts, body) = request.into_parts();
        let caller = match (self.identify)(parts.clone()).await {
            Ok(caller) => caller,
            Err(refusal) => return rejected(refusal),
        };
        // If the two named the caller differently, the action could never be linked to its operation.
        let grant = parts.extensions.get::<Grant>();
        if grant.is_some_and(|grant| *grant.principal() != caller.clone().into()) {
            return Refusal::OtherPrincipal.response(None);
        }
        let is_exempt = caller.is_exempt;
        let is_recorded = |&operation: &Operation| {
            key_header(operation).is_some() || matched.records_writes && is_write(operation)
        };
        if is_exempt && !matched.operations.iter().any(is_recorded) {
            return next(Request::from_parts(parts, body)).await;
        }
        // axum's extractor finds `DefaultBodyLimit` in the extensions.
        let body = match Bytes::from_request(Request::from_parts(parts.clone(), body), &()).await {
            Ok(body) => body,
            Err(refusal) => return rejected(refusal.into_response()),
        };
        let need = match is_exempt {
            true => Need::Exempt,
            false => Need::of(&matched, &caller, &mut parts, &body).await,
        };
        let intent = match Intent::read(&matched, caller, need, &mut parts, &body).await {
            Ok(Some(intent)) => intent,
            Ok(None) => return next(Request::from_parts(parts, body.into())).await,
            Err(error) => return unavailable(&error),
        };
        // The rest runs in its own task, so that it goes on if the client leaves.
        let call = self.ledger.0.calls.clone().read_owned().await;
        let task = async move {
            let _call = call;
            self.serve(intent, parts, body, next).await
        };
        let ended = tokio::spawn(task.in_current_span()).await;
        ended.unwrap_or_else(|_| Refusal::Interrupted.response(None))
    }

    async fn serve(
        &self,
        mut intent: Intent,
        mut parts: Parts,
        body: Bytes,
        next: Next,
    ) -> Response {
        let call = Call::new(
            intent.operation,
            intent.caller.clone(),
            parts.clone(),
            body.clone(),
        );
        // Such a call is never replayed, so the handler's own check is enough.
        let permission = match intent.is_only_recorded {
            true => Ok(()),
            false => (self.authorize)(call).await,
        };
        let refusal = match (permission, intent.fault) {
            (Err(refusal), _) => Some(refusal),
            (Ok(()), Some(Refusal::KeyRequired)) if self.admits_keyless => None,
            // The violations say more, if there are any.
            (Ok(()), Some(fault @ Refusal::OutsideCatalog)) => {
                let read = read_arguments(intent.operation, &mut parts, &body).await;
                Some(read.map_or_else(IntoResponse::into_response, |_| fault.response(None)))
            }
            (Ok(()), fault) => fault.map(|fault| fault.response(None)),
        };
        if let Some(refusal) = refusal {
            return self.refuse(&intent, refusal).await;
        }
        // An agent may keep its actions elsewhere, and then the audit cannot name the approver.
        if let Some(id) = &intent.granted_action {
            intent.approver = match self.ledger.read_action(id).await {
                Ok(action) => action.as_ref().and_then(live_approver).map(str::to_owned),
                Err(error) => return unavailable(&error),
            };
        }
        let (operation, action_id) = match self.decide(&intent).await {
            Ok(Admission::Run(operation, action_id)) => (operation, action_id),
            Ok(Admission::Answer(response)) => return response,
            Err(error) => return unavailable(&error),
        };
        let request = Request::from_parts(parts, body.into());
        let (response, code) = self.run(&intent, *operation, request, next).await;
        if let Some(id) = action_id {
            let outcome = response.extensions().get().copied();
            (self
                .ledger
                .end_action(&id, outcome.unwrap_or(Outcome::Uncertain), code))
            .await;
        }
        response
    }
}

impl<S> Layer<S> for LedgerLayer {
    type Service = LedgerService<S>;

    fn layer(&self, inner: S) -> LedgerService<S> {
        self.warn_if_approval_has_no_page();
        LedgerService {
            _presence: Presence::new(self.operations.clone()),
            layer: Arc::new(self.clone()),
            inner,
        }
    }
}

/// The service that [`LedgerLayer`] wraps around each route. You need not name it.
#[derive(Clone, Debug)]
pub struct LedgerService<S> {
    _presence: Presence,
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
    // An unkeyed route's future is boxed too, so that this public type names no other crate's `Either`.
    type Future = BoxFuture<'static, Result<Response, Infallible>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        self.inner.poll_ready(context)
    }

    fn call(&mut self, request: Request) -> Self::Future {
        let Some(matched) = self.layer.routes.find(&request) else {
            return self.inner.call(request).boxed();
        };
        // Only the service that was polled is ready, so this call takes it and leaves the clone.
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
