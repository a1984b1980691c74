//! `tools/call`: from its parameters to the call path, and from that path's answer to a response.

use axum::response::Response;
use toolroute_model::json::Json;
use toolroute_model::words;

use super::approval::Elicitation;
use super::endpoint::Endpoint;
use crate::Channel;
use crate::call::{Answer, Call, Identity, Pending, ToolResult};
use crate::protocol::error::RpcError;
use crate::protocol::request::Params;
use crate::protocol::response::RpcResponse;
use crate::protocol::revision::Revision;
use crate::protocol::rpc_codes::{INVALID_PARAMS, METHOD_NOT_FOUND};

pub(super) struct ToolCall {
    pub pending: Pending,
    pub asked: Asked,
}

/// What the response needs to know of the request.
pub(super) struct Asked {
    id: String,
    revision: Revision,
    span: Option<tracing::Span>,
    /// The name that was asked for, if no tool has it.
    unknown_name: Option<String>,
    pub elicitation: Elicitation,
}

impl Endpoint {
    pub(super) fn start_call(
        &self,
        id: &str,
        revision: Revision,
        mut identity: Identity,
        params: &Params<'_>,
    ) -> Result<ToolCall, RpcError> {
        let name = (params.name.and_then(Json::as_str)).ok_or_else(|| {
            RpcError::new(
                INVALID_PARAMS,
                "`tools/call` needs `params.name`, which is a string.",
            )
        })?;
        let context = params.meta.call_context()?;
        params.meta.continue_trace(&mut identity.headers);
        let call = Call {
            name: &name,
            arguments: params.arguments,
            channel: Channel::Mcp,
            context,
        };
        let pending = self.tools.accept(identity, call);
        if let Some(span) = pending.span() {
            span.record("mcp.protocol.version", revision.as_str())
                .record("jsonrpc.request.id", words::clip(id.trim_matches('"')));
        }
        let asked = Asked {
            id: id.to_owned(),
            revision,
            span: pending.span().cloned(),
            unknown_name: pending.is_unknown().then(|| words::clip(&name)),
            elicitation: Elicitation::of(revision, params),
        };
        Ok(ToolCall { pending, asked })
    }

    /// `refuse` says what becomes of the API's refusal of the credential.
    pub(super) fn finish_call<E>(
        &self,
        asked: Asked,
        answer: Answer,
        refuse: impl FnOnce(Box<Response>) -> Result<ToolResult, E>,
    ) -> Result<RpcResponse, E> {
        let Asked {
            id,
            revision,
            span,
            unknown_name,
            elicitation,
        } = asked;
        let result = match answer {
            Answer::Result(result) => Ok(result),
            Answer::Refused(refusal) => Ok(refuse(refusal)?),
            Answer::UnknownTool => {
                let code = if self.specification_errors {
                    INVALID_PARAMS
                } else {
                    METHOD_NOT_FOUND
                };
                let name = unknown_name.unwrap_or_default();
                Err(RpcError::new(
                    code,
                    format!("Unknown tool: `{name}`. List the tools again."),
                ))
            }
            Answer::Invalid(violations)
                if self.is_for_models
                    || self.specification_errors
                        && revision.reports_invalid_arguments_as_results() =>
            {
                span.as_ref()
                    .map(|span| span.record("error.type", "tool_error"));
                Ok(ToolResult::invalid(&violations))
            }
            Answer::Invalid(violations) => Err(RpcError::invalid_arguments(&violations)),
        };
        if let (Some(span), Err(error)) = (&span, &result) {
            // OpenTelemetry wants both as strings.
            let code = error.code.to_string();
            span.record("rpc.response.status_code", &code)
                .record("error.type", &code);
        }
        Ok(RpcResponse {
            id: Some(id),
            payload: result.map(|result| (revision, elicitation.result(result))),
        })
    }
}
