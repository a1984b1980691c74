//! One message to its answer, in the revision that it asks for.

use axum::http::{HeaderMap, HeaderValue, StatusCode};
use toolroute_model::json::{JsonType, quote};
use toolroute_model::words;

use super::Endpoint;
use super::message::{Message, Params};
use super::reply::{Reply, RpcError};
use crate::Channel;
use crate::call::{Answer, Call, Identity, Pending, ToolResult, push};
use crate::protocol::headers::{self, decode_mirrored, single};
use crate::protocol::revision::Revision;
use crate::protocol::rpc_codes::{
    HEADER_MISMATCH, INVALID_PARAMS, INVALID_REQUEST, METHOD_NOT_FOUND, UNSUPPORTED_VERSION,
};

const COMPLETE: &str = r#""resultType":"complete","#;

pub(super) enum Step {
    Done(Reply),
    Run(ToolCall),
}

pub(super) struct ToolCall {
    id: String,
    revision: Revision,
    pending: Pending,
    /// The name that was asked for, if no tool has it.
    unknown: Option<String>,
}

impl Endpoint {
    /// All that can be done for a message without waiting.
    pub(super) fn step(
        &self,
        headers: &HeaderMap,
        identity: Identity,
        text: &str,
        in_batch: bool,
    ) -> Step {
        let outcome = Message::parse(text).and_then(|message| {
            let id = message.id;
            self.route(headers, identity, message, in_batch)
                .map_err(|error| (id, error))
        });
        outcome.unwrap_or_else(|(id, error)| Step::Done(error.reply(id)))
    }

    fn route(
        &self,
        headers: &HeaderMap,
        identity: Identity,
        message: Message<'_>,
        in_batch: bool,
    ) -> Result<Step, RpcError> {
        let are_params_valid = message.params.is_some();
        let params = message.params.unwrap_or_default();
        let meta = &params.meta;
        let stated = headers.get(headers::VERSION).map(HeaderValue::as_bytes);
        if meta.protocol_version.0.is_some()
            && (stated.is_none()
                || meta.protocol_version.text().as_deref().map(str::as_bytes) != stated)
        {
            return Err(mismatch("MCP-Protocol-Version", "the version in `_meta`"));
        }
        if let (Some(id), Some("initialize"), None) = (
            message.id,
            message.method.as_deref(),
            meta.protocol_version.0,
        ) {
            return self.initialize(id, &params, in_batch).map(Step::Done);
        }
        let revision = stated.map_or(Ok(Revision::March2025), |stated| {
            Revision::parse(stated)
                .filter(|revision| revision.is_served())
                .ok_or_else(|| unsupported(&String::from_utf8_lossy(stated)))
        })?;
        let (id, method) = match (message.id, message.method) {
            (Some(id), Some(method)) => (id, method),
            (_, None) if revision.is_modern() => {
                return Err(RpcError::new(
                    INVALID_REQUEST,
                    "A client sends no responses in this revision.",
                )
                .bad_request());
            }
            _ => return Ok(Step::Done(Reply::Accepted)),
        };
        if revision.is_modern() {
            check_modern(headers, &method, &params)?;
        }
        if !are_params_valid {
            return Err(RpcError::new(
                INVALID_PARAMS,
                "`params` and its `_meta` are objects, with each key once.",
            ));
        }
        Ok(Step::Done(match (&*method, revision.is_modern()) {
            ("tools/call", _) => {
                return self.call(id, revision, identity, &params).map(Step::Run);
            }
            ("tools/list", _) => self.list(id, revision, &identity, &params)?,
            ("ping", false) => Reply::result(id, 0, |_| {}),
            ("server/discover", true) => Reply::result(id, 512, |out| {
                push(
                    out,
                    [
                        &self.cacheable,
                        r#""supportedVersions":"#,
                        &supported(),
                        &self.abilities(),
                    ],
                );
            }),
            (_, is_modern) => {
                let error = RpcError::new(
                    METHOD_NOT_FOUND,
                    format!(
                        "This server has tools only, and no method `{}`.",
                        words::clip(&method)
                    ),
                );
                return Err(if is_modern {
                    error.status(StatusCode::NOT_FOUND)
                } else {
                    error
                });
            }
        }))
    }

    /// `capabilities` and `instructions`, each after a comma.
    fn abilities(&self) -> String {
        let instructions = self
            .tools
            .catalog()
            .description
            .as_deref()
            .map(|text| format!(r#","instructions":{}"#, quote(text)));
        format!(
            r#","capabilities":{{"tools":{{}}}}{}"#,
            instructions.unwrap_or_default()
        )
    }

    fn initialize(&self, id: &str, params: &Params<'_>, in_batch: bool) -> Result<Reply, RpcError> {
        if in_batch {
            return Err(RpcError::new(
                INVALID_REQUEST,
                "`initialize` cannot be part of a batch.",
            ));
        }
        let asked = params
            .protocol_version
            .text()
            .and_then(|version| Revision::parse(version.as_bytes()));
        let revision = asked
            .filter(|revision| revision.is_served() && !revision.is_modern())
            .unwrap_or(Revision::NEWEST_WITH_HANDSHAKE);
        Ok(Reply::result(id, 512, |out| {
            push(
                out,
                [
                    r#""protocolVersion":""#,
                    revision.as_str(),
                    r#"","serverInfo":"#,
                    &self.server_info,
                    &self.abilities(),
                ],
            );
        }))
    }

    fn list(
        &self,
        id: &str,
        revision: Revision,
        identity: &Identity,
        params: &Params<'_>,
    ) -> Result<Reply, RpcError> {
        if params.cursor.value().is_some() {
            return Err(RpcError::new(
                INVALID_PARAMS,
                "This server lists its tools on one page, and gave no cursor.",
            ));
        }
        let members = if revision.is_modern() {
            &self.cacheable
        } else {
            ""
        };
        Ok(Reply::tools(
            id,
            members,
            self.tools
                .list(&*identity.caller, revision.has_tool_titles()),
        ))
    }

    fn call(
        &self,
        id: &str,
        revision: Revision,
        mut identity: Identity,
        params: &Params<'_>,
    ) -> Result<ToolCall, RpcError> {
        let name = params.name.text().ok_or_else(|| {
            RpcError::new(
                INVALID_PARAMS,
                "`tools/call` needs `params.name`, which is a string.",
            )
        })?;
        let context = params.meta.call_context()?;
        params.meta.continue_trace(&mut identity.headers);
        let pending = self.tools.prepare(
            identity,
            Call {
                name: &name,
                arguments: params.arguments.0,
                channel: Channel::Mcp,
                context,
            },
        );
        if !pending.span().is_disabled() {
            pending
                .span()
                .record("mcp.protocol.version", revision.as_str())
                .record("jsonrpc.request.id", words::clip(id.trim_matches('"')));
        }
        let unknown = pending.is_unknown().then(|| words::clip(&name));
        Ok(ToolCall {
            id: id.to_owned(),
            revision,
            pending,
            unknown,
        })
    }

    pub(super) async fn finish(
        &self,
        ToolCall {
            id,
            revision,
            pending,
            unknown,
        }: ToolCall,
        in_batch: bool,
    ) -> Reply {
        let span = pending.span().clone();
        let refuse = |error: RpcError| {
            span.record("rpc.response.status_code", error.code)
                .record("error.type", error.code);
            error.reply(Some(&id))
        };
        let result = match self.tools.run(pending).await {
            Answer::Result(result) => result,
            // Other calls of the batch may have run, which an HTTP refusal would deny.
            Answer::Refused(response) if in_batch => ToolResult::refused(response.status()),
            Answer::Refused(response) => return Reply::Http(response),
            Answer::UnknownTool => {
                let code = if self.specification_errors {
                    INVALID_PARAMS
                } else {
                    METHOD_NOT_FOUND
                };
                return refuse(RpcError::new(
                    code,
                    format!(
                        "Unknown tool: `{}`. List the tools again.",
                        unknown.unwrap_or_default()
                    ),
                ));
            }
            Answer::Invalid(violations)
                if self.specification_errors && revision.reports_invalid_arguments_as_results() =>
            {
                span.record("error.type", "tool_error");
                ToolResult::invalid(&violations)
            }
            Answer::Invalid(violations) => {
                let data = serde_json::json!({ "violations": violations }).to_string();
                return refuse(
                    RpcError::new(INVALID_PARAMS, crate::wire::input::describe(&violations))
                        .data(data),
                );
            }
        };
        let (kind, more_meta) = if revision.is_modern() {
            (COMPLETE, self.modern_meta.as_str())
        } else {
            ("", "")
        };
        Reply::tool_result(&id, kind, result, more_meta, in_batch)
    }
}

fn mismatch(header: &str, what: &str) -> RpcError {
    RpcError::new(
        HEADER_MISMATCH,
        format!("The header `{header}` must be present once, and equal {what}."),
    )
    .bad_request()
}

fn unsupported(requested: &str) -> RpcError {
    let data = format!(
        r#"{{"supported":{},"requested":{}}}"#,
        supported(),
        quote(&words::clip(requested))
    );
    RpcError::new(UNSUPPORTED_VERSION, "Unsupported protocol version.")
        .bad_request()
        .data(data)
}

/// A modern request states its version and capabilities, and mirrors its method and name for proxies.
fn check_modern(headers: &HeaderMap, method: &str, params: &Params<'_>) -> Result<(), RpcError> {
    let meta = &params.meta;
    if meta.protocol_version.0.is_none()
        || meta
            .client_capabilities
            .0
            .is_none_or(|json| json.json_type() != JsonType::Object)
    {
        let message = "`params._meta` needs `io.modelcontextprotocol/protocolVersion` and `io.modelcontextprotocol/clientCapabilities`.";
        return Err(RpcError::new(INVALID_PARAMS, message).bad_request());
    }
    if single(headers, headers::METHOD) != Some(method) {
        return Err(mismatch("Mcp-Method", "`method`"));
    }
    if method == "tools/call"
        && single(headers, headers::NAME)
            .and_then(decode_mirrored)
            .is_none_or(|name| Some(name) != params.name.text())
    {
        return Err(mismatch("Mcp-Name", "`params.name`"));
    }
    Ok(())
}

fn supported() -> String {
    serde_json::json!(Revision::SERVED.map(Revision::as_str)).to_string()
}
