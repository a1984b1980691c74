//! The client's type, with its plain calls and its tool list.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use tokio::time::Instant;

use super::action::{Action, Entry, Repeat};
use super::arguments::Arguments;
use super::attempt::Attempt;
use super::call::Call;
use super::connection::{Connection, is_passing};
use super::error::{Error, ErrorKind};
use super::http::{Endpoint, OnProgress, ProgressUpdate};
use super::security::{authorization, invalid, is_loopback, parse_url, tls};
use super::tool::Tool;
use crate::report::Report;
use crate::{Outcome, Request, Sensitivity};

const PAUSE: Duration = Duration::from_secs(2);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// A connection to one MCP endpoint, with one credential. Clones share it.
///
/// It connects on first use. It never repeats a write that may have run.
/// See the [module's example](crate::client).
///
/// # The connection
///
/// - **Revisions.** It tries 2026-07-28, and falls back to the handshake of 2025-11-25 and earlier, also
///   if discovery gets a 500.
/// - **Retries.** After -32020 it lists the tools again, and after -32022 it takes a revision that the
///   server names. Then it sends the call once more.
/// - **Continued calls.** A call is continued up to 10 times if the server answers `input_required` with
///   only a `requestState`. A refusal of a later round leaves a write uncertain. Before 2026-07-28, a stream
///   that ends early is resumed from its last event up to 20 times, within the request's timeout.
/// - **The tool list** has at most 1,000 pages. It is kept until its `ttlMs` has passed, or until the server contradicts it.
/// - **Sessions.** A session that gets a 404 or a 400 is renewed. A read is then repeated, and a write
///   is not, so an idle session is tried with `ping` before a write.
/// - **Redirects.** Only the first request follows one, a 307 or 308 within the same origin.
/// - **Proxies.** `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY` apply, except to a loopback address.
#[derive(Clone)]
pub struct Client(pub(super) Arc<Connection>);

impl Client {
    /// Starts a client for the endpoint at `url`.
    pub fn builder(url: impl Into<String>) -> Builder {
        Builder {
            url: url.into(),
            token: None,
            timeout: None,
            on_progress: None,
            max_answer_bytes: 32 << 20,
            roots: Vec::new(),
            allow_plain_http: false,
            trust_hints: true,
        }
    }

    /// The revision of MCP agreed with the server, such as `2026-07-28`.
    ///
    /// # Errors
    ///
    /// The report of the request that failed.
    pub async fn revision(&self) -> Result<&'static str, Report> {
        Ok(self.0.session().await?.revision.as_str())
    }

    /// Fetches every page of the server's tool list.
    ///
    /// # Errors
    ///
    /// The report of the request that failed.
    pub async fn tools(&self) -> Result<Vec<Tool>, Report> {
        Ok(self.0.refresh_tools().await?.to_vec())
    }

    /// Calls a tool once, with `arguments` as they are.
    ///
    /// It makes no operation key, since a key that the caller never saw could
    /// not be sent again: pass one, or use [`action`](Self::action).
    ///
    /// # Errors
    ///
    /// If `arguments` is not a JSON object. All else is in the report.
    pub async fn call(&self, tool: &str, arguments: impl Serialize) -> Result<Report, Error> {
        let arguments = Arguments::new(arguments)?;
        let listed = match self.0.find_tool_if_listed(tool).await {
            Ok(listed) => listed,
            Err(report) => return Ok(report),
        };
        let read_only = listed.as_ref().is_some_and(Tool::is_read_only);
        let call = Call::new(tool, &arguments, read_only);
        Ok(call.send_as_listed(&self.0, listed).await)
    }

    /// Prepares an action for the tool of this name, and sends nothing.
    /// A tool that the server does not list counts as a write.
    ///
    /// # Errors
    ///
    /// If `arguments` is not a JSON object, or no connection can be made. Also if the tool list
    /// cannot be read and `arguments` has no operation key, since the tool may need one.
    pub async fn action(&self, tool: &str, arguments: impl Serialize) -> Result<Action, Error> {
        let arguments = Arguments::new(arguments)?;
        match self.0.find_tool(tool).await {
            Ok(Some(tool)) => Action::of_listed(&tool, arguments),
            Ok(None) => Action::of_unlisted(tool, arguments),
            Err(report) if arguments.key().is_some() && !is_passing(&report) => {
                self.0.session().await.map_err(Error::connection)?;
                Action::of_unlisted(tool, arguments)
            }
            Err(report) => Err(Error::connection(report)),
        }
    }

    /// Ends the session of a stateful server. A later call opens a new one.
    pub async fn close(&self) {
        let session = self.0.session.lock().await.take();
        if let Some(session) = session {
            session.close(&self.0.endpoint).await;
        }
    }

    /// As [`call`](Self::call), for a generated request. The catalog, not the
    /// server, says whether it only reads.
    ///
    /// # Errors
    ///
    /// If the request cannot be written as JSON. All else is in the report.
    pub async fn request<R: Request>(&self, request: &R) -> Result<Report, Error> {
        let operation = R::operation();
        let arguments = Arguments::new(request)?;
        let read_only = operation.sensitivity() == Sensitivity::Read;
        let call = Call::new(operation.name(), &arguments, read_only);
        Ok(call.send(&self.0).await)
    }

    /// Makes one attempt at `action`, under its operation key, and records it there.
    ///
    /// The report is this attempt's; [`Action::outcome`] is that of them all.
    /// If the future is dropped, a write stays uncertain.
    ///
    /// # Errors
    ///
    /// If the attempt could cause a second effect, or the action awaits review.
    pub async fn send(&self, action: &mut Action) -> Result<Report, Error> {
        Ok(self.begin(action)?.send().await)
    }

    /// The first half of [`send`](Self::send): records an attempt as uncertain,
    /// so that the action can be stored before anything leaves.
    ///
    /// # Errors
    ///
    /// As [`send`](Self::send).
    pub fn begin<'a>(&'a self, action: &'a mut Action) -> Result<Attempt<'a>, Error> {
        let known = action.outcome();
        if action.needs_review() {
            let message =
                "a correction changed this action's effect: review it, then call `mark_reviewed`";
            return Err(Error::new(ErrorKind::NeedsReview, message));
        }
        match known.filter(|_| !action.is_repeatable()) {
            Some(Outcome::Uncertain) => {
                let message = "this write may have taken effect, and has no operation key: \
                    find out what happened, then call `settle`";
                return Err(Error::new(ErrorKind::Uncertain, message));
            }
            Some(Outcome::Completed) => {
                let message =
                    "this write has completed, and has no operation key: it would happen twice";
                return Err(Error::new(ErrorKind::WrongOutcome, message));
            }
            _ => {}
        }
        let unanswered = match action.state.repeat {
            Repeat::ReadOnly => Outcome::Failed,
            _ => Outcome::Uncertain,
        };
        action.state.history.push(Entry::bare(unanswered));
        Ok(Attempt {
            connection: &self.0,
            action,
            after_uncertain: known == Some(Outcome::Uncertain),
        })
    }

    /// As [`send`](Self::send), but if the call needs approval, this gives the page's address to
    /// `show` and repeats the call every two seconds, for up to `wait`.
    ///
    /// It repeats only a call that the server rejected for want of approval. The report is the last attempt's.
    ///
    /// # Errors
    ///
    /// As [`send`](Self::send).
    pub async fn send_and_wait(
        &self,
        action: &mut Action,
        wait: Duration,
        mut show: impl FnMut(&str),
    ) -> Result<Report, Error> {
        let (started, mut shown) = (Instant::now(), None);
        loop {
            let report = self.send(action).await?;
            let left = wait.saturating_sub(started.elapsed());
            let Some(url) = report.approval_url() else {
                return Ok(report);
            };
            if shown.as_ref() != Some(&url) {
                show(shown.insert(url).as_str());
            }
            if left.is_zero() {
                return Ok(report);
            }
            tokio::time::sleep(PAUSE.min(left)).await;
        }
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Some servers take a credential in the path or the query.
        let origin = self.0.endpoint.url.origin().ascii_serialization();
        formatter
            .debug_struct("Client")
            .field("origin", &origin)
            .finish_non_exhaustive()
    }
}

/// Settings for a [`Client`], from [`Client::builder`].
#[must_use]
pub struct Builder {
    url: String,
    token: Option<String>,
    timeout: Option<Duration>,
    on_progress: Option<Box<OnProgress>>,
    max_answer_bytes: usize,
    roots: Vec<Vec<u8>>,
    allow_plain_http: bool,
    trust_hints: bool,
}

impl Builder {
    /// Sends `Authorization: Bearer token` with each request.
    pub fn bearer(mut self, token: impl Into<String>) -> Self {
        self.token = Some(token.into());
        self
    }

    /// How long one request may take, to the end of its answer, and how long a task is followed.
    ///
    /// By default a request has 60 s, and the time that a slow tool publishes. A task has an hour.
    /// Connecting may take half of a request's time, and at most 10 s.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = Some(timeout);
        self
    }

    /// Asks for the progress of each call, and gives each report to `show`.
    pub fn on_progress(
        mut self,
        show: impl Fn(&ProgressUpdate<'_>) + Send + Sync + 'static,
    ) -> Self {
        self.on_progress = Some(Box::new(show));
        self
    }

    /// The size limit of one answer, and of a whole tool list. The default is 32 MiB.
    pub fn max_answer_bytes(mut self, bytes: usize) -> Self {
        self.max_answer_bytes = bytes;
        self
    }

    /// Trusts the PEM certificates in `pem`, beside the system's.
    pub fn root_certificates(mut self, pem: impl Into<Vec<u8>>) -> Self {
        self.roots.push(pem.into());
        self
    }

    /// Whether the credential may go to another machine without TLS. The default is no.
    pub fn allow_plain_http(mut self, allow: bool) -> Self {
        self.allow_plain_http = allow;
        self
    }

    /// Whether to believe the server that a tool is read-only or safe to
    /// repeat. The default is yes; with no, each listed tool counts as a write.
    pub fn trust_hints(mut self, trust: bool) -> Self {
        self.trust_hints = trust;
        self
    }

    /// Checks the settings. Opens no connection.
    ///
    /// # Errors
    ///
    /// If the URL, the token or a certificate cannot be used.
    pub fn build(self) -> Result<Client, Error> {
        let url = parse_url(&self.url)?;
        let secure = url.scheme() == "https";
        let local = is_loopback(&url);
        if self.token.is_some() && !(secure || local || self.allow_plain_http) {
            return Err(Error::new(
                ErrorKind::PlainHttp,
                "the credential would travel unencrypted: use an https URL, or allow plain HTTP",
            ));
        }
        let authorization = self.token.as_deref().map(authorization).transpose()?;

        let timeout = self.timeout.unwrap_or(Duration::from_secs(60));
        let mut http = reqwest::Client::builder()
            .tls_backend_preconfigured(tls(&self.roots, secure)?)
            .redirect(reqwest::redirect::Policy::none())
            .retry(reqwest::retry::never())
            // Fires before the request's own limit, which could not tell that nothing was sent.
            .connect_timeout(CONNECT_TIMEOUT.min(timeout / 2))
            .user_agent(concat!("toolroute/", env!("CARGO_PKG_VERSION")));
        if local {
            http = http.no_proxy();
        }
        Ok(Client(Arc::new(Connection {
            endpoint: Endpoint {
                http: http.build().map_err(invalid)?,
                url,
                authorization,
                timeout,
                is_patient: self.timeout.is_none(),
                task_time: self.timeout.unwrap_or(Duration::from_secs(3600)),
                on_progress: self.on_progress,
                max_answer_bytes: self.max_answer_bytes,
                next_id: 1.into(),
            },
            trust_hints: self.trust_hints,
            session: None.into(),
        })))
    }
}

impl fmt::Debug for Builder {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Builder").finish_non_exhaustive()
    }
}
