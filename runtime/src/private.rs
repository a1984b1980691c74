//! What generated code and toolroute's other crates use. Not public API.

/// The library under its own name, for a crate that has renamed the dependency.
pub use crate as toolroute;

/// All that `toolroute-ledger` uses of the runtime, beside its public API.
///
/// During a call the two speak through two extensions: a channel may put an
/// [`Errand`](ledger::Errand) on its request, and the layer puts a [`Receipt`](ledger::Receipt) on
/// its response. A tool with `calls` has a third, its [`Steps`](ledger::Steps). At start-up, [`Presence`](ledger::Presence) shows which routes have the layer. The
/// rest is the runtime's own rules for reading a request and an outcome, which the ledger must share.
#[cfg(feature = "agent")]
pub mod ledger {
    pub use crate::agent::session::{ActionStore, StoreFuture};
    pub use crate::call::ledger::*;
    pub use crate::call::presence::Presence;
    pub use crate::call::result::noted_headers::noted_headers;
    pub use crate::call::result::redact::redacted;
    pub use crate::call::result::stream::is_stream;
    pub use crate::call::steps::Steps;
    pub use crate::codes::error_code;
    pub use crate::generated::operation::definition_of;
    pub use crate::outcome::{Refusals, is_refusal, outcome_of, settles_doubt};
    pub use crate::random::uuid;
    pub use crate::wire::path::matched_routes;
    pub use crate::wire::read::RestArguments;
}

/// The error codes that toolroute's crates must agree on.
pub mod codes {
    pub use crate::codes::*;
}

/// The interface of generated code.
///
/// Users check generated code in, so a patch release may only add to this module. A file of
/// another release finds `generated_by!` here, which says how to renew it.
pub mod v1 {
    #[cfg(feature = "schemars")]
    pub use schemars;
    pub use toolroute_macros::{catalog, generated, generated_by, serving};
    pub use {axum, serde, serde_json};

    pub use crate::call::authentication::{Authenticates, Authentication, WithoutVariantAny};
    pub use crate::call::setup::from_catalog::{router, tools};
    pub use crate::call::setup::scope_check::ScopeRules;
    pub use crate::generated::catalog::{Catalog, Entry, NthRoute, RustType, Shape};
    pub use crate::generated::dispatch::{Caller, deny, find_id, nth, parse_call};
    pub use crate::generated::operation::{InputOf, operation, route};
    pub use crate::generated::serving::{Bounds, Excused, Handled, IsServed, Serving};
    pub use crate::generated::typed::{
        Around, Cursor, Described, Description, Own, Value, View, debug, deserialize, serialize,
    };
    pub use crate::handlers::check::check_handlers;
    pub use crate::handlers::record::answer::Opaque;
    #[cfg(feature = "testing")]
    pub use crate::handlers::record::entries::note_entry;
    pub use crate::handlers::record::input_route::refuse_wrong_route;
    pub use crate::handlers::record::inspect::{Fallback, Inspect, inspect};
    pub use crate::handlers::record::signature::{FunctionTypes, Signature};
    pub use crate::handlers::record::table::{Serve, Table};
    pub use crate::wire::serve::{AnyHandler, Served};
    pub use crate::{
        __choice as choice, __newtype as newtype, __record as record, __request as request,
        __rust_type as rust_type, __union as union, __unstamped as calls,
    };
}
