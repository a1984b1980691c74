//! Finds the server's revision of MCP, and keeps what its requests must carry.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use tokio::time::Instant;

use super::http::{Endpoint, Target};
use super::reply::Reply;
use super::tool::Tool;
use crate::protocol::client::incoming::{Response, RpcError, object};
use crate::protocol::client::outgoing::{INITIALIZED, Request};
use crate::protocol::client::results::{Initialized, Versions};
use crate::protocol::headers;
use crate::protocol::revision::Revision;
use crate::protocol::rpc_codes::{
    HEADER_MISMATCH, INVALID_PARAMS, MISSING_CAPABILITY, UNSUPPORTED_VERSION,
};
use crate::report::{Fault, Report, Sent};

const MAX_REDIRECTS: usize = 3;

/// A session that answered this recently is taken to be alive.
const RECENTLY: Duration = Duration::from_secs(1);

/// A revision agreed with the server, and the server's session id if it gave one.
pub(super) struct Session {
    pub revision: Revision,
    target: Target,
    memory: Mutex<Memory>,
}

struct Memory {
    tools: Option<ToolList>,
    last_answer: Instant,
}

pub(super) struct ToolList {
    pub tools: Arc<[Tool]>,
    /// `None` if the server set no time limit.
    pub expires: Option<Instant>,
}

impl Session {
    fn new(revision: Revision, mut target: Target) -> Self {
        let version = HeaderValue::from_static(revision.as_str());
        target.headers.insert(headers::VERSION, version);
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

    pub async fn open(endpoint: &Endpoint) -> Result<Self, Report> {
        let mut url = endpoint.url.clone();
        let mut redirects = 0..MAX_REDIRECTS;
        loop {
            let headers = HeaderMap::new();
            let modern = Self::new(Revision::July2026, Target { url, headers });
            let reply = (modern.request(endpoint, Request::Discover, HeaderMap::new())).await;
            match redirect_within_origin(&modern.target, &reply).zip(redirects.next()) {
                Some((next, _)) => url = next,
                None => return modern.reopen_in(endpoint, discovered(&reply)?).await,
            }
        }
    }

    /// Opens a session in `revision` at this one's address.
    pub async fn reopen_in(&self, endpoint: &Endpoint, revision: Revision) -> Result<Self, Report> {
        let mut target = Target {
            url: self.target.url.clone(),
            headers: HeaderMap::new(),
        };
        if revision.is_modern() {
            return Ok(Self::new(revision, target));
        }
        let reply = (endpoint.request(&target, revision, Request::Initialize)).await;
        let agreed = reply.result::<Initialized>()?.protocol_version;
        let agreed = (Revision::parse(agreed.as_bytes()).filter(|agreed| !agreed.is_modern()))
            .ok_or_else(|| reply.unusable(Fault::Revision))?;
        target.join_session_of(&reply);

        let session = Self::new(agreed, target);
        (endpoint.tell(Method::POST, &session.target, INITIALIZED.into())).await;
        Ok(session)
    }

    /// `mirrored` are the headers that repeat parts of the request. Only modern revisions send them.
    pub async fn request(
        &self,
        endpoint: &Endpoint,
        request: Request<'_>,
        mirrored: HeaderMap,
    ) -> Reply {
        let mut target = self.target.clone();
        if self.revision.is_modern() {
            target.headers.extend(mirrored);
            (target.headers).insert(headers::METHOD, HeaderValue::from_static(request.method()));
        }
        let reply = endpoint.request(&target, self.revision, request).await;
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

    /// Whether the server keeps this session, and may have dropped it since its last answer.
    pub fn may_have_expired(&self) -> bool {
        self.target.has_session() && self.memory().last_answer.elapsed() > RECENTLY
    }

    /// Whether `reply` says that the server no longer knows this session. MCP asks for a 404, but
    /// many servers answer 400 after a restart.
    pub fn is_forgotten(&self, reply: &Reply) -> bool {
        let blames_arguments =
            || (reply.refusal()).is_some_and(|error| error.code == INVALID_PARAMS);
        self.target.has_session()
            && (reply.status == Some(StatusCode::NOT_FOUND)
                || reply.status == Some(StatusCode::BAD_REQUEST) && !blames_arguments())
    }

    /// The last tool list, unless its time has passed.
    pub fn tools(&self) -> Option<Arc<[Tool]>> {
        let memory = self.memory();
        let list = memory.tools.as_ref()?;
        let is_fresh = list.expires.is_none_or(|expires| Instant::now() < expires);
        is_fresh.then(|| list.tools.clone())
    }

    pub fn set_tools(&self, list: Option<ToolList>) {
        self.memory().tools = list;
    }

    fn memory(&self) -> MutexGuard<'_, Memory> {
        self.memory.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Frameworks send `/mcp` to `/mcp/`. Only discovery follows such a redirect, and a call never does.
fn redirect_within_origin(target: &Target, reply: &Reply) -> Option<reqwest::Url> {
    reply
        .status
        .filter(|status| matches!(status.as_u16(), 307 | 308))?;
    let location = reply.headers.get(header::LOCATION)?.to_str().ok()?;
    let url = target.url.join(location).ok()?;
    (url.origin() == target.url.origin() && url.authority() == target.url.authority())
        .then_some(url)
}

/// The revision to use, from the answer to `server/discover`.
fn discovered(reply: &Reply) -> Result<Revision, Report> {
    // These say nothing about the server's revision. A 500 or a 501 is not among them, because some
    // older servers give it for any method that they do not know.
    let status = reply.status.map_or(0, |status| status.as_u16());
    if matches!(status, 0 | 300..=399 | 401 | 403 | 429 | 502..) {
        return Err(reply.decode(Sent::read(reply.id)));
    }
    let versions = match reply.response() {
        Some(Response::Result(_)) => reply.result().ok(),
        Some(Response::Error(error)) => match error.code {
            HEADER_MISMATCH | MISSING_CAPABILITY => return Ok(Revision::July2026),
            _ => offered_instead(&error),
        },
        None => None,
    };
    match versions {
        Some(versions) => newest_known(&versions).ok_or_else(|| reply.unusable(Fault::Revision)),
        None => Ok(Revision::NEWEST_WITH_HANDSHAKE),
    }
}

/// The revisions that a server names when it refuses the one that was used.
pub(super) fn offered_instead(error: &RpcError<'_>) -> Option<Versions> {
    object(
        error
            .data
            .filter(|_| error.code == UNSUPPORTED_VERSION)?
            .get(),
    )
}

pub(super) fn newest_known(versions: &Versions) -> Option<Revision> {
    let offered = versions.supported.iter();
    (offered.filter_map(|version| Revision::parse(version.as_bytes()))).max()
}
