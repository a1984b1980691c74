//! Opening and closing a ledger.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use futures_util::FutureExt;
use tokio::sync::RwLock;

use crate::audit::Audit;
use crate::reconcile::Reconciler;
use crate::store::Database;
use crate::{Error, ErrorKind, Finding, Inquiry};

/// The record of an API's keyed operations. Clones share one set of connections.
#[derive(Clone)]
pub struct Ledger(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub database: Database,
    pub settings: Settings,
    /// Each call holds it for reading, so that `close` can wait for them all.
    pub calls: Arc<RwLock<()>>,
    /// A process that only reads, such as an operator's command, may not know the server's retention.
    pub is_serving: AtomicBool,
}

pub(crate) struct Settings {
    pub lease: Duration,
    pub retention: Duration,
    pub reconciler: Option<Reconciler>,
    connections: u32,
}

/// A ledger's settings, from [`Ledger::builder`].
#[must_use]
pub struct LedgerBuilder(Settings);

impl Ledger {
    /// Opens a ledger with the default settings. See [`LedgerBuilder::connect`].
    pub async fn connect(url: &str) -> Result<Self, Error> {
        Self::builder().connect(url).await
    }

    /// Starts from the default settings.
    pub fn builder() -> LedgerBuilder {
        LedgerBuilder(Settings {
            lease: Duration::from_secs(30),
            retention: Duration::from_secs(30 * 24 * 3600),
            reconciler: None,
            connections: 8,
        })
    }

    /// One tenant's records.
    pub fn audit(&self, tenant: impl Into<String>) -> Audit {
        Audit::new(self.clone(), tenant.into())
    }

    /// Waits for the calls in flight, then closes the connections.
    ///
    /// Call it before the process exits: a handler whose client has left is
    /// unknown to the server's own graceful shutdown, and would end uncertain.
    pub async fn close(&self) {
        let _idle = self.0.calls.write().await;
        self.0.database.close().await;
    }

    pub(crate) fn mark_serving(&self) {
        self.0.is_serving.store(true, Ordering::Relaxed);
    }

    pub(crate) fn database(&self) -> &Database {
        &self.0.database
    }
}

impl LedgerBuilder {
    /// How long after its last sign of life an attempt becomes uncertain: 30 seconds by default.
    ///
    /// A handler may take longer, since its lease is renewed three times in each period.
    pub fn lease(mut self, lease: Duration) -> Self {
        self.0.lease = lease;
        self
    }

    /// How long payloads are kept for a tenant without a retention of its own: 30 days by default.
    pub fn retention(mut self, retention: Duration) -> Self {
        self.0.retention = retention;
        self
    }

    /// The most connections in the pool: 8 by default. SQLite has one more, for writing.
    pub fn max_connections(mut self, connections: u32) -> Self {
        self.0.connections = connections;
        self
    }

    /// The function that finds out whether an uncertain operation had its effect.
    ///
    /// A repeat of the key calls it, and so does [`Ledger::reconcile`]. If it
    /// panics, or takes more than 30 seconds, the finding is unknown. Without
    /// one, only a late result or [`Ledger::decide`] settles an operation.
    pub fn reconcile_with<F, Found>(mut self, reconcile: F) -> Self
    where
        F: Fn(Inquiry) -> Found + Send + Sync + 'static,
        Found: Future<Output = Finding> + Send + 'static,
    {
        self.0.reconciler = Some(Box::new(move |inquiry| reconcile(inquiry).boxed()));
        self
    }

    /// Opens `sqlite:FILE` or `postgres://…`, and creates or upgrades the ledger's tables.
    ///
    /// The database may be the API's own, and several processes may start
    /// together. A SQLite file is created if need be, and put in WAL mode.
    ///
    /// # Panics
    ///
    /// It calls sqlx's `any::install_default_drivers`, which panics if the program has called `install_drivers`.
    pub async fn connect(self, url: &str) -> Result<Ledger, Error> {
        let settings = self.0;
        if settings.lease < Duration::from_millis(10) || settings.connections == 0 {
            let message = "a ledger needs a lease of at least 10 ms, and at least one connection";
            return Err(Error::new(ErrorKind::Invalid, message));
        }
        let database = Database::open(url, settings.connections).await?;
        let shared = Arc::new(Shared {
            database,
            settings,
            calls: Arc::default(),
            is_serving: AtomicBool::new(false),
        });
        tokio::spawn(crate::retention::purge_regularly(Arc::downgrade(&shared)));
        Ok(Ledger(shared))
    }
}

impl fmt::Debug for Ledger {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Ledger").finish_non_exhaustive()
    }
}

impl fmt::Debug for LedgerBuilder {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("LedgerBuilder")
            .finish_non_exhaustive()
    }
}
