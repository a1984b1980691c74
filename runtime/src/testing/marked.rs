//! Whether a call ran the function that `#[handler]` marks for its route.

use super::calls::Calls;
use crate::Outcome;
use crate::call::Answer;
use crate::handlers::record::entries::entries;
use crate::handlers::record::signature::Handler;

pub(super) struct MarkedFunction<'a> {
    handler: &'a Handler,
    entries_before: u64,
}

impl<'a> MarkedFunction<'a> {
    /// Starts to watch the function of the next call's route. `mounted!` and `served!` mark none.
    pub fn watch(calls: &Calls<'a>) -> Option<Self> {
        let (_, route) = (calls.tools).find(calls.operation.name(), &*calls.identity.caller)?;
        let key = Handler::key(route.ok()?);
        let mut handlers = calls.tools.handlers().iter();
        let handler =
            handlers.find(|own| own.signature.is_marked && Handler::key(own.route) == key)?;
        Some(Self {
            handler,
            entries_before: entries(&handler.signature),
        })
    }

    pub fn route_name(&self) -> &'static str {
        self.handler.signature.route_name
    }

    pub fn was_entered(&self) -> bool {
        entries(&self.handler.signature) > self.entries_before
    }

    /// Only an error or a replay can come without the function.
    pub fn explain_absence(&self, answer: &Answer) -> Result<(), String> {
        match answer {
            Answer::Result(result) if result.outcome == Outcome::Completed && !result.replayed => {
                Err(format!(
                    "the call succeeded without entering {}, which is marked as its handler\n\
                 help: put `#[handler]` on the function that the router has on `{}`; if middleware answers, write `mounted!` instead",
                    self.handler.place(),
                    self.handler.route,
                ))
            }
            _ => Ok(()),
        }
    }
}
