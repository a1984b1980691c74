//! A response's body to a result's content. It is redacted, and then shaped by `output` or, if it is
//! an error, by `error_output`.

use std::collections::HashSet;
use std::string::FromUtf8Error;

use axum::body::Bytes;
use axum::http::StatusCode;
use axum::http::response::Parts;
use toolroute_model::json::Json;
use toolroute_model::output::{is_wrapped, shape, shape_error};
use toolroute_model::schema::Schema;
use toolroute_model::words;

use super::answer::{Content, Structure, ToolResult};
use super::gaps::{MAX_NAMED, note_gaps, tell_operator};
use super::media::{content_encoding, is_text, media};
use super::redact::redacted;
use crate::call::ledger::{Author, Receipt};
use crate::codes::{self, error_code};
use crate::{Operation, Outcome};

/// What one call may be shown.
#[derive(Default)]
pub(in crate::call) struct Wanted {
    /// The `on_request` members that the call named.
    pub included: Vec<&'static Schema>,
    pub result_bytes: Option<usize>,
    pub is_for_models: bool,
    /// Whether the result keeps its source, and is not yet fitted to the budget.
    pub is_kept: bool,
}

pub(in crate::call) fn with_body(
    operation: Operation,
    outcome: Outcome,
    head: &Parts,
    body: Bytes,
    wanted: &Wanted,
) -> ToolResult {
    let definition = operation.0.definition();
    let withheld = |reason: &str| withheld(operation, outcome, head.status, reason);
    if body.is_empty() {
        let mut result = match outcome {
            Outcome::Completed => without_body(
                operation,
                format!(r#"{{"status":{}}}"#, head.status.as_u16()),
            ),
            _ => return withheld(EMPTY),
        };
        if definition.output.is_some() {
            tell_operator(operation, "withheld", EMPTY);
            result.note_mut().advise("The call completed. The API sent no body, so all that this tool declares is missing.");
        }
        return result;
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
    // This reuses the buffer, unless the API still shares it.
    let text = String::from_utf8(body.into());
    match (outcome, text, &definition.output) {
        (Outcome::Completed, Ok(text), Some(output)) => {
            shaped(operation, output, &text, wanted).unwrap_or_else(withheld)
        }
        (Outcome::Completed, Err(_), Some(_)) => withheld(NOT_JSON),
        (Outcome::Completed, Ok(text), None)
            if !definition.redact.is_empty()
                || is_text(&head.headers, text.as_bytes())
                    && content_encoding(&head.headers).is_none() =>
        {
            ToolResult::new(outcome, Content::Text(text))
        }
        (Outcome::Completed, text, None) => {
            let bytes = text.map_or_else(FromUtf8Error::into_bytes, String::into_bytes);
            ToolResult::new(outcome, media(operation, head, bytes))
        }
        (_, Ok(text), _) => error(operation, outcome, text).unwrap_or_else(withheld),
        (_, Err(_), _) => withheld("is not text"),
    }
}

const EMPTY: &str = "is empty";
const OTHER_TYPE: &str = "is of another type than this tool declares, so it is withheld";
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
    let json = shaped.json.ok_or(OTHER_TYPE)?;
    let mut result = ToolResult::new(Outcome::Completed, Content::Text(json));
    result.structure = Some(if is_wrapped(types, output) {
        Structure::Wrapped
    } else {
        Structure::Members
    });
    note_gaps(&mut result, operation, &shaped.gaps, shaped.unfit_count);
    Ok(result)
}

/// A tool that limits what it shows of a success does so for an error too. A page of text has no
/// members to choose among, and stays.
fn error(operation: Operation, outcome: Outcome, text: String) -> Result<ToolResult, &'static str> {
    let (types, definition) = (operation.0.types(), operation.0.definition());
    let (code, is_limited) = (
        error_code(text.as_bytes()),
        definition.answers().next().is_some(),
    );
    let result = |text| ToolResult {
        code,
        ..ToolResult::new(outcome, Content::Text(text))
    };
    if !is_limited
        || !text
            .trim_start_matches(['\u{feff}', ' ', '\t', '\r', '\n'])
            .starts_with(['{', '['])
    {
        return Ok(result(text));
    }
    let whole = text.trim_start_matches('\u{feff}');
    let shown = shape_error(types, definition.error_output.as_ref(), whole)
        .map_err(|_| NOT_JSON)?
        .json
        .ok_or(OTHER_TYPE)?;
    let names = |text: &str| -> Vec<String> {
        let json = Json::assume(text.trim_ascii());
        let objects = std::iter::once(json).chain(json.items().take(1));
        objects
            .flat_map(Json::members)
            .filter_map(|(name, _)| Some(words::clip(&name.as_str()?)))
            .collect()
    };
    let kept = HashSet::<String>::from_iter(names(&shown));
    let dropped: Vec<_> = names(whole)
        .into_iter()
        .filter(|name| !kept.contains(name))
        .take(MAX_NAMED)
        .collect();
    let mut result = result(shown);
    if !dropped.is_empty() {
        result
            .note_mut()
            .advise("The error had further members, which this tool does not show.");
        result.note_mut().members_withheld = dropped;
    }
    Ok(result)
}

/// The body of a refusal that goes to the client as an HTTP error, which some clients quote to their model.
pub(in crate::call) fn shown_refusal(operation: Operation, body: Bytes) -> Option<Bytes> {
    let body = redacted(operation, body)?;
    match String::from_utf8(body.to_vec()).map(|text| {
        error(operation, Outcome::Rejected, text)
            .ok()
            .map(|result| result.content)
    }) {
        Ok(Some(Content::Text(text))) => Some(text.into()),
        Ok(_) => None,
        Err(_) => operation
            .0
            .definition()
            .answers()
            .next()
            .is_none()
            .then_some(body),
    }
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
pub(in crate::call) fn withheld(
    operation: Operation,
    outcome: Outcome,
    status: StatusCode,
    reason: &str,
) -> ToolResult {
    let message = format!("The API answered {}. Its body {reason}.", status.as_u16());
    let code = match outcome {
        Outcome::Completed => {
            tell_operator(operation, "withheld", reason);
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
