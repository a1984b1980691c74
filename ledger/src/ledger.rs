//! An open ledger, and the builder that opens one. Each method hands its work to the folder that has it.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use axum::http::request::Parts;
use axum::response::IntoResponse;
use futures_util::{FutureExt, TryFutureExt};
use toolroute::__private::ledger::{ActionStore, Debt, StoreFuture};
use toolroute::Operation;
use toolroute::agent::Action;

use crate::approvals::Actions;
use crate::audit::{Audit, Page, Query};
use crate::changes::Change;
use crate::settle::{background, reconcile};
use crate::shared::{Settings, Shared};
use crate::store::{backlog, calls, feed, retention};
use crate::{Call, Caller, Error, ErrorKind, Finding, Inquiry, LedgerLayer, State};

/// How often a waiting reader of the feed looks, since any replica may write.
const POLL: Duration = Duration::from_millis(250);

/// The database that remembers an API's keyed operations, so that each key acts at most once.
///
/// Open it with [`connect`](Self::connect), and add its [`layer`](Self::layer) to the API's
/// router, as the [crate's example](crate) does. Clones share one set of connections.
#[derive(Clone)]
pub struct Ledger(pub(crate) Arc<Shared>);

impl Ledger {
    /// Opens a ledger with the default settings. See [`LedgerBuilder::connect`].
    pub async fn connect(url: &str) -> Result<Self, Error> {
        Self::builder().connect(url).await
    }

    /// Starts from the default settings.
    pub fn builder() -> LedgerBuilder {
        LedgerBuilder(Settings::default())
    }

    /// A layer that enforces the `idempotency: key`, `approval` and `same_effect` of `operations`,
    /// and records each write of the consumer agent. Other requests pass through untouched, unless
    /// it [records all writes](LedgerLayer::record_all_writes).
    ///
    /// - `identify` says who calls. What it refuses is not recorded, since it belongs to no tenant.
    /// - `authorize` must make the permission check that the handler makes. It
    ///   runs before any replay, conflict or reconciliation, and what it refuses
    ///   is recorded as rejected. Leave out what the first call uses up, such as a quota.
    ///
    /// Add it with `Router::layer`, inside authentication and any `DefaultBodyLimit`,
    /// on the router that `catalog::tools` is given. See the [crate's example](crate).
    pub fn layer<I, Identified, Unknown, A, Authorized, Forbidden>(
        &self,
        operations: &[Operation],
        identify: I,
        authorize: A,
    ) -> LedgerLayer
    where
        I: Fn(Parts) -> Identified + Send + Sync + 'static,
        Identified: Future<Output = Result<Caller, Unknown>> + Send + 'static,
        Unknown: IntoResponse + 'static,
        A: Fn(Call) -> Authorized + Send + Sync + 'static,
        Authorized: Future<Output = Result<(), Forbidden>> + Send + 'static,
        Forbidden: IntoResponse + 'static,
    {
        LedgerLayer::new(
            self.0.clone(),
            operations,
            Arc::new(move |parts| identify(parts).map_err(Unknown::into_response).boxed()),
            Arc::new(move |call| authorize(call).map_err(Forbidden::into_response).boxed()),
        )
    }

    /// One tenant's actions, for its people to read and decide.
    pub fn actions(&self, tenant: impl Into<String>) -> Actions {
        Actions {
            shared: self.0.clone(),
            tenant: tenant.into(),
        }
    }

    /// One tenant's records.
    pub fn audit(&self, tenant: impl Into<String>) -> Audit {
        Audit {
            shared: self.0.clone(),
            tenant: Some(tenant.into()),
        }
    }

    /// Every tenant's records, for the API's operator. A key or a task can be found only within one tenant.
    pub fn audit_all_tenants(&self) -> Audit {
        Audit {
            shared: self.0.clone(),
            tenant: None,
        }
    }

    /// A page of every tenant's uncertain operations, for the API's operator.
    /// `cursor` is the [`Page::next_cursor`] of the page before.
    pub async fn uncertain(&self, cursor: Option<&str>) -> Result<Page, Error> {
        let query = cursor
            .into_iter()
            .fold(Query::new().state(State::Uncertain), Query::cursor);
        self.audit_all_tenants().list(&query).await
    }

    /// Asks the API's function about an uncertain operation, records the finding, and gives the new state.
    ///
    /// `operator` is the id of whoever asks, whom the API has authorized. An
    /// operation in any other state is an [`ErrorKind::Conflict`].
    pub async fn reconcile(
        &self,
        tenant: &str,
        operation_id: &str,
        operator: &str,
    ) -> Result<State, Error> {
        let inquiry = reconcile::inquiry(&self.0, tenant, operation_id, operator).await?;
        reconcile::reconcile(&self.0, &inquiry, Some(operator)).await
    }

    /// Records an operator's decision on an uncertain operation, and gives the new state.
    ///
    /// It runs nothing. `operator` is the id of whoever decided, whom the API
    /// has authorized. An operation in any other state is an [`ErrorKind::Conflict`], and so is
    /// a decision that a [local effect](crate::Attempt::commit)'s own record contradicts.
    pub async fn decide(
        &self,
        tenant: &str,
        operation_id: &str,
        operator: &str,
        finding: Finding,
    ) -> Result<State, Error> {
        let inquiry = reconcile::inquiry(&self.0, tenant, operation_id, operator).await?;
        reconcile::decide(&self.0, &inquiry, operator, finding).await
    }

    /// Up to 500 changes of all tenants that come after the cursor `after`, oldest first. The cursor 0
    /// gives the oldest that are kept.
    ///
    /// It also records what has expired since the last look.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Conflict`] for a cursor beyond the feed's end, as after an older backup was
    /// restored, and for one whose next changes [retention](Self::purge) has deleted.
    pub async fn changes(&self, after: i64) -> Result<Vec<Change>, Error> {
        background::expire_leases(&self.0).await?;
        backlog::expire_actions(&self.0.database).await?;
        feed::after(&self.0.database, after).await
    }

    /// Like [`changes`](Self::changes), but waits until there is at least one. It is safe to cancel.
    ///
    /// It also waits while the database fails, and logs that. So an error means that the cursor is
    /// wrong, or that the ledger is closed.
    pub async fn wait_for_changes(&self, after: i64) -> Result<Vec<Change>, Error> {
        loop {
            match self.changes(after).await {
                Ok(changes) if changes.is_empty() => tokio::time::sleep(POLL).await,
                Err(error)
                    if error.kind() == ErrorKind::Database && !self.0.database.is_closed() =>
                {
                    tracing::warn!(%error, "the feed could not be read, and will be tried again");
                    tokio::time::sleep(POLL * 4).await;
                }
                result => return result,
            }
        }
    }

    /// Sets how long a tenant's payloads are kept, those already stored too.
    /// `None` returns to the ledger's default.
    pub async fn set_retention(
        &self,
        tenant: &str,
        retention: Option<Duration>,
    ) -> Result<(), Error> {
        retention::set(&self.0.database, tenant, retention).await
    }

    /// The tenants that have a retention of their own, by name.
    pub async fn retentions(&self) -> Result<Vec<(String, Duration)>, Error> {
        retention::list(&self.0.database).await
    }

    /// Deletes the payloads that are past their retention, and says how many. Those of an operation
    /// that is still running or uncertain are kept. It also deletes the feed's changes that are older
    /// than the ledger's [retention](LedgerBuilder::retention), and at least a day old.
    ///
    /// A ledger that has a [layer](Self::layer) does this by itself a minute after it opens, and then every hour.
    pub async fn purge(&self) -> Result<u64, Error> {
        retention::purge(&self.0.database, self.0.settings.retention).await
    }

    /// Sets the gauges of pending actions and uncertain operations, over all tenants. Call it before each scrape.
    ///
    /// It reads only the rows that wait. Each replica reports the same values, so take their maximum.
    ///
    /// | Gauge | Is |
    /// |---|---|
    /// | `toolroute_pending_actions` | the number of actions that wait for a decision |
    /// | `toolroute_oldest_pending_action_seconds` | the age of the oldest, or 0 |
    /// | `toolroute_uncertain_operations` | the number of uncertain operations |
    /// | `toolroute_oldest_uncertain_operation_seconds` | the age of the oldest, or 0 |
    #[cfg(feature = "metrics")]
    pub async fn update_metrics(&self) -> Result<(), Error> {
        let backlog = self.audit_all_tenants().backlog().await?;
        crate::audit::gauges::set(&backlog, self.0.database.now().await?);
        Ok(())
    }

    /// Waits for the calls in flight, then closes the connections.
    ///
    /// Call it before the process exits: a handler whose client has left is
    /// unknown to the server's own graceful shutdown, and would end uncertain.
    pub async fn close(&self) {
        let _idle = self.0.calls.write().await;
        self.0.database.close().await;
    }
}

impl ActionStore for Ledger {
    fn read<'a>(&'a self, id: &'a str) -> StoreFuture<'a, Option<Action>> {
        Box::pin(self.0.action(id).err_into())
    }

    fn settle<'a>(&'a self, debt: &'a Debt) -> StoreFuture<'a, ()> {
        Box::pin(calls::settle(&self.0.database, debt).err_into())
    }
}

impl fmt::Debug for Ledger {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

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
pub struct LedgerBuilder(Settings);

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
        self.0.max_pending_actions = actions;
        self
    }

    /// How large one principal's pending actions may be together, as they are stored: 16 MiB by default.
    pub fn max_pending_bytes(mut self, bytes: u64) -> Self {
        self.0.max_pending_bytes = bytes;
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
    /// Only its owner can read it, and it is put in WAL mode.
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
        let shared = Shared::open(url, settings).await?;
        background::start(&shared);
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
