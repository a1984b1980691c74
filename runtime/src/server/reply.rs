//! JSON-RPC answers, written straight into their HTTP body.

use std::convert::Infallible;
use std::iter::once;
use std::pin::Pin;
use std::task::{Context, Poll};

use axum::body::{Body, Bytes};
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use futures_util::stream;
use http_body::{Frame, SizeHint};
use toolroute_model::json::quote;

use crate::call::{ToolResult, escaped_pieces, push};

/// Above this, a second buffer for the whole text costs more in page faults than escaping does.
const LONG_TEXT: usize = 128 << 10;

pub(crate) struct RpcError {
    status: StatusCode,
    pub code: i64,
    pub message: String,
    /// JSON text.
    data: Option<String>,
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
        Reply::Json(self.status, Pieces::one(text))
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
        Self::Json(StatusCode::OK, Pieces::one(out))
    }

    /// A tool's result after the members `first`. Outside a batch, a long text is escaped as it is sent.
    pub fn tool_result(
        id: &str,
        first: &str,
        mut result: ToolResult,
        more_meta: &str,
        in_batch: bool,
    ) -> Self {
        let long_text = result.take_text_over(if in_batch { usize::MAX } else { LONG_TEXT });
        let mut out = start_result(id, result.size_hint() + more_meta.len());
        push(&mut out, [first]);
        let text_end = result.write_members(more_meta, &mut out);
        out.extend_from_slice(b"}}");
        let Some(text) = long_text else {
            return Self::Json(StatusCode::OK, Pieces::one(out));
        };
        let after = out.split_off(text_end);
        let pieces = once(out.into())
            .chain(escaped_pieces(text))
            .chain(once(after.into()));
        let body = Body::from_stream(stream::iter(pieces.map(Ok::<Bytes, Infallible>)));
        Self::Http(Box::new(json_response(StatusCode::OK, body)))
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
            Self::Json(status, pieces) => json_response(status, Body::new(pieces)),
        }
    }
}

fn json_response(status: StatusCode, body: Body) -> Response {
    let mut response = Response::new(body);
    *response.status_mut() = status;
    response.headers_mut().insert(
        header::CONTENT_TYPE,
        HeaderValue::from_static("application/json"),
    );
    response
}

/// A body of known length in up to three buffers.
pub(super) struct Pieces(pub [Bytes; 3]);

impl Pieces {
    fn one(buffer: impl Into<Bytes>) -> Self {
        Self([buffer.into(), Bytes::new(), Bytes::new()])
    }
}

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
