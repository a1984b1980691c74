//! What a tool's name stands for in a view.

use toolroute_model::json::Json;

use super::answer::Answer;
use crate::Operation;

#[cfg_attr(not(feature = "search"), allow(dead_code))]
pub(crate) enum Resolved<'a> {
    /// The name is an operation's own, if the view knows it at all.
    Unchanged,
    /// The name is a call tool's, and this is the call inside its arguments.
    Unwrapped {
        operation: Operation,
        arguments: Json<'a>,
    },
    /// The view has answered in the name of `tool`, and nothing of the API is to run.
    Answered {
        tool: &'static str,
        answer: Box<Answer>,
    },
}
