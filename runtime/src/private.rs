//! What generated code and toolroute's other crates use. Not public API.

pub use crate::codes::error_code;
pub use crate::outcome::{Refusals, is_refusal, outcome_of};
pub use crate::wire::read::{RestArguments, read_arguments, read_as_sent};

/// The error codes that toolroute's crates must agree on.
pub mod codes {
    pub use crate::codes::*;
}

/// On a request of the test kit: would the ledger's layer protect it, had it this method?
/// If so the layer runs nothing, and returns this on its response.
#[derive(Clone)]
pub struct KeyProbe(pub axum::http::Method);

impl KeyProbe {
    /// The method that `request` has or, for a probe, stands for.
    pub fn method_of(request: &axum::extract::Request) -> &axum::http::Method {
        let probe = request.extensions().get::<Self>();
        probe.map_or(request.method(), |probe| &probe.0)
    }
}

/// A JSON body without the operation's `redact` members. `None` for any other body that may hold one.
pub fn redacted(operation: crate::Operation, body: axum::body::Bytes) -> Option<axum::body::Bytes> {
    let pointers = &operation.0.definition().redact;
    if pointers.is_empty() || body.is_empty() {
        return Some(body);
    }
    let json = toolroute_model::json::Json::parse_bytes(&body).ok()?;
    Some(crate::call::redact::redact(json, pointers).map_or(body.clone(), Into::into))
}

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
    pub use toolroute_macros::generated_by;
    pub use {axum, serde, serde_json};

    pub use crate::call::authenticate::{Authenticates, tools};
    pub use crate::generated::catalog::{Caller, Catalog, Entry, NthRoute, Target, deny, find_id};
    pub use crate::generated::serving::{
        DELETE, GET, Handler, PATCH, POST, PUT, ServedWith, Serving, router,
    };
    pub use crate::generated::typed::{
        Cursor, Encoded, Shape, Value, deserialize, parse_call, serialize,
    };
    pub use crate::{
        __calls as calls, __choice as choice, __newtype as newtype, __record as record,
        __request as request, __union as union,
    };
}
