//! One operation in memory, with the changes that are not yet saved.

use std::time::Duration;

use axum::http::StatusCode;
use serde_json::json;

use crate::record::digest::{hex, new_id, random};
use crate::record::entry::{Details, Entry, Kind};
use crate::record::finding::Inquiry;
use crate::{Caller, Error, State};

/// What is recorded of an operation when its key is first seen.
pub(crate) struct NewOperation<'a> {
    pub caller: &'a Caller,
    pub key_digest: &'a str,
    pub task_digest: Option<&'a str>,
    pub name: &'a str,
    pub channel: &'a str,
}

/// Every change of state is made here, together with its entry for the journal.
pub(crate) struct Draft {
    pub id: String,
    pub key_digest: String,
    /// The action that it was last started for.
    pub action_id: Option<String>,
    pub tenant: String,
    pub name: String,
    pub state: State,
    pub salt: String,
    pub fingerprint: String,
    /// The latest attempt that ran the handler.
    pub holder: i64,
    /// The latest attempt whose effect is local, or 0.
    pub(super) local_attempt: i64,
    pub lease: Lease,
    /// The entry whose response a repeat gets, or 0.
    pub(super) result_entry: i64,
    pub(super) status: i64,
    pub reference: Option<String>,
    pub attempts: i64,
    pub(super) entries: i64,
    pub(super) unsaved: Unsaved,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Lease {
    /// It begins when the draft is saved, by the database's clock.
    Starting(Duration),
    Until(i64),
}

/// Rows as JSON arrays, in the order of the columns that `save` names.
#[derive(Default)]
pub(super) struct Unsaved {
    pub operations: Vec<String>,
    pub journal: Vec<String>,
    pub payloads: Vec<String>,
}

impl Unsaved {
    pub(super) fn bytes(&self) -> usize {
        self.payloads.iter().map(String::len).sum()
    }
}

impl Draft {
    /// An operation that has had no attempt.
    pub(crate) fn new(new: &NewOperation<'_>) -> Result<Self, Error> {
        let (
            id,
            Caller {
                tenant, principal, ..
            },
        ) = (new_id("op")?, new.caller);
        let row = json!([
            id,
            tenant,
            principal,
            new.key_digest,
            new.task_digest,
            new.channel
        ]);
        Ok(Self {
            id,
            key_digest: new.key_digest.to_owned(),
            action_id: None,
            tenant: tenant.clone(),
            name: new.name.to_owned(),
            state: State::Rejected,
            salt: random()?,
            fingerprint: String::new(),
            holder: 0,
            local_attempt: 0,
            lease: Lease::Until(0),
            result_entry: 0,
            status: 0,
            reference: None,
            attempts: 0,
            entries: 0,
            unsaved: Unsaved {
                operations: vec![row.to_string()],
                ..Unsaved::default()
            },
        })
    }

    /// Adds an entry to the latest attempt.
    pub(crate) fn append_to_latest(&mut self, kind: Kind, entry: &Entry<'_>) {
        self.append(kind, self.attempts, entry);
    }

    pub(crate) fn append(&mut self, kind: Kind, attempt: i64, entry: &Entry<'_>) {
        self.entries += 1;
        let line = json!([
            self.id,
            attempt,
            self.entries,
            kind,
            entry.name,
            entry.channel,
            entry.actor,
            entry.approval,
            entry.verdict,
            entry.status.map(|status| status.as_u16()),
            entry.code,
            entry.reference(),
            entry.action_id,
            entry.approver,
            entry.repeat_allowed_by,
        ]);
        self.unsaved.journal.push(line.to_string());
        if entry.details == Details::default() && entry.response.is_none() {
            return;
        }
        let payload = json!([
            self.id,
            self.entries,
            self.tenant,
            serde_json::to_string(&entry.details).unwrap_or_default(),
            entry.response.map(|response| &response.headers),
            (entry.response).and_then(|response| response.body.as_deref().map(hex)),
            // PostgreSQL refuses a NUL.
            (entry.details.reference.as_ref()).map(|text| text.replace('\0', "\u{fffd}")),
            entry.likeness,
        ]);
        self.unsaved.payloads.push(payload.to_string());
    }

    /// Marks the operation as running, with a lease for its latest attempt.
    pub(crate) fn start(
        &mut self,
        name: &str,
        fingerprint: String,
        lease: Duration,
        is_local: bool,
    ) {
        self.state = State::Running;
        self.name = name.to_owned();
        self.fingerprint = fingerprint;
        self.holder = self.attempts;
        self.local_attempt = if is_local { self.holder } else { 0 };
        self.lease = Lease::Starting(lease);
        (self.result_entry, self.status, self.reference) = (0, 0, None);
    }

    /// Makes `entry`, which was appended last, the operation's result.
    pub(crate) fn settle(&mut self, state: State, entry: &Entry<'_>) {
        self.state = state;
        self.result_entry = if entry.response.is_some() {
            self.entries
        } else {
            0
        };
        self.status = entry.status.map_or(0, |status| status.as_u16().into());
        self.reference = (entry.reference().map(str::to_owned)).or(self.reference.take());
    }

    /// The status of its result.
    pub(crate) fn status(&self) -> Option<StatusCode> {
        StatusCode::from_u16(self.status.try_into().ok()?).ok()
    }

    /// Whether its result was recorded with a response for repeats.
    pub(crate) fn has_response(&self) -> bool {
        self.result_entry > 0
    }

    /// The question about its latest attempt.
    pub(crate) fn inquiry(&self) -> Inquiry {
        Inquiry {
            operation_id: self.id.clone(),
            name: self.name.clone(),
            tenant: self.tenant.clone(),
            attempt: self.holder,
            reference: self.reference.clone(),
            is_local: self.is_local(),
        }
    }

    /// Whether the holder's effect is committed with a row of `toolroute_local_effects`.
    pub(crate) fn is_local(&self) -> bool {
        self.holder > 0 && self.local_attempt == self.holder
    }
}
