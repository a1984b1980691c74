//! Which operations are wanted.

use std::time::SystemTime;

use super::state::State;

pub(crate) const MAX_PAGE: usize = 500;

/// Which operations to list or count. The default is all, newest first, 50 to a page.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Query {
    pub(crate) state: Option<State>,
    pub(crate) principal: Option<String>,
    pub(crate) task: Option<String>,
    pub(crate) name: Option<String>,
    pub(crate) channel: Option<String>,
    pub(crate) reference: Option<String>,
    /// Only those that have run or may have, among the latest with this [`Likeness`](super::effect::Likeness).
    pub(crate) likeness: Option<String>,
    pub(crate) since: Option<SystemTime>,
    pub(crate) until: Option<SystemTime>,
    pub(crate) has_arguments: bool,
    pub(crate) start: Option<Start>,
    pub(crate) limit: Option<usize>,
}

/// Which side of a cursor a page lies on.
#[derive(Clone, Debug)]
pub(crate) enum Start {
    OlderThan(String),
    NewerThan(String),
}

impl Query {
    /// All operations.
    pub fn new() -> Self {
        Self::default()
    }

    /// Only those in this state.
    pub fn state(self, state: State) -> Self {
        Self {
            state: Some(state),
            ..self
        }
    }

    /// Only this principal's.
    pub fn principal(self, principal: impl Into<String>) -> Self {
        Self {
            principal: Some(principal.into()),
            ..self
        }
    }

    /// Only those whose first attempt, or the one that ran, stated this task.
    pub fn task(self, task: impl Into<String>) -> Self {
        Self {
            task: Some(task.into()),
            ..self
        }
    }

    /// Only those with this name in the catalog.
    pub fn name(self, name: impl Into<String>) -> Self {
        Self {
            name: Some(name.into()),
            ..self
        }
    }

    /// Only those whose [main attempt](crate::audit::Summary) came by this channel: `rest`, `mcp` or `agent`.
    pub fn channel(self, channel: impl Into<String>) -> Self {
        Self {
            channel: Some(channel.into()),
            ..self
        }
    }

    /// Only those with this reference of a provider's. One that is not 1 to 128 of `A-Za-z0-9_.:-` is
    /// found until retention deletes it.
    pub fn reference(self, reference: impl Into<String>) -> Self {
        Self {
            reference: Some(reference.into()),
            ..self
        }
    }

    /// Only those whose main attempt came at this time or later.
    pub fn since(self, since: impl Into<SystemTime>) -> Self {
        Self {
            since: Some(since.into()),
            ..self
        }
    }

    /// Only those whose main attempt came before this time.
    pub fn until(self, until: impl Into<SystemTime>) -> Self {
        Self {
            until: Some(until.into()),
            ..self
        }
    }

    /// Gives each row its masked arguments and its purpose.
    pub fn with_arguments(self) -> Self {
        Self {
            has_arguments: true,
            ..self
        }
    }

    /// The page after the one that gave this [`next_cursor`](crate::audit::Page::next_cursor).
    pub fn cursor(self, cursor: impl Into<String>) -> Self {
        Self {
            start: Some(Start::OlderThan(cursor.into())),
            ..self
        }
    }

    /// The page before the one that gave this [`previous_cursor`](crate::audit::Page::previous_cursor).
    pub fn before(self, cursor: impl Into<String>) -> Self {
        Self {
            start: Some(Start::NewerThan(cursor.into())),
            ..self
        }
    }

    /// How many to a page, from 1 to 500.
    pub fn limit(self, limit: usize) -> Self {
        Self {
            limit: Some(limit.clamp(1, MAX_PAGE)),
            ..self
        }
    }
}
