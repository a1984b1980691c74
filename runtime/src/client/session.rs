//! Finds the server's revision of MCP, and keeps what its requests must carry.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use serde::Deserialize;
use toolroute_model::json::ObjectWriter;

use super::http::{Endpoint, Reply, Target};
use super::{Client, Tool};
use crate::report::envelope::Response;
use crate::report::{Fault, Report, Sent};

const MODERN: &str = "2026-07-28";
const LEGACY: [&str; 4] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];
const CLIENT_INFO: &str = concat!(
    r#"{"name":"toolroute","version":""#,
    env!("CARGO_PKG_VERSION"),
    r#""}"#
);
const VERSION_HEADER: &str = "mcp-protocol-version";
pub(super) const HEADER_MISMATCH: i64 = -32020;
const MISSING_CAPABILITY: i64 = -32021;
const UNSUPPORTED_VERSION: i64 = -32022;
const MAX_REDIRECTS: usize = 3;

/// A session that answered this recently is taken to be alive.
const FRESH: Duration = Duration::from_secs(1);

pub(super) struct Session {
    pub revision: &'static str,
    target: Target,
    memory: Mutex<Memory>,
}

pub(super) struct Memory {
    pub tools: Option<Arc<[Tool]>>,
    last_answer: Instant,
}

/// A request's `params`, its `params._meta` and its own headers.
#[derive(Default)]
pub(super) struct Params {
    pub members: ObjectWriter,
    pub meta: Vec<(&'static str, String)>,
    pub headers: HeaderMap,
}

impl Client {
    pub(super) async fn session(&self) -> Result<Arc<Session>, Report> {
        let endpoint = &self.0.endpoint;
        let opening = async {
            let mut slot = self.0.session.lock().await;
            if let Some(session) = &*slot {
                return Ok(session.clone());
            }
            let session = Arc::new(Session::open(endpoint).await?);
            Ok(slot.insert(session).clone())
        };
        // One limit for all, or callers queued at the lock would each wait their turn to time out.
        let opened = tokio::time::timeout(endpoint.timeout, opening).await;
        opened
            .unwrap_or_else(|_| Err(Reply::lost(0, Fault::Timeout).decode(Sent::read(0))))
            .map_err(|report| {
                let sent = Sent::read(report.call_id());
                report.prevented(sent)
            })
    }

    /// Forgets `session` if `reply` says that the server has.
    pub(super) async fn has_expired(&self, session: &Arc<Session>, reply: &Reply) -> bool {
        let expired = session.target.has_session() && reply.status == Some(StatusCode::NOT_FOUND);
        if expired {
            let mut slot = self.0.session.lock().await;
            slot.take_if(|current| Arc::ptr_eq(current, session));
        }
        expired
    }

    /// A write that meets an expired session cannot be sent again, so an idle one is tried first.
    pub(super) async fn live_session(&self) -> Result<Arc<Session>, Report> {
        let session = self.session().await?;
        if session.target.has_session() && session.memory().last_answer.elapsed() > FRESH {
            let endpoint = &self.0.endpoint;
            let reply = session.request(endpoint, "ping", Params::default()).await;
            if self.has_expired(&session, &reply).await {
                return self.session().await;
            }
        }
        Ok(session)
    }
}

impl Session {
    fn new(revision: &'static str, mut target: Target) -> Self {
        let version = HeaderValue::from_static(revision);
        target.headers.insert(VERSION_HEADER, version);
        let memory = Mutex::new(Memory {
            tools: None,
            last_answer: Instant::now(),
        });
        Self {
            revision,
            target,
            memory,
        }
    }

    async fn open(endpoint: &Endpoint) -> Result<Self, Report> {
        let mut target = Target {
            url: endpoint.url.clone(),
            headers: HeaderMap::new(),
        };
        let mut redirects = 0..MAX_REDIRECTS;
        loop {
            let modern = Self::new(MODERN, target.clone());
            let reply = (modern.request(endpoint, "server/discover", Params::default())).await;
            match redirect_within_origin(&target, &reply).zip(redirects.next()) {
                Some((url, _)) => target.url = url,
                None if speaks_modern(&reply)? => return Ok(modern),
                None => return Self::initialize(endpoint, target).await,
            }
        }
    }

    async fn initialize(endpoint: &Endpoint, mut target: Target) -> Result<Self, Report> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Initialized {
            protocol_version: String,
        }

        let params = format!(
            r#"{{"protocolVersion":"{}","capabilities":{{}},"clientInfo":{CLIENT_INFO}}}"#,
            LEGACY[0]
        );
        let reply = endpoint.request(&target, "initialize", &params).await;
        let offered = reply.result::<Initialized>()?.protocol_version;
        let revision = (LEGACY.into_iter().find(|known| *known == offered))
            .ok_or_else(|| reply.unusable(Fault::Revision))?;
        target.join_session_of(&reply);

        let session = Self::new(revision, target);
        let notice = r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#;
        (endpoint.tell(Method::POST, &session.target, notice.into())).await;
        Ok(session)
    }

    pub fn is_modern(&self) -> bool {
        self.revision == MODERN
    }

    pub fn memory(&self) -> MutexGuard<'_, Memory> {
        self.memory.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub async fn request(
        &self,
        endpoint: &Endpoint,
        method: &'static str,
        mut params: Params,
    ) -> Reply {
        let mut target = self.target.clone();
        if self.is_modern() {
            target.headers.extend(params.headers);
            (target.headers).insert("mcp-method", HeaderValue::from_static(method));
            params.meta.extend([
                (
                    "io.modelcontextprotocol/protocolVersion",
                    format!("\"{MODERN}\""),
                ),
                ("io.modelcontextprotocol/clientCapabilities", "{}".into()),
                ("io.modelcontextprotocol/clientInfo", CLIENT_INFO.into()),
            ]);
        }
        if !params.meta.is_empty() {
            let mut meta = ObjectWriter::default();
            for (key, value) in &params.meta {
                meta.member(key, value);
            }
            params.members.member("_meta", &meta.finish());
        }
        let params = params.members.finish();
        let reply = endpoint.request(&target, method, &params).await;
        if reply.status.is_some_and(|status| status.is_success()) {
            self.memory().last_answer = Instant::now();
        }
        reply
    }

    pub async fn close(&self, endpoint: &Endpoint) {
        if self.target.has_session() {
            (endpoint.tell(Method::DELETE, &self.target, String::new())).await;
        }
    }
}

/// Frameworks send `/mcp` to `/mcp/`. Only discovery follows, never a call.
fn redirect_within_origin(target: &Target, reply: &Reply) -> Option<reqwest::Url> {
    reply
        .status
        .filter(|status| matches!(status.as_u16(), 307 | 308))?;
    let location = reply.headers.get(header::LOCATION)?.to_str().ok()?;
    let url = target.url.join(location).ok()?;
    (url.origin() == target.url.origin() && url.authority() == target.url.authority())
        .then_some(url)
}

/// Reads the answer to `server/discover`; `false` means that `initialize` is to be tried.
fn speaks_modern(reply: &Reply) -> Result<bool, Report> {
    #[derive(Deserialize)]
    struct Versions {
        #[serde(alias = "supportedVersions")]
        supported: Vec<String>,
    }

    let status = reply.status.map_or(0, |status| status.as_u16());
    if matches!(status, 0 | 300..=399 | 401 | 403 | 429 | 500..) {
        return Err(reply.decode(Sent::read(reply.id)));
    }
    let versions: Option<Versions> = match reply.response() {
        Some(Response::Result(_)) => reply.result().ok(),
        Some(Response::Error(error)) => match error.code() {
            HEADER_MISMATCH | MISSING_CAPABILITY => return Ok(true),
            UNSUPPORTED_VERSION => error.data().and_then(|data| data.parse().ok()),
            _ => None,
        },
        None => None,
    };
    let Some(Versions { supported }) = versions else {
        return Ok(false);
    };
    let offers = |revision: &str| supported.iter().any(|offered| offered == revision);
    if offers(MODERN) || LEGACY.into_iter().any(offers) {
        Ok(offers(MODERN))
    } else {
        Err(reply.unusable(Fault::Revision))
    }
}
