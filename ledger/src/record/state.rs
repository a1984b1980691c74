//! An operation's states, and how a result moves it between them.

use toolroute::Outcome;

use super::words::words;

words! {
    /// Where an operation stands, which decides what the next call with its key gets.
    pub enum State {
        /// Nothing ran. The key is usable.
        Rejected = "rejected",
        /// An attempt is in the handler, and its lease is live.
        Running = "running",
        /// It ran, and succeeded. A repeat replays the result.
        Completed = "completed",
        /// It ran, and the failure is definite. A repeat replays the result.
        Failed = "failed",
        /// An effect may exist. Nothing runs until that is settled.
        Uncertain = "uncertain",
        /// It was uncertain, and is now known to have had no effect. The key is usable.
        DidNotHappen = "did_not_happen",
    }
}

impl State {
    pub(crate) fn of(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Rejected => Self::Rejected,
            Outcome::Failed => Self::Failed,
            Outcome::Completed => Self::Completed,
            Outcome::Uncertain => Self::Uncertain,
        }
    }

    /// What a caller is told of an operation in this state. Every other question about a state follows from it.
    pub(crate) fn outcome(self) -> Outcome {
        match self {
            Self::Rejected | Self::DidNotHappen => Outcome::Rejected,
            Self::Failed => Outcome::Failed,
            Self::Completed => Outcome::Completed,
            Self::Running | Self::Uncertain => Outcome::Uncertain,
        }
    }

    /// Whether the operation has run, or may have. Otherwise the next call with its key runs.
    pub(crate) fn holds_key(self) -> bool {
        self.outcome() != Outcome::Rejected
    }

    pub(crate) fn is_unsettled(self) -> bool {
        self.outcome() == Outcome::Uncertain
    }

    /// Whether a handler's result, which may be late, becomes the operation's.
    ///
    /// A success from any attempt counts, and is final. Any other result counts
    /// only if it comes from the latest attempt that ran, which is the holder.
    pub(crate) fn accepts(self, outcome: Outcome, is_from_holder: bool) -> bool {
        self != Self::Completed && (is_from_holder || outcome == Outcome::Completed)
    }
}

#[cfg(test)]
mod tests {
    use super::State;
    use crate::record::words::Word;

    #[test]
    fn the_index_of_unsettled_operations_has_each_unsettled_state() {
        let unsettled = State::ALL.iter().filter(|state| state.is_unsettled());
        let words = Vec::from_iter(unsettled.map(|state| format!("'{state}'")));
        let condition = format!("WHERE state IN ({});", words.join(", "));

        for migration in [
            include_str!("../../migrations/sqlite/0001_operations.sql"),
            include_str!("../../migrations/postgres/0001_operations.sql"),
        ] {
            assert!(
                migration.contains(&condition),
                "append a migration that renews the index and the triggers"
            );
        }
    }
}
