//! Lines up the calls of this process that share a name, so that only the first few take a connection.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// The next in line goes on when this is dropped.
pub(super) struct Turn {
    _permit: Option<OwnedSemaphorePermit>,
}

pub(super) struct Queues {
    at_once: usize,
    queues: Mutex<HashMap<String, Weak<Semaphore>>>,
}

impl Queues {
    /// `at_once` calls with the same name can have their turn together.
    pub(super) fn new(at_once: usize) -> Self {
        Self {
            at_once,
            queues: Mutex::default(),
        }
    }

    pub(super) async fn wait_for_turn(&self, name: &str) -> Turn {
        // Nothing closes the semaphore, so there is always a permit.
        Turn {
            _permit: self.queue(name).acquire_owned().await.ok(),
        }
    }

    fn queue(&self, name: &str) -> Arc<Semaphore> {
        let mut queues = self.queues.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(queue) = queues.get(name).and_then(Weak::upgrade) {
            return queue;
        }
        // Forget the empty queues before the map would have to grow.
        if queues.len() == queues.capacity() {
            queues.retain(|_, queue| queue.strong_count() > 0);
        }
        let queue = Arc::new(Semaphore::new(self.at_once));
        queues.insert(name.to_owned(), Arc::downgrade(&queue));
        queue
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[tokio::test]
    async fn only_the_same_row_waits_and_empty_queues_are_forgotten() {
        let queues = Queues::new(1);
        let _held = queues.wait_for_turn("held").await;

        for row in 0..1000 {
            drop(queues.wait_for_turn(&row.to_string()).await);
        }

        assert!(queues.wait_for_turn("held").now_or_never().is_none());
        assert!(queues.queues.lock().unwrap().len() < 10);
    }
}
