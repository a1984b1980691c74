//! Refuses to start if a rule of the catalog needs the ledger, and no ledger's layer would enforce it.

use std::collections::HashMap;

use toolroute_model::words;

use super::route_check::Mounted;
use crate::{Operation, Route};

/// The lines that put the ledger's layer on a router, and the setting for one that cannot be seen.
pub(crate) const ADD_THE_LAYER: &str = "\
help: add the crate `toolroute-ledger`, and its layer after the routes and before your authentication:
    let ledger = toolroute_ledger::Ledger::connect(\"sqlite:ledger.db\").await?;
    let api = routes.layer(ledger.layer(catalog::OPERATIONS, identify, authorize)).layer(authentication);
    let tools = catalog::tools(api.clone(), state).await?;
help: if the layer is there, but behind a `Buffer` or in `Handler::layer`, where start-up cannot see it, \
add `.vouch_for_ledger()` to `catalog::tools(…)`";

/// What start-up has found of the ledger on each route.
#[derive(Default)]
pub(in crate::call) struct LedgerCoverage {
    is_vouched_for: bool,
    /// The operations that have a route with no layer of this catalog's.
    gaps: Vec<Gap>,
    /// The routes that need the ledger, and on which a request could pass it with another method.
    open_routes: Vec<(Operation, Route)>,
}

struct Gap {
    operation: Operation,
    route: Route,
    has_other_ledger: bool,
}

impl LedgerCoverage {
    pub fn new(is_vouched_for: bool) -> Self {
        Self {
            is_vouched_for,
            ..Self::default()
        }
    }

    pub fn add(&mut self, operation: Operation, route: Route, mounted: &Mounted) {
        let is_watched = (mounted.ledgers.iter()).any(|watched| watched.contains(&operation));
        if !is_watched && !self.is_vouched_for {
            self.gaps.push(Gap {
                operation,
                route,
                has_other_ledger: !mounted.ledgers.is_empty(),
            });
        }
        if mounted.takes_every_method && operation.0.definition().ledger_rules().next().is_some() {
            self.open_routes.push((operation, route));
        }
    }

    /// For each operation that the ledger's layer does not always see, a route on which it does not.
    pub fn unwatched(&self) -> HashMap<&'static str, Route> {
        (self
            .gaps
            .iter()
            .map(|gap| (gap.operation.name(), gap.route)))
        .collect()
    }

    pub fn faults(&self) -> impl Iterator<Item = String> {
        let open = self.open_routes.iter().map(|(operation, route)| {
            format!(
                "`{route}` takes every method, so a request with another one would get around the safeguards of `{}`\n\
                 help: mount its handler with `{}(…)`, in place of `any` or `route_service`",
                operation.name(),
                route.method().as_str().to_ascii_lowercase()
            )
        });
        self.missing_layer().into_iter().chain(open)
    }

    fn missing_layer(&self) -> Option<String> {
        let (mut lines, mut alternatives) = (String::new(), Vec::new());
        for gap in &self.gaps {
            let definition = gap.operation.0.definition();
            if definition.ledger_rules().next().is_none() {
                continue;
            }
            let rules = words::list(definition.ledger_rules(), "and");
            lines += &format!(
                "\n    `{}`, for {rules} of `{}`",
                gap.route, definition.name
            );
            if gap.has_other_ledger {
                lines += "; the layer there was built from other operations";
            }
            let others = [
                (
                    definition.approval.needs_ledger(),
                    "`approval: client` if the client's own prompt asks the person",
                ),
                (
                    definition.idempotency.needs_ledger(),
                    "`idempotency: own_key` if the API honours the key itself",
                ),
            ];
            for (applies, other) in others {
                if applies && !alternatives.contains(&other) {
                    alternatives.push(other);
                }
            }
        }
        (!lines.is_empty()).then(|| {
            format!(
                "the catalog's safeguards need the ledger's layer on these routes of the router given to `tools`:{lines}\n\
                 {ADD_THE_LAYER}\n\
                 help: without a ledger, write {}",
                alternatives.join(", and ")
            )
        })
    }
}
