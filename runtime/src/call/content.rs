//! A response's body to a result's content. A success is redacted, shaped by `output`, and then
//! cut to its budget. An error is only redacted.

use std::string::FromUtf8Error;

use axum::body::Bytes;
use axum::http::StatusCode;
use axum::http::response::Parts;
use toolroute_model::output::{cut_to, is_wrapped, shape};
use toolroute_model::schema::Schema;

use super::answer::{Content, Structure, ToolResult};
use super::ledger::{Author, Receipt};
use super::media::{content_encoding, is_text, media};
use super::redact::redacted;
use crate::codes::{self, error_code};
use crate::{Operation, Outcome};

/// What one call may be shown of a success.
#[derive(Default)]
pub(super) struct Wanted {
    /// The `on_request` members that the call named.
    pub included: Vec<&'static Schema>,
    pub result_bytes: Option<usize>,
}

pub(super) fn with_body(
    operation: Operation,
    outcome: Outcome,
    head: &Parts,
    body: Bytes,
    wanted: &Wanted,
) -> ToolResult {
    let withheld = |reason: &str| withheld(operation, outcome, head.status, reason);
    if body.is_empty() {
        return match outcome {
            Outcome::Completed => without_body(
                operation,
                format!(r#"{{"status":{}}}"#, head.status.as_u16()),
            ),
            _ => withheld("is empty"),
        };
    }
    let author = head
        .extensions
        .get::<Receipt>()
        .map(|receipt| &receipt.author);
    if let Some(author) = author.filter(|author| **author != Author::Api) {
        return from_ledger(operation, outcome, author, &body);
    }
    let Some(body) = redacted(operation, body) else {
        return withheld("is not JSON, so it cannot be redacted and is withheld");
    };
    let definition = operation.0.definition();
    // This reuses the buffer, unless the API still shares it.
    let text = String::from_utf8(body.into());
    let mut result = match (outcome, text, &definition.output) {
        (Outcome::Completed, Ok(text), Some(output)) => {
            match shaped(operation, output, &text, wanted) {
                Ok(result) => result,
                Err(reason) => return withheld(reason),
            }
        }
        (Outcome::Completed, Err(_), Some(_)) => return withheld(NOT_JSON),
        (Outcome::Completed, Ok(text), None)
            if !definition.redact.is_empty()
                || is_text(&head.headers, text.as_bytes())
                    && content_encoding(&head.headers).is_none() =>
        {
            ToolResult::new(outcome, Content::Text(text))
        }
        (Outcome::Completed, text, None) => {
            let bytes = text.map_or_else(FromUtf8Error::into_bytes, String::into_bytes);
            return ToolResult::new(outcome, media(operation, head, bytes));
        }
        (_, Ok(text), _) => {
            return ToolResult {
                code: error_code(text.as_bytes()),
                ..ToolResult::new(outcome, Content::Text(text))
            };
        }
        (_, Err(_), _) => return withheld("is not text"),
    };
    if let (Content::Text(text), Some(budget)) = (&mut result.content, wanted.result_bytes)
        && text.len() > budget
    {
        match cut_to(text, budget) {
            Some(cuts) if cuts.is_empty() => {}
            Some(cuts) => result.note_mut().record_cuts(operation, cuts),
            None => {
                return withheld(&format!(
                    "is larger than the budget of {budget} bytes, and has too many parts to be cut down to it"
                ));
            }
        }
    }
    result
}

const NOT_JSON: &str = "is not JSON, so it is withheld";

/// An error says why the body is withheld.
fn shaped(
    operation: Operation,
    output: &Schema,
    text: &str,
    wanted: &Wanted,
) -> Result<ToolResult, &'static str> {
    let types = operation.0.types();
    let shaped = shape(types, output, &wanted.included, text).map_err(|_| NOT_JSON)?;
    let json = shaped
        .json
        .ok_or("is of another type than this tool declares, so it is withheld")?;
    let mut result = ToolResult::new(Outcome::Completed, Content::Text(json));
    result.structure = Some(if is_wrapped(types, output) {
        Structure::Wrapped
    } else {
        Structure::Members
    });
    if shaped.left_out_count > 0 {
        result
            .note_mut()
            .record_left_out(shaped.left_out, shaped.left_out_count);
    }
    Ok(result)
}

/// The ledger's own words stay whole, since shaping would erase them.
fn from_ledger(operation: Operation, outcome: Outcome, author: &Author, body: &[u8]) -> ToolResult {
    let text = String::from_utf8_lossy(body).into_owned();
    if outcome != Outcome::Completed {
        return ToolResult {
            code: error_code(body),
            ..ToolResult::new(outcome, Content::Text(text))
        };
    }
    let mut result = without_body(operation, text);
    // Some hosts show only the structured result, which would otherwise look empty.
    if result.structure.is_some() {
        result.note_mut().advise(&match author {
            Author::Finding(effect) => format!("The call was found to have completed, with the effect {effect}. The API's own answer is not known."),
            Author::Api | Author::Ledger => "The call completed. Its answer is no longer stored.".to_owned(),
        });
    }
    result
}

/// A success whose text is toolroute's own, and none of the API's.
fn without_body(operation: Operation, text: String) -> ToolResult {
    ToolResult {
        structure: (operation.0.definition().output.as_ref()).map(|_| Structure::Empty),
        ..ToolResult::new(Outcome::Completed, Content::Text(text))
    }
}

/// A result that speaks of the body in place of carrying it.
pub(super) fn withheld(
    operation: Operation,
    outcome: Outcome,
    status: StatusCode,
    reason: &str,
) -> ToolResult {
    let message = format!("The API answered {}. Its body {reason}.", status.as_u16());
    let code = match outcome {
        Outcome::Completed => {
            let text = format!(
                r#"{{"status":{},"bodyOmitted":true,"message":"{message}"}}"#,
                status.as_u16()
            );
            let mut result = without_body(operation, text);
            // Some hosts show only the structured result, which would otherwise look empty.
            if result.structure.is_some() {
                result
                    .note_mut()
                    .advise(&format!("The call completed. {message}"));
            }
            return result;
        }
        // Clients take `operation_failed` on a write for uncertain.
        _ if status.is_client_error() && outcome != Outcome::Uncertain => status
            .canonical_reason()
            .unwrap_or("refused")
            .to_ascii_lowercase()
            .replace([' ', '-'], "_"),
        _ => codes::OPERATION_FAILED.to_owned(),
    };
    ToolResult {
        outcome,
        ..ToolResult::rejected(&code, &message)
    }
}
