//! Operations as CSV, in which no caller's text can become a formula.

use axum::body::Bytes;
use futures_util::{Stream, StreamExt, stream};
use serde_json::Value;

use super::query::MAX_PAGE;
use super::{Audit, Query, Summary};
use crate::Error;

/// The byte order mark makes Excel read the file as UTF-8.
const HEADER: &str = "\u{feff}id,created_at,tenant,principal,name,channel,state,status,attempts,reference,approver,purpose,arguments\r\n";

impl Audit {
    /// Every operation of the query as CSV, newest first, with its masked arguments and its approver.
    ///
    /// It reads a page at a time, and holds no connection in between. Text that a spreadsheet
    /// would take for a formula, a number or a date gets a `'` before it.
    ///
    /// ```
    /// use axum::{body::Body, http::header::CONTENT_TYPE, response::IntoResponse};
    /// use toolroute_ledger::{Ledger, audit::Query};
    ///
    /// fn report(ledger: &Ledger) -> impl IntoResponse {
    ///     let rows = ledger.audit("acme").csv(Query::new().name("refund"));
    ///     ([(CONTENT_TYPE, "text/csv; charset=utf-8")], Body::from_stream(rows))
    /// }
    /// ```
    pub fn csv(&self, query: Query) -> impl Stream<Item = Result<Bytes, Error>> + Send + use<> {
        let first = Query {
            start: None,
            ..query.with_arguments().limit(MAX_PAGE)
        };
        let pages = stream::try_unfold(Some((self.clone(), first)), |next| async move {
            let Some((audit, query)) = next else {
                return Ok(None);
            };
            let page = audit.list(&query).await?;
            let lines: String = page.operations.iter().map(line).collect();
            let next = page.next_cursor.map(|cursor| (audit, query.cursor(cursor)));
            Ok(Some((lines.into(), next)))
        });
        stream::iter([Ok(HEADER.into())]).chain(pages)
    }
}

fn line(operation: &Summary) -> String {
    let optional = |value: Option<&String>| value.map(|value| text(value)).unwrap_or_default();
    let cells = [
        text(&operation.id),
        operation.created_at.to_string(),
        text(&operation.tenant),
        text(&operation.principal),
        text(&operation.name),
        text(&operation.channel),
        operation.state.to_string(),
        operation
            .status
            .map(|status| status.to_string())
            .unwrap_or_default(),
        operation.attempt_count.to_string(),
        optional(operation.reference.as_ref()),
        optional(operation.approver.as_ref()),
        optional(operation.purpose.as_ref()),
        optional(operation.arguments.as_ref().map(Value::to_string).as_ref()),
    ];
    cells.join(",") + "\r\n"
}

/// A quoted cell that stays text.
fn text(value: &str) -> String {
    let mut cell = String::from('"');
    if value.starts_with(|first: char| !first.is_alphabetic() && first != '{') {
        cell.push('\'');
    }
    // A spreadsheet that expects another separator ignores the quotes, and starts a cell after it.
    let mut may_start_cell = false;
    for character in value.chars() {
        match character {
            '=' | '+' | '-' | '@' | '＝' | '＋' | '－' | '＠' if may_start_cell => {
                cell.push('\'')
            }
            '"' => cell.push('"'),
            _ => {}
        }
        cell.push(character);
        may_start_cell = matches!(character, ';' | '\t' | '\r' | '\n')
            || may_start_cell && (character == '"' || character.is_whitespace());
    }
    cell + "\""
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_stays_text() {
        for (value, cell) in [
            ("Zoë, \"hi\"", r#""Zoë, ""hi""""#),
            (r#"{"amount":-5}"#, r#""{""amount"":-5}""#),
            ("=1+1", r#""'=1+1""#),
            (" @SUM(A1)", r#""' @SUM(A1)""#),
            ("0012", r#""'0012""#),
            ("a; \"=1+1", r#""a; ""'=1+1""#),
            ("a\n-1", "\"a\n'-1\""),
        ] {
            assert_eq!(text(value), cell);
        }
    }
}
