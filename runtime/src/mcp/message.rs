//! A JSON-RPC message, read without copying its parts.

use std::borrow::Cow;

use axum::http::{HeaderMap, HeaderValue};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use toolroute_model::json::{Json, JsonType};
use toolroute_model::number::Number;

use super::reply::{INVALID_PARAMS, INVALID_REQUEST, PARSE_ERROR, RpcError};
use crate::CallContext;

/// The longest `task`, `purpose` or `authorization` of a stated context.
const MAX_CONTEXT_BYTES: usize = 4096;

/// A member of any type. Unlike an `Option`, it tells null from absent.
#[derive(Clone, Copy, Default)]
pub(crate) struct Member<'a>(pub Option<Json<'a>>);

impl<'de: 'a, 'a> Deserialize<'de> for Member<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&RawValue>::deserialize(deserializer).map(|raw| Self(Some(raw.into())))
    }
}

impl<'a> Member<'a> {
    pub fn text(self) -> Option<Cow<'a, str>> {
        self.0?.as_str()
    }

    pub fn value(self) -> Option<Json<'a>> {
        self.0.filter(|json| !json.is_null())
    }

    /// The members of an object, or none where this is absent or null.
    fn object<T: Deserialize<'a> + Default>(self) -> Option<T> {
        match self.value() {
            None => Some(T::default()),
            Some(json) if json.json_type() == JsonType::Object => {
                serde_json::from_str(json.text()).ok()
            }
            Some(_) => None,
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Envelope<'a> {
    jsonrpc: Member<'a>,
    id: Member<'a>,
    method: Member<'a>,
    params: Member<'a>,
    result: Member<'a>,
    error: Member<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"), rename_all = "camelCase")]
pub(super) struct Params<'a> {
    pub name: Member<'a>,
    pub arguments: Member<'a>,
    pub cursor: Member<'a>,
    pub protocol_version: Member<'a>,
    #[serde(rename = "_meta")]
    meta: Member<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(crate) struct Meta<'a> {
    #[serde(rename = "io.modelcontextprotocol/protocolVersion")]
    pub protocol_version: Member<'a>,
    #[serde(rename = "io.modelcontextprotocol/clientCapabilities")]
    pub client_capabilities: Member<'a>,
    #[serde(rename = "toolroute/context")]
    context: Member<'a>,
    traceparent: Member<'a>,
    tracestate: Member<'a>,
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
        let envelope: Envelope<'_> = match serde_json::from_str(text) {
            Ok(envelope) if text.trim_ascii_start().starts_with('{') => envelope,
            _ if Json::parse(text).is_ok() => {
                return Err((
                    None,
                    invalid("A JSON-RPC message is an object, with each key once."),
                ));
            }
            _ => return Err((None, not_json())),
        };
        let is_valid_id = |id: Json<'_>| {
            id.json_type() == JsonType::String || matches!(id.as_number(), Some(Number::Integer(_)))
        };
        let id = envelope.id.0.filter(|&id| is_valid_id(id)).map(Json::text);
        let method = envelope.method.text();
        let is_response = envelope.method.0.is_none()
            && (envelope.result.0.is_some() || envelope.error.0.is_some());
        let fault = match () {
            () if envelope.jsonrpc.text().as_deref() != Some("2.0") => {
                r#"A JSON-RPC message has "jsonrpc": "2.0"."#
            }
            () if !is_response && method.is_none() => {
                "A JSON-RPC request has a `method`, which is a string."
            }
            () if !is_response && id.is_none() && envelope.id.0.is_some() => {
                "A request's `id` is a string or an integer."
            }
            () => {
                let params = envelope
                    .params
                    .object::<Params<'_>>()
                    .and_then(|params| params.meta.object().map(|meta| (params, meta)));
                return Ok(Self { id, method, params });
            }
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
        serde_json::from_str(text).unwrap_or_default()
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
