//! How much of a call the audit keeps, and shows at once.
//!
//! The limits apply after masking, which can make a text longer.

use serde_json::Value;

/// Arguments, a response, a piece of evidence or a note.
pub(crate) const MAX_SHOWN_BYTES: usize = 64 * 1024;
/// A task, a purpose, a statement of authorization, a label or a reference.
pub(crate) const MAX_STATEMENT_BYTES: usize = 4096;
/// Pieces of evidence in one attempt.
pub(crate) const MAX_EVIDENCE: usize = 32;

/// The arguments of a call that did not reach the handler. Such calls cost a caller nothing.
pub(crate) const MAX_BRIEF_BYTES: usize = 1024;
/// Each statement of such a call.
pub(crate) const MAX_BRIEF_STATEMENT_BYTES: usize = 256;

/// A page of an operation's history ends at this many attempts,
pub(crate) const MAX_PAGE_ATTEMPTS: u64 = 200;
/// or before the attempt that would take its payloads past this size.
pub(crate) const MAX_PAGE_BYTES: u64 = 1024 * 1024;

/// The longest start of `text` that takes at most `limit` bytes inside a JSON string.
pub(crate) fn cut(mut text: String, limit: usize) -> String {
    let mut size = 0;
    let end = text.find(|character: char| {
        size += match character {
            '"' | '\\' | '\n' | '\r' | '\t' => 2,
            ..' ' => 6,
            _ => character.len_utf8(),
        };
        size > limit
    });
    text.truncate(end.unwrap_or(text.len()));
    text
}

/// What stands in for a value that is left out.
pub(crate) fn not_shown(bytes: usize) -> Value {
    format!("[{bytes} bytes, not shown]").into()
}

/// `value`, in at most `limit` bytes of JSON. An object loses its large members first.
pub(crate) fn abridge(mut value: Value, limit: usize) -> Value {
    let size = |value: &Value| value.to_string().len();
    let whole = size(&value);
    if whole <= limit {
        return value;
    }
    if let Value::Object(members) = &mut value {
        let share = limit / 2 / members.len().max(1);
        for member in members.values_mut() {
            let (bytes, note) = (size(member), not_shown(size(member)));
            if bytes > share.max(size(&note)) {
                *member = note;
            }
        }
    }
    match size(&value) <= limit {
        true => value,
        false => not_shown(whole),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn what_is_kept_fits_its_limit_as_json() {
        let many: Value = (0..99).map(|name| (name.to_string(), 1)).collect();

        assert_eq!(cut("é\u{1}\"\u{1}".into(), 15), "é\u{1}\"");
        assert_eq!(abridge(many, 100), "[684 bytes, not shown]");
        assert_eq!(
            abridge(json!({ "to": "ann", "text": "x".repeat(98) }), 100),
            json!({ "to": "ann", "text": "[100 bytes, not shown]" })
        );
    }
}
