//! What the generated `tools` calls.

use axum::Router;

use super::authentication::Authenticates;
use super::builder::ToolsBuilder;
use crate::Operation;
use crate::generated::catalog::{Caller, Catalog};
use crate::handlers::check::HandlerTable;

pub fn tools<Scope, S>(
    catalog: &'static Catalog,
    operations: &'static [Operation],
    api: Router,
    state: S,
) -> ToolsBuilder
where
    Scope: Caller + Authenticates<S>,
    S: Clone + Send + Sync + 'static,
{
    ToolsBuilder::new(catalog, operations, api, Scope::authentication(state))
}

/// Turns the handler check on. The generated `tools` of a catalog with `check_handlers` calls this.
pub fn with_handlers(mut builder: ToolsBuilder, handlers: HandlerTable) -> ToolsBuilder {
    builder.handlers = Some(handlers);
    builder
}
