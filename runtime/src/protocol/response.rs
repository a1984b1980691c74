//! The responses of a server, and how each revision writes them.

use axum::body::Bytes;
use axum::http::StatusCode;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::error::RpcError;
use super::meta_keys;
use super::revision::Revision;
use super::task::{self, TaskId};
use super::writer::Writer;
use crate::Tools;
use crate::call::{Content, Media, ToolResult};

/// How long a client may keep the list of tools.
pub(crate) const LIST_TTL_MS: u64 = 60_000;

/// The name of the one input request that this server makes.
pub(crate) const APPROVAL_REQUEST: &str = "approve";

/// What a server says of itself.
#[derive(Clone, Default)]
pub(crate) struct ServerInfo {
    /// `{"name":…,"version":…}`, written once because every modern result repeats it.
    implementation: String,
    instructions: Option<&'static str>,
    pub has_tasks: bool,
}

impl ServerInfo {
    pub fn new(tools: &Tools, version: &str) -> Self {
        let catalog = tools.catalog();
        Self {
            has_tasks: tools.has_jobs(),
            implementation: json!({ "name": catalog.name, "version": version }).to_string(),
            instructions: catalog.description.as_deref(),
        }
    }
}

pub(crate) struct RpcResponse {
    /// The request's id, as JSON text. `None` if it could not be read.
    pub id: Option<String>,
    pub payload: Result<(Revision, RpcResult), RpcError>,
}

pub(crate) enum RpcResult {
    Initialize,
    Discover,
    /// Also any other empty result.
    Ping,
    /// The array of tools, as JSON.
    ListTools(Bytes),
    CallTool(ToolResult),
    /// The client is to send its user to `url`, if there is one, and repeat the call with `state`.
    InputRequired {
        state: String,
        url: Option<String>,
    },
    /// A task in place of a call's result, or else the answer to `tasks/get`.
    Task {
        id: Box<TaskId>,
        is_new: bool,
        retry_after: Option<u64>,
        /// The call's result, once its job has ended.
        result: Option<Box<ToolResult>>,
    },
}

impl RpcResponse {
    pub fn error(id: Option<&str>, error: RpcError) -> Self {
        Self {
            id: id.map(str::to_owned),
            payload: Err(error),
        }
    }

    pub fn status(&self) -> StatusCode {
        self.payload
            .as_ref()
            .map_or_else(|error| error.status, |_| StatusCode::OK)
    }

    /// How many bytes of the API's answer this response holds.
    pub fn content_bytes(&self) -> usize {
        match &self.payload {
            Ok((_, RpcResult::CallTool(result))) => result.content.size(),
            _ => 0,
        }
    }

    pub fn write(self, server: &ServerInfo, writer: &mut Writer) {
        writer.object(|writer| {
            writer.key("jsonrpc").word("2.0");
            if let Some(id) = &self.id {
                writer.key("id").json(id);
            }
            match self.payload {
                Ok((revision, result)) => result.write(revision, server, writer.key("result")),
                Err(error) => writer.key("error").object(|writer| {
                    writer.key("code").value(error.code);
                    writer.key("message").value(&error.message);
                    if let Some(data) = &error.data {
                        writer.key("data").value(data);
                    }
                }),
            }
        });
    }
}

impl RpcResult {
    pub fn write(self, revision: Revision, server: &ServerInfo, writer: &mut Writer) {
        let server_meta = revision.is_modern().then_some(server);
        writer.object(|writer| {
            if revision.is_modern() {
                writer.key("resultType").word(match self {
                    Self::InputRequired { .. } => "input_required",
                    Self::Task { is_new: true, .. } => "task",
                    _ => "complete",
                });
            }
            match self {
                Self::Ping => {}
                Self::InputRequired { state, url } => {
                    write_input_required(&state, url, server, writer)
                }
                Self::Task {
                    id,
                    retry_after,
                    result,
                    ..
                } => {
                    id.write(
                        result.as_ref().map_or("working", |_| "completed"),
                        retry_after,
                        writer,
                    );
                    if let Some(result) = result {
                        Self::CallTool(*result).write(revision, server, writer.key("result"));
                    }
                }
                Self::Initialize => {
                    writer.key("protocolVersion").word(revision.as_str());
                    writer.key("serverInfo").json(&server.implementation);
                    write_abilities(server, false, writer);
                }
                Self::Discover => {
                    write_caching(server_meta, writer);
                    writer
                        .key("supportedVersions")
                        .value(Revision::SERVED.map(Revision::as_str));
                    write_abilities(server, server.has_tasks, writer);
                }
                Self::ListTools(tools) => {
                    write_caching(server_meta, writer);
                    writer.key("tools").shared_json(tools);
                }
                Self::CallTool(result) => {
                    if revision.has_structured_content()
                        && let Some(structured) = result.structured_json()
                    {
                        writer
                            .key("structuredContent")
                            .shared_json(structured.into());
                    }
                    write_tool_result(result, server_meta, writer);
                }
            }
        });
    }
}

fn write_input_required(
    state: &str,
    url: Option<String>,
    server: &ServerInfo,
    writer: &mut Writer,
) {
    writer.key("requestState").value(state);
    if let Some(url) = url {
        let message = "This call needs a person's approval. Open the page to read it and decide.";
        let params = json!({ "mode": "url", "message": message, "url": url });
        let request = json!({ "method": "elicitation/create", "params": params });
        writer
            .key("inputRequests")
            .value(json!({ APPROVAL_REQUEST: request }));
    }
    writer.key("_meta").object(|writer| {
        writer
            .key(meta_keys::SERVER_INFO)
            .json(&server.implementation)
    });
}

fn write_abilities(server: &ServerInfo, has_tasks: bool, writer: &mut Writer) {
    writer.key("capabilities").object(|writer| {
        writer.key("tools").json("{}");
        if has_tasks {
            writer
                .key("extensions")
                .value(json!({ task::EXTENSION: {} }));
        }
    });
    if let Some(instructions) = server.instructions {
        writer.key("instructions").value(instructions);
    }
}

/// Only a modern result, which names its server, says how it may be cached.
fn write_caching(server: Option<&ServerInfo>, writer: &mut Writer) {
    let Some(server) = server else { return };
    writer.key("ttlMs").value(LIST_TTL_MS);
    // Every answer depends on the caller's credential.
    writer.key("cacheScope").word("private");
    writer.key("_meta").object(|writer| {
        writer
            .key(meta_keys::SERVER_INFO)
            .json(&server.implementation)
    });
}

fn write_tool_result(result: ToolResult, server: Option<&ServerInfo>, writer: &mut Writer) {
    let (is_error, note) = (result.is_error(), result.note_text());
    let ToolResult {
        outcome,
        content,
        status,
        code,
        request_id,
        retry_after,
        replayed,
        ..
    } = result;
    writer.key("content").array(|writer| {
        let text = match content {
            Content::Text(text) => text,
            Content::Media(media) => {
                write_media(&media, writer);
                media.metadata
            }
        };
        write_text(text, writer);
        if let Some(note) = note {
            write_text(note, writer);
        }
    });
    writer
        .key("isError")
        .json(if is_error { "true" } else { "false" });
    writer.key("_meta").object(|writer| {
        writer.key(meta_keys::RESULT).object(|writer| {
            writer.key("outcome").word(outcome.as_str());
            if let Some(status) = status {
                writer.key("status").json(status.as_str());
            }
            if let Some(code) = code {
                writer.key("code").value(code);
            }
            if let Some(request_id) = request_id {
                writer.key("requestId").value(request_id);
            }
            if let Some(seconds) = retry_after {
                writer.key("retryAfter").value(seconds);
            }
            if replayed {
                writer.key("replayed").value(true);
            }
        });
        if let Some(server) = server {
            writer
                .key(meta_keys::SERVER_INFO)
                .json(&server.implementation);
        }
    });
}

fn write_text(text: String, writer: &mut Writer) {
    writer.object(|writer| {
        writer.key("type").word("text");
        writer.key("text").text(text);
    });
}

fn write_media(media: &Media, writer: &mut Writer) {
    let write_bytes = |key, writer: &mut Writer| {
        writer.key("mimeType").value(&media.media_type);
        let mut quoted = String::from('"');
        BASE64_STANDARD.encode_string(&media.bytes, &mut quoted);
        quoted.push('"');
        writer.key(key).shared_json(quoted.into());
    };
    writer.object(|writer| match media.kind() {
        Some(kind) => {
            writer.key("type").word(kind);
            write_bytes("data", writer);
        }
        None => {
            writer.key("type").word("resource");
            writer.key("resource").object(|writer| {
                writer.key("uri").value(media.uri());
                write_bytes("blob", writer);
            });
        }
    });
}
