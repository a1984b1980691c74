//! One HTTP exchange, within the limits of time and size. It finds the
//! response's bytes, and leaves their meaning to the decoder.

use std::error::Error as StdError;
use std::pin::pin;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use axum::body::Bytes;
use axum::http::{self, HeaderMap, HeaderValue, Method, StatusCode, header};
use futures_util::StreamExt;
use http_body_util::{BodyExt, LengthLimitError, Limited};
use reqwest::Url;
use serde_json::value::RawValue;
use sse_stream::SseStream;

use crate::report::envelope::{METHOD_NOT_FOUND, Message, Response};
use crate::report::{Answer, Fault, Report, Sent, decode};

type Cause = dyn StdError + 'static;

pub(super) struct Endpoint {
    pub http: reqwest::Client,
    pub url: Url,
    pub authorization: Option<HeaderValue>,
    pub timeout: Duration,
    pub max_answer_bytes: usize,
    pub next_id: AtomicU64,
}

/// Where a message goes, with the headers that each message there carries.
#[derive(Clone)]
pub(super) struct Target {
    pub url: Url,
    pub headers: HeaderMap,
}

/// What came back for the request `id`.
pub(super) struct Reply {
    pub id: u64,
    pub status: Option<StatusCode>,
    pub headers: HeaderMap,
    pub body: Result<Bytes, Loss>,
}

pub(super) struct Loss {
    sent: bool,
    fault: Fault,
    cause: Option<String>,
}

impl Endpoint {
    pub fn next_id(&self) -> u64 {
        self.next_id.fetch_add(1, Ordering::Relaxed)
    }

    /// Sends a request. `params` is JSON text.
    pub async fn request(&self, target: &Target, method: &str, params: &str) -> Reply {
        let id = self.next_id();
        let body =
            format!(r#"{{"jsonrpc":"2.0","id":{id},"method":"{method}","params":{params}}}"#);
        let mut reply = Reply::lost(id, Fault::Timeout);
        let exchange = async {
            let response = match self.send(Method::POST, target, body).await {
                Ok(response) => response,
                Err(error) => return reply.body = Err(Loss::of_request(&error)),
            };
            let (head, body) = http::Response::from(response).into_parts();
            reply.status = Some(head.status);
            reply.headers = head.headers;
            let body = reqwest::Body::wrap(Limited::new(body, self.max_answer_bytes));
            reply.body = if is_event_stream(&reply.headers) {
                self.read_stream(target, &reply, body).await
            } else {
                let whole = body.collect().await;
                (whole.map(|whole| whole.to_bytes())).map_err(|error| Loss::of_body(&error))
            };
        };
        let _ = tokio::time::timeout(self.timeout, exchange).await;
        reply
    }

    /// Sends a message whose answer does not matter.
    pub async fn tell(&self, method: Method, target: &Target, body: String) {
        let _ = tokio::time::timeout(self.timeout, self.send(method, target, body)).await;
    }

    async fn send(
        &self,
        method: Method,
        target: &Target,
        body: String,
    ) -> reqwest::Result<reqwest::Response> {
        let mut request = (self.http.request(method, target.url.clone()))
            .headers(target.headers.clone())
            .header(header::CONTENT_TYPE, "application/json")
            .header(header::ACCEPT, "application/json, text/event-stream");
        if let Some(authorization) = &self.authorization {
            request = request.header(header::AUTHORIZATION, authorization);
        }
        request.body(body).send().await
    }

    /// Reads events up to the response. A stream that breaks is not resumed.
    async fn read_stream(
        &self,
        target: &Target,
        reply: &Reply,
        body: reqwest::Body,
    ) -> Result<Bytes, Loss> {
        let mut events = pin!(SseStream::new(body));
        let mut missing = Fault::Cut;
        while let Some(event) = events.next().await {
            let event = event.map_err(|error| match error {
                sse_stream::Error::Body(error) => Loss::of_body(&*error),
                _ => Loss::new(Fault::Malformed),
            })?;
            let data = event.data.unwrap_or_default();
            let Some(message) = Message::parse(data.as_bytes()) else {
                if !data.trim().is_empty() {
                    missing = Fault::Malformed;
                }
                continue;
            };
            match (&message.method, message.id) {
                (Some(method), Some(id)) => self.answer_server(target, reply, method, id).await,
                (Some(_), None) => {}
                (None, _) => match message.response_to(reply.id, reply.is_refusal()) {
                    Ok(_) => return Ok(data.into()),
                    Err(fault) => missing = fault,
                },
            }
        }
        Err(Loss::new(missing))
    }

    /// A legacy server may wait for this before it goes on.
    async fn answer_server(&self, target: &Target, reply: &Reply, method: &str, id: &RawValue) {
        let member = match method {
            "ping" => r#""result":{}"#.to_owned(),
            _ => format!(r#""error":{{"code":{METHOD_NOT_FOUND},"message":"Method not found"}}"#),
        };
        let mut target = target.clone();
        target.join_session_of(reply);
        let body = format!(r#"{{"jsonrpc":"2.0","id":{id},{member}}}"#);
        self.tell(Method::POST, &target, body).await;
    }
}

impl Target {
    const SESSION: &str = "mcp-session-id";

    pub fn join_session_of(&mut self, reply: &Reply) {
        if let Some(id) = reply.headers.get(Self::SESSION) {
            let mut id = id.clone();
            id.set_sensitive(true);
            self.headers.insert(Self::SESSION, id);
        }
    }

    pub fn has_session(&self) -> bool {
        self.headers.contains_key(Self::SESSION)
    }
}

fn is_event_stream(headers: &HeaderMap) -> bool {
    let value = headers.get(header::CONTENT_TYPE);
    let text = value.and_then(|value| value.to_str().ok());
    let essence = text.and_then(|text| text.split(';').next());
    essence.is_some_and(|essence| essence.trim().eq_ignore_ascii_case("text/event-stream"))
}

impl Reply {
    pub fn lost(id: u64, fault: Fault) -> Self {
        Self {
            id,
            status: None,
            headers: HeaderMap::new(),
            body: Err(Loss::new(fault)),
        }
    }

    fn is_refusal(&self) -> bool {
        self.status.is_some_and(|status| status.is_client_error())
    }

    pub fn decode(&self, sent: Sent) -> Report {
        let mut answer = match &self.body {
            Ok(body) => Answer::http(self.status.unwrap_or_default(), body),
            Err(loss) if loss.sent => Answer::lost(loss.fault),
            Err(loss) => Answer::not_sent(loss.fault),
        };
        if let Some(status) = self.status {
            answer = answer.status(status);
        }
        if let Err(Loss {
            cause: Some(cause), ..
        }) = &self.body
        {
            answer = answer.cause(cause);
        }
        decode(sent, answer.headers(&self.headers))
    }

    /// The response to a request other than a tool call.
    pub fn response(&self) -> Option<Response<'_>> {
        let message = Message::parse(self.body.as_ref().ok()?)?;
        match message.response_to(self.id, self.is_refusal()).ok()? {
            Response::Result(_) if !self.status?.is_success() => None,
            response => Some(response),
        }
    }

    /// The result of such a request, or the report of why there is none.
    pub fn result<'a, T: serde::Deserialize<'a>>(&'a self) -> Result<T, Report> {
        match self.response() {
            Some(Response::Result(result)) => crate::report::envelope::object(result.get())
                .ok_or_else(|| self.unusable(Fault::Malformed)),
            _ => Err(self.decode(Sent::read(self.id))),
        }
    }

    pub fn unusable(&self, fault: Fault) -> Report {
        let answer = Answer::lost(fault).status(self.status.unwrap_or_default());
        decode(Sent::read(self.id), answer.headers(&self.headers))
    }
}

impl Loss {
    fn new(fault: Fault) -> Self {
        Self {
            sent: true,
            fault,
            cause: None,
        }
    }

    fn of_request(error: &reqwest::Error) -> Self {
        let root = root_cause(error);
        let sent = !error.is_connect();
        Self {
            sent,
            fault: match sent {
                true => Fault::Cut,
                false if root.is::<rustls::Error>() => Fault::Tls,
                false => Fault::Unreachable,
            },
            // reqwest's own text holds the URL, which may hold a secret.
            cause: (!root.is::<reqwest::Error>()).then(|| root.to_string()),
        }
    }

    fn of_body(error: &Cause) -> Self {
        Self::new(match root_cause(error).is::<LengthLimitError>() {
            true => Fault::TooLarge,
            false => Fault::Cut,
        })
    }
}

fn root_cause(error: &Cause) -> &Cause {
    // `io::Error::source` skips the error that it wraps.
    let wrapped = (error.downcast_ref::<std::io::Error>()).and_then(|error| error.get_ref());
    let inner = wrapped.map(|inner| inner as &Cause).or(error.source());
    inner.map_or(error, root_cause)
}
