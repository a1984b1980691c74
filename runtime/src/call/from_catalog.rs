//! What the generated `tools` calls.

use axum::Router;

use super::authentication::Authentication;
use super::builder::ToolsBuilder;
use crate::handlers::record::signature::Signature;
use crate::handlers::record::table::Table;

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
