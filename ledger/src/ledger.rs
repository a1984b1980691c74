//! An open ledger, and what its clones share.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use tokio::sync::RwLock;
use toolroute::Operation;

use crate::approvals::PendingLimits;
use crate::finding::Reconciler;
use crate::store::{Batches, DEFAULT_MAX_WAIT, Database};

/// The database that remembers an API's keyed operations, so that each key acts at most once.
///
/// Open it with [`connect`](Self::connect), and add its [`layer`](Self::layer) to the API's
/// router, as the [crate's example](crate) does. Clones share one set of connections.
#[derive(Clone)]
pub struct Ledger(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub database: Arc<Database>,
    pub batches: Arc<Batches>,
    pub settings: Settings,
    /// Each call holds it for reading, so that `close` can wait for them all.
    pub calls: Arc<RwLock<()>>,
    /// Only a server deletes old payloads by itself. An operator's command may not know its retention.
    pub is_serving: AtomicBool,
    /// Whether a layer has local effects, which are then settled in the background.
    pub has_local_effects: AtomicBool,
    /// The operations of its layers, so that an agent's proposal can be checked for a duplicate.
    pub operations: Mutex<Vec<Operation>>,
}

pub(crate) struct Settings {
    pub lease: Duration,
    pub retention: Duration,
    pub reconciler: Option<Reconciler>,
    pub pending_limits: PendingLimits,
    pub connections: u32,
    pub max_wait: Duration,
    pub agent_actions_last_for: Option<Duration>,
    pub reconciles_in_background: bool,
    pub may_migrate: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            lease: Duration::from_secs(30),
            retention: Duration::from_secs(30 * 24 * 3600),
            reconciler: None,
            pending_limits: PendingLimits::default(),
            connections: 8,
            max_wait: DEFAULT_MAX_WAIT,
            agent_actions_last_for: None,
            reconciles_in_background: false,
            may_migrate: true,
        }
    }
}

impl Ledger {
    /// Waits for the calls in flight, then closes the connections.
    ///
    /// Call it before the process exits: a handler whose client has left is
    /// unknown to the server's own graceful shutdown, and would end uncertain.
    pub async fn close(&self) {
        let _idle = self.0.calls.write().await;
        self.0.database.close().await;
    }

    /// For a task in the background, which must not keep the ledger open.
    pub(crate) fn if_open(shared: &Weak<Shared>) -> Option<Self> {
        let is_open = |shared: &Arc<Shared>| !shared.database.reader().is_closed();
        shared.upgrade().filter(is_open).map(Self)
    }

    /// The operations of its layers.
    pub(crate) fn operations(&self) -> MutexGuard<'_, Vec<Operation>> {
        self.0
            .operations
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn mark_serving(&self) {
        self.0.is_serving.store(true, Ordering::Relaxed);
    }

    pub(crate) fn database(&self) -> &Database {
        &self.0.database
    }
}

impl fmt::Debug for Ledger {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Ledger").finish_non_exhaustive()
    }
}
