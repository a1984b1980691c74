//! One line of the journal, with its payload.

use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::audit::{Approval, Evidence};
use super::digest::is_identifier;
use super::json;
use super::response::StoredResponse;
use super::words::words;
use crate::Error;

words! {
    pub(crate) enum Kind {
        /// A call arrived. The verdict is a `Handling`.
        Attempt = "attempt",
        /// Its handler ended. The verdict is an `Outcome`.
        Result = "result",
        /// The same, after the lease had expired.
        LateResult = "late_result",
        LeaseExpired = "lease_expired",
        /// The API's function was asked. The verdict is a `Conclusion`.
        Reconciliation = "reconciliation",
        /// An operator decided. The verdict is a `Conclusion`.
        Decision = "decision",
        /// A person allowed one duplicate of the operation.
        RepeatAllowed = "repeat_allowed",
        /// A person took that allowance back.
        RepeatWithdrawn = "repeat_withdrawn",
    }
}

/// What goes into the journal. Only `details` and `response` may hold a caller's text.
#[derive(Default)]
pub(crate) struct Entry<'a> {
    pub name: Option<&'a str>,
    pub channel: Option<&'a str>,
    /// A credential's id, or an operator's.
    pub actor: Option<&'a str>,
    pub approval: Option<Approval>,
    pub action_id: Option<String>,
    pub approver: Option<String>,
    pub repeat_allowed_by: Option<String>,
    pub verdict: Option<&'static str>,
    pub status: Option<StatusCode>,
    pub code: Option<String>,
    pub details: Details,
    /// A digest from [`Likeness`](super::effect::Likeness), which is kept with the payload.
    pub likeness: Option<&'a str>,
    pub response: Option<&'a StoredResponse>,
}

impl Entry<'_> {
    /// Puts an API's error code in the journal if it may stand there, and otherwise in the payload.
    pub(crate) fn set_code(&mut self, code: Option<String>) {
        match code.as_deref().is_some_and(is_identifier) {
            true => self.code = code,
            false => self.details.code = code,
        }
    }

    /// The provider's reference, if the journal may hold it.
    pub(crate) fn reference(&self) -> Option<&str> {
        self.details
            .reference
            .as_deref()
            .filter(|text| is_identifier(text))
    }
}

/// What the audit shows of a payload, already masked. Stored as JSON: only add fields.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Details {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub purpose: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub authorization: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arguments: Option<Value>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub outside_catalog: bool,
    /// An error's code, if it has characters that the journal may not hold.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub response: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub evidence: Vec<Evidence>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

impl Details {
    /// They are empty if retention has deleted them.
    pub(crate) fn read(stored: Option<String>) -> Result<Self, Error> {
        let Some(stored) = stored else {
            return Ok(Self::default());
        };
        let details = json::parse(&stored).and_then(|value| serde_json::from_value(value).ok());
        details.ok_or_else(Error::damaged)
    }
}
