//! What one call may take.

use std::time::Duration;

use toolroute_model::validate::DEFAULT_GROWTH_BYTES;

/// The builder's settings. docs/deployment.md lists them.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub nesting: usize,
    pub growth_bytes: usize,
    pub response_bytes: usize,
    pub call_time: Duration,
    pub calls_in_flight: usize,
    pub calls_per_credential: Option<usize>,
    pub waiting_jobs: usize,
    pub unauthenticated_bytes: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            nesting: 64,
            growth_bytes: DEFAULT_GROWTH_BYTES,
            response_bytes: 4 << 20,
            call_time: Duration::from_secs(30),
            calls_in_flight: 1024,
            calls_per_credential: None,
            waiting_jobs: 4096,
            unauthenticated_bytes: 16 << 20,
        }
    }
}

/// The time and the size of answer that are left. The calls of a batch draw on one budget.
#[derive(Clone, Copy)]
pub(crate) struct Budget {
    pub(super) time: Duration,
    /// What is left of a job's wait. Unlike `time`, no tool's own `timeout` replaces it.
    pub(super) wait: Duration,
    pub(super) response_bytes: usize,
    /// Whether earlier calls have used up the time, or left less room than one of them took.
    pub(super) is_spent: bool,
}

impl Budget {
    pub(crate) fn spend(&mut self, time: Duration, response_bytes: usize) {
        self.time = self.time.saturating_sub(time);
        self.response_bytes = self.response_bytes.saturating_sub(response_bytes);
        // A refused call has a short answer, which must not let the next call run.
        self.is_spent |= self.time.is_zero() || self.response_bytes < response_bytes;
    }
}
