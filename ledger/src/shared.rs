//! What an open ledger's clones, its layers and its background tasks share.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use futures_util::future::BoxFuture;
use tokio::sync::RwLock;
use toolroute::__private::ledger::definition_of;
use toolroute::Operation;
use toolroute::agent::Action;

use crate::Error;
use crate::record::finding::{Finding, Inquiry, Verdict};
use crate::store::actions;
use crate::store::batch::Batches;
use crate::store::database::{DEFAULT_MAX_WAIT, Database};
use crate::store::draft::Draft;

pub(crate) struct Shared {
    pub database: Arc<Database>,
    pub batches: Arc<Batches>,
    pub settings: Settings,
    /// Each call holds it for reading, so that `close` can wait for them all.
    pub calls: Arc<RwLock<()>>,
    /// Only a server deletes old payloads by itself. An operator's command may not know its retention.
    pub has_layer: AtomicBool,
    /// Whether a layer has local effects, which are then settled in the background.
    pub has_local_effects: AtomicBool,
    /// Whether a layer stores what `redact` names. A finding's response is then stored whole too.
    pub stores_redacted: AtomicBool,
    tools: Mutex<Vec<Operation>>,
}

type Reconciler = Box<dyn Fn(Inquiry) -> BoxFuture<'static, Finding> + Send + Sync>;

pub(crate) struct Settings {
    pub lease: Duration,
    pub retention: Duration,
    pub reconciler: Option<Reconciler>,
    pub max_pending_actions: u64,
    pub max_pending_bytes: u64,
    pub connections: u32,
    pub max_wait: Duration,
    pub reconciles_in_background: bool,
    pub may_migrate: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            lease: Duration::from_secs(30),
            retention: Duration::from_secs(30 * 24 * 3600),
            reconciler: None,
            max_pending_actions: 1000,
            max_pending_bytes: 16 << 20,
            connections: 8,
            max_wait: DEFAULT_MAX_WAIT,
            reconciles_in_background: false,
            may_migrate: true,
        }
    }
}

impl Shared {
    pub(crate) async fn open(url: &str, settings: Settings) -> Result<Arc<Self>, Error> {
        let database = Database::open(
            url,
            settings.connections,
            settings.max_wait,
            settings.may_migrate,
        );
        let database = Arc::new(database.await?);
        Ok(Arc::new(Self {
            batches: Batches::new(database.clone()),
            database,
            settings,
            calls: Arc::default(),
            has_layer: AtomicBool::new(false),
            has_local_effects: AtomicBool::new(false),
            stores_redacted: AtomicBool::new(false),
            tools: Mutex::default(),
        }))
    }

    /// For a task in the background, which must not keep the ledger open.
    pub(crate) fn if_open(shared: &Weak<Self>) -> Option<Arc<Self>> {
        shared
            .upgrade()
            .filter(|shared| !shared.database.is_closed())
    }

    /// The tools of its layers.
    pub(crate) fn tools(&self) -> MutexGuard<'_, Vec<Operation>> {
        self.tools.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn tool(&self, name: &str) -> Option<Operation> {
        self.tools()
            .iter()
            .copied()
            .find(|tool| tool.name() == name)
    }

    /// Whether the API's function may be asked about this operation without an operator's word. A
    /// write that is recorded only because the agent made it is unknown to that function, which
    /// would take the missing effect for proof that there is none.
    pub(crate) fn can_reconcile(&self, operation: &Draft) -> bool {
        let is_unknown = |tool| {
            operation.action_id.is_some() && definition_of(tool).1.ledger_rules().next().is_none()
        };
        self.settings.reconciler.is_some() && !self.tool(&operation.name).is_some_and(is_unknown)
    }

    /// Reads a finding's response into memory, as it is to be stored.
    pub(crate) async fn verdict(
        &self,
        finding: Finding,
        operation_id: &str,
        tool: &str,
    ) -> Verdict {
        finding
            .read(
                operation_id,
                self.tool(tool),
                self.stores_redacted.load(Ordering::Relaxed),
            )
            .await
    }

    /// The action with this id, whoever proposed it.
    pub(crate) async fn action(&self, id: &str) -> Result<Option<Action>, Error> {
        let reading = async {
            let mut snapshot = self.database.snapshot().await?;
            let Some(action) = actions::find(&mut snapshot, id).await? else {
                return Ok(None);
            };
            let tool = self.tool(&action.proposal.operation);
            actions::with_history(&mut snapshot, action, tool.as_slice())
                .await
                .map(Some)
        };
        self.database.limited(reading).await
    }
}

impl std::fmt::Debug for Shared {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Ledger").finish_non_exhaustive()
    }
}
