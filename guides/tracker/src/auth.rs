//! JWTs, and the middleware that puts their user in an extension.

use std::sync::Arc;

use axum::Extension;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::middleware::Next;
use axum::response::Response;
use jsonwebtoken::{DecodingKey, EncodingKey, Header, Validation};
use serde::{Deserialize, Serialize};
use tracker_billing::Account;
use utoipa_axum::{router::OpenApiRouter, routes};

#[derive(Clone)]
pub struct Keys(Arc<(EncodingKey, DecodingKey)>);

impl Keys {
    pub fn new(secret: &str) -> Self {
        let secret = secret.as_bytes();
        Self(Arc::new((
            EncodingKey::from_secret(secret),
            DecodingKey::from_secret(secret),
        )))
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct User {
    #[serde(rename = "sub")]
    pub name: String,
    #[serde(default)]
    pub admin: bool,
    exp: u64,
}

pub async fn require_user(
    State(keys): State<Keys>,
    mut request: Request,
    next: Next,
) -> Result<Response, StatusCode> {
    let header = request.headers().get("authorization");
    let token = header.and_then(|value| value.to_str().ok()?.strip_prefix("Bearer "));
    let decoded =
        token.and_then(|token| jsonwebtoken::decode(token, &keys.0.1, &Validation::default()).ok());
    let user: User = decoded.ok_or(StatusCode::UNAUTHORIZED)?.claims;
    request.extensions_mut().insert(Account(user.name.clone()));
    request.extensions_mut().insert(user);
    Ok(next.run(request).await)
}

/// Get your own name.
#[utoipa::path(get, path = "/me", tag = "users")]
pub async fn show_me(Extension(user): Extension<User>) -> String {
    user.name
}

pub fn router(keys: Keys) -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(sign_up_as_guest))
        .with_state(keys)
}

/// Get a token for a new guest, valid for an hour.
#[utoipa::path(post, path = "/auth/guest", tag = "auth")]
async fn sign_up_as_guest(State(keys): State<Keys>) -> Result<String, StatusCode> {
    static GUESTS: std::sync::atomic::AtomicU64 = std::sync::atomic::AtomicU64::new(1);
    let number = GUESTS.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
    let user = User {
        name: format!("guest-{number}"),
        admin: false,
        exp: jsonwebtoken::get_current_timestamp() + 3600,
    };
    jsonwebtoken::encode(&Header::default(), &user, &keys.0.0)
        .map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)
}
