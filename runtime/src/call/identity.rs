//! Who is calling: the scope, and the few parts of their request that a call inherits.

use std::sync::Arc;

use axum::http::request::Parts;
use axum::http::{Extensions, HeaderMap, HeaderValue, header};
use toolroute_model::headers::FORWARDED;

use super::in_flight::Unauthenticated;
use super::ledger::BorrowedSession;
use crate::generated::dispatch::Caller;

#[derive(Clone)]
pub(crate) struct Identity {
    pub(crate) caller: Arc<dyn Caller>,
    pub(crate) headers: HeaderMap,
    pub(crate) extensions: Extensions,
    pub(crate) standing: Standing,
}

/// Whether the caller has been authenticated. If not, it holds a share of the limit on such callers.
#[derive(Clone, Default)]
pub(crate) struct Standing(pub(super) Option<Unauthenticated>);

impl Identity {
    /// Whether no one has checked the credential yet.
    pub(crate) fn is_presumed(&self) -> bool {
        self.standing.0.is_some()
    }
}

/// Copies the extension of one type, if there is one.
pub(super) type CopyExtension = fn(&Extensions, &mut Extensions);

pub(super) fn copy_extension<T: Clone + Send + Sync + 'static>(
    from: &Extensions,
    to: &mut Extensions,
) {
    if let Some(extension) = from.get::<T>() {
        to.insert(extension.clone());
    }
}

/// What a call inherits from the caller's request.
pub(super) struct Forwarding {
    /// Those beyond [`FORWARDED`], in lower case, as a `HeaderName` gives its text.
    pub headers: Vec<String>,
    pub credential_header: String,
    /// The name of the cookie that takes the place of the caller's bearer token.
    pub credential_cookie: Option<String>,
    pub extensions: Vec<CopyExtension>,
    /// The extensions that the `Scope` extractor adds, and that a call keeps.
    pub from_scope: Vec<CopyExtension>,
}

impl Forwarding {
    pub fn headers_of(&self, source: &Parts) -> HeaderMap {
        let (mut headers, mut has_host) = (HeaderMap::new(), false);
        for (name, value) in &source.headers {
            let text = name.as_str();
            if FORWARDED.contains(&text) || self.headers.iter().any(|added| added == text) {
                let mut value = value.clone();
                if matches!(text, "authorization" | "x-api-key") || text == self.credential_header {
                    value.set_sensitive(true);
                }
                has_host |= text == "host";
                headers.append(name.clone(), value);
            }
        }
        if let Some(name) = &self.credential_cookie {
            let cookie = headers
                .remove(header::AUTHORIZATION)
                .and_then(|bearer| as_cookie(name, &bearer));
            headers.extend(cookie.map(|cookie| (header::COOKIE, cookie)));
        }
        // HTTP/2 has the host in the URI.
        if !has_host
            && let Some(authority) = source.uri.authority()
            && let Ok(host) = HeaderValue::from_str(authority.as_str())
        {
            headers.insert(header::HOST, host);
        }
        headers
    }

    pub fn extensions_of(&self, source: &Parts) -> Extensions {
        let mut extensions = Extensions::new();
        for copy in &self.extensions {
            copy(&source.extensions, &mut extensions);
        }
        if self.credential_cookie.is_some() {
            extensions.insert(BorrowedSession);
        }
        extensions
    }
}

/// `None` for a token that could end the cookie and begin another.
fn as_cookie(name: &str, authorization: &HeaderValue) -> Option<HeaderValue> {
    let (scheme, token) = authorization.to_str().ok()?.split_once(' ')?;
    let token = token.trim_ascii();
    let is_one_value = token
        .bytes()
        .all(|byte| byte.is_ascii_graphic() && !b";,".contains(&byte));
    let mut cookie = HeaderValue::try_from(format!("{name}={token}")).ok()?;
    cookie.set_sensitive(true);
    (scheme.eq_ignore_ascii_case("bearer") && is_one_value).then_some(cookie)
}
