//! The audit's records. A field that is a payload is `None`, or empty, once retention has deleted it.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use toolroute::Outcome;

use super::state::State;
use super::time::Timestamp;
use super::words::words;

words! {
    /// What the ledger did with an attempt.
    pub enum Handling {
        /// It ran the handler.
        Ran = "ran",
        /// It answered with the recorded result.
        Replayed = "replayed",
        /// Another attempt was running.
        InProgress = "in_progress",
        /// The operation was uncertain, with no response to replay.
        Held = "held",
        /// The key belonged to other arguments.
        KeyReused = "key_reused",
        /// `authorize` refused it, or it had no usable key.
        Refused = "refused",
        /// It came under another key, and `same_effect` refused it as a duplicate of this operation.
        Duplicate = "duplicate",
    }
}

words! {
    /// What is known of a person's approval.
    pub enum Approval {
        /// No approval is recorded.
        NotRecorded = "not_recorded",
        /// The client said that it had authorization. No one verified that.
        Stated = "stated",
        /// This very call came under an authenticated person's grant.
        Verified = "verified",
        /// Its caller is not exempt from approval, and the catalog asks for none for this call.
        NotRequired = "not_required",
    }
}

words! {
    /// What a reconciliation found, or an operator decided.
    pub enum Conclusion {
        /// The effect exists.
        Happened = "happened",
        /// There is provably no effect.
        DidNotHappen = "did_not_happen",
        /// It cannot be told.
        Unknown = "unknown",
    }
}

/// An operation, as a list shows it.
///
/// Its main attempt is the latest that ran, or the first if none did.
///
/// Within an [`OperationRecord`], the last four fields are `None`, and the record has them.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The id that its handler was given.
    pub id: String,
    /// Its name in the catalog.
    pub name: String,
    /// Who owns the record.
    pub tenant: String,
    /// Whose key it has.
    pub principal: String,
    /// How its main attempt arrived: `rest`, `mcp` or `agent`.
    pub channel: String,
    /// Where it stands.
    pub state: State,
    /// The HTTP status of its result.
    pub status: Option<u16>,
    /// The code of its error, if it was rejected, failed or is uncertain.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
    /// The provider's reference, or the effect that reconciliation found.
    pub reference: Option<String>,
    /// How many calls came with its key.
    pub attempt_count: u64,
    /// When the first one came.
    pub created_at: Timestamp,
    /// When its main attempt came. Lists are in this order.
    pub attempted_at: Timestamp,
    /// The action whose grant it ran under.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub action_id: Option<String>,
    /// The person whose decision settled it, or who asked for the reconciliation that did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub settled_by: Option<String>,
    /// The person who last allowed a duplicate of it, unless that was withdrawn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duplicate_allowed_by: Option<String>,
    /// The person who let it repeat another operation's effect.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repeat_allowed_by: Option<String>,
    /// The person whose grant it ran under.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approver: Option<String>,
    /// Why the caller says it was made, if the query was [`with_arguments`](crate::audit::Query::with_arguments).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub purpose: Option<String>,
    /// Its masked arguments, if the query was [`with_arguments`](crate::audit::Query::with_arguments).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arguments: Option<Value>,
}

/// An operation with its history.
///
/// Its task, purpose, approval and arguments are those of the latest attempt
/// that ran, or of the first if none did.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct OperationRecord {
    /// The operation itself.
    #[serde(flatten)]
    pub summary: Summary,
    /// The work that the caller says it belongs to.
    pub task: Option<String>,
    /// Why the caller says it was made.
    pub purpose: Option<String>,
    /// What is known of a person's approval.
    pub approval: Approval,
    /// The person whose grant it ran under.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approver: Option<String>,
    /// The person who let it repeat another operation's effect.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repeat_allowed_by: Option<String>,
    /// Its arguments, without the key. `None` too if the request could not be read at all.
    pub arguments: Option<Value>,
    /// Whether the request broke the catalog's rules. Values that the catalog does not declare are masked.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub outside_catalog: bool,
    /// A page of its attempts, oldest first: up to 200, and fewer if their payloads pass 1 MiB.
    pub attempts: Vec<AttemptRecord>,
    /// Each try to settle it during those attempts, oldest first.
    pub reconciliations: Vec<Reconciliation>,
    /// Each time during those attempts that a person allowed one duplicate of it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub repeats_allowed: Vec<RepeatAllowance>,
    /// If there are more attempts, the number to give [`Audit::operation_from`](crate::audit::Audit::operation_from).
    pub next_attempt: Option<u64>,
}

/// One call that came with an operation's key: the first, or a retry.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct AttemptRecord {
    /// Its place among the operation's attempts, from 1.
    pub number: u64,
    /// When it came.
    pub at: Timestamp,
    /// The catalog's name for what it called.
    pub name: String,
    /// `rest`, `mcp` or `agent`.
    pub channel: String,
    /// The id of the credential that it came with.
    pub credential: Option<String>,
    /// The task that it stated.
    pub task: Option<String>,
    /// The purpose that it stated.
    pub purpose: Option<String>,
    /// What is known of a person's approval.
    pub approval: Approval,
    /// The action whose grant it came under.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub action_id: Option<String>,
    /// The person who gave that grant.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approver: Option<String>,
    /// The person who let it repeat another operation's effect.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repeat_allowed_by: Option<String>,
    /// How the client says that it obtained authorization.
    pub stated_authorization: Option<String>,
    /// Its arguments, unless they repeat those of the attempt that ran. If it did not run, they are cut to 1 KiB.
    pub arguments: Option<Value>,
    /// Whether those arguments broke the catalog's rules.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub outside_catalog: bool,
    /// What the ledger did with it.
    pub handling: Handling,
    /// The HTTP status that the ledger or the handler gave it.
    pub status: Option<u16>,
    /// The code of its error.
    pub code: Option<String>,
    /// When its lease was found to have expired.
    pub lease_expired_at: Option<Timestamp>,
    /// How its handler ended, if it ran and that is known.
    pub result: Option<ResultRecord>,
}

/// How a handler ended.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ResultRecord {
    /// When it was recorded.
    pub at: Timestamp,
    /// What the handler established.
    pub outcome: Outcome,
    /// Whether the operation had by then become uncertain, or been settled.
    pub late: bool,
    /// The provider's reference.
    pub reference: Option<String>,
    /// The response's body, unless it is a rejection's.
    pub response: Option<Value>,
    /// What the handler consulted or was told.
    pub evidence: Vec<Evidence>,
}

/// What a handler gave to [`Attempt::add_evidence`](crate::Attempt::add_evidence). It may be untrusted text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Evidence {
    /// The handler's name for it.
    pub label: String,
    /// What it said at the time.
    pub content: Value,
}

/// One try to settle an uncertain operation.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Reconciliation {
    /// When it was recorded.
    pub at: Timestamp,
    /// The latest attempt before it. A retry that asked for it is recorded afterwards.
    pub attempt: u64,
    /// The operator who asked or decided. `None` if a retry or the background reconciler asked.
    pub operator: Option<String>,
    /// Whether it is an operator's decision, and not the finding of the API's function.
    pub decided: bool,
    /// What came of it.
    pub conclusion: Conclusion,
    /// The original effect, if it happened.
    pub effect: Option<String>,
    /// What was looked at.
    pub note: Option<String>,
}

/// A person's [allowance](crate::approvals::Actions::allow_repeat) of one duplicate of an operation.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RepeatAllowance {
    /// When it was given.
    pub at: Timestamp,
    /// Who gave it.
    pub person: String,
    /// Who took it back before it was used.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub withdrawn_by: Option<String>,
}

/// One page of a list of operations, newest first.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Page {
    /// The operations on this page.
    pub operations: Vec<Summary>,
    /// For [`Query::cursor`](crate::audit::Query::cursor), if there are more.
    pub next_cursor: Option<String>,
    /// For [`Query::before`](crate::audit::Query::before), if this is not the first page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub previous_cursor: Option<String>,
}

/// How many operations there are. A retry adds an attempt, and no operation.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Counts {
    /// Operations, in any state.
    pub operations: u64,
    /// Their attempts.
    pub attempts: u64,
    /// Operations that are [`State::Rejected`].
    pub rejected: u64,
    /// Operations that are [`State::Running`].
    pub running: u64,
    /// Operations that are [`State::Completed`].
    pub completed: u64,
    /// Operations that are [`State::Failed`].
    pub failed: u64,
    /// Operations that are [`State::Uncertain`].
    pub uncertain: u64,
    /// Operations that are [`State::DidNotHappen`].
    pub did_not_happen: u64,
}

impl Counts {
    pub(crate) fn add(&mut self, state: State, operations: u64, attempts: u64) {
        self.operations += operations;
        self.attempts += attempts;
        *match state {
            State::Rejected => &mut self.rejected,
            State::Running => &mut self.running,
            State::Completed => &mut self.completed,
            State::Failed => &mut self.failed,
            State::Uncertain => &mut self.uncertain,
            State::DidNotHappen => &mut self.did_not_happen,
        } += operations;
    }
}

/// How much waits for a person, and since when. It comes from [`Audit::backlog`](crate::audit::Audit::backlog).
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Backlog {
    /// Actions that wait for a decision.
    pub pending_actions: u64,
    /// Grants that have neither been used nor expired.
    pub live_grants: u64,
    /// Operations that are uncertain.
    pub uncertain_operations: u64,
    /// When the oldest pending action was proposed.
    pub oldest_pending: Option<Timestamp>,
    /// When the oldest uncertain operation began.
    pub oldest_uncertain: Option<Timestamp>,
}

/// An action that waits for a decision, without its arguments. It comes from
/// [`Audit::pending_actions`](crate::audit::Audit::pending_actions).
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PendingAction {
    /// The action's id, which ends the address of its page.
    pub id: String,
    /// Whose people can decide it.
    pub tenant: String,
    /// Who asked.
    pub principal: String,
    /// The tool's name.
    pub name: String,
    /// When it was proposed.
    pub created_at: Timestamp,
}
