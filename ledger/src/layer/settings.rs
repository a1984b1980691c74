//! Makes the layer, and sets it up.

use std::collections::HashSet;
use std::fmt;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Once};
use std::time::Duration;

use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use futures_util::future::BoxFuture;
use futures_util::{FutureExt, TryFutureExt};
use toolroute::Operation;
use toolroute::agent::Action;

use super::call::Call;
use super::refusal_limit::RefusalLimit;
use super::routes::Routes;
use crate::store::DEFAULT_STORED_BYTES;
use crate::{Caller, Ledger};

type Check<In, Out> = Arc<dyn Fn(In) -> BoxFuture<'static, Result<Out, Response>> + Send + Sync>;

type ApprovalUrl = Arc<dyn Fn(&Action) -> String + Send + Sync>;

/// A tower layer that makes each key on a router's keyed routes act at most once. It comes from [`Ledger::layer`].
#[derive(Clone)]
#[must_use]
pub struct LedgerLayer {
    pub(super) ledger: Ledger,
    pub(super) operations: Arc<[Operation]>,
    pub(super) routes: Arc<Routes>,
    pub(super) identify: Check<Parts, Caller>,
    pub(super) authorize: Check<Call, ()>,
    /// Set if approval is enforced.
    pub(super) approval_url: Option<ApprovalUrl>,
    pub(super) actions_last_for: Duration,
    pub(super) refusals_stand_for: Duration,
    pub(super) admits_keyless: bool,
    pub(super) requires_stated_rejection: bool,
    pub(super) stores_redacted: bool,
    pub(super) stored_bytes: usize,
    pub(super) refusal_limit: Arc<RefusalLimit>,
    pub(super) local_effects: Arc<HashSet<String>>,
    /// axum applies a layer to each route in turn.
    warning: Arc<Once>,
}

impl Ledger {
    /// A layer for each of `operations` that has `idempotency: key` with the key in a header.
    /// Other requests pass through untouched, unless it [enforces approval](LedgerLayer::enforce_approval)
    /// or [records all writes](LedgerLayer::record_all_writes).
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
        self.mark_serving();
        self.operations().extend(operations);
        LedgerLayer {
            ledger: self.clone(),
            operations: operations.into(),
            routes: Arc::new(Routes::new(operations)),
            identify: Arc::new(move |parts| {
                identify(parts).map_err(Unknown::into_response).boxed()
            }),
            authorize: Arc::new(move |call| {
                authorize(call).map_err(Forbidden::into_response).boxed()
            }),
            approval_url: None,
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
}

impl LedgerLayer {
    /// Lets no call that needs approval run without a person's grant, whether it comes by REST, MCP or the agent.
    ///
    /// Such a call becomes an [`Action`], and gets 403 `approval_required` with the address that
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
    /// On a route that has such an operation, a request that fits no operation is refused.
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

    /// How long an action that this layer makes can wait for a decision: a day by default.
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

    /// Records each call of the catalog that is not a `read`, also if its operation has no key.
    ///
    /// Such a call is an operation of its own, and is never replayed. `identify` must know its
    /// caller, and `authorize` is not asked. Like any other, it does not run while the ledger is
    /// unavailable, and is uncertain after a crash or a 5xx.
    pub fn record_all_writes(self, records_writes: bool) -> Self {
        Self {
            routes: Arc::new(self.routes.recording_writes(records_writes)),
            ..self
        }
    }

    /// Names the operations whose handlers have no effect until they call [`Attempt::commit`](crate::Attempt::commit).
    ///
    /// The ledger then settles each of their uncertain attempts by itself: at a retry, or within
    /// seconds of its lease's end. It takes an attempt that did not reach that call for one that
    /// did nothing, and lets a retry run.
    pub fn local_effects<'a>(mut self, names: impl IntoIterator<Item = &'a str>) -> Self {
        for name in names {
            if !self
                .routes
                .operations()
                .any(|operation| operation.name() == name)
            {
                tracing::warn!(
                    name,
                    "`local_effects` names an operation that the catalog lacks"
                );
            }
            Arc::make_mut(&mut self.local_effects).insert(name.to_owned());
            (self.ledger.0.has_local_effects).store(true, Ordering::Relaxed);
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

    /// Frees a key only when the handler's response states [`Outcome::Rejected`](toolroute::Outcome::Rejected).
    /// This is recommended.
    ///
    /// By default a bare 401, 403 or 429 frees the key too, unless the handler attached a reference
    /// or evidence to its [`Attempt`](crate::Attempt). That is wrong for a handler that acts and then
    /// relays a provider's 429. With this setting, such an answer makes the operation uncertain.
    /// What `identify` or `authorize` refuses leaves the key usable in either case.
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
            let unguarded = (self.routes.operations()).find(|&operation| toolroute::__private::definition_of(operation).1.approval.needs_ledger());
            if let Some(operation) = unguarded.filter(|_| self.approval_url.is_none()) {
                tracing::warn!(
                    operation = operation.name(),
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
