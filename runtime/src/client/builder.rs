//! The client's settings.

use std::fmt;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::http::HeaderValue;
use reqwest::Url;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls_platform_verifier::Verifier;

use super::connection::Connection;
use super::error::{Error, ErrorKind};
use super::handle::Client;
use super::http::{Endpoint, OnProgress, ProgressUpdate};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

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
            .tls_backend_preconfigured(self.tls(secure)?)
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

    /// Installs no provider: the process's default is the application's to choose.
    fn tls(&self, secure: bool) -> Result<rustls::ClientConfig, Error> {
        let mut roots = Vec::new();
        for pem in &self.roots {
            let found: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(pem).collect();
            let found = found.ok().filter(|found| !found.is_empty());
            roots
                .extend(found.ok_or_else(|| invalid("the root certificates are not in PEM form"))?);
        }
        let installed = rustls::crypto::CryptoProvider::get_default().cloned();
        // Deprecated for its lack of post-quantum key exchange, which an installed provider can add.
        #[allow(deprecated)]
        let provider = installed.unwrap_or_else(|| rustls::crypto::ring::default_provider().into());
        let config = rustls::ClientConfig::builder_with_provider(provider.clone())
            .with_safe_default_protocol_versions()
            .map_err(invalid)?;
        // Plain HTTP must work on a machine that has no certificates.
        let config = if secure {
            let verifier = Verifier::new_with_extra_roots(roots, provider).map_err(invalid)?;
            config
                .dangerous()
                .with_custom_certificate_verifier(Arc::new(verifier))
        } else {
            config.with_root_certificates(rustls::RootCertStore::empty())
        };
        Ok(config.with_no_client_auth())
    }
}

fn invalid(reason: impl fmt::Display) -> Error {
    Error::new(ErrorKind::Configuration, reason.to_string())
}

fn parse_url(text: &str) -> Result<Url, Error> {
    let url = Url::parse(text)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))
        .ok_or_else(|| invalid("the URL must be whole, as in `https://api.example.com/mcp`"))?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err(invalid(
            "the URL holds a user or password: pass the credential as a bearer token",
        ));
    }
    Ok(url)
}

fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}

fn authorization(token: &str) -> Result<HeaderValue, Error> {
    // Tokens get pasted with their scheme, and read from files with their newline.
    let token = token.trim();
    let token = token.strip_prefix("Bearer ").unwrap_or(token);
    let mut value = HeaderValue::try_from(format!("Bearer {token}"))
        .ok()
        .filter(|_| !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic()))
        .ok_or_else(|| invalid("the bearer token must be one word of printable ASCII"))?;
    value.set_sensitive(true);
    Ok(value)
}

impl fmt::Debug for Builder {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Builder").finish_non_exhaustive()
    }
}
