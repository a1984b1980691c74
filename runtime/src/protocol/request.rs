//! A message from a client, read in one pass and without copying its parts.

use std::borrow::Cow;

use axum::http::StatusCode;
use toolroute_model::json::{Json, JsonType, Malformed, Parser};
use toolroute_model::number::Number;

use super::error::RpcError;
use super::meta_keys;

/// The members that a server reads. A member that is null is `Some`.
#[derive(Default)]
pub(crate) struct RpcRequest<'a> {
    jsonrpc: Option<Json<'a>>,
    id: Option<Json<'a>>,
    method: Option<Json<'a>>,
    result: Option<Json<'a>>,
    error: Option<Json<'a>>,
    pub params: Params<'a>,
    /// Whether `params` or its `_meta` is no object, or repeats a key.
    pub has_faulty_params: bool,
}

#[derive(Default)]
pub(crate) struct Params<'a> {
    pub name: Option<Json<'a>>,
    pub arguments: Option<Json<'a>>,
    pub cursor: Option<Json<'a>>,
    pub task_id: Option<Json<'a>>,
    pub request_state: Option<Json<'a>>,
    pub input_responses: Option<Json<'a>>,
    pub protocol_version: Option<Json<'a>>,
    pub meta: Meta<'a>,
}

/// `params._meta`.
#[derive(Default)]
pub(crate) struct Meta<'a> {
    pub protocol_version: Option<Json<'a>>,
    pub client_capabilities: Option<Json<'a>>,
    pub context: Option<Json<'a>>,
    pub progress_token: Option<Json<'a>>,
    pub traceparent: Option<Json<'a>>,
    pub tracestate: Option<Json<'a>>,
}

fn invalid(message: &str) -> RpcError {
    RpcError::invalid_request(StatusCode::BAD_REQUEST, message)
}

impl<'a> RpcRequest<'a> {
    /// Fills this empty request from `text`. After an error, [`Self::id`] gives the id if one was readable.
    pub fn read(&mut self, text: &'a str) -> Result<(), RpcError> {
        let mut parser = Parser::new(text);
        let is_object = parser.next_type() == JsonType::Object;
        let read = (self.read_members(&mut parser))
            .and_then(|is_sound| parser.finish().map(|()| is_sound));
        if read != Ok(true) || !is_object {
            self.id = None;
            return Err(match read {
                Err(Malformed) => RpcError::not_json(),
                Ok(_) => invalid("A JSON-RPC message is an object, with each key once."),
            });
        }
        if self.has_faulty_params {
            self.params = Params::default();
        }
        let has_id = self.id.is_some();
        self.id = self.id.filter(|id| {
            id.json_type() == JsonType::String || matches!(id.as_number(), Some(Number::Integer(_)))
        });
        let is_response = self.method.is_none() && (self.result.is_some() || self.error.is_some());
        if !self.jsonrpc.is_some_and(|version| version.is_text("2.0")) {
            Err(invalid(r#"A JSON-RPC message has "jsonrpc": "2.0"."#))
        } else if !is_response && self.method().is_none() {
            Err(invalid(
                "A JSON-RPC request has a `method`, which is a string.",
            ))
        } else if !is_response && has_id && self.id.is_none() {
            Err(invalid("A request's `id` is a string or an integer."))
        } else {
            Ok(())
        }
    }

    /// The id as it was written, to be echoed. `None` in a notification.
    pub fn id(&self) -> Option<&'a str> {
        self.id.map(Json::text)
    }

    /// `None` in a client's response.
    pub fn method(&self) -> Option<Cow<'a, str>> {
        self.method?.as_str()
    }

    fn read_members(&mut self, parser: &mut Parser<'a>) -> Result<bool, Malformed> {
        let mut has_params = false;
        read_object(parser, |key, parser| match key {
            "jsonrpc" => read_once(&mut self.jsonrpc, parser),
            "id" => read_once(&mut self.id, parser),
            "method" => read_once(&mut self.method, parser),
            "result" => read_once(&mut self.result, parser),
            "error" => read_once(&mut self.error, parser),
            "params" => {
                self.has_faulty_params = !self.params.read(parser)?;
                Ok(!std::mem::replace(&mut has_params, true))
            }
            _ => skip(parser),
        })
    }
}

impl<'a> Params<'a> {
    fn read(&mut self, parser: &mut Parser<'a>) -> Result<bool, Malformed> {
        let mut has_meta = false;
        read_object(parser, |key, parser| match key {
            "name" => read_once(&mut self.name, parser),
            "arguments" => read_once(&mut self.arguments, parser),
            "requestState" => read_once(&mut self.request_state, parser),
            "inputResponses" => read_once(&mut self.input_responses, parser),
            "cursor" => read_once(&mut self.cursor, parser),
            "taskId" => read_once(&mut self.task_id, parser),
            "protocolVersion" => read_once(&mut self.protocol_version, parser),
            "_meta" => Ok(self.meta.read(parser)? && !std::mem::replace(&mut has_meta, true)),
            _ => skip(parser),
        })
    }
}

impl<'a> Meta<'a> {
    /// `Ok(false)` if it is no object, or repeats a key.
    pub fn read(&mut self, parser: &mut Parser<'a>) -> Result<bool, Malformed> {
        read_object(parser, |key, parser| match key {
            meta_keys::PROTOCOL_VERSION => read_once(&mut self.protocol_version, parser),
            meta_keys::CLIENT_CAPABILITIES => read_once(&mut self.client_capabilities, parser),
            meta_keys::CONTEXT => read_once(&mut self.context, parser),
            "progressToken" => read_once(&mut self.progress_token, parser),
            "traceparent" => read_once(&mut self.traceparent, parser),
            "tracestate" => read_once(&mut self.tracestate, parser),
            _ => skip(parser),
        })
    }
}

/// Reads an object or null. `Ok(false)` for another value, or if `read_member` says so of a member.
fn read_object<'a>(
    parser: &mut Parser<'a>,
    mut read_member: impl FnMut(&str, &mut Parser<'a>) -> Result<bool, Malformed>,
) -> Result<bool, Malformed> {
    if parser.next_type() != JsonType::Object {
        return Ok(parser.value()?.is_null());
    }
    let mut is_sound = true;
    parser.object(|key, parser| read_member(key, parser).map(|is_new| is_sound &= is_new))?;
    Ok(is_sound)
}

/// `Ok(false)` if the member is repeated: a proxy might act on the other of two values.
fn read_once<'a>(
    member: &mut Option<Json<'a>>,
    parser: &mut Parser<'a>,
) -> Result<bool, Malformed> {
    Ok(member.replace(parser.value()?).is_none())
}

fn skip(parser: &mut Parser<'_>) -> Result<bool, Malformed> {
    parser.value().map(|_| true)
}
