use std::sync::{Arc, RwLock};

use axum::Router;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::middleware::Next;
use axum::response::Response;
use jsonwebtoken::jwk::JwkSet;
use jsonwebtoken::{Algorithm, DecodingKey, Validation, decode, decode_header};
use serde::Deserialize;
use toolroute::{Audience, Mcp, ProtectedResource, SetupError, Tools};

const API: &str = "https://api.example.com";

/// Your authorization server, and the public keys that it publishes.
struct Issuer {
    url: String,
    keys: RwLock<JwkSet>,
}

#[derive(Clone, Deserialize)]
struct User {
    sub: String,
}

impl Issuer {
    fn verify(&self, request: &Request) -> Option<User> {
        let header = request.headers().get("authorization")?;
        let token = header.to_str().ok()?.strip_prefix("Bearer ")?;
        let keys = self.keys.read().ok()?;
        let key = keys.find(&decode_header(token).ok()?.kid?)?;
        // A tool call needs a token for its endpoint. Any other request needs one for the API.
        let endpoint = request.extensions().get::<Audience>();
        let mut rules = Validation::new(Algorithm::RS256);
        rules.set_audience(&[endpoint.map_or(API, Audience::as_str)]);
        rules.set_issuer(&[&self.url]);
        rules.set_required_spec_claims(&["aud", "exp", "iss"]);
        rules.validate_nbf = true;
        let key = DecodingKey::from_jwk(key).ok()?;
        Some(decode(token, &key, &rules).ok()?.claims)
    }
}

/// The middleware of your API's router.
async fn require_user(
    State(issuer): State<Arc<Issuer>>,
    mut request: Request,
    next: Next,
) -> Result<Response, StatusCode> {
    let user = issuer.verify(&request).ok_or(StatusCode::UNAUTHORIZED)?;
    request.extensions_mut().insert(user);
    Ok(next.run(request).await)
}

/// Adds two views to `app`. Clients reach it at `origin`, and sign in at `issuer`.
fn serve(mut app: Router, tools: Tools, origin: &str, issuer: &str) -> Result<Router, SetupError> {
    for (path, view) in [("/mcp/read-only", tools.read_only()), ("/mcp", tools)] {
        let resource = ProtectedResource::new(&format!("{origin}{path}"), issuer)?;
        let mounted = Mcp::for_models(view).mount(path, app);
        app = resource.scopes(["issues"]).protect(mounted);
    }
    Ok(app)
}
