//! A JSON-RPC error, as a server sends it.

use axum::http::StatusCode;
use serde_json::{Value, json};
use toolroute_model::validate::Violation;
use toolroute_model::words;

use super::revision::Revision;
use super::rpc_codes::{
    HEADER_MISMATCH, INVALID_PARAMS, INVALID_REQUEST, PARSE_ERROR, UNSUPPORTED_VERSION,
};
use crate::wire::rejection::describe;

#[derive(Clone)]
pub(crate) struct RpcError {
    pub status: StatusCode,
    pub code: i64,
    pub message: String,
    pub data: Option<Box<Value>>,
}

impl RpcError {
    /// With HTTP 200, since some clients read no JSON-RPC error from any other status.
    pub fn new(code: i64, message: impl Into<String>) -> Self {
        Self {
            status: StatusCode::OK,
            code,
            message: message.into(),
            data: None,
        }
    }

    pub fn with_status(self, status: StatusCode) -> Self {
        Self { status, ..self }
    }

    /// An HTTP request that holds no message which could be answered.
    pub fn invalid_request(status: StatusCode, message: impl Into<String>) -> Self {
        Self::new(INVALID_REQUEST, message).with_status(status)
    }

    pub fn not_json() -> Self {
        Self::new(PARSE_ERROR, "The body is not JSON in UTF-8.")
            .with_status(StatusCode::BAD_REQUEST)
    }

    pub fn header_mismatch(header: &str, what: &str) -> Self {
        let message = format!("The header `{header}` must be present once, and equal {what}.");
        Self::new(HEADER_MISMATCH, message).with_status(StatusCode::BAD_REQUEST)
    }

    pub fn unsupported_version(requested: &[u8]) -> Self {
        let requested = words::clip(&String::from_utf8_lossy(requested));
        let supported = Revision::SERVED.map(Revision::as_str);
        Self {
            data: Some(json!({ "supported": supported, "requested": requested }).into()),
            ..Self::new(UNSUPPORTED_VERSION, "Unsupported protocol version.")
                .with_status(StatusCode::BAD_REQUEST)
        }
    }

    pub fn invalid_arguments(violations: &[Violation]) -> Self {
        Self {
            data: Some(json!({ "violations": violations }).into()),
            ..Self::new(INVALID_PARAMS, describe(violations))
        }
    }
}
