//! Awaiting the builder: it shows that the tools can work before they serve.

use std::collections::HashMap;
use std::sync::Arc;

use axum::http::{HeaderName, header};
use toolroute_model::headers::FORWARDED;
use toolroute_model::schema::Place;
use toolroute_model::validate::MAX_NESTING;

use super::builder::ToolsBuilder;
use super::guard::Guard;
use super::identity::Forwarding;
use super::in_flight::InFlight;
use super::route_check;
use super::safeguards::LedgerCoverage;
use super::setup_error::SetupError;
use super::tools::{Shared, Tools};
use crate::Operation;
use crate::generated::serving::Boxed;
use crate::handlers::check::check_at_start_up;

impl ToolsBuilder {
    fn check_forwarded_header(&self, name: &str) -> Result<HeaderName, String> {
        if [
            "cookie",
            "content-length",
            "content-type",
            "content-encoding",
            "accept-encoding",
            "transfer-encoding",
        ]
        .contains(&name)
        {
            let help = if name == "cookie" {
                "\nhelp: if a cookie is the API's credential, use `credential_cookie(NAME)`"
            } else {
                ""
            };
            return Err(format!(
                "`{name}` cannot be forwarded: a call is a fresh request, with its own body and no cookie{help}"
            ));
        }
        let sets_it = |operation: &&Operation| {
            let mut values = operation.0.definition().values();
            values.any(|(argument, schema)| {
                schema.place == Some(Place::Header)
                    && schema.wire_name(argument).eq_ignore_ascii_case(name)
            })
        };
        match self.operations.iter().find(sets_it) {
            Some(operation) => Err(format!(
                "`{name}` is forwarded from the caller, so `{}` cannot set it; remove one of the two",
                operation.name()
            )),
            None => name
                .parse()
                .map_err(|_| format!("{name:?} is not a header's name")),
        }
    }

    async fn build(self) -> Result<Tools, SetupError> {
        let added = self.headers.iter().map(String::as_str);
        let mut faults: Vec<_> = (FORWARDED.into_iter().chain(added))
            .filter_map(|name| self.check_forwarded_header(name).err())
            .collect();
        if let Some(name) = self
            .credential_cookie
            .as_ref()
            .filter(|name| !toolroute_model::headers::is_valid_name(name))
        {
            faults.push(format!("{name:?} is not a cookie's name"));
        }
        if self.limits.nesting > MAX_NESTING {
            faults.push(format!("`max_nesting` is at most {MAX_NESTING}"));
        }
        // `with_state` builds each handler's service now, and not for each call.
        let router = self.router.with_state(());
        let guarded_router = router.clone().layer(tower::layer::layer_fn(Guard));
        if let Some(path) = self.authentication.0.path() {
            faults.extend(
                route_check::authentication_fault(&guarded_router, path, self.catalog).await,
            );
        }
        let mut mounted_paths = HashMap::new();
        let mut ledger = LedgerCoverage::new(self.vouches_for_ledger);
        for operation in self.operations {
            for route in operation.routes() {
                match route_check::mounted(&guarded_router, &route.0.route).await {
                    Ok(mounted) => {
                        ledger.add(*operation, route, &mounted);
                        mounted_paths.insert(route.0.route.as_str(), mounted.path);
                    }
                    Err(fault) => faults.push(format!("`{}` needs `{route}`, which the router given to `tools` does not have: {fault}", operation.name())),
                }
            }
        }
        faults.extend(ledger.faults());
        let catalog = self.catalog.definition();
        let checked = (catalog.check_handlers)
            .then(|| check_at_start_up(catalog, self.operations, &self.handlers, &mounted_paths))
            .and_then(|checked| checked.map_err(|found| faults.extend(found)).ok());
        if !faults.is_empty() {
            return Err(SetupError(faults));
        }
        // It is among the forwarded headers, whose names have been checked.
        let credential_header = self
            .credential_header
            .parse()
            .unwrap_or(header::AUTHORIZATION);
        Ok(Tools::new(Shared {
            catalog,
            operations: self.operations,
            router,
            guarded_router,
            authentication: self.authentication.0,
            limits: self.limits,
            checked,
            handlers: self.handlers,
            unwatched: ledger.unwatched(),
            waiting: Arc::new(InFlight::of_waits(self.limits, credential_header.clone())),
            in_flight: Arc::new(InFlight::new(self.limits, credential_header)),
            forwarding: Forwarding {
                headers: self.headers,
                credential_header: self.credential_header,
                credential_cookie: self.credential_cookie,
                extensions: self.extensions,
                from_scope: self.from_scope,
            },
        }))
    }
}

impl IntoFuture for ToolsBuilder {
    type Output = Result<Tools, SetupError>;
    type IntoFuture = Boxed<Self::Output>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(self.build())
    }
}
