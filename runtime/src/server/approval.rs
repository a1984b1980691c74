//! Asks a client to send its user to the approval page, and holds its retry while the person decides.
//!
//! Nothing that a client sends is trusted. `requestState` only says which page the client has
//! already been given, and each retry goes through the router, where the ledger decides.

use std::time::Duration;

use tokio::sync::Semaphore;
use toolroute_model::json::{Json, JsonType};

use crate::call::pending_approval::PendingApproval;
use crate::call::{Answer, ToolResult};
use crate::protocol::request::Params;
use crate::protocol::response::{APPROVAL_REQUEST, RpcResult};
use crate::protocol::revision::Revision;

/// The official clients give up after ten rounds, or after a minute without an answer.
const MAX_WAIT: Duration = Duration::from_secs(20);

/// Each waiting retry reads the ledger a few times a second. Past this many, a retry is answered at once.
static WAITING: Semaphore = Semaphore::const_new(256);

/// Whether, and how far, a client is being asked to open an address.
pub(super) enum Elicitation {
    /// The client cannot open one, or its user has declined to.
    Unavailable,
    Available,
    /// This is its retry, after it was given the page of the action with this id.
    Retry(String),
}

impl Elicitation {
    pub fn of(revision: Revision, params: &Params<'_>) -> Self {
        let member = |json: Option<Json<'_>>, first, second| {
            let value = json?.get(first)?.get(second)?;
            Some((value.json_type(), value.is_text("accept")))
        };
        let mode = member(params.meta.client_capabilities, "elicitation", "url");
        let can_open = revision.is_modern() && matches!(mode, Some((JsonType::Object, _)));
        let answer = member(params.input_responses, APPROVAL_REQUEST, "action");
        match params.request_state.and_then(Json::as_str) {
            _ if !can_open || matches!(answer, Some((_, false))) => Self::Unavailable,
            Some(state) => Self::Retry(state.into_owned()),
            None => Self::Available,
        }
    }

    fn has_shown(&self, approval: &PendingApproval) -> bool {
        matches!(self, Self::Retry(id) if *id == approval.action_id)
    }

    /// Waits if `answer` is that the action which the client has shown is still undecided. Gives
    /// whether a person has decided it meanwhile.
    pub fn wait_for_decision(&self, answer: &Answer) -> impl Future<Output = bool> + use<> {
        let approval = match answer {
            Answer::Result(result) => pending(result).filter(|approval| self.has_shown(approval)),
            _ => None,
        };
        let decision = approval.map(|approval| (approval.decision)());
        async {
            match (decision, WAITING.try_acquire()) {
                (Some(decision), Ok(_place)) => {
                    tokio::time::timeout(MAX_WAIT, decision).await.is_ok()
                }
                _ => false,
            }
        }
    }

    /// `input_required` if the call waits for a person whom this client can send to the page.
    pub fn result(&self, result: ToolResult) -> RpcResult {
        match pending(&result) {
            Some(approval) if !matches!(self, Self::Unavailable) && approval.url.is_some() => {
                RpcResult::InputRequired {
                    state: approval.action_id.clone(),
                    url: approval.url.clone().filter(|_| !self.has_shown(approval)),
                }
            }
            _ => RpcResult::CallTool(result),
        }
    }
}

fn pending(result: &ToolResult) -> Option<&PendingApproval> {
    result.note.as_ref()?.approval.as_ref()
}
