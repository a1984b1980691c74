//! What the agent answers, for the host and for its model.

use crate::approval::{Action, ActionAnswer, ActionState};
use crate::report::Report;

/// The agent's answer: a report, or an action that waits.
#[must_use = "a call that returned has not necessarily run: check the report"]
#[derive(Clone, Debug)]
pub struct Reply {
    action: Option<Box<Action>>,
    report: Option<Report>,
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

    pub(super) fn new(answer: ActionAnswer) -> Self {
        let (action, result) = match answer {
            ActionAnswer::Unrecorded(result) => (None, Some(result)),
            ActionAnswer::Waiting(action) => (Some(action), None),
            ActionAnswer::About(action, result) => (Some(action), Some(result)),
        };
        let is_in_doubt = action.as_ref().is_some_and(Action::is_in_doubt);
        Self {
            action: action.map(Box::new),
            report: result.map(|result| Report::from_result(result, is_in_doubt)),
        }
    }
}
