//! An endpoint's settings, and what it can reply.

use std::time::Duration;

use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};

use super::resource::ProtectedResource;
use crate::Tools;
use crate::protocol::error::RpcError;
use crate::protocol::response::{RpcResponse, ServerInfo};
use crate::protocol::tool_list::ToolLists;
use crate::protocol::writer::Writer;

#[derive(Clone)]
pub(super) struct Endpoint {
    pub tools: Tools,
    pub lists: ToolLists,
    pub server: ServerInfo,
    pub origins: Vec<String>,
    pub resource: Option<ProtectedResource>,
    pub specification_errors: bool,
    pub request_bytes: usize,
    pub request_time: Duration,
    pub batch_size: usize,
}

pub(super) enum Reply {
    /// For a message that wants no answer.
    Accepted,
    One(RpcResponse),
    Batch(Vec<RpcResponse>),
    /// The API's refusal of the caller's credential.
    Refused(Box<Response>),
}

impl From<RpcError> for Reply {
    fn from(error: RpcError) -> Self {
        Self::One(RpcResponse::error(None, error))
    }
}

impl Endpoint {
    /// The response takes over the emptied map of the request's headers. hyper reads the
    /// connection's next request into that map, so it is allocated once and never grown again.
    pub fn respond(&self, reply: Reply, mut headers: HeaderMap) -> Response {
        let (status, writer) = match reply {
            Reply::Accepted => return StatusCode::ACCEPTED.into_response(),
            Reply::Refused(mut refusal) => {
                if let Some(resource) = &self.resource {
                    resource.complete_challenge(&mut refusal);
                }
                return *refusal;
            }
            Reply::One(response) => {
                let (status, mut writer) = (
                    response.status(),
                    Writer::for_text(response.content_bytes()),
                );
                response.write(&self.server, &mut writer);
                (status, writer)
            }
            Reply::Batch(responses) => {
                let mut writer = Writer::for_text(0);
                writer.array(|writer| {
                    for response in responses {
                        response.write(&self.server, writer);
                    }
                });
                (StatusCode::OK, writer)
            }
        };
        headers.clear();
        headers.insert(
            header::CONTENT_TYPE,
            const { HeaderValue::from_static("application/json") },
        );
        if status == StatusCode::METHOD_NOT_ALLOWED {
            headers.insert(header::ALLOW, HeaderValue::from_static("POST"));
        }
        let mut response = Response::new(writer.into_body());
        *response.status_mut() = status;
        *response.headers_mut() = headers;
        response
    }
}
