//! A catalog's tools on an API's router, and narrower views of them.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use toolroute_model::definition::{CatalogDefinition, OperationDefinition};
use toolroute_model::publish::MODEL_RESULT_BYTES;
use toolroute_model::words;

use super::authentication::Method;
use super::identity::{Forwarding, Identity, Standing};
use super::in_flight::InFlight;
use super::invocation::{CallContext, Channel};
use super::ledger::Errand;
use super::limits::{Budget, Limits};
use super::progress::Progress;
use super::result::content::Wanted;
#[cfg(feature = "search")]
use super::search::{Directory, is_reserved};
use super::setup_error::SetupError;
use crate::generated::dispatch::{Caller, Denial};
use crate::{Operation, Route};

/// A catalog's operations, ready to run through the API's own router.
///
/// Get it from `catalog::tools(api, state).await`, and serve it with
/// [`Mcp`](crate::Mcp). Clones and narrower views share its limits.
///
/// ```
/// # fn mount(api: axum::Router, tools: toolroute::Tools) -> Result<axum::Router, toolroute::SetupError> {
/// use toolroute::Mcp;
///
/// let app = Mcp::for_models(tools.read_only()).mount("/mcp/read-only", api);
/// let app = Mcp::for_models(tools.groups(["billing"])?).mount("/mcp/billing", app);
/// let app = Mcp::for_models(tools).mount("/mcp", app);
/// # Ok(app) }
/// ```
#[derive(Clone)]
pub struct Tools(Arc<View>);

#[derive(Clone)]
struct View {
    shared: Arc<Shared>,
    /// The position in the catalog of each operation in this view, in order.
    indices: Vec<usize>,
    /// The same with their names, sorted by [`sort_key`].
    by_name: Vec<(&'static str, usize)>,
    /// Whether a model makes its calls and reads its results.
    is_for_models: bool,
    /// Present in a searchable view.
    #[cfg(feature = "search")]
    directory: Option<Arc<Directory>>,
}

/// What all views of one catalog have in common.
pub(super) struct Shared {
    pub catalog: &'static CatalogDefinition,
    pub operations: &'static [Operation],
    pub router: Router,
    /// The same router with the guard on it, for calls whose arguments could steer them.
    pub guarded_router: Router,
    pub authentication: Method,
    pub forwarding: Forwarding,
    pub limits: Limits,
    /// What the handler check could not judge, if the catalog has it on.
    #[cfg_attr(not(feature = "testing"), expect(dead_code))]
    pub checked: Option<crate::handlers::Checked>,
    #[cfg_attr(not(feature = "testing"), expect(dead_code))]
    pub handlers: Vec<crate::handlers::record::signature::Handler>,
    /// For each operation that the ledger's layer does not always see, a route on which it does not.
    #[cfg_attr(not(feature = "agent"), expect(dead_code))]
    pub unwatched: HashMap<&'static str, Route>,
    pub in_flight: Arc<InFlight>,
    pub waiting: Arc<InFlight>,
}

/// A caller and its view, kept for the further calls of a job or of a tool with `calls`.
#[derive(Clone)]
pub(crate) struct Origin {
    pub(super) tools: Tools,
    pub(super) identity: Identity,
    pub(super) channel: Channel,
    pub(super) context: CallContext,
}

impl Origin {
    pub(crate) fn of(
        tools: &Tools,
        identity: &Identity,
        channel: Channel,
        context: &CallContext,
    ) -> Self {
        let mut identity = identity.clone();
        // These belong to the first call alone.
        identity.standing = Standing::default();
        identity.extensions.remove::<Errand>();
        identity.extensions.remove::<Progress>();
        Self {
            tools: tools.clone(),
            identity,
            channel,
            context: context.clone(),
        }
    }
}

/// The length comes first, because it settles most comparisons without reading the name.
fn sort_key(name: &str) -> (usize, &str) {
    (name.len(), name)
}

impl View {
    fn new(shared: Arc<Shared>, indices: Vec<usize>, is_for_models: bool) -> Self {
        let named = |&index: &usize| (shared.operations[index].name(), index);
        let mut by_name: Vec<_> = indices.iter().map(named).collect();
        by_name.sort_unstable_by_key(|&(name, _)| sort_key(name));
        Self {
            shared,
            indices,
            by_name,
            is_for_models,
            #[cfg(feature = "search")]
            directory: None,
        }
    }
}

impl Tools {
    pub(super) fn new(shared: Shared) -> Self {
        let is_listed = |&index: &usize| !shared.operations[index].0.definition().is_unlisted;
        let indices = (0..shared.operations.len()).filter(is_listed).collect();
        Self(View::new(Arc::new(shared), indices, false).into())
    }

    fn narrow(&self, keep: impl Fn(Operation) -> bool) -> Self {
        let kept = || self.indexed().filter(|&(_, operation)| keep(operation));
        let indices = kept().map(|(index, _)| index).collect();
        let view = View::new(Arc::clone(&self.0.shared), indices, self.0.is_for_models);
        let narrower = Self(view.into());
        #[cfg(feature = "search")]
        if let Some(directory) = self.directory() {
            return narrower.with_directory(directory.narrowed(&self.catalog().types, kept()));
        }
        narrower
    }

    /// The same view, with results that a model's host can show, and patience with the arguments that it sends.
    pub(crate) fn for_models(&self) -> Self {
        let mut view = View::clone(&self.0);
        view.is_for_models = true;
        Self(view.into())
    }

    #[cfg(feature = "search")]
    pub(super) fn with_directory(&self, directory: Directory) -> Self {
        let mut view = View::clone(&self.0);
        view.directory = Some(directory.into());
        Self(view.into())
    }

    #[cfg(feature = "search")]
    pub(super) fn directory(&self) -> Option<&Directory> {
        self.0.directory.as_deref()
    }

    pub(crate) fn is_for_models(&self) -> bool {
        self.0.is_for_models
    }

    /// The budget of a result for which the catalog has `stated` one, or none.
    pub(super) fn result_budget(&self, stated: Option<u64>) -> Option<usize> {
        let stated = stated.map(|bytes| usize::try_from(bytes).unwrap_or(usize::MAX));
        stated.or(self.is_for_models().then_some(MODEL_RESULT_BYTES))
    }

    /// What a call of `operation` may be shown in this view.
    pub(super) fn wanted(&self, operation: Operation) -> Wanted {
        Wanted {
            result_bytes: self.result_budget(operation.0.definition().max_result_bytes),
            is_for_models: self.is_for_models(),
            ..Wanted::default()
        }
    }

    pub(super) fn shared(&self) -> &Shared {
        &self.0.shared
    }

    /// A view with only the `read` operations. The others cannot be listed or called.
    #[must_use]
    pub fn read_only(&self) -> Self {
        self.narrow(Operation::is_read)
    }

    /// A view with only the operations of these `group`s. The others cannot be listed or called.
    ///
    /// # Errors
    ///
    /// If no operation of the catalog has one of the groups.
    pub fn groups<G: AsRef<str>>(
        &self,
        groups: impl IntoIterator<Item = G>,
    ) -> Result<Self, SetupError> {
        let groups: Vec<G> = groups.into_iter().collect();
        let known = || {
            self.0
                .shared
                .operations
                .iter()
                .filter_map(|operation| operation.group())
        };
        if let Some(unknown) = groups
            .iter()
            .map(AsRef::as_ref)
            .find(|&group| known().all(|known| known != group))
        {
            let hint =
                words::closest(unknown, known()).map(|near| format!("; did you mean `{near}`?"));
            return Err(SetupError::new(format!(
                "no operation has `group: {unknown}`{}",
                hint.unwrap_or_default()
            )));
        }
        Ok(self.narrow(|operation| {
            groups
                .iter()
                .any(|group| Some(group.as_ref()) == operation.group())
        }))
    }

    /// The operations in this view, in the catalog's order.
    pub fn operations(&self) -> impl Iterator<Item = Operation> {
        self.indexed().map(|(_, operation)| operation)
    }

    /// Waits until no call is running, in any view.
    ///
    /// A call that is not `read` outlives a client that leaves, so the server's
    /// graceful shutdown does not wait for it. Await this after the server stops.
    pub async fn drain(&self) {
        self.0.shared.in_flight.drain().await;
    }

    #[cfg(feature = "testing")]
    pub(crate) fn checked(&self) -> Option<&crate::handlers::Checked> {
        self.0.shared.checked.as_ref()
    }

    #[cfg(feature = "testing")]
    pub(crate) fn handlers(&self) -> &[crate::handlers::record::signature::Handler] {
        &self.0.shared.handlers
    }

    pub(crate) fn catalog(&self) -> &'static CatalogDefinition {
        self.0.shared.catalog
    }

    /// A route of `operation` that lacks the ledger's layer, if one does.
    #[cfg(feature = "agent")]
    pub(crate) fn route_without_ledger(&self, operation: Operation) -> Option<Route> {
        self.0.shared.unwatched.get(operation.name()).copied()
    }

    /// What one call may take.
    pub(crate) fn budget(&self) -> Budget {
        let limits = &self.shared().limits;
        Budget {
            time: limits.call_time,
            wait: Duration::MAX,
            response_bytes: limits.response_bytes,
            is_spent: false,
        }
    }

    /// The path that `authenticate` names in `catalog!`.
    pub(crate) fn authenticating_path(&self) -> Option<&'static str> {
        self.shared().authentication.path()
    }

    /// Each operation of this view, with its position in the catalog.
    pub(super) fn indexed(&self) -> impl Iterator<Item = (usize, Operation)> {
        (self.0.indices.iter()).map(|&index| (index, self.0.shared.operations[index]))
    }

    /// The operation called `name`, and what it does for `caller`.
    pub(crate) fn find(
        &self,
        name: &str,
        caller: &dyn Caller,
    ) -> Option<(Operation, Result<Route, Denial>)> {
        let by_name = &self.0.by_name;
        let found = by_name.binary_search_by_key(&sort_key(name), |&(name, _)| sort_key(name));
        let (_, index) = by_name[found.ok()?];
        let operation = self.0.shared.operations[index];
        Some((operation, caller.route(index)?))
    }

    /// As [`find`](Self::find), for any operation of the catalog. No caller may choose what runs by this.
    pub(super) fn find_in_catalog(
        &self,
        name: &str,
        caller: &dyn Caller,
    ) -> Option<(Operation, Result<Route, Denial>)> {
        let operations = self.0.shared.operations;
        let index = operations
            .iter()
            .position(|operation| operation.name() == name)?;
        Some((operations[index], caller.route(index)?))
    }

    /// Whether a client of this view can be given a task.
    pub(crate) fn has_jobs(&self) -> bool {
        self.operations()
            .any(|operation| !operation.0.definition().waits_for.is_empty())
    }

    /// Whether `name` is an operation of this view, or a tool that the view adds.
    #[cfg(feature = "rmcp")]
    pub(crate) fn has_tool(&self, name: &str) -> bool {
        #[cfg(feature = "search")]
        if self
            .directory()
            .is_some_and(|directory| directory.adds_tool(name))
        {
            return true;
        }
        self.operations().any(|operation| operation.name() == name)
    }

    /// The tools that `caller`'s scope is shown.
    pub(crate) fn listed(&self, caller: &dyn Caller) -> Vec<Cow<'static, OperationDefinition>> {
        #[cfg(feature = "search")]
        if let Some(directory) = self.directory() {
            return directory.listing(caller);
        }
        self.indexed()
            .filter(|&(index, _)| matches!(caller.route(index), Some(Ok(_))))
            .map(|(_, operation)| Cow::Borrowed(operation.0.definition()))
            .collect()
    }
}

#[cfg(feature = "search")]
impl Tools {
    /// A view whose list stays under 4 KB, however many operations it has. It needs the feature `search`.
    ///
    /// It lists `search_tools`, which finds operations by their words, and those of
    /// `call_read_tool`, `call_write_tool` and `call_destructive_tool` that it needs. Each calls an
    /// operation of its own kind by name. An operation that needs approval stays listed, and is
    /// called only directly.
    ///
    /// This builds the index, so call it once, at start-up.
    ///
    /// The ranking is BM25, with these weights:
    ///
    /// | Where a word is | Weight |
    /// |---|--:|
    /// | the name; `title` and `keywords` | 3 |
    /// | `description` | 1 |
    /// | `group`, the route's path, and arguments' names | 0.5 |
    /// | arguments' descriptions and `enum` values | 0.25 |
    ///
    /// - Case and accents do not matter. English words are stemmed, and words such as "the" are dropped.
    ///   Other languages are not stemmed.
    /// - Chinese, Japanese, Korean, Thai and other text without spaces is matched by characters and pairs of characters.
    /// - A longer or shorter form of a word (`repo`, `repository`) counts half. So does a synonym of the
    ///   verbs create, get, update, delete and search.
    /// - If the best match needs an id, as `/customers/{id}/invoices` does, then a matching tool that
    ///   searches or lists customers moves up behind it.
    /// - A tool whose name the query spells out comes first.
    ///
    /// The agent's search results have no `operation_key`, and a write through a call tool is an action
    /// of the real tool. The test kit's `Parity` needs an endpoint that lists its tools, so do not point it at this view.
    ///
    /// ```
    /// # fn mount(api: axum::Router, tools: toolroute::Tools) -> axum::Router {
    /// use toolroute::Mcp;
    ///
    /// let app = Mcp::for_models(tools.searchable()).mount("/mcp", api);
    /// Mcp::for_models(tools.read_only().searchable()).mount("/mcp/read-only", app)
    /// # }
    /// ```
    #[must_use]
    pub fn searchable(&self) -> Self {
        self.searchable_listing(std::collections::HashSet::new())
    }

    /// Like [`searchable`](Self::searchable), but the operations with these names stay listed too.
    ///
    /// # Errors
    ///
    /// If this view has no operation with one of the names, or the view's own tools use that name.
    pub fn searchable_with<N: AsRef<str>>(
        &self,
        listed: impl IntoIterator<Item = N>,
    ) -> Result<Self, SetupError> {
        let names = || self.operations().map(Operation::name);
        let find = |wanted: &str| match names().find(|name| *name == wanted) {
            Some(name) if is_reserved(name) => Err(format!(
                "`{name}` cannot stay listed, because a searchable view's own tool has that name"
            )),
            Some(name) => Ok(name),
            None => {
                let hint =
                    words::closest(wanted, names()).map(|near| format!("; did you mean `{near}`?"));
                Err(format!(
                    "this view has no operation `{wanted}`{}",
                    hint.unwrap_or_default()
                ))
            }
        };
        let chosen: Result<_, _> = listed.into_iter().map(|name| find(name.as_ref())).collect();
        Ok(self.searchable_listing(chosen.map_err(SetupError::new)?))
    }

    fn searchable_listing(&self, chosen: std::collections::HashSet<&'static str>) -> Self {
        self.with_directory(Directory::new(
            &self.catalog().types,
            self.indexed(),
            chosen,
        ))
    }
}

impl fmt::Debug for Tools {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Tools")
            .field("catalog", &self.catalog().name)
            .finish_non_exhaustive()
    }
}
