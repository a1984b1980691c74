//! When the next batch is committed.
//!
//! A writer that never pauses commits one or two calls at a time. On SQLite it also keeps the lock
//! from the very handlers that would fill its batches. So it waits for as long as calls keep coming.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use tokio::sync::Notify;

/// A batch ends at this many drafts. PostgreSQL has room for about this many locks in a transaction.
pub(super) const MAX_DRAFTS: usize = 64;
/// The writer stops waiting once no call has come for this long.
const LULL: Duration = Duration::from_millis(1);
/// It waits at most this many times as long as its last batch took, and never past the limit below.
const PAUSE_FOR_EACH_BATCH: u32 = 8;
const LONGEST_PAUSE: Duration = Duration::from_millis(40);

#[derive(Default)]
pub(super) struct Pace {
    /// How many jobs have come since the last batch was taken.
    newcomers: AtomicUsize,
    /// Tells the writer that they fill a batch.
    filled: Notify,
    running_handlers: AtomicUsize,
}

/// Counts as a handler whose result is still to come, until it is dropped.
pub(crate) struct Running<'a>(&'a Pace);

impl Drop for Running<'_> {
    fn drop(&mut self) {
        self.0.running_handlers.fetch_sub(1, Relaxed);
    }
}

impl Pace {
    pub(super) fn count_handler(&self) -> Running<'_> {
        self.running_handlers.fetch_add(1, Relaxed);
        Running(self)
    }

    pub(super) fn count_job(&self) {
        if self.newcomers.fetch_add(1, Relaxed) + 1 == MAX_DRAFTS {
            self.filled.notify_waiters();
        }
    }

    pub(super) fn begin_batch(&self) -> Instant {
        self.newcomers.store(0, Relaxed);
        Instant::now()
    }

    /// The latest time for the batch after one of `size` jobs. `None` for a call that is alone, which never waits.
    pub(super) fn next_batch_by(&self, began: Instant, size: usize) -> Option<Instant> {
        let pause = (began.elapsed() * PAUSE_FOR_EACH_BATCH).min(LONGEST_PAUSE);
        (size > 1 || self.running_handlers.load(Relaxed) > 0).then(|| Instant::now() + pause)
    }

    pub(super) async fn gather(&self, end: Instant, has_results: impl Fn() -> bool) {
        loop {
            let (filled, before) = (self.filled.notified(), self.newcomers.load(Relaxed));
            if before >= MAX_DRAFTS || Instant::now() >= end {
                return;
            }
            let is_lull = tokio::time::timeout(LULL, filled).await.is_err()
                && self.newcomers.load(Relaxed) == before;
            // With a whole batch in its handlers, their results are recorded before more are admitted.
            if is_lull && (self.running_handlers.load(Relaxed) < MAX_DRAFTS || has_results()) {
                return;
            }
        }
    }
}
