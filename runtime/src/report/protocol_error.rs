//! A JSON-RPC error, as a report keeps it.

use std::fmt;

use serde::Serialize;

use super::content::JsonText;
use crate::protocol::client::incoming::RpcError;

/// The JSON-RPC error with which a server answered in place of a result. `Debug` shows its code alone.
#[derive(Clone, Serialize)]
pub struct ProtocolError {
    code: i64,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    data: Option<JsonText>,
}

impl ProtocolError {
    pub(super) fn new(error: RpcError<'_>) -> Self {
        Self {
            code: error.code,
            message: error.message,
            data: error.data.map(JsonText::from_raw),
        }
    }

    /// The code, such as -32602.
    pub fn code(&self) -> i64 {
        self.code
    }

    /// The server's message.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The error's `data`.
    pub fn data(&self) -> Option<&JsonText> {
        self.data.as_ref()
    }
}

impl fmt::Debug for ProtocolError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("ProtocolError")
            .field("code", &self.code)
            .finish_non_exhaustive()
    }
}
