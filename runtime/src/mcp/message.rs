//! A JSON-RPC message, read without copying its parts.

use std::borrow::Cow;

use axum::http::{HeaderMap, HeaderValue};
use toolroute_model::json::{Json, JsonType};
use toolroute_model::number::Number;

use super::reply::{INVALID_PARAMS, INVALID_REQUEST, PARSE_ERROR, RpcError};
use crate::CallContext;

/// The longest `task`, `purpose` or `authorization` of a stated context.
const MAX_CONTEXT_BYTES: usize = 4096;

/// A member of any type. Unlike an `Option`, it tells null from absent.
#[derive(Clone, Copy, Default)]
pub(crate) struct Member<'a>(pub Option<Json<'a>>);

impl<'a> Member<'a> {
    pub fn text(self) -> Option<Cow<'a, str>> {
        self.0?.as_str()
    }

    pub fn value(self) -> Option<Json<'a>> {
        self.0.filter(|json| !json.is_null())
    }

    /// The named members of an object, which may be absent or null.
    /// `None` for another type, or if one of them is repeated.
    fn members<const N: usize>(self, names: [&str; N]) -> Option<[Self; N]> {
        let object = self.value().unwrap_or(Json::EMPTY_OBJECT);
        let mut found = [Self(None); N];
        for (key, value) in object.members() {
            let key = key.as_str()?;
            if let Some(index) = names.iter().position(|name| *name == key)
                && found[index].0.replace(value).is_some()
            {
                return None;
            }
        }
        (object.json_type() == JsonType::Object).then_some(found)
    }
}

#[derive(Default)]
pub(super) struct Params<'a> {
    pub name: Member<'a>,
    pub arguments: Member<'a>,
    pub cursor: Member<'a>,
    pub protocol_version: Member<'a>,
}

#[derive(Default)]
pub(crate) struct Meta<'a> {
    pub protocol_version: Member<'a>,
    pub client_capabilities: Member<'a>,
    context: Member<'a>,
    traceparent: Member<'a>,
    tracestate: Member<'a>,
}

fn read_params(params: Member<'_>) -> Option<(Params<'_>, Meta<'_>)> {
    let [name, arguments, meta, cursor, protocol_version] =
        params.members(["name", "arguments", "_meta", "cursor", "protocolVersion"])?;
    Some((
        Params {
            name,
            arguments,
            cursor,
            protocol_version,
        },
        read_meta(meta)?,
    ))
}

fn read_meta(meta: Member<'_>) -> Option<Meta<'_>> {
    let [
        protocol_version,
        client_capabilities,
        context,
        traceparent,
        tracestate,
    ] = meta.members([
        "io.modelcontextprotocol/protocolVersion",
        "io.modelcontextprotocol/clientCapabilities",
        "toolroute/context",
        "traceparent",
        "tracestate",
    ])?;
    Some(Meta {
        protocol_version,
        client_capabilities,
        context,
        traceparent,
        tracestate,
    })
}

pub(super) struct Message<'a> {
    /// As it was written, to be echoed. `None` in a notification.
    pub id: Option<&'a str>,
    /// `None` in a client's response.
    pub method: Option<Cow<'a, str>>,
    /// `None` if `params` or its `_meta` is malformed.
    pub params: Option<(Params<'a>, Meta<'a>)>,
}

impl<'a> Message<'a> {
    /// An error comes with the id, if one could be read.
    pub fn parse(text: &'a str) -> Result<Self, (Option<&'a str>, RpcError)> {
        let invalid = |message: &str| RpcError::new(INVALID_REQUEST, message).bad_request();
        let json = Json::parse(text).map_err(|_| (None, not_json()))?;
        let [jsonrpc, stated_id, stated_method, params, result, error] = Member(Some(json))
            .members(["jsonrpc", "id", "method", "params", "result", "error"])
            .ok_or_else(|| {
                (
                    None,
                    invalid("A JSON-RPC message is an object, with each key once."),
                )
            })?;
        let is_valid_id = |id: Json<'_>| {
            id.json_type() == JsonType::String || matches!(id.as_number(), Some(Number::Integer(_)))
        };
        let id = stated_id.0.filter(|&id| is_valid_id(id)).map(Json::text);
        let method = stated_method.text();
        let is_response = stated_method.0.is_none() && (result.0.is_some() || error.0.is_some());
        let fault = if jsonrpc.text().as_deref() != Some("2.0") {
            r#"A JSON-RPC message has "jsonrpc": "2.0"."#
        } else if !is_response && method.is_none() {
            "A JSON-RPC request has a `method`, which is a string."
        } else if !is_response && id.is_none() && stated_id.0.is_some() {
            "A request's `id` is a string or an integer."
        } else {
            return Ok(Self {
                id,
                method,
                params: read_params(params),
            });
        };
        Err((id, invalid(fault)))
    }
}

pub(super) fn not_json() -> RpcError {
    RpcError::new(PARSE_ERROR, "The body is not JSON in UTF-8.").bad_request()
}

impl<'a> Meta<'a> {
    /// For a channel that has `_meta` as text of its own.
    #[cfg(feature = "rmcp")]
    pub fn parse(text: &'a str) -> Self {
        read_meta(Member(Json::parse(text).ok())).unwrap_or_default()
    }

    pub fn call_context(&self) -> Result<CallContext, RpcError> {
        let mut context = CallContext::default();
        let Some(stated) = self.context.value() else {
            return Ok(context);
        };
        let malformed = || {
            let message = format!(
                "`toolroute/context` is an object whose `task`, `purpose` and `authorization` have at most {MAX_CONTEXT_BYTES} bytes each."
            );
            RpcError::new(INVALID_PARAMS, message)
        };
        if stated.json_type() != JsonType::Object {
            return Err(malformed());
        }
        for (key, value) in stated.members().filter(|(_, value)| !value.is_null()) {
            let text = value.as_str().unwrap_or(value.text().into());
            context = match key.as_str().as_deref() {
                _ if text.len() > MAX_CONTEXT_BYTES => return Err(malformed()),
                Some("task") => context.with_task(text),
                Some("purpose") => context.with_purpose(text),
                Some("authorization") => context.with_authorization(text),
                _ => context,
            };
        }
        Ok(context)
    }

    /// The call's own trace context takes the place of the HTTP request's. A malformed one is ignored, as W3C asks.
    pub fn continue_trace(&self, headers: &mut HeaderMap) {
        let header = |member: Member<'_>| {
            member
                .text()
                .filter(|text| text.len() <= 512)
                .and_then(|text| HeaderValue::from_str(&text).ok())
        };
        let Some(parent) =
            header(self.traceparent).filter(|parent| is_traceparent(parent.as_bytes()))
        else {
            return;
        };
        headers.insert("traceparent", parent);
        headers.remove("tracestate");
        headers.extend(
            header(self.tracestate)
                .map(|state| (axum::http::HeaderName::from_static("tracestate"), state)),
        );
    }
}

fn is_traceparent(text: &[u8]) -> bool {
    let mut fields = text.split(|&byte| byte == b'-');
    [2, 32, 16, 2].into_iter().all(|length| {
        fields
            .next()
            .is_some_and(|field| field.len() == length && field.iter().all(u8::is_ascii_hexdigit))
    })
}
