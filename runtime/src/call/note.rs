//! What a model must know beside a result's body. Many hosts show it nothing of `_meta`.

use serde::Serialize;
use toolroute_model::output::{Cut, Unit};

use super::ledger::{EARLIER_RESULT, PendingApproval};
use crate::{Idempotency, Operation};

/// A plain success has an empty one, which is not sent.
#[derive(Clone, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Note {
    /// Only `uncertain` is stated, because `isError` and the body tell the others.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operation_id: Option<String>,
    /// In seconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retry_after: Option<u64>,
    #[serde(skip_serializing_if = "Vec::is_empty", serialize_with = "as_map")]
    pub headers: Vec<(&'static str, String)>,
    /// The headers that the response had, and that are not shown.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub headers_withheld: Vec<&'static str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cut: Vec<Cut>,
    /// JSON Pointers of values that do not fit the operation's `output`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<String>,
    /// What it all means and what to do, in whole sentences.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub advice: String,
}

fn as_map<S: serde::Serializer>(
    headers: &[(&str, String)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(headers.iter().map(|(name, value)| (name, value)))
}

impl Note {
    pub fn advise(&mut self, sentences: &str) {
        if !self.advice.is_empty() {
            self.advice.push(' ');
        }
        self.advice.push_str(sentences);
    }

    pub fn mark_uncertain(&mut self, operation: Operation) {
        self.outcome = Some(crate::Outcome::Uncertain.as_str());
        self.advise(match operation.idempotency() {
            Idempotency::Key if operation.0.definition().same_effect.is_some() => "The call may have taken effect. To find out, repeat it unchanged, with the same `operation_key` if it had one. That does not run it again, and the answer says where this call stands.",
            Idempotency::Key | Idempotency::OwnKey => "The call may have taken effect. To find out, repeat it unchanged, with the same `operation_key`. A new key could repeat the effect.",
            Idempotency::Natural => "The call may have taken effect. It is safe to repeat it unchanged.",
            Idempotency::None => "The call may have taken effect, and repeating it could repeat the effect. Check with a tool that reads, or tell the user that the outcome is not known.",
        });
    }

    pub fn await_approval(&mut self, approval: &PendingApproval) {
        let show = match &approval.url {
            Some(url) => format!("this address: {url}"),
            None => format!("the id of its action, `{}`.", approval.action_id),
        };
        if approval.earlier.is_some() {
            self.advise(&format!("The same call has already run, and `{EARLIER_RESULT}` is its result. If that is all you need, use it, and trouble nobody. Only if the user wants it done a second time, go on."));
        }
        self.advise(&format!("The call has not run now, because a person must approve it. Show the user {show} When they have approved, repeat the call unchanged. You cannot approve it yourself."));
    }

    pub fn record_left_out(&mut self, pointers: Vec<String>, count: usize) {
        let values = toolroute_model::words::count(count as u64, "value", "values");
        self.advise(&format!("The API's answer had {values} of another type than this tool declares, which you are not shown."));
        self.left_out = pointers;
    }

    pub fn record_cuts(&mut self, operation: Operation, cuts: Vec<Cut>) {
        self.advise("The result was too long, and was cut.");
        for cut in &cuts {
            let unit = if cut.unit == Unit::Items {
                "items"
            } else {
                "characters"
            };
            let place = if cut.pointer.is_empty() {
                "It".to_owned()
            } else {
                format!("`{}`", cut.pointer)
            };
            self.advise(&format!(
                "{place} shows {} of {} {unit}.",
                cut.shown, cut.of
            ));
        }
        if !operation.is_read() {
            self.advise("The call has completed, so do not repeat it.");
        } else if cuts.iter().any(|cut| cut.unit == Unit::Items) {
            self.advise("A cursor or a next link in this answer would skip the items that were cut, so ask for a smaller page.");
        }
        self.cut = cuts;
    }
}
