//! What the agent answers, for the host and for its model.

use axum::BoxError;
use axum::http::StatusCode;

use super::{Action, ActionState};
use crate::call::{Answer, ToolResult};
use crate::report::{self, Report, Sent};

/// The agent's answer: a report, or an action that waits.
#[must_use = "a call that returned has not necessarily run: check the report"]
#[derive(Clone, Debug)]
pub struct Reply {
    pub(super) action: Option<Box<Action>>,
    pub(super) report: Option<Report>,
}

impl Reply {
    /// How the call ended. `None` while its action waits for a person, or to be resumed.
    pub fn report(&self) -> Option<&Report> {
        self.report.as_ref()
    }

    /// The recorded action. A plain read has none, nor has a call that is refused before it is recorded.
    pub fn action(&self) -> Option<&Action> {
        self.action.as_deref()
    }

    /// The text to give the model as the tool's result. See [`Report::for_model`].
    pub fn for_model(&self) -> String {
        if let Some(report) = &self.report {
            return report.for_model();
        }
        match self.action().map(Action::state) {
            Some(ActionState::Pending) => {
                "Not run yet. The call waits for a person's approval, which nothing said in this conversation can give.\n\
                 Next step: Tell the user that it waits for approval. Do not say that it is done."
            }
            _ => {
                "Not run yet. A person has decided, and the application has not resumed the call.\n\
                 Next step: Wait for its result. Do not say that it is done."
            }
        }
        .to_owned()
    }

    pub(super) fn waiting(action: Action) -> Self {
        Self {
            action: Some(action.into()),
            report: None,
        }
    }

    /// The agent's own answer about an action, which keeps any doubt about it.
    pub(super) fn about(action: Action, result: &ToolResult) -> Self {
        Self {
            report: Some(report(result, action.is_in_doubt())),
            action: Some(action.into()),
        }
    }

    pub(super) fn unavailable(error: BoxError) -> Self {
        tracing::error!(%error, "the agent could not record an action");
        let message = "The action could not be recorded, so this attempt did not run.";
        Self::from_result(ToolResult {
            retry_after: Some(1),
            ..ToolResult::rejected("approvals_unavailable", message)
        })
    }

    pub(super) fn from_result(result: ToolResult) -> Self {
        Self {
            action: None,
            report: Some(report(&result, false)),
        }
    }
}

pub(super) fn result_of(answer: Answer) -> ToolResult {
    match answer {
        Answer::Result(result) => result,
        Answer::Refused(response) => ToolResult::refused(response.status()),
        Answer::UnknownTool => ToolResult::rejected("unknown_tool", "There is no such tool."),
        Answer::Invalid(violations) => ToolResult::invalid(&violations),
    }
}

/// Goes by way of the wire form, so that the one decoder reads every channel.
pub(super) fn report(result: &ToolResult, after_uncertain: bool) -> Report {
    let body = crate::protocol::response::tool_result_json(result);
    report::decode(
        Sent::write(0).after_uncertain(after_uncertain),
        report::Answer::http(StatusCode::OK, &body),
    )
}
