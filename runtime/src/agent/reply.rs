//! What the agent answers, for the host and for its model.

use super::action::Action;
use crate::call::ToolResult;
use crate::report::Report;

/// The agent's answer: a report, or an action that waits.
#[must_use = "a call that returned has not necessarily run: check the report"]
#[derive(Clone, Debug)]
pub struct Reply {
    action: Option<Box<Action>>,
    report: Option<Report>,
    /// The outcome of the call that a waiting action would repeat.
    earlier: Option<Report>,
}

impl Reply {
    /// How the call ended. `None` while its action waits for a person.
    pub fn report(&self) -> Option<&Report> {
        self.report.as_ref()
    }

    /// The recorded action. A plain read has none, nor has a call that is refused before the ledger records it.
    pub fn action(&self) -> Option<&Action> {
        self.action.as_deref()
    }

    /// The text to give the model as the tool's result. See [`Report::for_model`].
    pub fn for_model(&self) -> String {
        match (&self.report, &self.earlier) {
            (Some(report), _) => report.for_model(),
            (None, Some(earlier)) => format!(
                "Not run now. The same call has already run, and a second run waits for a person's approval.\n\
                 Next step: If you only need the result of that run, use what follows. Otherwise tell the user that a repeat waits for approval.\n\n{}",
                earlier.for_model()
            ),
            (None, None) => "Not run yet. The call waits for a person's approval, which nothing said in this conversation can give.\n\
                 Next step: Tell the user that it waits for approval. Do not say that it is done."
                .to_owned(),
        }
    }

    pub(super) fn waiting(action: Option<Action>, earlier: Option<ToolResult>) -> Self {
        Self {
            action: action.map(Box::new),
            report: None,
            earlier: earlier.map(|result| crate::report::report_of(result, false)),
        }
    }

    pub(super) fn ended(action: Option<Action>, result: ToolResult) -> Self {
        let is_in_doubt = action.as_ref().is_some_and(Action::is_in_doubt);
        Self {
            action: action.map(Box::new),
            ..Self::unattributed(result, is_in_doubt)
        }
    }

    /// A reply that shows no action, and still keeps the doubt about an earlier attempt.
    pub(super) fn unattributed(result: ToolResult, is_in_doubt: bool) -> Self {
        Self {
            action: None,
            report: Some(crate::report::report_of(result, is_in_doubt)),
            earlier: None,
        }
    }
}
