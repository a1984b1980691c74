//! Lines up the calls of this process that want the same row.
//!
//! Only the first in line takes a connection, so any number of retries of one
//! key use one connection of the pool between them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};

type Queue = tokio::sync::Mutex<()>;

/// The next in line goes on when this is dropped.
pub(super) type Turn = tokio::sync::OwnedMutexGuard<()>;

#[derive(Default)]
pub(super) struct Queues(Mutex<HashMap<String, Weak<Queue>>>);

impl Queues {
    pub(super) async fn wait_for_turn(&self, row: &str) -> Turn {
        self.queue(row).lock_owned().await
    }

    fn queue(&self, row: &str) -> Arc<Queue> {
        let mut queues = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(queue) = queues.get(row).and_then(Weak::upgrade) {
            return queue;
        }
        // Forget the empty queues before the map would have to grow.
        if queues.len() == queues.capacity() {
            queues.retain(|_, queue| queue.strong_count() > 0);
        }
        let queue = Arc::default();
        queues.insert(row.to_owned(), Arc::downgrade(&queue));
        queue
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[tokio::test]
    async fn only_the_same_row_waits_and_empty_queues_are_forgotten() {
        let queues = Queues::default();
        let _held = queues.wait_for_turn("held").await;

        for row in 0..1000 {
            drop(queues.wait_for_turn(&row.to_string()).await);
        }

        assert!(queues.wait_for_turn("held").now_or_never().is_none());
        assert!(queues.0.lock().unwrap().len() < 10);
    }
}
