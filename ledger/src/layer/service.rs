//! Takes each request on a watched route through the ledger's steps.

use std::convert::Infallible;
use std::sync::Arc;
use std::task::{Context, Poll};

use std::time::Instant;

use axum::body::{Body, Bytes};
use axum::extract::{FromRequest, FromRequestParts, RawPathParams, Request};
use axum::response::{IntoResponse, Response};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio::sync::oneshot;
use toolroute::__private::ledger::{
    BorrowedSession, Errand, Presence, Steps, definition_of, redacted,
};
use toolroute::Operation;
use tower::{Layer, Service};
use tracing::Instrument;

use super::admit::admit;
use super::answer::{Answered, Code, Refusal, rejected, unavailable};
use super::call::Call;
use super::case::{Started, add_attempt};
use super::describe::aside;
use super::host;
use super::intent::{Intent, agent_of};
use super::outlet::Outlet;
use super::reading::Sent;
use super::routes::{Matched, is_write, key_header};
use super::run::{Next, run};
use super::settings::LedgerLayer;
use crate::record::action::StoredAction;
use crate::record::audit::Handling;
use crate::record::budget::MAX_SHOWN_BYTES;
use crate::record::response::buffer;
use crate::store::database::Transaction;
use crate::store::operations;

/// An error is an answer that the request gets before the ledger has taken it.
async fn protect(
    layer: Arc<LedgerLayer>,
    matched: Matched,
    request: Request,
    next: Next,
) -> Result<Response, Response> {
    let (mut parts, body) = request.into_parts();
    // Nobody should be asked to approve a request that cannot run.
    let has_calls = |&tool: &Operation| !definition_of(tool).1.calls.is_empty();
    if matched.tools.iter().any(has_calls) && parts.extensions.get::<Arc<Steps>>().is_none() {
        return Err(Steps::not_found());
    }
    let mut caller = (layer.identify)(parts.clone()).await.map_err(rejected)?;
    caller.is_exempt &= parts.extensions.get::<BorrowedSession>().is_none();
    let errand = parts.extensions.get::<Errand>().cloned();
    let agent = agent_of(errand.as_ref());
    let holds_for_anyone = |&tool: &Operation| {
        key_header(tool).is_some()
            || definition_of(tool).1.same_effect.is_some()
            || layer.records_writes && is_write(tool)
    };
    if caller.is_exempt && agent.is_none() && !matched.tools.iter().any(holds_for_anyone) {
        return Ok(next(Request::from_parts(parts, body)).await);
    }
    let named = match agent.and_then(|agent| Some((agent, agent.request.action_id()?))) {
        Some((agent, id)) => Some(
            host::own_action(&layer.shared, agent, id, &caller)
                .await
                .map_err(|error| unavailable(&error))??,
        ),
        None => None,
    };
    // axum's extractor finds `DefaultBodyLimit` in the extensions.
    let body = Bytes::from_request(Request::from_parts(parts.clone(), body), &()).await;
    let body = body.map_err(|refusal| rejected(refusal.into_response()))?;
    let parameters = RawPathParams::from_request_parts(&mut parts, &())
        .await
        .ok();
    let parameters = parameters
        .iter()
        .flatten()
        .map(|(name, value)| (name.to_owned(), value.to_owned()))
        .collect();
    let (mut sent, reader) = (
        Sent {
            parts,
            body,
            parameters,
        },
        layer.clone(),
    );
    let read = aside(sent.body.len() > MAX_SHOWN_BYTES, move || {
        let intent = Intent::read(
            &reader,
            &matched,
            caller,
            &mut sent,
            named.as_ref().map(|action| &action.proposal),
        );
        (intent, matched, sent, named)
    });
    let (intent, matched, mut sent, named) =
        read.await.ok_or_else(|| Refusal::Unavailable.response())?;
    let Some(intent) = intent.map_err(|error| unavailable(&error))? else {
        return Ok(next(Request::from_parts(sent.parts, sent.body.into())).await);
    };
    sent.parts.extensions.insert(matched);
    // The rest runs in its own task, so that it goes on if the client leaves.
    let call = layer.shared.calls.clone().read_owned().await;
    let (caller, answer) = oneshot::channel();
    let task = async move {
        let (_call, mut outlet) = (call, Outlet::Waiting(caller));
        let answer = match decide(&layer, &intent, &mut sent, named.as_ref()).await {
            Ok(started) => {
                let request = Request::from_parts(sent.parts, sent.body.into());
                run(&layer, &intent, started, (request, next), &mut outlet).await
            }
            Err(answer) => {
                let about = intent
                    .agent()
                    .and_then(|agent| agent.progress().action_id.clone());
                if let (Some(action), Some(Code(code))) = (
                    named.filter(|action| about.as_deref() == Some(action.id())),
                    answer.extensions().get(),
                ) {
                    host::record_refusal(&layer.shared, action.id(), code).await;
                }
                answer
            }
        };
        outlet.close(answer).await;
    };
    tokio::spawn(task.in_current_span());
    answer.await.map_err(|_| Refusal::Interrupted.response())
}

/// An error is the answer that the call gets in the handler's place.
async fn decide(
    layer: &LedgerLayer,
    intent: &Intent,
    sent: &mut Sent,
    named: Option<&StoredAction>,
) -> Result<Started, Response> {
    if let Some(refusal) = named.and_then(|action| host::objection(intent, action)) {
        return Err(refusal.response());
    }
    let mut refusal = None;
    if !intent.is_only_recorded {
        let call = Call::new(
            intent.tool,
            intent.caller.clone(),
            sent.parts.clone(),
            sent.body.clone(),
        );
        refusal = (layer.authorize)(call).await.err();
    }
    match refusal.or_else(|| intent.refusal(sent)) {
        Some(refusal) => Err(turn_away(layer, intent, refusal).await),
        None => admit(layer, intent)
            .await
            .map_err(|error| unavailable(&error))?,
    }
}

/// Records a call that is refused before its key is looked at. That changes no state, and the
/// caller learns nothing about the key's operation.
async fn turn_away(layer: &LedgerLayer, intent: &Intent, refusal: Response) -> Response {
    let is_ledgers = refusal.extensions().get::<Code>().is_some();
    let refusal = if is_ledgers {
        refusal
    } else {
        rejected(refusal)
    };
    if !layer.refusal_limit.admits(&intent.caller, Instant::now()) {
        return refusal;
    }
    let (mut head, body) = refusal.into_parts();
    let (body, bytes) = buffer(body, MAX_SHOWN_BYTES)
        .await
        .unwrap_or((Body::empty(), None));
    let (private, bytes) = (
        intent.private.clone(),
        bytes.and_then(|bytes| redacted(intent.tool, bytes)),
    );
    if let Some(code) = aside(private.is_large(), move || {
        private.scrubber().error_code(&bytes?)
    })
    .await
    .flatten()
    {
        head.extensions.insert(Code(code));
    }
    let refusal = Response::from_parts(head, body);
    let answer = Answered::of(&refusal);
    let record = |mut transaction: Transaction| {
        let answer = answer.clone();
        async move {
            transaction.lock(&[&intent.key_digest]).await?;
            let found = operations::by_key(&mut transaction, &intent.key_digest).await?;
            let mut operation = found.map_or_else(|| intent.new_operation(None), Ok)?;
            add_attempt(
                &mut operation,
                Handling::Refused,
                intent.entry(None),
                Some(answer),
            );
            operations::save(&mut transaction, &mut operation).await?;
            transaction.commit().await
        }
    };
    // The caller is refused whether or not this succeeds.
    if let Err(error) = layer
        .shared
        .database
        .in_turn(&intent.key_digest, Some(intent.caller.tenant()), record)
        .await
    {
        tracing::error!(%error, "a refused call could not be recorded");
    }
    refusal
}

impl<S> Layer<S> for LedgerLayer {
    type Service = LedgerService<S>;

    fn layer(&self, inner: S) -> LedgerService<S> {
        self.warn_if_approval_has_no_page();
        LedgerService {
            _presence: Presence::new(self.tools.clone()),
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
        let Some(matched) = self.layer.routes.find(&request, self.layer.records_writes) else {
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
        let protecting = protect(self.layer.clone(), matched, request, next);
        protecting
            .map(|(Ok(response) | Err(response))| Ok(response))
            .boxed()
    }
}
