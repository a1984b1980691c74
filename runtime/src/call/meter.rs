//! Counts and times calls through the `metrics` crate. Each label is the catalog's word or this crate's.

use std::time::Instant;

use metrics::{Gauge, counter, gauge, histogram};

use super::invocation::Channel;
use crate::Outcome;

/// Counts one call when it is dropped, so that a call whose client has left counts too.
pub(super) struct Meter {
    tool: &'static str,
    channel: Channel,
    started: Instant,
    outcome: Option<Outcome>,
}

impl Meter {
    /// An unknown tool's name is the caller's text, and is left out.
    pub fn start(tool: Option<&'static str>, channel: Channel) -> Self {
        Self {
            tool: tool.unwrap_or("(unknown)"),
            channel,
            started: Instant::now(),
            outcome: None,
        }
    }

    pub fn finish(mut self, outcome: Outcome) {
        self.outcome = Some(outcome);
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        let (tool, channel) = (self.tool, self.channel.as_str());
        let outcome = self.outcome.map_or("abandoned", Outcome::as_str);
        counter!("toolroute_calls_total", "tool" => tool, "channel" => channel, "outcome" => outcome).increment(1);
        histogram!("toolroute_call_duration_seconds", "tool" => tool)
            .record(self.started.elapsed());
    }
}

/// Counts a result that shows less than the API answered, or than the catalog declares.
pub(super) fn count_incomplete(tool: &'static str, cause: &'static str) {
    counter!("toolroute_incomplete_results_total", "tool" => tool, "cause" => cause).increment(1);
}

/// Counts as a call in flight until it is dropped.
pub(super) struct Running(Gauge);

impl Running {
    pub fn start() -> Self {
        let gauge = gauge!("toolroute_calls_in_flight");
        gauge.increment(1);
        Self(gauge)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.0.decrement(1);
    }
}
