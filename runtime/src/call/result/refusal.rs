//! Makes the API's refusal of a credential fit to pass on to a client.

use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};

use super::answer::problem_body;
use crate::codes;
use crate::wire::body::read_limited;

/// Marks a response as the refusal of the `Scope` extractor, or of the route that authenticates.
#[derive(Clone)]
pub(crate) struct ScopeRefusal;

/// Gives `response` an error status and, for a 401, a challenge. No cookie goes back.
pub(in crate::call) fn as_refusal(mut response: Box<Response>) -> Box<Response> {
    // A rejection such as a `String` answers 200, and one for browsers redirects to a sign-in page.
    if !response.status().is_client_error() && !response.status().is_server_error() {
        *response.status_mut() = StatusCode::UNAUTHORIZED;
    }
    if response.status() == StatusCode::UNAUTHORIZED {
        (response.headers_mut().entry(header::WWW_AUTHENTICATE))
            .or_insert(HeaderValue::from_static("Bearer"));
    }
    response.headers_mut().remove(header::SET_COOKIE);
    response
}

/// Like [`as_refusal`], for the router's answer. Its body is left out if it is over `limit`, or if `redact` gives none.
pub(in crate::call) async fn limited_refusal(
    response: Response,
    limit: usize,
    redact: impl FnOnce(Bytes) -> Option<Bytes>,
) -> Box<Response> {
    let (mut head, body) = response.into_parts();
    let body = read_limited(body, limit).await.ok().and_then(redact);
    head.headers.remove(header::CONTENT_LENGTH);
    if body.is_none() {
        head.headers.remove(header::CONTENT_TYPE);
        head.headers.remove(header::CONTENT_ENCODING);
    }
    as_refusal(Response::from_parts(head, body.map(Body::from).unwrap_or_default()).into())
}

/// The one form of a 401 under `authenticate`. Routes word theirs differently, which would tell a stranger which tools exist.
/// Only the challenges are kept of the API's own `headers`.
pub(crate) fn uniform_unauthorized(headers: &HeaderMap) -> Box<Response> {
    let body = problem_body(
        codes::UNAUTHORIZED,
        "The API refused this credential. Nothing ran.",
    );
    let content_type = [(header::CONTENT_TYPE, "application/json")];
    let mut response = (StatusCode::UNAUTHORIZED, content_type, body).into_response();
    let challenges = headers.get_all(header::WWW_AUTHENTICATE).iter();
    (response.headers_mut())
        .extend(challenges.map(|value| (header::WWW_AUTHENTICATE, value.clone())));
    as_refusal(response.into())
}
