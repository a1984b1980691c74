//! The JSON-RPC layer of an answer.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::{Fault, JsonText};

pub(crate) const PARSE_ERROR: i64 = -32700;
pub(crate) const INVALID_REQUEST: i64 = -32600;
pub(crate) const METHOD_NOT_FOUND: i64 = -32601;
pub(crate) const INVALID_PARAMS: i64 = -32602;

/// A JSON-RPC error. `Debug` shows its code alone.
#[derive(Clone, Serialize)]
pub struct ProtocolError {
    code: i64,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    data: Option<JsonText>,
}

impl ProtocolError {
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

/// Any JSON-RPC message.
#[derive(Deserialize)]
pub(crate) struct Message<'a> {
    jsonrpc: String,
    #[serde(borrow)]
    pub id: Option<&'a RawValue>,
    pub method: Option<String>,
    result: Option<&'a RawValue>,
    error: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct WireError<'a> {
    code: i64,
    #[serde(default)]
    message: String,
    #[serde(borrow)]
    data: Option<&'a RawValue>,
}

/// A response to the request that was sent.
pub(crate) enum Response<'a> {
    Result(&'a RawValue),
    Error(ProtocolError),
}

impl<'a> Message<'a> {
    pub fn parse(body: &'a [u8]) -> Option<Self> {
        object::<Self>(std::str::from_utf8(body).ok()?).filter(|message| message.jsonrpc == "2.0")
    }

    /// `refused` says that the message came with a 4xx status.
    pub fn response_to(&self, id: u64, refused: bool) -> Result<Response<'a>, Fault> {
        let ours = self.id.is_some_and(|theirs| theirs.get().parse() == Ok(id));
        // A server that refuses a request unread has no id to echo. Most send
        // null; the Python SDK sends the string "server-error".
        let unread = self
            .id
            .is_none_or(|theirs| refused && theirs.get() == r#""server-error""#);
        match (self.result, self.error) {
            _ if self.method.is_some() => Err(Fault::Malformed),
            (Some(result), None) if ours => Ok(Response::Result(result)),
            (None, Some(error)) if ours || unread => {
                let error: WireError = object(error.get()).ok_or(Fault::Malformed)?;
                Ok(Response::Error(ProtocolError {
                    code: error.code,
                    message: error.message,
                    data: error.data.map(JsonText::from_raw),
                }))
            }
            (Some(_), None) | (None, Some(_)) => Err(Fault::WrongId),
            _ => Err(Fault::Malformed),
        }
    }
}

/// Reads a struct from a JSON object. serde alone would also take an array.
/// A repeated field is an error, so no reader can be shown a second `isError`.
pub(crate) fn object<'a, T: Deserialize<'a>>(text: &'a str) -> Option<T> {
    let is_object = text.trim_ascii_start().starts_with('{');
    is_object.then(|| serde_json::from_str(text).ok())?
}
