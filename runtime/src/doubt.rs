//! When an attempt ends the doubt about an earlier one. Reports and both kinds of action ask here.

use crate::Outcome;

/// Whether an attempt says what became of an earlier, uncertain one. A failure that is not a
/// replay does not, because the server may have refused only the repeat.
pub(crate) fn settles_doubt(outcome: Outcome, replayed: bool) -> bool {
    outcome == Outcome::Completed || outcome == Outcome::Failed && replayed
}
