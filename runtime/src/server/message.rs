//! A JSON-RPC message, read without copying its parts.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use axum::http::{HeaderMap, HeaderValue};
use serde::de::value::MapAccessDeserializer;
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use toolroute_model::json::{Json, JsonType};
use toolroute_model::number::Number;

use super::reply::RpcError;
use crate::CallContext;
use crate::protocol::rpc_codes::{INVALID_PARAMS, INVALID_REQUEST, PARSE_ERROR};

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
}

impl<'de: 'a, 'a> Deserialize<'de> for Member<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&RawValue>::deserialize(deserializer).map(|raw| Self(Some(raw.into())))
    }
}

/// A struct that must be written as an object. serde alone would take an array too.
struct Object<T>(T);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Object<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Object(PhantomData::<T>))
    }
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for Object<PhantomData<T>> {
    type Value = Object<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, members: A) -> Result<Object<T>, A::Error> {
        T::deserialize(MapAccessDeserializer::new(members)).map(Object)
    }
}

fn object_or_null<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    deserializer: D,
) -> Result<T, D::Error> {
    Ok(Option::deserialize(deserializer)?.map_or_else(T::default, |Object(object)| object))
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a, P: Deserialize<'de> + Default"))]
struct Envelope<'a, P> {
    jsonrpc: Member<'a>,
    id: Member<'a>,
    method: Member<'a>,
    params: P,
    result: Member<'a>,
    error: Member<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub(super) struct Params<'a> {
    pub name: Member<'a>,
    pub arguments: Member<'a>,
    pub cursor: Member<'a>,
    pub protocol_version: Member<'a>,
    #[serde(rename = "_meta", deserialize_with = "object_or_null")]
    pub meta: Meta<'a>,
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
    pub params: Option<Params<'a>>,
}

fn invalid(message: &str) -> RpcError {
    RpcError::new(INVALID_REQUEST, message).bad_request()
}

impl<'a> Message<'a> {
    /// An error comes with the id, if one could be read.
    ///
    /// A sound message takes one pass. Further ones find which part of another is at fault.
    pub fn parse(text: &'a str) -> Result<Self, (Option<&'a str>, RpcError)> {
        if let Ok(Object::<Envelope<'a, Option<Object<Params<'a>>>>>(envelope)) =
            serde_json::from_str(text)
        {
            return Self::new(envelope, |params| {
                Some(params.map_or_else(Params::default, |Object(params)| params))
            });
        }
        match serde_json::from_str(text) {
            Ok(Object(envelope)) => Self::new(envelope, |IgnoredAny| None),
            Err(_) if Json::parse(text).is_err() => Err((None, not_json())),
            Err(_) => Err((
                None,
                invalid("A JSON-RPC message is an object, with each key once."),
            )),
        }
    }

    fn new<P>(
        envelope: Envelope<'a, P>,
        read_params: impl FnOnce(P) -> Option<Params<'a>>,
    ) -> Result<Self, (Option<&'a str>, RpcError)> {
        let Envelope {
            jsonrpc,
            id: stated_id,
            method: stated_method,
            params,
            result,
            error,
        } = envelope;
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
