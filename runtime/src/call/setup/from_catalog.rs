//! What the generated `router` and `tools` call.

use axum::Router;
use axum::extract::Request;
use axum::routing::{MethodFilter, on};

use super::builder::ToolsBuilder;
use super::scope_check::{Extract, Rule, ScopeRules};
use crate::call::authentication::Authentication;
use crate::generated::serving::Serving;
use crate::handlers::record::signature::Signature;
use crate::handlers::record::table::{Serve, Table};
use crate::handlers::request::catalog_path;

pub fn tools(
    table: &Table,
    signatures: &[Signature],
    api: Router,
    authentication: Authentication,
) -> ToolsBuilder {
    let mut builder = ToolsBuilder::new(table.catalog, table.operations, api, authentication);
    builder.handlers = table.handlers(signatures);
    builder
}

/// `scopes` is present if some route is not open to every caller.
pub fn router<S: Clone + Send + Sync + 'static>(
    table: &Table,
    serves: &[Serve<S>],
    scopes: Option<(&'static ScopeRules, Extract<S>)>,
) -> Router<S> {
    let mut router = Router::new();
    for (&(route, _), serve) in table.routes.iter().zip(serves) {
        if let (Some(serve), Ok(method)) = (*serve, MethodFilter::try_from(route.method())) {
            let path = catalog_path(route);
            let check = scopes.and_then(|(rules, extract)| {
                Some((rules.of_route(&route.method(), &path)?, extract))
            });
            router = router.route(&path, on(method, Erased { serve, check }));
        }
    }
    router
}

/// One handler type for all routes, so that axum's routing is compiled once and not for each.
#[derive(Clone)]
struct Erased<S: 'static> {
    serve: fn(Request, S) -> Serving,
    check: Option<(&'static Rule, Extract<S>)>,
}

impl<S: Clone + Send + Sync + 'static> axum::handler::Handler<(), S> for Erased<S> {
    type Future = Serving;

    fn call(self, request: Request, state: S) -> Serving {
        let Some((rule, extract)) = self.check else {
            return (self.serve)(request, state);
        };
        Box::pin(async move {
            let (mut parts, body) = request.into_parts();
            match rule.check(&mut parts, &state, extract).await {
                Ok(()) => (self.serve)(Request::from_parts(parts, body), state).await,
                Err(refusal) => refusal,
            }
        })
    }
}
