//! Limits what one caller can make this process record, or wait for.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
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

/// The calls that wait for a person's decision, by tenant and principal.
#[derive(Default)]
pub(super) struct Waits(Mutex<HashMap<(String, String), Arc<()>>>);

impl Waits {
    const PLACES: usize = 256;

    /// A place, which is free again when it is dropped. A principal can always have one, and
    /// otherwise has no more than are still free, so that none can take them all.
    pub(super) fn take(&self, caller: &Caller) -> Option<Arc<()>> {
        let mut places = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let held = |place: &Arc<()>| Arc::strong_count(place) - 1;
        places.retain(|_, place| held(place) > 0);
        let free = Self::PLACES.saturating_sub(places.values().map(held).sum());
        let own = places
            .entry((caller.tenant.clone(), caller.principal.clone()))
            .or_default();
        (held(own) < free.max(1)).then(|| Arc::clone(own))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_principal_cannot_take_each_place_to_wait() {
        let waits = Waits::default();
        let fill = |name: &str| {
            Vec::from_iter(std::iter::from_fn(|| {
                waits.take(&Caller::new("acme", name))
            }))
        };

        let all: Vec<_> = (0..20).map(|number| fill(&number.to_string())).collect();

        assert_eq!((all[0].len(), all[1].len(), all[19].len()), (128, 64, 1));
        drop(all);
        assert_eq!(fill("ann").len(), 128);
    }

    #[test]
    fn recording_starts_again_in_the_next_hour() {
        let (limit, ann) = (RefusalLimit::new(1), Caller::new("acme", "ann"));
        let now = Instant::now();

        let admitted = [now, now, now + PERIOD].map(|time| limit.admits(&ann, time));

        assert_eq!(admitted, [true, false, true]);
    }
}
