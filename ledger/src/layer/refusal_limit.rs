//! Limits how many refused calls of one credential are recorded.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::Caller;

const PERIOD: Duration = Duration::from_secs(3600);

/// A tenant, a principal and a credential's id.
type Who = (String, String, Option<String>);

pub(super) struct RefusalLimit {
    per_period: u32,
    /// When the period began, and the refusals since then.
    counts: Mutex<(Instant, HashMap<Who, u64>)>,
}

impl RefusalLimit {
    pub(super) fn new(per_period: u32) -> Self {
        Self {
            per_period,
            counts: Mutex::new((Instant::now(), HashMap::new())),
        }
    }

    /// Counts a refusal at the time `now`, and says whether to record it.
    pub(super) fn admits(&self, caller: &Caller, now: Instant) -> bool {
        let mut counts = self.counts.lock().unwrap_or_else(PoisonError::into_inner);
        if now.duration_since(counts.0) >= PERIOD {
            *counts = (now, HashMap::new());
        }
        let Caller {
            tenant,
            principal,
            credential,
            ..
        } = caller;
        let who = (tenant.clone(), principal.clone(), credential.clone());
        let count = counts.1.entry(who).or_default();
        *count += 1;
        if *count == u64::from(self.per_period) + 1 {
            tracing::warn!(
                tenant,
                principal,
                credential_id = credential,
                "this credential's refused calls go unrecorded for up to an hour; see `max_recorded_refusals`"
            );
        }
        *count <= self.per_period.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn recording_starts_again_in_the_next_hour() {
        let (limit, ann) = (RefusalLimit::new(1), Caller::new("acme", "ann"));
        let now = Instant::now();

        let admitted = [now, now, now + PERIOD].map(|time| limit.admits(&ann, time));

        assert_eq!(admitted, [true, false, true]);
    }
}
