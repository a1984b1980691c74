//! Answers a repeated call with the recorded response.

use axum::body::Body;
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use serde_json::json;
use toolroute::__private::codes;
use toolroute::Outcome;

use crate::refusal::{label, with_json};
use crate::store::StoredResponse;

/// `stored` is `None` once retention has deleted it.
pub(super) fn replay(
    id: &str,
    outcome: Outcome,
    status: StatusCode,
    stored: Option<StoredResponse>,
) -> Response {
    let without_body = |code: &str, reason: &str| {
        let message = format!(
            "This key's operation is {outcome}, and does not run again. Its response {reason}."
        );
        with_json(
            status,
            &json!({ "code": code, "message": message, "outcome": outcome, "operation_id": id }),
        )
    };
    let mut response = match stored.map(|stored| (stored.header_map(), stored.body)) {
        Some((headers, Some(body))) => (status, headers, Body::from(body)).into_response(),
        _ if matches!(status, StatusCode::NO_CONTENT | StatusCode::RESET_CONTENT) => {
            status.into_response()
        }
        // Without the body, `Location` may be the only way to the result.
        Some((headers, None)) => {
            let mut response = without_body(codes::RESPONSE_NOT_STORED, "was not stored");
            for (name, value) in headers
                .iter()
                .filter(|(name, _)| !name.as_str().starts_with("content-"))
            {
                response.headers_mut().append(name, value.clone());
            }
            response
        }
        None => without_body(codes::RESPONSE_EXPIRED, "has expired"),
    };
    response
        .headers_mut()
        .insert("idempotent-replayed", HeaderValue::from_static("true"));
    label(response, outcome, Some(id))
}
