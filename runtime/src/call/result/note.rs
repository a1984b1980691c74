//! What a model must know beside a result's body. Many hosts show it nothing of `_meta`.

use serde::Serialize;
use toolroute_model::json::Literal;
use toolroute_model::output::{Cut, Unit};
use toolroute_model::words::clip;

use crate::call::ledger::{EARLIER_RESULT, PendingApproval};
use crate::{Idempotency, Operation, Outcome};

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
    /// The places of required members that the answer lacks.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<String>,
    /// The members of an error that the tool does not declare.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub members_withheld: Vec<String>,
    /// The digits of each integer that a host's own parser may round, by its JSON Pointer.
    #[serde(skip_serializing_if = "Vec::is_empty", serialize_with = "as_map")]
    pub exact_integers: Vec<(String, String)>,
    /// The call that tells how a job stands.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_call: Option<NextCall>,
    /// A job that is still running, for a client that would rather have a task than this note.
    #[serde(skip)]
    pub task: Option<Task>,
    /// What it all means and what to do, in whole sentences.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub advice: String,
}

#[derive(Clone, PartialEq, Serialize)]
pub(crate) struct NextCall {
    pub tool: String,
    pub arguments: Option<Literal>,
}

#[derive(Clone, PartialEq)]
pub(crate) struct Task {
    /// The tool that started the job.
    pub tool: String,
    /// The arguments of its status.
    pub arguments: String,
}

fn as_map<S: serde::Serializer>(
    headers: &[(impl Serialize, String)],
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
        self.outcome = Some(Outcome::Uncertain.as_str());
        self.advise(match operation.idempotency() {
            Idempotency::Key if operation.0.definition().same_effect.is_some() => "The call may have taken effect. To find out, repeat it unchanged, with the same `operation_key` if it had one. That does not run it again, and the answer says where this call stands.",
            Idempotency::Key | Idempotency::OwnKey => "The call may have taken effect. To find out, repeat it unchanged, with the same `operation_key`. A new key could repeat the effect.",
            Idempotency::Natural => "The call may have taken effect. It is safe to repeat it unchanged.",
            Idempotency::None => "The call may have taken effect, and repeating it could repeat the effect. Check with a tool that reads, or tell the user that the outcome is not known.",
        });
    }

    pub fn ask_for(&mut self, call: NextCall) {
        self.advise(&format!(
            "To wait for it, call `{}` with the arguments in `nextCall`.",
            call.tool
        ));
        self.next_call = Some(call);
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

    pub fn record_cuts(&mut self, (operation, outcome): (Operation, Outcome), cuts: Vec<Cut>) {
        self.advise("The result was too long, and was cut.");
        for cut in cuts.iter().take(2) {
            let place = match cut.pointer.as_str() {
                "" => "It".to_owned(),
                pointer => format!("`{}`", clip(pointer)),
            };
            self.advise(&format!(
                "{place} shows {} of {} {}.",
                cut.shown,
                cut.of,
                cut.unit.as_str()
            ));
        }
        if cuts.len() > 2 {
            self.advise(&format!("It was cut at {} places in all.", cuts.len()));
        }
        if outcome == Outcome::Completed && !operation.is_read() {
            self.advise("The call has completed, so do not repeat it.");
        } else if outcome == Outcome::Completed
            && cuts.iter().any(|cut| cut.unit != Unit::Characters)
        {
            self.advise("A cursor or a next link in this answer would skip the items that were cut, so ask for a smaller page.");
        }
        self.cut = cuts;
    }

    /// Its length as JSON.
    pub fn size(&self) -> usize {
        size_of(self)
    }

    /// Halves its longest list until it has at most `limit` bytes, or none is left. The sentences stay.
    pub fn shrink(&mut self, limit: usize) {
        while self.size() > limit {
            let sizes = [
                size_of(&self.headers),
                size_of(&self.cut),
                size_of(&self.left_out),
                size_of(&self.missing),
                size_of(&self.members_withheld),
                size_of(&self.exact_integers),
            ];
            match (0..)
                .zip(sizes)
                .filter(|(_, size)| *size > "[]".len())
                .max_by_key(|(_, size)| *size)
            {
                None => return,
                Some((0, _)) => {
                    let longest =
                        (0..self.headers.len()).max_by_key(|&index| self.headers[index].1.len());
                    self.headers_withheld
                        .extend(longest.map(|index| self.headers.remove(index).0));
                }
                Some((1, _)) => halve(&mut self.cut),
                Some((2, _)) => halve(&mut self.left_out),
                Some((3, _)) => halve(&mut self.missing),
                Some((4, _)) => halve(&mut self.members_withheld),
                Some(_) => halve(&mut self.exact_integers),
            }
        }
    }
}

fn halve<T>(list: &mut Vec<T>) {
    list.truncate(list.len() / 2);
}

fn size_of(value: &impl Serialize) -> usize {
    serde_json::to_string(value).map_or(0, |json| json.len())
}
