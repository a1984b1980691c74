//! The awkward corpus in edition 2021, and catalogs for the cases. A warning here fails the build.

#![deny(warnings)]

pub mod forbidding;

#[allow(missing_docs)]
pub mod corpus {
    include!("../../src/hostile.rs");
    include!(concat!(env!("OUT_DIR"), "/awkward.rs"));
}

/// What a crate of types holds, which the crates of handlers and the serving crate share.
pub mod shared {
    toolroute::catalog!(pub mod catalog = "checked");

    /// A handler in a crate that does not serve the catalog.
    pub async fn show_inbox(
        toolroute::Input(inbox): toolroute::Input<catalog::GetInbox>,
    ) -> String {
        inbox.inbox_id
    }
}
