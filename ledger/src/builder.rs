//! Sets a ledger up, and opens it.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use futures_util::FutureExt;

use crate::background::reconcile_regularly;
use crate::ledger::{Ledger, Settings, Shared};
use crate::retention::purge_regularly;
use crate::store::{Batches, Database};
use crate::{Error, ErrorKind, Finding, Inquiry};

/// Opens a [`Ledger`] with other settings than the defaults. It comes from [`Ledger::builder`].
///
/// ```
/// use std::time::Duration;
/// use toolroute_ledger::Ledger;
///
/// # async fn example() -> Result<(), toolroute_ledger::Error> {
/// let week = Duration::from_secs(7 * 24 * 3600);
/// let ledger = Ledger::builder().retention(week).connect("sqlite:ledger.db").await?;
/// # Ok(()) }
/// ```
#[must_use]
pub struct LedgerBuilder(pub(crate) Settings);

impl Ledger {
    /// Opens a ledger with the default settings. See [`LedgerBuilder::connect`].
    pub async fn connect(url: &str) -> Result<Self, Error> {
        Self::builder().connect(url).await
    }

    /// Starts from the default settings.
    pub fn builder() -> LedgerBuilder {
        LedgerBuilder(Settings::default())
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

    /// How many actions one principal may have waiting for a person: 1,000 by default.
    ///
    /// A proposal past this is rejected with `too_many_pending_actions`.
    pub fn max_pending_actions(mut self, actions: u64) -> Self {
        self.0.pending_limits.actions = actions;
        self
    }

    /// How large one principal's pending actions may be together, as they are stored: 16 MiB by default.
    pub fn max_pending_bytes(mut self, bytes: u64) -> Self {
        self.0.pending_limits.bytes = bytes;
        self
    }

    /// Makes an action of the consumer agent expire if no one has decided it in this time. By default it never does.
    pub fn expire_agent_actions_after(mut self, time: Duration) -> Self {
        self.0.agent_actions_last_for = Some(time);
        self
    }

    /// The longest that a call waits for a connection, a lock or an answer of the database: 8 seconds by default.
    ///
    /// A call that has not yet run then gets `ledger_unavailable`, and never runs.
    /// Keep it well under the time that your callers allow a call.
    pub fn max_wait(mut self, max_wait: Duration) -> Self {
        self.0.max_wait = max_wait;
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

    /// Also asks [that function](Self::reconcile_with) when no one retries: off by default.
    ///
    /// It asks within seconds of an operation's becoming uncertain. While the answer is unknown it
    /// waits one [lease](Self::lease), then twice as long each time, up to an hour. One replica
    /// makes each try, and the journal has only the first unknown answer.
    pub fn reconcile_in_background(mut self, is_on: bool) -> Self {
        self.0.reconciles_in_background = is_on;
        self
    }

    /// Whether [`connect`](Self::connect) may create the SQLite file, and create or upgrade the
    /// tables: on by default. Without that, it fails unless they are this release's.
    pub fn migrate(mut self, may_migrate: bool) -> Self {
        self.0.may_migrate = may_migrate;
        self
    }

    /// Opens `sqlite:FILE` or `postgres://…`, and creates or upgrades the ledger's tables.
    ///
    /// The database may be the API's own, and several processes may start
    /// together. A SQLite file is created now if need be, and never again later.
    /// It is put in WAL mode.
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
        if settings.max_wait.is_zero() {
            let message = "a ledger's `max_wait` must be more than zero";
            return Err(Error::new(ErrorKind::Invalid, message));
        }
        if settings.reconciles_in_background && settings.reconciler.is_none() {
            let message =
                "`reconcile_in_background` needs a function to ask: call `reconcile_with` too";
            return Err(Error::new(ErrorKind::Invalid, message));
        }
        let database = Database::open(
            url,
            settings.connections,
            settings.max_wait,
            settings.may_migrate,
        );
        let database = Arc::new(database.await?);
        let shared = Arc::new(Shared {
            batches: Batches::new(database.clone()),
            database,
            settings,
            calls: Arc::default(),
            operations: Default::default(),
            is_serving: AtomicBool::new(false),
            has_local_effects: AtomicBool::new(false),
        });
        tokio::spawn(purge_regularly(Arc::downgrade(&shared)));
        tokio::spawn(reconcile_regularly(
            Arc::downgrade(&shared),
            shared.settings.lease,
        ));
        Ok(Ledger(shared))
    }
}

impl fmt::Debug for LedgerBuilder {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("LedgerBuilder")
            .finish_non_exhaustive()
    }
}
