//! Counts the calls that are running: in all, for each credential, and for callers who are not yet authenticated.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::hash::{BuildHasher, RandomState};
use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use axum::http::{HeaderMap, HeaderName};
use tokio::sync::{Notify, Semaphore};

use super::limits::Limits;

/// The least that a request counts for, so that the limit on bytes also bounds the number of requests.
const LEAST_UNAUTHENTICATED_BYTES: usize = 64 << 10;

pub(super) struct InFlight {
    limits: Limits,
    /// The name of the metric.
    #[cfg_attr(not(feature = "metrics"), expect(dead_code))]
    gauge: &'static str,
    running: AtomicUsize,
    idle: Notify,
    credential_header: HeaderName,
    hasher: RandomState,
    /// By a keyed hash of the credential, so that no credential is kept.
    by_credential: Mutex<HashMap<u64, usize>>,
    unauthenticated_bytes: AtomicUsize,
    /// One permit for each core, so that checking large calls cannot crowd out the server's own threads.
    pub large_checks: Arc<Semaphore>,
}

/// Counts as a running call until it is dropped.
pub(super) struct Slot {
    counts: Arc<InFlight>,
    credential: Option<u64>,
    #[cfg(feature = "metrics")]
    _running: super::meter::Running,
}

/// Counts as the work of a caller who is not yet authenticated, until it is dropped.
pub(super) struct Unauthenticated {
    counts: Arc<InFlight>,
    bytes: usize,
}

impl InFlight {
    /// Counts the calls that wait for a job, which have a limit of their own.
    pub fn of_waits(limits: Limits, credential_header: HeaderName) -> Self {
        let limits = Limits {
            calls_in_flight: limits.waiting_jobs,
            calls_per_credential: None,
            ..limits
        };
        Self {
            gauge: "toolroute_waiting_jobs",
            ..Self::new(limits, credential_header)
        }
    }

    pub fn new(limits: Limits, credential_header: HeaderName) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        Self {
            limits,
            gauge: "toolroute_calls_in_flight",
            running: AtomicUsize::new(0),
            idle: Notify::new(),
            credential_header,
            hasher: RandomState::new(),
            by_credential: Mutex::default(),
            unauthenticated_bytes: AtomicUsize::new(0),
            large_checks: Arc::new(Semaphore::new(cores)),
        }
    }

    /// `None` if the server, or the credential in `headers`, has no room for another call.
    pub fn admit(self: &Arc<Self>, headers: &HeaderMap) -> Option<Slot> {
        let limit = self.limits.calls_in_flight;
        let free = limit - add_within(&self.running, 1, limit)?;
        let mut slot = self.slot();
        // Once half of the places are taken, a credential gets no more of the rest than stay free.
        // Until then nothing is counted, so a quiet server pays nothing for this.
        let crowded_share = (free <= limit / 2).then_some(free);
        if let Some(share) = (self.limits.calls_per_credential).or(crowded_share) {
            let credential = self.credential_in(headers);
            let mut counts = self
                .by_credential
                .lock()
                .unwrap_or_else(PoisonError::into_inner);
            if counts.get(&credential).copied().unwrap_or(0) >= share {
                return None;
            }
            *counts.entry(credential).or_default() += 1;
            slot.credential = Some(credential);
        }
        Some(slot)
    }

    /// A place beyond the limit.
    pub fn add(self: &Arc<Self>) -> Slot {
        self.running.fetch_add(1, Ordering::AcqRel);
        self.slot()
    }

    fn slot(self: &Arc<Self>) -> Slot {
        Slot {
            counts: Arc::clone(self),
            credential: None,
            #[cfg(feature = "metrics")]
            _running: super::meter::Running::start(self.gauge),
        }
    }

    /// Only the header's last word counts, or another spelling of `Bearer` would get a second share.
    fn credential_in(&self, headers: &HeaderMap) -> u64 {
        let value =
            (headers.get(&self.credential_header)).map_or(&[][..], |value| value.as_bytes());
        (self.hasher).hash_one(value.trim_ascii().rsplit(u8::is_ascii_whitespace).next())
    }

    /// `None` if callers who are not yet authenticated have no room for a request of this size.
    pub fn admit_unauthenticated(
        self: &Arc<Self>,
        request_bytes: usize,
    ) -> Option<Unauthenticated> {
        let bytes = request_bytes.max(LEAST_UNAUTHENTICATED_BYTES);
        add_within(
            &self.unauthenticated_bytes,
            bytes,
            self.limits.unauthenticated_bytes,
        )?;
        Some(Unauthenticated {
            counts: Arc::clone(self),
            bytes,
        })
    }

    pub async fn drain(&self) {
        loop {
            // This is made before the check, so that a call which ends between the two is not missed.
            let idle = self.idle.notified();
            if self.running.load(Ordering::Acquire) == 0 {
                return;
            }
            idle.await;
        }
    }
}

fn add_within(count: &AtomicUsize, amount: usize, limit: usize) -> Option<usize> {
    let add = |count: usize| count.checked_add(amount).filter(|&sum| sum <= limit);
    count
        .fetch_update(Ordering::AcqRel, Ordering::Acquire, add)
        .ok()
}

impl Drop for Slot {
    fn drop(&mut self) {
        if let Some(credential) = self.credential {
            let mut counts =
                (self.counts.by_credential.lock()).unwrap_or_else(PoisonError::into_inner);
            match counts.entry(credential) {
                Entry::Occupied(last) if *last.get() == 1 => drop(last.remove()),
                entry => drop(entry.and_modify(|count| *count -= 1)),
            }
        }
        if self.counts.running.fetch_sub(1, Ordering::AcqRel) == 1 {
            self.counts.idle.notify_waiters();
        }
    }
}

impl Clone for Unauthenticated {
    fn clone(&self) -> Self {
        (self.counts.unauthenticated_bytes).fetch_add(self.bytes, Ordering::AcqRel);
        Self {
            counts: Arc::clone(&self.counts),
            bytes: self.bytes,
        }
    }
}

impl Drop for Unauthenticated {
    fn drop(&mut self) {
        (self.counts.unauthenticated_bytes).fetch_sub(self.bytes, Ordering::AcqRel);
    }
}
