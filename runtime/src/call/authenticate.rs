//! What the generated `tools` calls.

use axum::Router;

use super::authentication::Authenticates;
use super::builder::ToolsBuilder;
use crate::Operation;
use crate::generated::catalog::{Caller, Catalog};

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
