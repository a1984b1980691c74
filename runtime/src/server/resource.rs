//! OAuth protected-resource metadata (RFC 9728), and the challenges that point at it.

use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode, Uri, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::Response;
use axum::routing::{MethodRouter, get};

use crate::{Audience, SetupError};

/// Tells OAuth clients which authorization server issues this endpoint's tokens.
///
/// toolroute issues and checks no token. Your middleware does, and [`Audience`] tells it which
/// audience to require.
///
/// ```
/// # fn mount(api: axum::Router, tools: toolroute::Tools) -> Result<axum::Router, toolroute::SetupError> {
/// use toolroute::{Mcp, ProtectedResource};
///
/// let resource = ProtectedResource::new("https://api.example.com/mcp", "https://login.example.com")?
///     .scopes(["mail.read", "mail.send"]);
/// let app = resource.protect(Mcp::for_models(tools).mount("/mcp", api));
/// # Ok(app) }
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct ProtectedResource {
    audience: Audience,
    /// The endpoint's path, without a slash at its end.
    endpoint: String,
    /// The well-known path, and the whole URL of the document.
    path: String,
    url: String,
    issuers: Vec<String>,
    scopes: Vec<String>,
    name: Option<String>,
}

fn parse_url(text: &str) -> Result<(String, Uri), SetupError> {
    let uri = text.parse::<Uri>().ok().filter(|uri| {
        uri.query().is_none() && text.is_ascii() && !text.contains(['#', '"', '\\', '{', '}'])
    });
    let origin = |uri: &Uri| {
        Some(format!(
            "{}://{}",
            uri.scheme_str()
                .filter(|scheme| matches!(*scheme, "https" | "http"))?,
            uri.authority()?
        ))
    };
    uri.and_then(|uri| Some((origin(&uri)?, uri)))
        .ok_or_else(|| {
            SetupError::new(format!(
                "{text:?} is not an http(s) URL without a query or a fragment"
            ))
        })
}

impl ProtectedResource {
    /// `resource` is the endpoint's URL exactly as clients call it, and `issuer` the authorization server's.
    ///
    /// # Errors
    ///
    /// If either is not an absolute `https` or `http` URL without a query or a fragment.
    pub fn new(resource: &str, issuer: &str) -> Result<Self, SetupError> {
        let (origin, uri) = parse_url(resource)?;
        let endpoint = uri.path().trim_end_matches('/').to_owned();
        let path = format!("/.well-known/oauth-protected-resource{endpoint}");
        let url = format!("{origin}{path}");
        Self {
            audience: Audience::new(resource),
            endpoint,
            path,
            url,
            issuers: Vec::new(),
            scopes: Vec::new(),
            name: None,
        }
        .issuer(issuer)
    }

    /// Adds another authorization server.
    ///
    /// # Errors
    ///
    /// As [`Self::new`].
    pub fn issuer(mut self, issuer: &str) -> Result<Self, SetupError> {
        parse_url(issuer)?;
        self.issuers.push(issuer.to_owned());
        Ok(self)
    }

    /// The OAuth scopes that a client should ask for.
    pub fn scopes<S: Into<String>>(mut self, scopes: impl IntoIterator<Item = S>) -> Self {
        self.scopes.extend(scopes.into_iter().map(Into::into));
        self
    }

    /// The name that a consent screen shows.
    pub fn name(self, name: impl Into<String>) -> Self {
        Self {
            name: Some(name.into()),
            ..self
        }
    }

    /// What a call through this endpoint carries. A test that has no endpoint puts it on its requests.
    pub fn audience(&self) -> Audience {
        self.audience.clone()
    }

    /// Adds OAuth's discovery to `app`, which is your whole router with the endpoint and every layer in it.
    ///
    /// The metadata is served outside those layers. A request for the endpoint's own path gets its
    /// [`Audience`], and any 401 to it gets a challenge, whoever refused. Other routes are unchanged.
    /// Call it once for each view, since each has its own URL. If `app` already serves this resource's
    /// metadata, that stays.
    ///
    /// If a proxy changes the endpoint's path, use [`Mcp::protected_resource`](crate::Mcp::protected_resource)
    /// and [`Self::router`] instead.
    ///
    /// # Panics
    ///
    /// As [`Router::route`] does, if it is called twice for one resource.
    pub fn protect<S: Clone + Send + Sync + 'static>(&self, app: Router<S>) -> Router<S> {
        app.layer(from_fn_with_state(Arc::new(self.clone()), Self::guard))
            .without_v07_checks()
            // A route with a parameter gives way to one without, where an equal route would make axum panic.
            .route(
                &self.path.replacen("-resource", "-resourc{e}", 1),
                self.document(),
            )
    }

    async fn guard(
        State(resource): State<Arc<Self>>,
        mut request: Request,
        next: Next,
    ) -> Response {
        // Only the endpoint may get the audience: on a REST route it would admit the agent's token.
        let path = request.uri().path();
        if path.strip_suffix('/').unwrap_or(path) != resource.endpoint {
            return next.run(request).await;
        }
        request.extensions_mut().insert(resource.audience());
        let mut response = next.run(request).await;
        resource.complete_challenge(&mut response);
        response
    }

    /// Serves the document at its well-known path. Merge it at the root, outside your authentication.
    pub fn router<S: Clone + Send + Sync + 'static>(&self) -> Router<S> {
        Router::new()
            .without_v07_checks()
            .route(&self.path, self.document())
    }

    fn document<S: Clone + Send + Sync + 'static>(&self) -> MethodRouter<S> {
        let mut document = serde_json::json!({
            "resource": self.audience.as_str(),
            "authorization_servers": self.issuers,
            "bearer_methods_supported": ["header"],
        });
        if !self.scopes.is_empty() {
            document["scopes_supported"] = self.scopes.clone().into();
        }
        if let Some(name) = &self.name {
            document["resource_name"] = name.clone().into();
        }
        // The document is public, and browser clients fetch it across origins.
        let headers = [
            (header::CONTENT_TYPE, "application/json"),
            (header::ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
        ];
        get((headers, document.to_string()))
    }

    /// Adds `resource_metadata` to the API's `Bearer` challenge, and keeps what else it says.
    pub(super) fn complete_challenge(&self, response: &mut Response) {
        let status = response.status();
        let headers = response.headers_mut();
        let asks_for_more =
            status == StatusCode::FORBIDDEN && headers.contains_key(header::WWW_AUTHENTICATE);
        if status != StatusCode::UNAUTHORIZED && !asks_for_more {
            return;
        }
        let stated = headers
            .get_all(header::WWW_AUTHENTICATE)
            .iter()
            .map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned());
        let (bearer, others): (Vec<_>, Vec<_>) =
            stated.partition(|challenge| challenge.to_ascii_lowercase().starts_with("bearer"));
        let existing = bearer
            .first()
            .and_then(|challenge| challenge.get("bearer".len()..))
            .unwrap_or_default()
            .trim();
        let mut parameters: Vec<String> = Some(existing.to_owned())
            .filter(|existing| !existing.is_empty())
            .into_iter()
            .collect();
        if !existing.contains("resource_metadata=") {
            parameters.push(format!(r#"resource_metadata="{}""#, self.url));
        }
        if !existing.contains("scope=") && !self.scopes.is_empty() {
            parameters.push(format!(
                r#"scope="{}""#,
                self.scopes.join(" ").replace(['"', '\\'], "")
            ));
        }
        let Ok(challenge) = HeaderValue::try_from(format!("Bearer {}", parameters.join(", ")))
        else {
            return;
        };
        headers.insert(header::WWW_AUTHENTICATE, challenge);
        headers.extend(
            others
                .into_iter()
                .filter_map(|other| Some((header::WWW_AUTHENTICATE, other.try_into().ok()?)))
                .collect::<Vec<(_, HeaderValue)>>(),
        );
    }
}
