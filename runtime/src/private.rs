//! What generated code and toolroute's other crates use. Not public API.

pub use crate::wire::read::{RestArguments, read_arguments};

/// The interface of generated code.
///
/// Users check generated code in, so it must compile against every later
/// release: add to this module, and start a `v2` to change it.
pub mod v1 {
    pub use core::marker::Sized;

    pub use axum::extract::Request;
    pub use axum::handler::Handler as AxumHandler;
    #[cfg(feature = "schemars")]
    pub use schemars;
    pub use {axum, serde, serde_json};

    pub use crate::catalog::{Caller, Catalog, Entry, Target, find_id};
    pub use crate::serving::{
        Authenticates, DELETE, GET, Handler, PATCH, POST, PUT, ServedWith, Serving, router, tools,
    };
    pub use crate::typed::{Cursor, Encoded, Shape, Value, deserialize, parse_call, serialize};
    pub use crate::{
        __calls as calls, __choice as choice, __newtype as newtype, __record as record,
        __request as request, __union as union,
    };
}
