//! Sends one attempt at an action, and records it there.

use super::action::{Action, Context, Entry, Repeat};
use super::call::Call;
use super::connection::Connection;
use crate::report::Report;

/// An attempt that its action already counts as uncertain, from [`Client::begin`](super::Client::begin).
#[must_use = "the action stays uncertain unless the attempt is sent"]
pub struct Attempt<'a> {
    pub(super) connection: &'a Connection,
    pub(super) action: &'a mut Action,
    pub(super) after_uncertain: bool,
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
        let report = call.send(self.connection).await;
        state.history.pop();
        state.history.push(Entry::of_report(&report));
        report
    }
}

impl std::fmt::Debug for Attempt<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("Attempt")
            .field("action", &self.action)
            .finish_non_exhaustive()
    }
}
