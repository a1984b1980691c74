//! One message to its answer, in the revision that it asks for.

use axum::http::StatusCode;
use toolroute_model::json::{Json, JsonType};
use toolroute_model::words;

use super::approval::{Elicitation, declined};
use super::endpoint::{Endpoint, Reply};
use super::tool_call::ToolCall;
use crate::call::Identity;
use crate::protocol::error::RpcError;
use crate::protocol::headers::mirrors;
use crate::protocol::request::{Params, RpcRequest};
use crate::protocol::request_headers::{Mirror, RequestHeaders};
use crate::protocol::response::{RpcResponse, RpcResult};
use crate::protocol::revision::Revision;
use crate::protocol::rpc_codes::{INVALID_PARAMS, INVALID_REQUEST, METHOD_NOT_FOUND};

pub(super) enum Step<'a> {
    Done(Reply),
    Run(ToolCall<'a>),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Framing {
    Alone,
    InBatch,
}

/// All that can be done for a message without waiting.
pub(super) fn step<'a>(
    endpoint: &Endpoint,
    headers: &RequestHeaders<'_>,
    identity: &mut Identity,
    text: &'a str,
    framing: Framing,
) -> Step<'a> {
    let mut request = RpcRequest::default();
    let step = match request.read(text) {
        Ok(()) => answer(endpoint, headers, identity, &request, framing),
        Err(error) => Err(error),
    };
    step.unwrap_or_else(|error| Step::Done(Reply::One(RpcResponse::error(request.id(), error))))
}

/// The order of the checks is the one that the conformance suite expects.
fn answer<'a>(
    endpoint: &Endpoint,
    headers: &RequestHeaders<'_>,
    identity: &mut Identity,
    request: &RpcRequest<'a>,
    framing: Framing,
) -> Result<Step<'a>, RpcError> {
    let (params, method) = (&request.params, request.method());
    check_version_header(headers.version, params)?;
    let done = |revision, result| {
        let id = request.id().map(str::to_owned);
        Ok(Step::Done(Reply::One(RpcResponse {
            id,
            payload: Ok((revision, result)),
        })))
    };
    if request.id().is_some()
        && method.as_deref() == Some("initialize")
        && params.meta.protocol_version.is_none()
    {
        return done(negotiate(params, framing)?, RpcResult::Initialize);
    }
    let revision = match headers.version.stated() {
        None => Revision::March2025,
        Some(stated) => (Revision::parse(stated).filter(|revision| revision.is_served()))
            .ok_or_else(|| RpcError::unsupported_version(stated))?,
    };
    let (id, method) = match (request.id(), method) {
        (Some(id), Some(method)) => (id, method),
        (_, None) if revision.is_modern() => {
            let message = "A client sends no responses in this revision.";
            return Err(RpcError::invalid_request(StatusCode::BAD_REQUEST, message));
        }
        _ => return Ok(Step::Done(Reply::Accepted)),
    };
    if revision.is_modern() {
        check_modern(headers, &method, params)?;
    }
    if request.has_faulty_params {
        let message = "`params` and its `_meta` are objects, with each key once.";
        return Err(RpcError::new(INVALID_PARAMS, message));
    }
    match (&*method, revision.is_modern()) {
        ("tools/call", _) => {
            let call = ToolCall::read(id, revision, params)?;
            if matches!(call.asked.elicitation, Elicitation::Declined) {
                return done(revision, RpcResult::CallTool(declined()));
            }
            params.meta.continue_trace(&mut identity.headers);
            Ok(Step::Run(call))
        }
        ("tools/list", _) if params.cursor.is_some_and(|cursor| !cursor.is_null()) => {
            let message = "This server lists its tools on one page, and gave no cursor.";
            Err(RpcError::new(INVALID_PARAMS, message))
        }
        ("tools/list", _) => {
            let tools = endpoint
                .lists
                .get(&endpoint.tools, &*identity.caller, revision);
            done(revision, RpcResult::ListTools(tools))
        }
        ("ping", false) => done(revision, RpcResult::Ping),
        ("server/discover", true) => done(revision, RpcResult::Discover),
        (_, is_modern) => {
            let message = format!(
                "This server has tools only, and no method `{}`.",
                words::clip(&method)
            );
            let status = if is_modern {
                StatusCode::NOT_FOUND
            } else {
                StatusCode::OK
            };
            Err(RpcError::new(METHOD_NOT_FOUND, message).with_status(status))
        }
    }
}

fn check_version_header(header: Mirror<'_>, params: &Params<'_>) -> Result<(), RpcError> {
    let agrees = match (header, params.meta.protocol_version) {
        (Mirror::Stated(header), Some(version)) => {
            (version.as_str()).is_some_and(|version| version.as_bytes() == header)
        }
        (Mirror::Conflicting, _) | (Mirror::Absent, Some(_)) => false,
        (_, None) => true,
    };
    let what = "the version in `_meta`, if that has one";
    agrees
        .then_some(())
        .ok_or_else(|| RpcError::header_mismatch("MCP-Protocol-Version", what))
}

/// The revision with which `initialize` is answered.
fn negotiate(params: &Params<'_>, framing: Framing) -> Result<Revision, RpcError> {
    if framing == Framing::InBatch {
        return Err(RpcError::new(
            INVALID_REQUEST,
            "`initialize` cannot be part of a batch.",
        ));
    }
    let asked = (params.protocol_version.and_then(Json::as_str))
        .and_then(|version| Revision::parse(version.as_bytes()));
    Ok(asked
        .filter(|revision| revision.is_served() && !revision.is_modern())
        .unwrap_or(Revision::NEWEST_WITH_HANDSHAKE))
}

/// A modern request states its version and capabilities, and mirrors its method and name for proxies.
fn check_modern(
    headers: &RequestHeaders<'_>,
    method: &str,
    params: &Params<'_>,
) -> Result<(), RpcError> {
    let meta = &params.meta;
    let has_capabilities =
        (meta.client_capabilities).is_some_and(|json| json.json_type() == JsonType::Object);
    if meta.protocol_version.is_none() || !has_capabilities {
        let message = "`params._meta` needs `io.modelcontextprotocol/protocolVersion` and `io.modelcontextprotocol/clientCapabilities`.";
        return Err(RpcError::new(INVALID_PARAMS, message).with_status(StatusCode::BAD_REQUEST));
    }
    if headers.method.stated() != Some(method.as_bytes()) {
        return Err(RpcError::header_mismatch("Mcp-Method", "`method`"));
    }
    let name = || {
        headers
            .name
            .stated()
            .zip(params.name.and_then(Json::as_str))
    };
    if method == "tools/call" && !name().is_some_and(|(header, name)| mirrors(header, &name)) {
        return Err(RpcError::header_mismatch("Mcp-Name", "`params.name`"));
    }
    Ok(())
}
