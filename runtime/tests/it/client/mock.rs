//! A server on a real socket whose answers a test scripts.

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};

use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use toolroute::client::Client;

#[derive(Clone)]
pub struct Seen {
    pub verb: Method,
    pub path: String,
    pub headers: HeaderMap,
    pub text: String,
    pub body: Value,
}

impl Seen {
    pub fn method(&self) -> &str {
        self.body["method"].as_str().unwrap_or(self.verb.as_str())
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(|value| value.to_str().unwrap())
    }

    pub fn response(&self, result: Value) -> Value {
        json!({ "jsonrpc": "2.0", "id": self.body["id"], "result": result })
    }

    pub fn result(&self, result: Value) -> Response {
        Json(self.response(result)).into_response()
    }

    pub fn error(&self, code: i64, data: Value) -> Response {
        let error = json!({ "code": code, "message": "no", "data": data });
        Json(json!({ "jsonrpc": "2.0", "id": self.body["id"], "error": error })).into_response()
    }

    pub fn done(&self) -> Response {
        self.result(done())
    }

    pub fn stated(&self, meta: Value) -> Response {
        let is_error = meta["outcome"] != "completed";
        self.result(
            json!({ "content": [], "isError": is_error, "_meta": { "toolroute/result": meta } }),
        )
    }
}

pub fn done() -> Value {
    json!({ "content": [{ "type": "text", "text": "done" }] })
}

/// An answer whose body never comes.
pub fn hang(_: &Seen) -> Response {
    Body::from_stream(futures_util::stream::pending::<std::io::Result<Bytes>>()).into_response()
}

pub fn status(code: u16) -> impl Fn(&Seen) -> Response {
    move |_| StatusCode::from_u16(code).unwrap().into_response()
}

type Script = Box<dyn FnOnce(&Seen) -> Response + Send>;

#[derive(Default)]
struct State {
    seen: Vec<Seen>,
    scripts: VecDeque<(&'static str, Script)>,
    sessions: Option<u32>,
}

#[derive(Clone)]
pub struct Mock {
    pub address: SocketAddr,
    state: Arc<Mutex<State>>,
}

pub async fn serve(router: Router) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(async { axum::serve(listener, router).await });
    address
}

/// A port that refuses connections for as long as the socket is held.
pub fn closed_port() -> (tokio::net::TcpSocket, Client) {
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let url = format!("http://{}/mcp", socket.local_addr().unwrap());
    (socket, Client::builder(url).build().unwrap())
}

impl Mock {
    pub async fn modern() -> Self {
        let state = Arc::new(Mutex::new(State::default()));
        let shared = state.clone();
        let handler = async move |verb, uri: Uri, headers, text: String| {
            let body = serde_json::from_str(&text).unwrap_or_default();
            let path = uri.path().to_owned();
            shared.lock().unwrap().answer(Seen {
                verb,
                path,
                headers,
                text,
                body,
            })
        };
        let address = serve(Router::new().fallback(handler)).await;
        Self { address, state }
    }

    pub async fn stateful() -> Self {
        let mock = Self::modern().await;
        mock.state.lock().unwrap().sessions = Some(0);
        mock
    }

    pub fn url(&self) -> String {
        format!("http://{}/mcp", self.address)
    }

    pub fn client(&self) -> Client {
        Client::builder(self.url())
            .bearer("s3cret")
            .build()
            .unwrap()
    }

    /// Scripts the answer to the next request with this method.
    pub fn on(
        &self,
        method: &'static str,
        script: impl FnOnce(&Seen) -> Response + Send + 'static,
    ) {
        self.state
            .lock()
            .unwrap()
            .scripts
            .push_back((method, Box::new(script)));
    }

    pub fn on_call(&self, script: impl FnOnce(&Seen) -> Response + Send + 'static) {
        self.on("tools/call", script);
    }

    pub fn expire_session(&self) {
        *self.state.lock().unwrap().sessions.as_mut().unwrap() += 1;
    }

    pub fn all(&self) -> Vec<Seen> {
        self.state.lock().unwrap().seen.clone()
    }

    pub fn seen(&self, method: &str) -> Vec<Seen> {
        self.all()
            .into_iter()
            .filter(|seen| seen.method() == method)
            .collect()
    }

    pub fn calls(&self) -> Vec<Seen> {
        self.seen("tools/call")
    }

    /// Runs `attempt`, and lets its time run out once its call has arrived here.
    pub async fn time_out<T>(&self, attempt: impl Future<Output = T>) -> T {
        let before = self.calls().len();
        self.on_call(hang);
        let expire = async {
            self.arrival(before).await;
            tokio::time::pause();
            tokio::time::advance(std::time::Duration::from_secs(61)).await;
            tokio::time::resume();
        };
        tokio::join!(attempt, expire).0
    }

    /// Waits until there have been more than `calls` calls.
    pub async fn arrival(&self, calls: usize) {
        while self.calls().len() <= calls {
            tokio::time::sleep(std::time::Duration::from_millis(2)).await;
        }
    }
}

impl State {
    fn answer(&mut self, seen: Seen) -> Response {
        self.seen.push(seen.clone());
        let scripted = self
            .scripts
            .iter()
            .position(|(method, _)| *method == seen.method());
        if let Some((_, script)) = scripted.and_then(|index| self.scripts.remove(index)) {
            return script(&seen);
        }
        let session = self.sessions.map(|number| format!("session-{number}"));
        match (seen.method(), session) {
            ("server/discover", None) => {
                seen.result(json!({ "supportedVersions": ["2026-07-28"] }))
            }
            ("server/discover", Some(_)) => StatusCode::BAD_REQUEST.into_response(),
            ("initialize", session) => {
                let header =
                    axum::response::AppendHeaders(session.map(|id| ("mcp-session-id", id)));
                (
                    header,
                    seen.result(json!({ "protocolVersion": "2025-06-18" })),
                )
                    .into_response()
            }
            (_, Some(id)) if seen.header("mcp-session-id") != Some(&id) => {
                StatusCode::NOT_FOUND.into_response()
            }
            ("tools/list", _) => seen.result(json!({ "tools": [
                { "name": "look", "inputSchema": {}, "annotations": { "readOnlyHint": true } },
                { "name": "post", "inputSchema": {} },
                { "name": "put", "inputSchema": {}, "annotations": { "idempotentHint": true } },
                { "name": "send", "inputSchema": {}, "_meta": { "toolroute/tool":
                    { "sensitivity": "write", "approval": "required", "operationKey": true } } },
            ] })),
            ("tools/call", _) => seen.done(),
            ("ping", _) => seen.result(json!({})),
            _ => StatusCode::ACCEPTED.into_response(),
        }
    }
}
