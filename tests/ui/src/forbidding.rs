//! A catalog and its handlers, under lints that a strict crate forbids. Plain axum code passes them all.

#![forbid(dead_code, missing_docs, non_camel_case_types, non_snake_case)]
#![forbid(private_interfaces, unreachable_pub, unused_imports, unused_variables)]
#![forbid(missing_copy_implementations, unused_qualifications, unused_results)]
#![forbid(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::todo)]
#![forbid(
    clippy::indexing_slicing,
    clippy::wildcard_imports,
    clippy::doc_markdown
)]
#![forbid(clippy::enum_variant_names, clippy::large_enum_variant)]
#![forbid(rustdoc::broken_intra_doc_links)]
#![deny(clippy::pedantic, clippy::nursery)]

use toolroute::Input;

toolroute::catalog!(pub mod catalog = "linted", state = ());
toolroute::catalog!(mod unused = "linted");

#[toolroute::handler(move_order::owner, catalog = catalog)]
async fn move_order(Input(order): Input<catalog::MoveOrder>) -> String {
    order.id
}

#[deprecated]
#[toolroute::handler(list_orders, catalog = catalog)]
async fn list_orders() {}

toolroute::served!(move_order::clerk = move_order, catalog = catalog);
