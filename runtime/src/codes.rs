//! The `code` of an error body: the codes that several parts of toolroute must agree on, and the
//! one reader of an API's own.

use toolroute_model::json::Json;

/// The arguments break the tool's schema.
pub const INVALID_ARGUMENTS: &str = "invalid_arguments";
/// No tool has the name.
pub const UNKNOWN_TOOL: &str = "unknown_tool";
/// The API does not know the credential.
pub const UNAUTHORIZED: &str = "unauthorized";
/// The API knows the credential, and does not allow it this call.
pub const MISSING_PERMISSION: &str = "missing_permission";
/// The server has no room or no time for the call. It may be sent again.
pub const OVERLOADED: &str = "overloaded";
/// The call gave no whole answer.
pub const OPERATION_FAILED: &str = "operation_failed";

/// The ledger got no operation key.
pub const OPERATION_KEY_REQUIRED: &str = "operation_key_required";
/// The ledger knows the key from a call with other arguments.
pub const OPERATION_KEY_REUSED: &str = "operation_key_reused";
/// An earlier call with the key is still running.
pub const OPERATION_IN_PROGRESS: &str = "operation_in_progress";
/// An earlier call with the key may have taken effect.
pub const OPERATION_UNCERTAIN: &str = "operation_uncertain";
/// The call waits for a person's grant.
pub const APPROVAL_REQUIRED: &str = "approval_required";
/// A person refused the call.
pub const APPROVAL_REFUSED: &str = "approval_refused";
/// Too many of the principal's calls wait for a person.
pub const TOO_MANY_PENDING_ACTIONS: &str = "too_many_pending_actions";
/// Another call has had the same effect, or may have.
pub const DUPLICATE_OPERATION: &str = "duplicate_operation";
/// The ledger could not record the call, so it did not run.
pub const LEDGER_UNAVAILABLE: &str = "ledger_unavailable";
/// A handler needs the ledger, and no ledger's layer is on its route.
pub const LEDGER_MISSING: &str = "ledger_missing";
/// The key's operation is settled, and retention has deleted its response.
pub const RESPONSE_EXPIRED: &str = "response_expired";
/// The key's operation is settled, and its response was never stored.
pub const RESPONSE_NOT_STORED: &str = "response_not_stored";
/// The operator has not set up the connected app behind the tool.
pub const PROVIDER_NOT_CONFIGURED: &str = "provider_not_configured";
/// The operator has turned off the connected app behind the tool.
pub const PROVIDER_DISABLED: &str = "provider_disabled";

/// On an action's event: the ledger learnt that its operation happened, or that it did not.
pub const RECONCILED: &str = "reconciled";
/// On an action's event: its operation failed, or came into doubt, after the last attempt had ended.
pub const LATE_RESULT: &str = "late_result";

/// An error body's `/code` or `/error/code`, which may be a string or a number.
pub fn error_code(body: &[u8]) -> Option<String> {
    let body = Json::parse_bytes(body).ok()?;
    let code_of = |object: Json<'_>| {
        let code = object.get("code")?;
        let text = (code.as_str()).or_else(|| Some(code.as_number()?.to_string().into()))?;
        is_identifier(&text).then(|| text.into_owned())
    };
    code_of(body).or_else(|| code_of(body.get("error")?))
}

/// Whether `text` can be a code or a request's id. Those reach logs and the audit, so prose, which
/// may quote an argument, does not count as one.
pub fn is_identifier(text: &str) -> bool {
    (1..=128).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_graphic())
}

#[cfg(test)]
mod tests {
    use super::error_code;

    #[test]
    fn a_code_is_a_word_or_a_number_at_the_top_or_under_error() {
        for (body, code) in [
            (r#"{"code":"gone"}"#, Some("gone")),
            (r#" {"code":4001} "#, Some("4001")),
            (r#"{"error":{"code":"gone"}}"#, Some("gone")),
            (r#"{"code":"No such card","error":{"code":7}}"#, Some("7")),
            (r#"{"code":"No such card"}"#, None),
            (r#"{"code":""}"#, None),
            ("gone", None),
        ] {
            assert_eq!(error_code(body.as_bytes()).as_deref(), code, "{body}");
        }
    }
}
