//! Makes the layer, and sets it up.

use std::collections::HashSet;
use std::fmt;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Once};
use std::time::Duration;

use axum::http::request::Parts;
use axum::response::Response;
use futures_util::future::BoxFuture;
use toolroute::__private::ledger::definition_of;
use toolroute::Operation;
use toolroute::agent::Action;

use super::call::Call;
use super::limits::{RefusalLimit, Waits};
use super::routes::Routes;
use crate::Caller;
use crate::record::response::DEFAULT_STORED_BYTES;
use crate::shared::Shared;

type Check<In, Out> = Arc<dyn Fn(In) -> BoxFuture<'static, Result<Out, Response>> + Send + Sync>;

type ApprovalUrl = Arc<dyn Fn(&Action) -> String + Send + Sync>;

/// A tower layer that enforces a catalog's keys, approvals and `same_effect` on a router. It comes
/// from [`Ledger::layer`](crate::Ledger::layer).
#[derive(Clone)]
#[must_use]
pub struct LedgerLayer {
    pub(super) shared: Arc<Shared>,
    pub(super) tools: Arc<[Operation]>,
    pub(super) routes: Arc<Routes>,
    pub(super) identify: Check<Parts, Caller>,
    pub(super) authorize: Check<Call, ()>,
    pub(super) approval_url: Option<ApprovalUrl>,
    pub(super) actions_last_for: Duration,
    pub(super) refusals_stand_for: Duration,
    pub(super) records_writes: bool,
    pub(super) admits_keyless: bool,
    pub(super) requires_stated_rejection: bool,
    pub(super) stores_redacted: bool,
    pub(super) stored_bytes: usize,
    pub(super) refusal_limit: Arc<RefusalLimit>,
    pub(super) waits: Arc<Waits>,
    pub(super) local_effects: Arc<HashSet<String>>,
    /// axum applies a layer to each route in turn.
    warning: Arc<Once>,
}

impl LedgerLayer {
    pub(crate) fn new(
        shared: Arc<Shared>,
        tools: &[Operation],
        identify: Check<Parts, Caller>,
        authorize: Check<Call, ()>,
    ) -> Self {
        shared.has_layer.store(true, Ordering::Relaxed);
        shared.tools().extend(tools);
        Self {
            shared,
            tools: tools.into(),
            routes: Arc::new(Routes::new(tools)),
            identify,
            authorize,
            approval_url: None,
            records_writes: false,
            waits: Arc::default(),
            actions_last_for: Duration::from_secs(24 * 3600),
            refusals_stand_for: Duration::from_secs(3600),
            admits_keyless: false,
            requires_stated_rejection: true,
            stores_redacted: false,
            stored_bytes: DEFAULT_STORED_BYTES,
            refusal_limit: Arc::new(RefusalLimit::new(1000)),
            local_effects: Arc::default(),
            warning: Arc::new(Once::new()),
        }
    }

    /// Gives the address of the page on which a person decides an action.
    ///
    /// With or without this, no call that needs approval runs without a grant, whether it comes by
    /// REST, MCP or the agent. It becomes an [`Action`], and gets 403 `approval_required` with the address that
    /// `approval_url` gives. That is your page: it must authenticate its visitor, show the
    /// action, and call [`Actions::grant`](crate::approvals::Actions::grant). The address must be
    /// absolute, and hold no credential. The caller then repeats its call, which runs once.
    ///
    /// ```
    /// # fn example(layer: toolroute_ledger::LedgerLayer) -> toolroute_ledger::LedgerLayer {
    /// layer.enforce_approval(|action| format!("https://app.example.com/approvals/{}", action.id()))
    /// # }
    /// ```
    ///
    /// On a route that has such a tool, a request that fits no tool is refused.
    /// `identify` can [exempt a caller](Caller::exempt_from_approval).
    pub fn enforce_approval(
        self,
        approval_url: impl Fn(&Action) -> String + Send + Sync + 'static,
    ) -> Self {
        Self {
            approval_url: Some(Arc::new(approval_url)),
            ..self
        }
    }

    /// How long an action can wait for a decision: a day by default.
    pub fn expire_actions_after(self, time: Duration) -> Self {
        Self {
            actions_last_for: time,
            ..self
        }
    }

    /// For how long after a person's refusal the same call gets `approval_refused`, and does not
    /// become a new action: an hour by default.
    pub fn keep_refusals_for(self, time: Duration) -> Self {
        Self {
            refusals_stand_for: time,
            ..self
        }
    }

    /// Records each call of the catalog that is not a `read`, also if its tool has no key.
    ///
    /// Such a call is an operation of its own, and is never replayed. `identify` must know its
    /// caller, and `authorize` is not asked. Like any other, it does not run while the ledger is
    /// unavailable, and is uncertain after a crash or a 5xx.
    pub fn record_all_writes(self, records_writes: bool) -> Self {
        Self {
            records_writes,
            ..self
        }
    }

    /// Names the tools whose handlers have no effect until they call [`Attempt::commit`](crate::Attempt::commit).
    ///
    /// The ledger then settles each of their uncertain attempts by itself: at a retry, or within
    /// seconds of its lease's end. It takes an attempt that did not reach that call for one that
    /// did nothing, and lets a retry run. Once a handler has succeeded without that call, the ledger
    /// no longer concludes this for its tool.
    pub fn local_effects<'a>(mut self, names: impl IntoIterator<Item = &'a str>) -> Self {
        for name in names {
            if !self.tools.iter().any(|tool| tool.name() == name) {
                tracing::warn!(name, "`local_effects` names a tool that the catalog lacks");
            }
            Arc::make_mut(&mut self.local_effects).insert(name.to_owned());
            self.shared.has_local_effects.store(true, Ordering::Relaxed);
        }
        self
    }

    /// Runs a request that has no key, in place of answering 400: for an existing API's clients.
    ///
    /// Each such request is an operation of its own. It is audited, and a repeat acts again.
    pub fn admit_keyless(self, admits_keyless: bool) -> Self {
        Self {
            admits_keyless,
            ..self
        }
    }

    /// Whether a key is freed only when the handler's response states
    /// [`Outcome::Rejected`](toolroute::Outcome::Rejected): on by default.
    ///
    /// A handler may act, and then relay a provider's 401, 403 or 429, so such an answer makes its
    /// operation uncertain. With `false` it frees the key, unless the handler attached a reference or
    /// evidence to its [`Attempt`](crate::Attempt). What `identify` or `authorize` refuses leaves
    /// the key usable in either case.
    pub fn require_stated_rejection(self, requires_stated_rejection: bool) -> Self {
        Self {
            requires_stated_rejection,
            ..self
        }
    }

    /// Stores the members that the catalog's `redact` names, so that a REST replay has them.
    ///
    /// They are often secrets, so by default they are not stored. The audit never shows them.
    pub fn store_redacted(self, stores_redacted: bool) -> Self {
        self.shared
            .stores_redacted
            .store(stores_redacted, Ordering::Relaxed);
        Self {
            stores_redacted,
            ..self
        }
    }

    /// The largest response body that is stored: 1 MiB by default.
    ///
    /// A larger one reaches the first caller whole. Repeats get its status, and `response_not_stored`.
    pub fn max_stored_bytes(self, stored_bytes: usize) -> Self {
        Self {
            stored_bytes,
            ..self
        }
    }

    /// How many refused calls of one credential this process records in an hour: 1,000 by default.
    ///
    /// The journal only grows, and a caller needs no permission to be refused. Past the
    /// limit a call is refused as before, and a warning is logged in place of its record.
    pub fn max_recorded_refusals(self, per_hour: u32) -> Self {
        Self {
            refusal_limit: Arc::new(RefusalLimit::new(per_hour)),
            ..self
        }
    }

    pub(super) fn warn_if_approval_has_no_page(&self) {
        self.warning.call_once(|| {
            let guarded = self.tools.iter().find(|&&tool| definition_of(tool).1.approval.needs_ledger());
            if let Some(tool) = guarded.filter(|_| self.approval_url.is_none()) {
                tracing::warn!(
                    tool = tool.name(),
                    "calls that need approval wait for a person, and their refusal has no address to send one to: give it with `LedgerLayer::enforce_approval`. \
                     If the client's own prompt asks, write `approval: client` in the catalog. For a caller who needs no approval, use `Caller::exempt_from_approval`"
                );
            }
        });
    }
}

impl fmt::Debug for LedgerLayer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("LedgerLayer")
            .finish_non_exhaustive()
    }
}
