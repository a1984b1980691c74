//! Operations as CSV, in which no caller's text can become a formula.

use serde_json::Value;

use crate::record::audit::Summary;

/// The byte order mark makes Excel read the file as UTF-8.
pub(super) const HEADER: &str = "\u{feff}id,created_at,tenant,principal,name,channel,state,status,attempts,reference,approver,purpose,arguments,\
    attempted_at,code,settled_by,repeat_allowed_by,duplicate_allowed_by\r\n";

pub(super) fn line(operation: &Summary) -> String {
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
        operation.attempted_at.to_string(),
        optional(operation.code.as_ref()),
        optional(operation.settled_by.as_ref()),
        optional(operation.repeat_allowed_by.as_ref()),
        optional(operation.duplicate_allowed_by.as_ref()),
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
