//! JSON-RPC answers, written straight into their HTTP body.

use std::convert::Infallible;
use std::pin::Pin;
use std::task::{Context, Poll};

use axum::body::{Body, Bytes};
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use http_body::{Frame, SizeHint};
use toolroute_model::json::quote;

use crate::tools::push;

pub(super) const PARSE_ERROR: i32 = -32700;
pub(super) const INVALID_REQUEST: i32 = -32600;
pub(super) const METHOD_NOT_FOUND: i32 = -32601;
pub(super) const INVALID_PARAMS: i32 = -32602;
pub(super) const HEADER_MISMATCH: i32 = -32020;
pub(super) const UNSUPPORTED_VERSION: i32 = -32022;

pub(crate) struct RpcError {
    status: StatusCode,
    pub code: i32,
    pub message: String,
    /// JSON text.
    data: Option<String>,
}

impl RpcError {
    /// With HTTP 200, since some clients read no JSON-RPC error from any other status.
    pub fn new(code: i32, message: impl Into<String>) -> Self {
        Self {
            status: StatusCode::OK,
            code,
            message: message.into(),
            data: None,
        }
    }

    pub fn status(self, status: StatusCode) -> Self {
        Self { status, ..self }
    }

    pub fn bad_request(self) -> Self {
        self.status(StatusCode::BAD_REQUEST)
    }

    pub fn data(self, json: String) -> Self {
        Self {
            data: Some(json),
            ..self
        }
    }

    pub(super) fn reply(self, id: Option<&str>) -> Reply {
        let id = id.map(|id| format!(r#""id":{id},"#)).unwrap_or_default();
        let data = self
            .data
            .map(|data| format!(r#","data":{data}"#))
            .unwrap_or_default();
        let text = format!(
            r#"{{"jsonrpc":"2.0",{id}"error":{{"code":{},"message":{}{data}}}}}"#,
            self.code,
            quote(&self.message)
        );
        Reply::Json(
            self.status,
            Pieces([text.into(), Bytes::new(), Bytes::new()]),
        )
    }
}

pub(super) enum Reply {
    /// For a message that wants no answer.
    Accepted,
    Json(StatusCode, Pieces),
    Http(Box<Response>),
}

impl Reply {
    /// A result, whose members `write` adds.
    pub fn result(id: &str, capacity: usize, write: impl FnOnce(&mut Vec<u8>)) -> Self {
        let mut out = start_result(id, capacity);
        write(&mut out);
        out.extend_from_slice(b"}}");
        Self::Json(
            StatusCode::OK,
            Pieces([out.into(), Bytes::new(), Bytes::new()]),
        )
    }

    /// A result whose last member is the shared tool list, which is not copied.
    pub fn tools(id: &str, members: &str, list: Bytes) -> Self {
        let mut out = start_result(id, 256);
        push(&mut out, [members, r#""tools":"#]);
        Self::Json(
            StatusCode::OK,
            Pieces([out.into(), list, Bytes::from_static(b"}}")]),
        )
    }
}

fn start_result(id: &str, capacity: usize) -> Vec<u8> {
    let mut out = Vec::with_capacity(capacity + id.len() + 64);
    push(
        &mut out,
        [r#"{"jsonrpc":"2.0","id":"#, id, r#","result":{"#],
    );
    out
}

impl IntoResponse for Reply {
    fn into_response(self) -> Response {
        match self {
            Self::Accepted => StatusCode::ACCEPTED.into_response(),
            Self::Http(response) => *response,
            Self::Json(status, pieces) => {
                let mut response = Response::new(Body::new(pieces));
                *response.status_mut() = status;
                response.headers_mut().insert(
                    header::CONTENT_TYPE,
                    HeaderValue::from_static("application/json"),
                );
                response
            }
        }
    }
}

/// A body of known length in up to three buffers.
pub(super) struct Pieces(pub [Bytes; 3]);

impl http_body::Body for Pieces {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        _: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        Poll::Ready(
            self.0
                .iter_mut()
                .find(|piece| !piece.is_empty())
                .map(|piece| Ok(Frame::data(std::mem::take(piece)))),
        )
    }

    fn is_end_stream(&self) -> bool {
        self.0.iter().all(Bytes::is_empty)
    }

    fn size_hint(&self) -> SizeHint {
        SizeHint::with_exact(self.0.iter().map(|piece| piece.len() as u64).sum())
    }
}
