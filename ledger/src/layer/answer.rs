//! The answers that the ledger gives in the handler's place, and what it adds to each answer.

use axum::body::{Body, Bytes};
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};
use toolroute::__private::codes;
use toolroute::__private::ledger::{Author, EARLIER_RESULT, PendingApproval, Receipt};
use toolroute::Outcome;
use toolroute_model::json::{Json, ObjectWriter, quote};

use crate::record::finding::effect_in;
use crate::record::response::StoredResponse;
use crate::record::time::Timestamp;
use crate::store::draft::Draft;
use crate::{Error, State};

/// An answer that comes from the ledger, and is no result of the handler.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Refusal {
    KeyRequired,
    KeyInvalid,
    /// With the state of the operation that has the key.
    KeyReused(State),
    InProgress,
    Uncertain,
    Interrupted,
    Unavailable,
    LayerMissing,
    ApprovalRequired,
    ApprovalRefused,
    TooManyPending,
    OutsideCatalog,
    /// With the state of the first operation.
    Duplicate(State),
    /// The call has ended in this way, and there is no response to show.
    Ended(Outcome),
    /// The agent's host asks for what its action does not allow. With the code and the message.
    OfHost(&'static str, &'static str),
}

/// An extension of a response: the code with which its call was turned down.
#[derive(Clone)]
pub(super) struct Code(pub String);

/// What the journal keeps of an answer that was given in the handler's place.
#[derive(Clone)]
pub(super) struct Answered {
    pub status: StatusCode,
    pub code: Option<String>,
}

impl Answered {
    pub(super) fn of(answer: &Response) -> Self {
        Self {
            status: answer.status(),
            code: answer.extensions().get::<Code>().map(|code| code.0.clone()),
        }
    }
}

impl Refusal {
    /// The status, the outcome, the code and the message.
    #[rustfmt::skip]
    fn describe(self) -> (u16, Outcome, &'static str, &'static str) {
        use Outcome::{Completed, Failed, Rejected, Uncertain};
        match self {
            Self::KeyRequired => (400, Rejected, codes::OPERATION_KEY_REQUIRED,
                "This operation needs a key, usually in the header `Idempotency-Key`. Make a new one for each action, and send the same one with each retry."),
            Self::KeyInvalid => (400, Rejected, codes::INVALID_ARGUMENTS,
                "Send one operation key, of 1 to 255 ASCII characters."),
            Self::KeyReused(_) => (422, Rejected, codes::OPERATION_KEY_REUSED,
                "This key was used for another operation or other arguments. This call did not run."),
            Self::InProgress => (409, Uncertain, codes::OPERATION_IN_PROGRESS,
                "The same call is still running. Repeat this call later, unchanged and with the same key."),
            Self::Uncertain => (409, Uncertain, codes::OPERATION_UNCERTAIN,
                "The same call may already have taken effect, so it does not run again. A new key could repeat the effect."),
            Self::Interrupted => (500, Uncertain, codes::OPERATION_UNCERTAIN,
                "The call may have taken effect. Repeat it with the same key to find out. A new key could repeat the effect."),
            Self::Unavailable => (503, Rejected, codes::LEDGER_UNAVAILABLE,
                "The call could not be recorded, so it did not run. Repeat it later, with the same key."),
            Self::LayerMissing => (500, Rejected, codes::LEDGER_MISSING,
                "The handler takes an `Attempt`, and no ledger protects this call. It needs `idempotency: key` in the catalog, and `Ledger::layer` on its router."),
            Self::ApprovalRequired => (403, Rejected, codes::APPROVAL_REQUIRED,
                "It has not run. Once they have, repeat it unchanged."),
            Self::ApprovalRefused => (403, Rejected, codes::APPROVAL_REFUSED,
                "A person refused this call, so it did not run. Do not send it again, or another to the same end."),
            Self::TooManyPending => (429, Rejected, codes::TOO_MANY_PENDING_ACTIONS,
                "Too many calls, or too much data, would be waiting for approval. A person must grant or refuse some first."),
            Self::OutsideCatalog => (400, Rejected, codes::INVALID_ARGUMENTS,
                "This route takes only a request that is exactly a call of one of its operations, with each fixed value, and with nothing sent twice."),
            Self::Duplicate(_) => (409, Rejected, codes::DUPLICATE_OPERATION,
                "Do not send this call again, with any key or in other words. If a second effect is really meant, a person must allow it."),
            Self::Ended(Completed) => (200, Completed, "action_completed",
                "This call has already completed. Its response cannot be shown again."),
            Self::Ended(Failed) => (422, Failed, "action_failed",
                "This call was already sent, and it failed."),
            Self::Ended(Uncertain | Rejected) => Self::Uncertain.describe(),
            Self::OfHost(code, message) => (409, Rejected, code, message),
        }
    }

    pub(super) fn response(self) -> Response {
        self.about(None, json!({}))
    }

    /// `body` has any members that the answer needs beside its code and its message.
    pub(super) fn about(self, operation_id: Option<&str>, mut body: Value) -> Response {
        let (status, outcome, code, message) = self.describe();
        body["code"] = code.into();
        body["message"] = match self {
            Self::Duplicate(state) => {
                let fact = match state.outcome() {
                    Outcome::Completed => "This has already been done, by an earlier call.",
                    _ if state == State::Running => "An earlier call is doing this now.",
                    _ => "An earlier call may already have done this.",
                };
                format!("{fact} {message}")
            }
            // "Did not run" alone would invite a new key, though the first call may have acted.
            Self::KeyReused(state) => {
                let advice = match state.outcome() {
                    Outcome::Completed => "It took effect, and a new key would act again.",
                    Outcome::Failed => "It failed, so a corrected call needs a new key.",
                    _ => "It may have taken effect, and a new key could repeat the effect. To find out, repeat the first call unchanged.",
                };
                format!("{message} The key's operation is {state}. {advice}")
            }
            Self::ApprovalRequired => {
                let place = if body.get("approval_url").is_some() { ", at `approval_url`" } else { "" };
                match body.get("repeats") {
                    None => format!("A person must approve this call{place}. {message}"),
                    Some(_) => format!(
                        "The same call has already run: `repeats` says when, and `{EARLIER_RESULT}` with what result. Nothing ran now. \
                         If that result is all that you need, use it. A second run needs a person's approval{place}; then repeat the call unchanged."
                    ),
                }
            }
            _ => message.to_owned(),
        }
        .into();
        if let Self::Duplicate(state) | Self::KeyReused(state) = self {
            body["state"] = state.as_str().into();
        }
        if let Some(id) = operation_id {
            body["operation_id"] = id.into();
        }
        let mut response = with_json(StatusCode::from_u16(status).unwrap_or_default(), &body);
        if matches!(self, Self::InProgress | Self::Unavailable) {
            response
                .headers_mut()
                .insert(header::RETRY_AFTER, HeaderValue::from_static("1"));
        }
        response.extensions_mut().insert(Code(code.to_owned()));
        let is_replay = matches!(outcome, Outcome::Completed | Outcome::Failed);
        label(
            response,
            outcome,
            Receipt {
                author: Author::Ledger,
                is_replay,
                ..receipt(operation_id)
            },
        )
    }
}

fn with_json(status: StatusCode, body: &Value) -> Response {
    (
        status,
        [(header::CONTENT_TYPE, "application/json")],
        body.to_string(),
    )
        .into_response()
}

pub(super) fn receipt(operation_id: Option<&str>) -> Receipt {
    Receipt {
        operation_id: operation_id.map(str::to_owned),
        ..Receipt::default()
    }
}

/// Tells a tool call, through extensions, and a REST client, through headers, the same facts.
pub(super) fn label(mut response: Response, outcome: Outcome, receipt: Receipt) -> Response {
    let word = HeaderValue::from_static(outcome.as_str());
    response.headers_mut().insert("toolroute-outcome", word);
    response.extensions_mut().insert(outcome);
    identified(response, receipt)
}

/// The label of a response whose outcome is not yet known.
pub(super) fn identified(mut response: Response, receipt: Receipt) -> Response {
    let headers = response.headers_mut();
    if let Some(id) = receipt.operation_id.as_ref().and_then(|id| id.parse().ok()) {
        headers.insert("toolroute-operation-id", id);
    }
    if receipt.is_replay {
        headers.insert("idempotent-replayed", HeaderValue::from_static("true"));
    }
    response.extensions_mut().insert(receipt);
    response
}

/// Marks the API's own refusal of a call that the ledger did not let run.
pub(super) fn rejected(response: Response) -> Response {
    label(response, Outcome::Rejected, Receipt::default())
}

pub(super) fn unavailable(error: &Error) -> Response {
    tracing::error!(%error, "a call could not be recorded, and did not run");
    Refusal::Unavailable.response()
}

/// What a repeat of `operation` is told. `stored` is its response, unless retention has deleted it.
pub(super) fn replay(operation: &Draft, stored: Option<StoredResponse>) -> Response {
    let (id, outcome) = (operation.id.as_str(), operation.state.outcome());
    let status = match operation.status().filter(|_| operation.has_response()) {
        _ if operation.state == State::Running => {
            return Refusal::InProgress.about(Some(id), json!({}));
        }
        None => return Refusal::Ended(outcome).about(Some(id), json!({})),
        Some(status) => status,
    };
    let without_body = |code: &str, reason: &str| {
        let message = format!(
            "This call's operation is {outcome}, and does not run again. Its response {reason}."
        );
        with_json(
            status,
            &json!({ "code": code, "message": message, "outcome": outcome, "operation_id": id }),
        )
    };
    let (author, response) = match stored.map(|stored| (stored.header_map(), stored.body)) {
        Some((headers, Some(body))) => {
            let author = effect_in(&body, id).map_or(Author::Api, Author::Finding);
            (author, (status, headers, Body::from(body)).into_response())
        }
        _ if matches!(status, StatusCode::NO_CONTENT | StatusCode::RESET_CONTENT) => {
            (Author::Api, status.into_response())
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
            (Author::Ledger, response)
        }
        None => (
            Author::Ledger,
            without_body(codes::RESPONSE_EXPIRED, "has expired"),
        ),
    };
    label(
        response,
        outcome,
        Receipt {
            author,
            is_replay: true,
            ..receipt(Some(id))
        },
    )
}

/// The last run of a call whose action would repeat it.
pub(super) struct Earlier {
    pub operation: Draft,
    pub at: Option<Timestamp>,
    pub stored: Option<StoredResponse>,
}

/// Says that the call waits for a person. A tool call shapes the earlier result itself, and a
/// REST client gets it as a replay would have it.
pub(super) async fn waiting(
    mut approval: PendingApproval,
    earlier: Option<Earlier>,
    is_tool_call: bool,
) -> Response {
    let mut body = json!({ "action_id": approval.action_id });
    if let Some(url) = &approval.url {
        body["approval_url"] = url.as_str().into();
    }
    if let Some(Earlier {
        operation,
        at,
        stored,
    }) = earlier
    {
        let (head, result) = replay(&operation, stored).into_parts();
        let result: Bytes = axum::body::to_bytes(result, usize::MAX)
            .await
            .unwrap_or_default();
        body["repeats"] = json!({ "operation_id": operation.id, "state": operation.state, "at": at, "status": head.status.as_u16() });
        approval.earlier = Some(axum::http::Response::from_parts(head, result).into());
    }
    let mut response = Refusal::ApprovalRequired.about(None, body);
    if let Some(earlier) = approval.earlier.as_ref().filter(|_| !is_tool_call) {
        response = with_result(response, earlier.body()).await;
    }
    label(
        response,
        Outcome::Rejected,
        Receipt {
            author: Author::Ledger,
            approval: Some(approval),
            ..Receipt::default()
        },
    )
}

/// Adds the earlier result as text, so that its numbers keep their digits.
async fn with_result(refusal: Response, result: &[u8]) -> Response {
    let (head, body) = refusal.into_parts();
    let body = axum::body::to_bytes(body, usize::MAX)
        .await
        .unwrap_or_default();
    let mut object = ObjectWriter::reopen(&String::from_utf8_lossy(&body));
    match (Json::parse_bytes(result), str::from_utf8(result)) {
        (Ok(json), _) => object.member(EARLIER_RESULT, json.text()),
        (_, Ok(text)) => object.member(EARLIER_RESULT, &quote(text)),
        _ => object.member(EARLIER_RESULT, "null"),
    }
    Response::from_parts(head, object.finish().into())
}
