//! One HTTP exchange, within the limits of time and size. It finds the
//! response's bytes, and leaves their meaning to the decoder.

use std::pin::pin;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use axum::body::Bytes;
use axum::http::{self, HeaderMap, HeaderValue, Method, header};
use futures_util::StreamExt;
use http_body_util::{BodyExt, Limited};
use reqwest::Url;
use sse_stream::SseStream;
use toolroute_model::json::Json;

use super::reply::{Loss, Reply};
use crate::protocol::client::incoming::Message;
use crate::protocol::client::outgoing::{Request, response_to_server};
use crate::protocol::headers;
use crate::protocol::revision::Revision;
use crate::report::Fault;

/// How often one request's event stream is opened again.
const MAX_RESUMPTIONS: usize = 20;
/// The pause before that, unless the stream names another.
const DEFAULT_RETRY: Duration = Duration::from_millis(250);

pub(super) struct Endpoint {
    pub http: reqwest::Client,
    pub url: Url,
    pub authorization: Option<HeaderValue>,
    pub timeout: Duration,
    /// Whether `timeout` is the default, to which a slow tool's own time is added.
    pub is_patient: bool,
    /// How long a task is followed.
    pub task_time: Duration,
    pub on_progress: Option<Box<OnProgress>>,
    pub max_answer_bytes: usize,
    pub next_id: AtomicU64,
}

pub(super) type OnProgress = dyn Fn(&ProgressUpdate<'_>) + Send + Sync;

/// How far a call has come, for [`Builder::on_progress`](super::Builder::on_progress).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ProgressUpdate<'a> {
    /// The tool that was called.
    pub tool: &'a str,
    /// How much is done. For a task, it is how often the client has asked.
    pub done: f64,
    /// How much there is to do, if the server knows.
    pub total: Option<f64>,
    /// The server's own words.
    pub message: Option<&'a str>,
}

/// Where a message goes, with the headers that each message there carries.
#[derive(Clone)]
pub(super) struct Target {
    pub url: Url,
    pub headers: HeaderMap,
}

/// What an event stream has said about how to resume it.
struct Resumption {
    last_event: Option<HeaderValue>,
    retry: Duration,
}

impl Endpoint {
    /// Sends a request under a new id.
    pub async fn request(
        &self,
        target: &Target,
        revision: Revision,
        request: Request<'_>,
    ) -> Reply {
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        let mut reply = Reply::lost(id, Fault::Timeout);
        let (tool, time) = match request {
            Request::CallTool { name, own_time, .. } if self.is_patient => {
                (name, self.timeout + own_time)
            }
            Request::CallTool { name, .. } => (name, self.timeout),
            _ => ("", self.timeout),
        };
        let exchange = async {
            let message = request.write(id, revision);
            let (head, body) = match self.send(Method::POST, target, message).await {
                Ok(response) => response.into_parts(),
                Err(error) => return reply.body = Err(Loss::of_request(&error)),
            };
            reply.status = Some(head.status);
            reply.headers = head.headers;
            reply.body = if is_event_stream(&reply.headers) {
                let mut target = target.clone();
                target.join_session_of(&reply);
                self.follow_stream(&target, revision, (tool, &reply), body)
                    .await
            } else {
                let whole = body.collect().await;
                (whole.map(|whole| whole.to_bytes())).map_err(|error| Loss::of_body(&error))
            };
        };
        let _ = tokio::time::timeout(time, exchange).await;
        reply
    }

    pub fn show(&self, update: &ProgressUpdate<'_>) {
        self.on_progress.iter().for_each(|show| show(update));
    }

    fn show_notification(&self, (tool, reply): (&str, &Reply), params: Json<'_>) -> Option<()> {
        let number = |name| params.get(name)?.text().parse().ok();
        params
            .get("progressToken")
            .filter(|token| token.text().parse() == Ok(reply.id))?;
        let message = params.get("message").and_then(Json::as_str);
        self.show(&ProgressUpdate {
            tool,
            done: number("progress")?,
            total: number("total"),
            message: message.as_deref(),
        });
        Some(())
    }

    /// Sends a message whose answer does not matter.
    pub async fn tell(&self, method: Method, target: &Target, body: String) {
        let _ = tokio::time::timeout(self.timeout, self.send(method, target, body)).await;
    }

    /// Reading the response's body fails once it passes the size limit.
    async fn send(
        &self,
        method: Method,
        target: &Target,
        body: String,
    ) -> reqwest::Result<http::Response<reqwest::Body>> {
        let mut request = (self.http.request(method, target.url.clone()))
            .headers(target.headers.clone())
            .header(header::CONTENT_TYPE, "application/json")
            .header(header::ACCEPT, "application/json, text/event-stream");
        if let Some(authorization) = &self.authorization {
            request = request.header(header::AUTHORIZATION, authorization);
        }
        let response = http::Response::from(request.body(body).send().await?);
        Ok(response.map(|body| reqwest::Body::wrap(Limited::new(body, self.max_answer_bytes))))
    }

    /// Reads a stream up to the response. Before revision 2026-07-28, a server may close the stream
    /// early and give the rest to a GET that names the last event. That GET runs nothing again.
    async fn follow_stream(
        &self,
        target: &Target,
        revision: Revision,
        call: (&str, &Reply),
        mut body: reqwest::Body,
    ) -> Result<Bytes, Loss> {
        let mut resumption = Resumption {
            last_event: None,
            retry: DEFAULT_RETRY,
        };
        let mut resumptions = 0..if revision.is_modern() {
            0
        } else {
            MAX_RESUMPTIONS
        };
        loop {
            let loss = match self.read_stream(target, call, body, &mut resumption).await {
                Err(loss) if loss.fault == Fault::Cut => loss,
                ended => return ended,
            };
            let Some((last_event, _)) = resumption.last_event.clone().zip(resumptions.next())
            else {
                return Err(loss);
            };
            tokio::time::sleep(resumption.retry).await;
            let mut resumed = target.clone();
            resumed.headers.insert("last-event-id", last_event);
            // Whatever becomes of the GET, it says nothing about the request itself.
            body = match self.send(Method::GET, &resumed, String::new()).await {
                Ok(rest) if rest.status().is_success() && is_event_stream(rest.headers()) => {
                    rest.into_body()
                }
                _ => return Err(loss),
            };
        }
    }

    async fn read_stream(
        &self,
        target: &Target,
        (tool, reply): (&str, &Reply),
        body: reqwest::Body,
        resumption: &mut Resumption,
    ) -> Result<Bytes, Loss> {
        let mut events = pin!(SseStream::new(body));
        let mut missing = Fault::Cut;
        while let Some(event) = events.next().await {
            let event = event.map_err(|error| match error {
                sse_stream::Error::Body(error) => Loss::of_body(&*error),
                _ => Loss::new(Fault::Malformed),
            })?;
            if let Some(id) = event.id {
                resumption.last_event = HeaderValue::try_from(id).ok().filter(|id| !id.is_empty());
            }
            resumption.retry = event.retry.map_or(resumption.retry, Duration::from_millis);
            let data = event.data.unwrap_or_default();
            let Some(message) = Message::parse(data.as_bytes()) else {
                if !data.trim().is_empty() {
                    missing = Fault::Malformed;
                }
                continue;
            };
            match (&message.method, message.id) {
                // The server has a request of its own, and may wait for the response before it goes on.
                (Some(method), Some(id)) => {
                    (self.tell(Method::POST, target, response_to_server(method, id))).await;
                }
                (Some(method), None) => {
                    let params = message
                        .params
                        .filter(|_| method == "notifications/progress");
                    params.and_then(|params| self.show_notification((tool, reply), params.into()));
                }
                (None, _) => match message.response_to(reply.id, reply.is_client_error()) {
                    Ok(_) => return Ok(data.into()),
                    Err(reason) => missing = reason.into(),
                },
            }
        }
        Err(Loss::new(missing))
    }
}

impl Target {
    pub fn join_session_of(&mut self, reply: &Reply) {
        if let Some(id) = reply.headers.get(headers::SESSION) {
            let mut id = id.clone();
            id.set_sensitive(true);
            self.headers.insert(headers::SESSION, id);
        }
    }

    pub fn has_session(&self) -> bool {
        self.headers.contains_key(headers::SESSION)
    }
}

fn is_event_stream(headers: &HeaderMap) -> bool {
    let value = headers.get(header::CONTENT_TYPE);
    let text = value.and_then(|value| value.to_str().ok());
    let essence = text.and_then(|text| text.split(';').next());
    essence.is_some_and(|essence| essence.trim().eq_ignore_ascii_case("text/event-stream"))
}
