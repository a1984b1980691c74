//! `tools/call`: from its parameters to the call path, and from that path's answer to a response.

use std::borrow::Cow;

use axum::http::request::Parts;
use axum::response::Response;
use toolroute_model::json::Json;
use toolroute_model::words;

use super::approval::Elicitation;
use super::endpoint::Endpoint;
use crate::call::ledger::Errand;
use crate::call::{Answer, Budget, Call, Identity, Role, Tool, ToolResult, call};
use crate::protocol::error::RpcError;
use crate::protocol::progress::ProgressRequest;
use crate::protocol::request::Params;
use crate::protocol::response::{RpcResponse, RpcResult};
use crate::protocol::revision::Revision;
use crate::protocol::rpc_codes::{INVALID_PARAMS, METHOD_NOT_FOUND};
use crate::protocol::task::{self, TaskId};
use crate::{CallContext, Channel};

#[derive(Clone)]
pub(super) struct ToolCall<'a> {
    name: Cow<'a, str>,
    arguments: Option<Json<'a>>,
    context: CallContext,
    pub asked: Asked,
}

/// What the response needs to know of the request.
#[derive(Clone)]
pub(super) struct Asked {
    id: String,
    revision: Revision,
    span: Option<tracing::Span>,
    pub elicitation: Elicitation,
    pub progress: Option<Box<ProgressRequest>>,
    takes_tasks: bool,
}

impl<'a> ToolCall<'a> {
    pub fn read(
        endpoint: &Endpoint,
        id: &str,
        revision: Revision,
        params: &Params<'a>,
    ) -> Result<Self, RpcError> {
        let name = (params.name.and_then(Json::as_str)).ok_or_else(|| {
            RpcError::new(
                INVALID_PARAMS,
                "`tools/call` needs `params.name`, which is a string.",
            )
        })?;
        Ok(Self {
            name,
            arguments: params.arguments,
            context: params.meta.call_context()?,
            asked: Asked {
                id: id.to_owned(),
                revision,
                span: None,
                elicitation: Elicitation::of(revision, params),
                progress: params
                    .meta
                    .progress_token
                    .and_then(ProgressRequest::new)
                    .map(Box::new),
                takes_tasks: endpoint.server.has_tasks
                    && revision.is_modern()
                    && task::is_declared(params.meta.client_capabilities),
            },
        })
    }

    /// The future does not borrow the request's text.
    pub fn start<'s>(
        self,
        endpoint: &'s Endpoint,
        (source, mut identity): (&'s Parts, Identity),
        budget: Budget,
    ) -> (Asked, impl Future<Output = Answer> + Unpin + use<'s>) {
        let mut asked = self.asked;
        if let Some(action_id) = asked.elicitation.shown() {
            identity
                .extensions
                .insert(Errand::HeldRetry(action_id.to_owned()));
        }
        if let Some(progress) = &asked.progress {
            identity.extensions.insert(progress.reports.clone());
        }
        let wanted = Call {
            tool: Tool::Listed(&self.name),
            role: Role::Whole,
            arguments: self.arguments,
            channel: Channel::Mcp,
            context: self.context,
        };
        let (span, answer) = call(&endpoint.tools, (source, identity), wanted, budget);
        if let Some(span) = &span {
            span.record("mcp.protocol.version", asked.revision.as_str())
                .record(
                    "jsonrpc.request.id",
                    words::clip(asked.id.trim_matches('"')),
                );
        }
        asked.span = span;
        (asked, answer)
    }
}

impl Asked {
    /// `refuse` says what becomes of the API's refusal of the credential.
    pub fn respond<E>(
        self,
        endpoint: &Endpoint,
        answer: Answer,
        refuse: impl FnOnce(Box<Response>) -> Result<ToolResult, E>,
    ) -> Result<RpcResponse, E> {
        let Self {
            id,
            revision,
            span,
            elicitation,
            takes_tasks,
            progress: _,
        } = self;
        let result = match answer {
            Answer::Result(result) => Ok(result),
            Answer::Refused(refusal) => Ok(refuse(refusal)?),
            Answer::UnknownTool(name) => {
                let code = match endpoint.specification_errors {
                    true => INVALID_PARAMS,
                    false => METHOD_NOT_FOUND,
                };
                Err(RpcError::new(
                    code,
                    format!("Unknown tool: `{name}`. List the tools again."),
                ))
            }
            Answer::Invalid(violations)
                if endpoint.tools.is_for_models()
                    || endpoint.specification_errors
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
            payload: result.map(|result| {
                let task = (result.note.as_ref().filter(|_| takes_tasks))
                    .and_then(|note| TaskId::new(note.task.clone()?));
                let result = match task {
                    Some(id) => RpcResult::Task {
                        id: id.into(),
                        is_new: true,
                        retry_after: result.retry_after,
                        result: None,
                    },
                    None => elicitation.result(result),
                };
                (revision, result)
            }),
        })
    }
}
