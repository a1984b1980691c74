//! The messages that a client sends, as JSON text. Arguments are spliced in as they are, so that no
//! number is rounded.

use std::time::Duration;

use serde_json::value::RawValue;
use toolroute_model::json::{Json, ObjectWriter, quote};

use crate::protocol::revision::Revision;
use crate::protocol::rpc_codes::METHOD_NOT_FOUND;
use crate::protocol::{meta_keys, task};

const CLIENT_INFO: &str = concat!(
    r#"{"name":"toolroute","version":""#,
    env!("CARGO_PKG_VERSION"),
    r#""}"#
);

/// The notification that ends the handshake.
pub(crate) const INITIALIZED: &str = r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#;

/// A request, without its id.
#[derive(Clone, Copy)]
pub(crate) enum Request<'a> {
    Discover,
    Initialize,
    Ping,
    ListTools {
        cursor: Option<&'a str>,
    },
    CallTool {
        name: &'a str,
        arguments: Json<'a>,
        /// A JSON object that says what the call is for.
        context: Option<&'a str>,
        /// What the server gave the client to continue the call with.
        request_state: Option<&'a str>,
        wants_progress: bool,
        /// How long the tool says that it may take, beyond a usual call.
        own_time: Duration,
    },
    GetTask {
        id: &'a str,
    },
}

impl Request<'_> {
    pub fn method(self) -> &'static str {
        match self {
            Self::Discover => "server/discover",
            Self::Initialize => "initialize",
            Self::Ping => "ping",
            Self::ListTools { .. } => "tools/list",
            Self::CallTool { .. } => "tools/call",
            Self::GetTask { .. } => "tasks/get",
        }
    }

    /// The whole message in `revision`. For `initialize`, that is the revision to offer.
    pub fn write(self, id: u64, revision: Revision) -> String {
        let version = quote(revision.as_str());
        let mut params = ObjectWriter::default();
        let (mut meta, token) = (Vec::new(), id.to_string());
        let capabilities = format!(r#"{{"extensions":{{"{}":{{}}}}}}"#, task::EXTENSION);
        match self {
            Self::Discover | Self::Ping | Self::ListTools { cursor: None } => {}
            Self::GetTask { id } => params.member("taskId", &quote(id)),
            Self::Initialize => {
                params.member("protocolVersion", &version);
                params.member("capabilities", "{}");
                params.member("clientInfo", CLIENT_INFO);
            }
            Self::ListTools {
                cursor: Some(cursor),
            } => {
                params.member("cursor", &quote(cursor));
            }
            Self::CallTool {
                name,
                arguments,
                context,
                request_state,
                wants_progress,
                own_time: _,
            } => {
                meta.extend(wants_progress.then_some(("progressToken", token.as_str())));
                params.member("name", &quote(name));
                params.member("arguments", arguments.text());
                if let Some(state) = request_state {
                    params.member("requestState", &quote(state));
                }
                meta.extend(context.map(|context| (meta_keys::CONTEXT, context)));
            }
        }
        if revision.is_modern() {
            meta.extend([
                (meta_keys::PROTOCOL_VERSION, version.as_str()),
                (meta_keys::CLIENT_CAPABILITIES, &capabilities),
                (meta_keys::CLIENT_INFO, CLIENT_INFO),
            ]);
        }
        if !meta.is_empty() {
            let mut object = ObjectWriter::default();
            for (key, value) in meta {
                object.member(key, value);
            }
            params.member("_meta", &object.finish());
        }
        let (method, params) = (self.method(), params.finish());
        format!(r#"{{"jsonrpc":"2.0","id":{id},"method":"{method}","params":{params}}}"#)
    }
}

/// The response to a request that a server sends. This client serves only `ping`.
pub(crate) fn response_to_server(method: &str, id: &RawValue) -> String {
    let member = match method {
        "ping" => r#""result":{}"#.to_owned(),
        _ => format!(r#""error":{{"code":{METHOD_NOT_FOUND},"message":"Method not found"}}"#),
    };
    format!(r#"{{"jsonrpc":"2.0","id":{id},{member}}}"#)
}
