//! Sends one attempt at an action, and records it there.

use super::action::{Action, Context, Entry, Repeat};
use super::call::Call;
use super::error::{Error, ErrorKind};
use super::handle::Client;
use crate::Outcome;
use crate::report::Report;

/// An attempt that its action already counts as uncertain, from [`Client::begin`].
#[must_use = "the action stays uncertain unless the attempt is sent"]
#[derive(Debug)]
pub struct Attempt<'a> {
    client: &'a Client,
    action: &'a mut Action,
    after_uncertain: bool,
}

impl Attempt<'_> {
    /// The action as it must be stored before [`send`](Self::send), for a crash to leave it uncertain.
    pub fn action(&self) -> &Action {
        self.action
    }

    /// Sends the call, and records its outcome in the action.
    pub async fn send(self) -> Report {
        let state = &mut self.action.state;
        let context = (state.context != Context::default())
            .then(|| serde_json::to_string(&state.context).unwrap_or_default());
        let read_only = state.repeat == Repeat::ReadOnly;
        let call = Call {
            context: context.as_deref(),
            after_uncertain: self.after_uncertain,
            ..Call::new(&state.tool, &state.arguments, read_only)
        };
        let report = call.send(&self.client.0).await;
        state.history.pop();
        state.history.push(Entry::of_report(&report));
        report
    }
}

impl Client {
    /// Makes one attempt at `action`, under its operation key, and records it there.
    ///
    /// The report is this attempt's; [`Action::outcome`] is that of them all.
    /// If the future is dropped, a write stays uncertain.
    ///
    /// # Errors
    ///
    /// If the attempt could cause a second effect, or the action awaits review.
    pub async fn send(&self, action: &mut Action) -> Result<Report, Error> {
        Ok(self.begin(action)?.send().await)
    }

    /// The first half of [`send`](Self::send): records an attempt as uncertain,
    /// so that the action can be stored before anything leaves.
    ///
    /// # Errors
    ///
    /// As [`send`](Self::send).
    pub fn begin<'a>(&'a self, action: &'a mut Action) -> Result<Attempt<'a>, Error> {
        let known = action.outcome();
        if action.needs_review() {
            let message =
                "a correction changed this action's effect: review it, then call `mark_reviewed`";
            return Err(Error::new(ErrorKind::NeedsReview, message));
        }
        match known.filter(|_| !action.is_repeatable()) {
            Some(Outcome::Uncertain) => {
                let message = "this write may have taken effect, and has no operation key: \
                    find out what happened, then call `settle`";
                return Err(Error::new(ErrorKind::Uncertain, message));
            }
            Some(Outcome::Completed) => {
                let message =
                    "this write has completed, and has no operation key: it would happen twice";
                return Err(Error::new(ErrorKind::WrongOutcome, message));
            }
            _ => {}
        }
        let unanswered = match action.state.repeat {
            Repeat::ReadOnly => Outcome::Failed,
            _ => Outcome::Uncertain,
        };
        action.state.history.push(Entry::bare(unanswered));
        Ok(Attempt {
            client: self,
            action,
            after_uncertain: known == Some(Outcome::Uncertain),
        })
    }
}
