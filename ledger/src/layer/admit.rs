//! Decides what becomes of a call, and records that before anything runs.

use std::time::Instant;

use axum::body::Body;
use axum::response::Response;
use toolroute::__private::redacted;

use super::describe::brief;
use super::intent::Intent;
use super::replay::replay;
use super::settings::LedgerLayer;
use crate::audit::{Approval, Handling};
use crate::budget::MAX_SHOWN_BYTES;
use crate::digest::fingerprint;
use crate::finding::Found;
use crate::refusal::{Refusal, rejected};
use crate::store::{Entry, Kind, Locked, buffer};
use crate::{Attempt, Error, Inquiry, State};

pub(super) enum Admission {
    Run(Attempt),
    Answer(Response),
}

impl LedgerLayer {
    /// `Run` means that the intent is durable, and that this call alone holds the lease.
    pub(super) async fn admit(&self, intent: &Intent) -> Result<Admission, Error> {
        let (ledger, settings) = (&self.ledger, &self.ledger.0.settings);
        let mut operation = Locked::by_key(ledger.database(), &intent.as_new()).await?;
        let fingerprint = fingerprint(&operation.salt, &intent.key, &intent.request_digest);
        let mut found: Option<Found> = None;
        if operation.state == State::Uncertain
            && operation.fingerprint == fingerprint
            && settings.reconciler.is_some()
        {
            let inquiry = Inquiry::about(&operation);
            operation.commit().await?;
            found = Some(ledger.ask(inquiry).await);
            operation = Locked::by_key(ledger.database(), &intent.as_new()).await?;
        }
        operation.attempts += 1;
        if let Some(found) = found {
            found
                .record(&mut operation, Kind::Reconciliation, None)
                .await?;
        }

        let (id, number, state) = (operation.id.clone(), operation.attempts, operation.state);
        let mut entry = intent.entry();
        let mut refuse = |handling, refusal: Refusal| {
            entry.code = Some(refusal.code().to_owned());
            (handling, Admission::Answer(refusal.response(Some(&id))))
        };
        let (handling, admission) = match operation.status() {
            _ if state.leaves_key_usable() => {
                operation.start(intent.operation.name(), fingerprint, settings.lease);
                let attempt =
                    Attempt::new(id.clone(), number.unsigned_abs(), intent.caller.clone());
                (Handling::Ran, Admission::Run(attempt))
            }
            _ if operation.fingerprint != fingerprint => {
                refuse(Handling::KeyReused, Refusal::KeyReused(state))
            }
            _ if state == State::Running => refuse(Handling::InProgress, Refusal::InProgress),
            None => refuse(Handling::Held, Refusal::Uncertain),
            Some(status) => {
                let response = replay(&id, state.outcome(), status, operation.response().await?);
                (Handling::Replayed, Admission::Answer(response))
            }
        };
        if let Admission::Answer(response) = &admission {
            entry.status = Some(response.status());
        }
        if !matches!(handling, Handling::Ran | Handling::KeyReused) {
            // The arguments are the same as those of the attempt that ran.
            (entry.details.arguments, entry.details.outside_catalog) = (None, false);
        }
        if handling != Handling::Ran {
            entry.details = brief(entry.details);
        }
        entry.verdict = Some(handling.as_str());
        operation.append(Kind::Attempt, number, &entry).await?;
        operation.commit().await?;
        Ok(admission)
    }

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
            verdict: Some(Handling::Refused.as_str()),
            status: Some(head.status),
            ..intent.entry()
        };
        entry.details = brief(entry.details);
        let bytes = bytes.and_then(|bytes| redacted(intent.operation, bytes));
        entry.set_code(bytes.and_then(|bytes| intent.private.scrubber().error_code(&bytes)));
        let recording = async {
            let mut operation = Locked::by_key(self.ledger.database(), &intent.as_new()).await?;
            operation.attempts += 1;
            operation
                .append(Kind::Attempt, operation.attempts, &entry)
                .await?;
            operation.commit().await
        };
        if let Err(error) = recording.await {
            tracing::error!(%error, "a refused call could not be recorded");
        }
        rejected(Response::from_parts(head, body))
    }
}

impl Intent {
    fn entry(&self) -> Entry<'_> {
        Entry {
            name: Some(self.operation.name()),
            channel: Some(self.channel),
            actor: self.caller.credential.as_deref(),
            approval: (self.is_granted.then_some(Approval::Verified)).or(self
                .details
                .authorization
                .as_ref()
                .map(|_| Approval::Stated)),
            details: self.details.clone(),
            ..Entry::default()
        }
    }
}
