//! The JSON-RPC messages that a client receives.

use serde::Deserialize;
use serde_json::value::RawValue;

/// Any JSON-RPC message.
#[derive(Deserialize)]
pub(crate) struct Message<'a> {
    jsonrpc: String,
    #[serde(borrow)]
    pub id: Option<&'a RawValue>,
    pub method: Option<String>,
    pub params: Option<&'a RawValue>,
    result: Option<&'a RawValue>,
    error: Option<&'a RawValue>,
}

/// The `error` member of a response.
#[derive(Deserialize)]
pub(crate) struct RpcError<'a> {
    pub code: i64,
    #[serde(default)]
    pub message: String,
    #[serde(borrow)]
    pub data: Option<&'a RawValue>,
}

/// A response to the request that was sent.
pub(crate) enum Response<'a> {
    Result(&'a RawValue),
    Error(RpcError<'a>),
}

/// Why a message is not the response to a request.
pub(crate) enum NotResponse {
    Malformed,
    WrongId,
}

impl<'a> Message<'a> {
    pub fn parse(body: &'a [u8]) -> Option<Self> {
        object::<Self>(std::str::from_utf8(body).ok()?).filter(|message| message.jsonrpc == "2.0")
    }

    /// `refused` says that the message came with a 4xx status.
    pub fn response_to(&self, id: u64, refused: bool) -> Result<Response<'a>, NotResponse> {
        let ours = self.id.is_some_and(|theirs| theirs.get().parse() == Ok(id));
        // A server that refuses a request unread has no id to echo. Most send
        // null; the Python SDK sends the string "server-error".
        let unread = self
            .id
            .is_none_or(|theirs| refused && theirs.get() == r#""server-error""#);
        match (self.result, self.error) {
            _ if self.method.is_some() => Err(NotResponse::Malformed),
            (Some(result), None) if ours => Ok(Response::Result(result)),
            (None, Some(error)) if ours || unread => {
                (object(error.get()).map(Response::Error)).ok_or(NotResponse::Malformed)
            }
            (Some(_), None) | (None, Some(_)) => Err(NotResponse::WrongId),
            _ => Err(NotResponse::Malformed),
        }
    }
}

/// Reads a struct from a JSON object. serde alone would also take an array.
/// A repeated field is an error, so no reader can be shown a second `isError`.
pub(crate) fn object<'a, T: Deserialize<'a>>(text: &'a str) -> Option<T> {
    let is_object = text.trim_ascii_start().starts_with('{');
    is_object.then(|| serde_json::from_str(text).ok())?
}
