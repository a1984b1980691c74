//! Asks a client to send its user to the approval page, and holds its retry while the person decides.
//!
//! Nothing that a client sends is trusted. `requestState` only says which page the client has
//! already been given, and each retry goes through the router, where the ledger decides.

use std::time::Duration;

use toolroute_model::json::{Json, JsonType};

use crate::call::ledger::PendingApproval;
use crate::call::{Answer, ToolResult};
use crate::protocol::request::Params;
use crate::protocol::response::{APPROVAL_REQUEST, RpcResult};
use crate::protocol::revision::Revision;

/// The official clients give up after a minute without an answer.
const MAX_WAIT: Duration = Duration::from_secs(20);
/// They also give up after ten rounds, with an exception that hides the address from the model.
const MAX_ROUNDS: u8 = 8;

/// Whether, and how far, a client is being asked to open an address.
#[derive(Clone)]
pub(super) enum Elicitation {
    /// The client cannot open one.
    Unavailable,
    Available,
    /// This is its retry, after it was given the page of this action.
    Retry {
        action_id: String,
        round: u8,
    },
    /// Its user was asked to open the page, and would not.
    Declined,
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
            _ if matches!(answer, Some((_, false))) => Self::Declined,
            _ if !can_open => Self::Unavailable,
            Some(state) => {
                let (action_id, round) = state.split_once('/').unwrap_or((&state, ""));
                Self::Retry {
                    action_id: action_id.to_owned(),
                    round: round.parse().unwrap_or(1),
                }
            }
            None => Self::Available,
        }
    }

    /// The action whose page the client has been given.
    pub fn shown(&self) -> Option<&str> {
        match self {
            Self::Retry { action_id, .. } => Some(action_id),
            Self::Unavailable | Self::Available | Self::Declined => None,
        }
    }

    /// Waits if `answer` is that the action which the client has shown is still undecided. Gives
    /// whether a person has decided it meanwhile.
    pub async fn wait_for_decision(&mut self, answer: &mut Answer) -> bool {
        let Answer::Result(result) = answer else {
            return false;
        };
        let Some(approval) =
            pending(result).filter(|approval| self.shown() == Some(&approval.action_id))
        else {
            return false;
        };
        let Some(decision) = (approval.wait)() else {
            // Rounds without a wait would be used up in a moment.
            *self = Self::Unavailable;
            return false;
        };
        tokio::time::timeout(MAX_WAIT, decision).await.is_ok()
    }

    /// `input_required` if the call waits for a person whom this client can send to the page.
    pub fn result(&self, result: ToolResult) -> RpcResult {
        let round = match self {
            Self::Available => 1,
            Self::Retry { round, .. } if *round < MAX_ROUNDS => round + 1,
            _ => return RpcResult::CallTool(result),
        };
        // A model that has only lost an earlier result needs to read it, and need trouble nobody.
        match pending(&result)
            .filter(|approval| approval.url.is_some() && approval.earlier.is_none())
        {
            Some(approval) => RpcResult::InputRequired {
                state: format!("{}/{round}", approval.action_id),
                url: (approval.url.clone()).filter(|_| self.shown() != Some(&approval.action_id)),
            },
            None => RpcResult::CallTool(result),
        }
    }
}

/// The answer to a call whose user declined, which is not sent to the API.
pub(super) fn declined() -> ToolResult {
    let message = "The user declined to have this call approved, so it did not run. Do not send it again unless they ask for that.";
    ToolResult::rejected("approval_declined", message)
}

fn pending(result: &ToolResult) -> Option<&PendingApproval> {
    result.receipt.as_ref()?.approval.as_ref()
}
