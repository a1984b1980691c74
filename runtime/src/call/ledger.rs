//! What a tool call and the ledger's layer tell each other.
//!
//! A request may carry an [`Errand`], and the layer's response carries a [`Receipt`]. Both are
//! extensions, so no client can send one, and no handler can relay one from a stranger.

// Only the ledger makes a receipt, and it needs the feature `agent`.
#![cfg_attr(not(feature = "agent"), expect(dead_code))]

use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::body::Bytes;
use axum::http::Response;

/// What a channel knows about a call that the request itself does not say.
#[derive(Clone)]
pub enum Errand {
    /// An MCP client repeats the call after it was sent to the page of the action with this id.
    HeldRetry(String),
    /// The consumer agent sends it.
    Agent(Arc<AgentCall>),
    /// Another tool's handler sends it, under that tool's grant if it has one.
    Step(Option<Cover>),
}

/// On a call whose credential is a cookie. The API takes that for a person, but it is an agent that calls.
#[derive(Clone)]
pub struct BorrowedSession;

/// The grant of a tool with `calls`, which covers the calls that its handler makes.
#[derive(Clone)]
pub struct Cover {
    /// The action that was granted.
    pub action_id: String,
    /// Who granted it.
    pub approver: String,
}

/// One call of the consumer agent. The layer writes its progress here, and not only in its
/// response, because the agent may stop waiting for that.
pub struct AgentCall {
    /// What the host asked for.
    pub request: HostRequest,
    /// The operation key to send, if the tool takes one.
    pub key: String,
    /// The caller's scope with its ids, as a JSON array. Stored digests hold it, so its form may never change.
    pub scope: String,
    progress: Mutex<Progress>,
}

/// A method of the agent's session, with the id of the action that it was given.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HostRequest {
    /// A model's tool call.
    Call,
    /// Run this action.
    Resume(String),
    /// The same, if it has the arguments that the host sends.
    ResumeWith(String),
    /// Propose this call in place of that action.
    Revise(String),
    /// Propose that action again, whatever became of it.
    Repeat(String),
}

/// How far an [`AgentCall`] has come.
#[derive(Default)]
pub struct Progress {
    /// From the runtime: the valid arguments with their defaults, and without the key.
    pub arguments: String,
    /// From the runtime: the caller has stopped waiting, and may already have sent the call again.
    pub is_abandoned: bool,
    /// From the layer: the caller owns the action that the host named.
    pub is_owner: bool,
    /// From the layer: the action that the answer is about.
    pub action_id: Option<String>,
    /// From the layer: nothing ran, because the call belongs under this earlier key. Send it again with that.
    pub earlier_key: Option<String>,
    /// From the layer: what to give back once the caller has been told a final outcome.
    pub debt: Option<Debt>,
}

/// The ledger's count of callers who have not yet been told how a call ended.
#[derive(Clone)]
pub struct Debt {
    /// Names the call within its task.
    pub digest: String,
    /// The action or the operation whose outcome they wait for.
    pub record_id: String,
    /// How many of them this answer satisfies.
    pub callers: i64,
    /// Whether one of them had been put off before.
    pub is_for_repeat: bool,
}

impl HostRequest {
    /// The action that the host named.
    pub fn action_id(&self) -> Option<&str> {
        match self {
            Self::Call => None,
            Self::Resume(id) | Self::ResumeWith(id) | Self::Revise(id) | Self::Repeat(id) => {
                Some(id)
            }
        }
    }
}

impl AgentCall {
    /// A call that has not been sent yet.
    pub fn new(request: HostRequest, key: String, scope: String) -> Self {
        Self {
            request,
            key,
            scope,
            progress: Mutex::default(),
        }
    }

    /// How far it has come.
    pub fn progress(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// What the ledger's layer says about a response.
#[derive(Clone, Default)]
pub struct Receipt {
    /// The operation that the call belongs to, if the caller may know it.
    pub operation_id: Option<String>,
    /// Whose words the body has.
    pub author: Author,
    /// Whether this is the recorded outcome of an earlier attempt, so that nothing ran now.
    pub is_replay: bool,
    /// Present if the call waits for a person.
    pub approval: Option<PendingApproval>,
}

/// Who wrote a response's body.
#[derive(Clone, Default, PartialEq, Eq)]
pub enum Author {
    /// The API, now or in the attempt that is replayed.
    #[default]
    Api,
    /// The ledger, which refuses the call or no longer has its answer.
    Ledger,
    /// The ledger, for a call that was found to have had the effect with this id, in JSON.
    Finding(String),
}

/// A wait for a person's decision. It writes nothing.
pub type Decision = Pin<Box<dyn Future<Output = ()> + Send>>;

/// An action that waits for a person.
#[derive(Clone)]
pub struct PendingApproval {
    /// The action's id.
    pub action_id: String,
    /// The page on which a person decides, if the API has named one.
    pub url: Option<String>,
    /// The replay of the same call's last run, if this action would repeat it.
    pub earlier: Option<Arc<Response<Bytes>>>,
    /// Begins to wait, unless this caller already has its share of the waiting calls.
    pub wait: Arc<dyn Fn() -> Option<Decision> + Send + Sync>,
}

/// The member of a refusal's body that holds the result of [`PendingApproval::earlier`].
pub const EARLIER_RESULT: &str = "earlier_result";
