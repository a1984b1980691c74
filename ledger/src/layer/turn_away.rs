//! Records calls that get no operation of their own to run.

use std::time::Instant;

use axum::body::Body;
use axum::http::StatusCode;
use axum::response::Response;
use toolroute::__private::{codes, redacted};

use super::admit::record;
use super::intent::Intent;
use super::settings::LedgerLayer;
use crate::Error;
use crate::audit::Handling;
use crate::budget::MAX_SHOWN_BYTES;
use crate::refusal::{Refusal, rejected};
use crate::store::{Entry, Locked, Original, buffer};

impl LedgerLayer {
    /// Records a call that was turned away. It changes no state, and the caller learns nothing about the key's operation.
    pub(super) async fn refuse(&self, intent: &Intent, refusal: Response) -> Response {
        if !self.refusal_limit.admits(&intent.caller, Instant::now()) {
            return rejected(refusal);
        }
        let (head, body) = refusal.into_parts();
        let (body, bytes) = buffer(body, MAX_SHOWN_BYTES)
            .await
            .unwrap_or((Body::empty(), None));
        let mut entry = Entry {
            status: Some(head.status),
            ..intent.entry()
        };
        let bytes = bytes.and_then(|bytes| redacted(intent.operation, bytes));
        entry.set_code(bytes.and_then(|bytes| intent.private.scrubber().error_code(&bytes)));
        let operation = Locked::by_key(self.ledger.database(), &intent.as_new()).await;
        record_refusal(operation, Handling::Refused, entry).await;
        rejected(Response::from_parts(head, body))
    }

    /// Records the call as an attempt of the operation that it duplicates.
    pub(super) async fn refuse_duplicate(&self, intent: &Intent, original: &Original) -> Response {
        if self.refusal_limit.admits(&intent.caller, Instant::now()) {
            let entry = Entry {
                status: Some(StatusCode::CONFLICT),
                code: Some(codes::DUPLICATE_OPERATION.to_owned()),
                ..intent.entry()
            };
            let operation = Locked::by_id(self.ledger.database(), &original.id).await;
            record_refusal(operation, Handling::Duplicate, entry).await;
        }
        let is_callers = original.principal == intent.caller.principal;
        Refusal::Duplicate(original.state).response(is_callers.then_some(&original.id))
    }
}

/// The caller is refused whether or not this succeeds.
async fn record_refusal(operation: Result<Locked, Error>, handling: Handling, entry: Entry<'_>) {
    let recording = async {
        let mut operation = operation?;
        operation.attempts += 1;
        record(operation, handling, entry).await
    };
    if let Err(error) = recording.await {
        tracing::error!(%error, "a refused call could not be recorded");
    }
}
