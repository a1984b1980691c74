//! Runs the handler under a lease, and works out how it ended.

use std::panic::AssertUnwindSafe;

use axum::body::Bytes;
use axum::extract::Request;
use axum::http::Method;
use axum::response::Response;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio::sync::oneshot;
use toolroute::__private::{Refusals, outcome_of, redacted};
use toolroute::{Outcome, Sensitivity};
use tracing::Instrument;

use super::ending::Ending;
use super::intent::Intent;
use super::settings::LedgerLayer;
use crate::attempt::{Commit, Terms};
use crate::audit::{Conclusion, Evidence};
use crate::refusal::{Refusal, label};
use crate::store::{Details, Draft, Entry, StoredResponse, buffer};
use crate::{Attempt, Ledger};

/// The rest of the router, for one request.
pub(super) type Next = Box<dyn FnOnce(Request) -> BoxFuture<'static, Response> + Send>;

/// A handler's response, with its body in memory.
struct Ended {
    outcome: Outcome,
    response: Response,
    /// `None` if it cannot be stored for replays.
    body: Option<Bytes>,
}

impl LedgerLayer {
    /// Gives the response, and the code of its error.
    pub(super) async fn run(
        &self,
        intent: &Intent,
        started: Draft,
        mut request: Request,
        next: Next,
    ) -> (Response, Option<String>) {
        let terms = Terms {
            operation: intent.operation,
            is_local: started.is_local(),
            stores_redacted: self.stores_redacted,
        };
        let attempt = &Attempt::new(
            started.id.clone(),
            started.holder.unsigned_abs(),
            intent.caller.clone(),
            terms,
        );
        request.extensions_mut().insert(attempt.clone());
        let id = attempt.operation_id();
        // Renewal runs in a task of its own, so that a handler that blocks its thread keeps its lease.
        let (_running, ended) = oneshot::channel::<()>();
        tokio::spawn(renew(self.ledger.clone(), attempt.clone(), ended).in_current_span());

        let handling = AssertUnwindSafe(self.handle(intent, attempt, request, next)).catch_unwind();
        let expected = self.ledger.0.batches.expect_result();
        let ended = handling.await.unwrap_or(Err("handler_panicked"));
        drop(expected);

        let scrubber = intent.private.scrubber();
        let attached = std::mem::take(&mut *attempt.attached());
        let was_stopped = attached.commit == Commit::Stopped;
        let ended = if was_stopped {
            Err("attempt_stopped")
        } else {
            ended
        };
        let evidence = |(label, json): (String, Vec<u8>)| Evidence {
            label: scrubber.statement(&label),
            content: scrubber.body(&json),
        };
        let mut entry = Entry {
            details: Details {
                reference: attached
                    .reference
                    .map(|reference| scrubber.statement(&reference)),
                evidence: attached.evidence.into_iter().map(evidence).collect(),
                ..Details::default()
            },
            ..Entry::default()
        };
        let stored;
        let (outcome, response) = match ended {
            Err(cause) => {
                entry.code = Some(cause.to_owned());
                (Outcome::Uncertain, Refusal::Interrupted.response(Some(id)))
            }
            Ok(Ended {
                outcome,
                response,
                body,
            }) => {
                let safe = body
                    .clone()
                    .and_then(|body| redacted(intent.operation, body));
                let shown = safe
                    .as_ref()
                    .filter(|body| !body.is_empty())
                    .map(|body| scrubber.body(body));
                let error = safe.as_ref().filter(|_| outcome != Outcome::Completed);
                entry.set_code(error.and_then(|body| scrubber.error_code(body)));
                stored = StoredResponse::new(
                    response.headers(),
                    toolroute::__private::noted_headers(intent.operation),
                    if self.stores_redacted { body } else { safe },
                );
                entry.status = Some(response.status());
                // A refusal is never replayed, and may hold a URL at which to obtain authorization.
                if outcome != Outcome::Rejected {
                    entry.details.response = shown;
                    entry.response = Some(&stored).filter(|_| !intent.is_only_recorded);
                }
                (outcome, label(response, outcome, Some(id)))
            }
        };
        entry.verdict = Some(outcome.as_str());

        let ending = Ending {
            attempt,
            outcome,
            entry: &entry,
            was_stopped,
        };
        if ending.record(&self.ledger, started).await {
            return (response, entry.code);
        }
        // The caller must not be told a result that a repeat would not get. The lease now runs out.
        (Refusal::Interrupted.response(Some(id)), None)
    }

    /// An error is the journal's code for why there is no response.
    async fn handle(
        &self,
        intent: &Intent,
        attempt: &Attempt,
        request: Request,
        next: Next,
    ) -> Result<Ended, &'static str> {
        let is_head = request.method() == Method::HEAD;
        let response = next(request).await;
        let outcome = self.outcome(intent, attempt, &response);
        let (head, body) = response.into_parts();
        let (rest, body) = buffer(body, self.stored_bytes)
            .await
            .map_err(|_| "response_broken")?;
        Ok(Ended {
            outcome,
            response: Response::from_parts(head, rest),
            // A handler may leave out the body for HEAD, and a later GET must not take that for the result.
            body: body.filter(|body| !(is_head && body.is_empty())),
        })
    }

    /// A rejection frees the key, so a status alone earns it only if nothing suggests that the handler acted.
    fn outcome(&self, intent: &Intent, attempt: &Attempt, response: &Response) -> Outcome {
        let (operation, attached) = (intent.operation, attempt.attached());
        // To record a call must not change what its caller is told.
        let (refusals, must_state) = match intent.is_only_recorded {
            true => (Refusals::judging_by(response), false),
            false => (Refusals::Trusted, self.requires_stated_rejection),
        };
        let is_trusted = response.extensions().get() == Some(&Outcome::Rejected)
            || !must_state && attached.is_empty();
        let outcome = match outcome_of(operation, response, refusals) {
            Outcome::Rejected if is_trusted => Outcome::Rejected,
            Outcome::Rejected if operation.sensitivity() == Sensitivity::Read => Outcome::Failed,
            Outcome::Rejected => Outcome::Uncertain,
            outcome => outcome,
        };
        match (outcome, attached.commit) {
            (Outcome::Completed, Commit::NotTried) if attempt.terms().is_local => {
                tracing::warn!(
                    operation = operation.name(),
                    "a handler in `local_effects` succeeded without `Attempt::commit`: a crash could repeat its effect"
                );
                outcome
            }
            (Outcome::Completed, Commit::Done(_)) => outcome,
            // The handler's error cannot undo its commit, and its success cannot confirm one.
            (_, Commit::Sent(Conclusion::Happened) | Commit::Done(Conclusion::Happened)) => {
                Outcome::Uncertain
            }
            _ => outcome,
        }
    }
}

async fn renew(ledger: Ledger, attempt: Attempt, mut ended: oneshot::Receiver<()>) {
    let (id, lease) = (attempt.operation_id(), ledger.0.settings.lease);
    while tokio::time::timeout(lease / 3, &mut ended).await.is_err() {
        if let Err(error) = ledger
            .database()
            .renew(id, attempt.number().cast_signed(), lease)
            .await
        {
            tracing::warn!(%error, operation_id = id, "a lease could not be renewed");
        }
    }
}
