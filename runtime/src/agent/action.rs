//! An action as the ledger reports it: what was asked for, what has happened since, and where it stands.

use std::fmt;
use std::time::SystemTime;

use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::value::RawValue;
use toolroute_model::json::Json;
use toolroute_model::mask::mask;

use crate::{CallContext, Operation, Outcome};

/// Where an action stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ActionState {
    /// It waits for a person.
    Pending,
    /// It is granted or needs no approval, and has had no effect.
    Ready,
    /// An attempt is under way.
    Running,
    /// An effect may exist.
    Uncertain,
    /// It ran, and succeeded.
    Completed,
    /// It ran, and the failure is definite.
    Failed,
    /// A person refused it.
    Refused,
    /// It had no effect before it or its grant expired, or its arguments were deleted.
    Expired,
    /// Another proposal took its place before it had an effect.
    Replaced,
}

/// A recorded call and what has happened to it since. It is a snapshot: read it again to see
/// later events.
///
/// It serializes with its state and its events, and without its operation key, its task and its
/// purpose. Its arguments are masked, or left out if it lacks its [catalog](Self::with_catalog).
#[derive(Clone, Debug)]
pub struct Action {
    proposal: Proposal,
    events: Vec<Event>,
    state: ActionState,
    operation: Option<Operation>,
}

impl Action {
    #[doc(hidden)]
    pub fn new(proposal: Proposal, events: Vec<Event>, state: ActionState) -> Self {
        Self {
            proposal,
            events,
            state,
            operation: None,
        }
    }

    /// Lets it serialize with its masked arguments. `operations` is `catalog::OPERATIONS`.
    /// A ledger does this for the operations of its layers.
    #[must_use]
    pub fn with_catalog(self, operations: &[Operation]) -> Self {
        Self {
            operation: self.proposal.find_tool(operations),
            ..self
        }
    }

    /// The id by which it is decided and resumed.
    pub fn id(&self) -> &str {
        &self.proposal.id
    }

    /// What was asked for.
    pub fn proposal(&self) -> &Proposal {
        &self.proposal
    }

    /// What has happened since, oldest first.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// Where it stood when it was read.
    pub fn state(&self) -> ActionState {
        self.state
    }

    /// Whether it has had no effect, and could yet have one. Only such an action can be refused.
    pub fn is_open(&self) -> bool {
        matches!(self.state, ActionState::Pending | ActionState::Ready)
    }

    /// Whether an effect may exist that nothing has confirmed.
    pub(super) fn is_in_doubt(&self) -> bool {
        matches!(self.state, ActionState::Running | ActionState::Uncertain)
    }
}

/// The exact call that an [`Action`] stands for, which is what a person approves. `Debug` shows no argument.
#[derive(Clone)]
#[non_exhaustive]
pub struct Proposal {
    /// The action's id. Later ones sort after earlier ones.
    pub id: String,
    /// Who proposed it. No one else can run it.
    pub principal: Principal,
    /// The tool's name.
    pub operation: String,
    /// The exact arguments, as a JSON object with defaults filled in and private
    /// values in the clear. `None` once retention has deleted them.
    pub arguments: Option<String>,
    /// All else that a grant binds, as a JSON object. Show it to the approver beside the arguments.
    /// It has the `route`, the `path`'s parameters, the `values` that the catalog supplies, and
    /// the digest of a multipart or raw `body`.
    pub request: Option<String>,
    /// The operation key under which it runs.
    pub operation_key: Option<String>,
    /// The task and the purpose, as the caller stated them, with private values masked.
    pub context: CallContext,
    /// Whether it waits for a person.
    pub needs_approval: bool,
    /// The action that this one corrects or repeats.
    pub replaces: Option<String>,
    /// When it was proposed.
    pub at: SystemTime,
    /// When it expires, unless a person has decided by then.
    pub expires: Option<SystemTime>,
}

impl Proposal {
    #[doc(hidden)]
    pub fn new(id: String, principal: Principal, operation: String, at: SystemTime) -> Self {
        Self {
            id,
            principal,
            operation,
            arguments: None,
            request: None,
            operation_key: None,
            context: CallContext::default(),
            needs_approval: true,
            replaces: None,
            at,
            expires: None,
        }
    }

    /// The arguments with private values masked, for any view but the approver's.
    /// `operations` is `catalog::OPERATIONS`; `None` if it lacks this one.
    pub fn masked_arguments(&self, operations: &[Operation]) -> Option<String> {
        let entry = self.find_tool(operations)?.0;
        let arguments = Json::assume(self.arguments.as_deref()?);
        Some(mask(entry.types(), &entry.definition().input, arguments))
    }

    fn find_tool(&self, operations: &[Operation]) -> Option<Operation> {
        (operations.iter().copied()).find(|known| known.name() == self.operation)
    }
}

impl fmt::Debug for Proposal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Proposal")
            .field("id", &self.id)
            .field("operation", &self.operation)
            .finish_non_exhaustive()
    }
}

/// The user or service that a credential stands for. It stays the same when the credential is rotated.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Principal {
    tenant: String,
    id: String,
}

impl Principal {
    /// The principal `id` within `tenant`, whose people decide on its actions.
    pub fn new(tenant: impl Into<String>, id: impl Into<String>) -> Self {
        Self {
            tenant: tenant.into(),
            id: id.into(),
        }
    }

    /// The tenant.
    pub fn tenant(&self) -> &str {
        &self.tenant
    }

    /// The principal's name within the tenant.
    pub fn id(&self) -> &str {
        &self.id
    }
}

/// Tells a handler that a person granted this very request, in any channel.
///
/// It is an extension of the request, which the ledger's layer adds.
#[derive(Clone, Debug)]
pub struct Grant {
    action_id: String,
    principal: Principal,
}

impl Grant {
    #[doc(hidden)]
    pub fn new(action_id: String, principal: Principal) -> Self {
        Self {
            action_id,
            principal,
        }
    }

    /// The action that was granted.
    pub fn action_id(&self) -> &str {
        &self.action_id
    }

    /// Who proposed it.
    pub fn principal(&self) -> &Principal {
        &self.principal
    }
}

/// One step in an action's history. It serializes as `at`, a `kind` such as `granted`, and that kind's fields.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Event {
    /// When it happened.
    #[serde(serialize_with = "as_text")]
    pub at: SystemTime,
    /// What happened.
    #[serde(flatten)]
    pub kind: EventKind,
}

impl Event {
    #[doc(hidden)]
    pub fn new(at: SystemTime, kind: EventKind) -> Self {
        Self { at, kind }
    }
}

/// What can happen to an action.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum EventKind {
    /// A person granted it.
    Granted {
        /// Who decided.
        person: String,
        /// Where they decided, such as `console`.
        interface: String,
        /// From then on, nothing runs under this grant.
        #[serde(rename = "expires_at", serialize_with = "as_text")]
        expires: SystemTime,
    },
    /// A person refused it, or withdrew its grant.
    Refused {
        /// Who decided.
        person: String,
        /// Where they decided.
        interface: String,
    },
    /// Another proposal took its place.
    Replaced,
    /// A request to run it was turned down. This event changes no state.
    Blocked {
        /// Why, such as `grant_expired`.
        code: String,
    },
    /// An attempt began.
    Started {
        /// When the attempt's first lease ends.
        #[serde(serialize_with = "as_text")]
        deadline: SystemTime,
    },
    /// An attempt ended, or was settled.
    Ended {
        /// How it ended.
        outcome: Outcome,
        /// The API's error code, or `reconciled` or `late_result`.
        code: Option<String>,
        /// Whether the outcome was learnt after the attempt's own end.
        replayed: bool,
    },
}

/// RFC 3339 in UTC, to the millisecond. A time beyond the year 9999 stands for never.
fn text(time: SystemTime) -> String {
    let time = jiff::Timestamp::try_from(time).unwrap_or(jiff::Timestamp::MAX);
    format!("{time:.3}")
}

fn as_text<S: Serializer>(time: &SystemTime, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&text(*time))
}

/// Each member is listed here, so a field that a proposal gains stays out.
impl Serialize for Action {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let proposal = &self.proposal;
        let masked = proposal.masked_arguments(self.operation.as_slice());
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("id", &proposal.id)?;
        map.serialize_entry("name", &proposal.operation)?;
        map.serialize_entry("tenant", proposal.principal.tenant())?;
        map.serialize_entry("principal", proposal.principal.id())?;
        map.serialize_entry("state", &self.state)?;
        map.serialize_entry("needs_approval", &proposal.needs_approval)?;
        map.serialize_entry(
            "arguments",
            &masked.and_then(|json| RawValue::from_string(json).ok()),
        )?;
        map.serialize_entry("replaces", &proposal.replaces)?;
        map.serialize_entry("created_at", &text(proposal.at))?;
        map.serialize_entry("expires_at", &proposal.expires.map(text))?;
        map.serialize_entry("events", &self.events)?;
        map.end()
    }
}
