//! What to do about a call that did not complete.

use serde::Serialize;

use super::after_handler::may_follow_handler;
use super::answer::Fault;
use super::facts::{Facts, Stage};
use crate::protocol::rpc_codes::{INVALID_PARAMS, METHOD_NOT_FOUND, VISIT_REQUIRED};
use crate::{Outcome, codes};

/// What a caller can do about a call that did not complete, from [`Report::next_step`](super::Report::next_step). `Display` is a fixed sentence.
///
/// | Step | When |
/// |---|---|
/// | `Reconcile` | the call is uncertain, or an earlier attempt still is; `operation_key_reused` |
/// | `Wait` | `approval_required`, `operation_in_progress`, `overloaded`, `rate_limited`; and where no effect is in doubt, 408, 429, 502 to 504, `Retry-After` or a network fault |
/// | `RepairArguments` | a -32602 that is a rejection, violations, `invalid_arguments`, `operation_key_required`; the API's 400, 413 or 422 |
/// | `RefreshTools` | -32601, or a -32602 whose message names an unknown tool |
/// | `ObtainPermission` | `missing_permission`, `insufficient_scope`, `workspace_key_required` and its kin; 401, 403, -32042 |
/// | `ConfigureProvider` | `provider_disabled`, or a code that ends in `not_configured` |
/// | `Stop` | `approval_refused`, `duplicate_operation` and `not_found`, whatever their status; anything else |
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum NextStep {
    /// The arguments were refused: correct them.
    RepairArguments,
    /// The server does not know the tool: list its tools again.
    RefreshTools,
    /// The credential is missing, invalid or too narrow.
    ObtainPermission,
    /// The operator has to set up a service behind the tool.
    ConfigureProvider,
    /// The same call may work later; see [`Report::retry_after`](super::Report::retry_after).
    Wait,
    /// Find out what happened, or repeat the call under the same operation key.
    Reconcile,
    /// Nothing is known that would help.
    Stop,
}

pub(super) fn next_step(facts: &Facts) -> Option<NextStep> {
    if facts.outcome == Outcome::Completed {
        return None;
    }
    if facts.needs_reconciling() {
        // Any other advice could lead to a second effect.
        return Some(match facts.code.as_deref() {
            Some(codes::OPERATION_IN_PROGRESS) => NextStep::Wait,
            _ => NextStep::Reconcile,
        });
    }
    let step = (facts.code.as_deref().and_then(by_code))
        .or_else(|| by_protocol_error(facts))
        .or_else(|| by_status(facts))
        .or_else(|| by_fault(facts));
    Some(step.unwrap_or(NextStep::Stop))
}

fn by_code(code: &str) -> Option<NextStep> {
    Some(match code {
        codes::INVALID_ARGUMENTS | codes::OPERATION_KEY_REQUIRED => NextStep::RepairArguments,
        codes::APPROVAL_REQUIRED => NextStep::Wait,
        codes::APPROVAL_REFUSED | codes::DUPLICATE_OPERATION => NextStep::Stop,
        codes::UNKNOWN_TOOL => NextStep::RefreshTools,
        codes::MISSING_PERMISSION | "insufficient_scope" => NextStep::ObtainPermission,
        codes::PROVIDER_DISABLED => NextStep::ConfigureProvider,
        codes::OVERLOADED | "rate_limited" | codes::OPERATION_IN_PROGRESS => NextStep::Wait,
        codes::OPERATION_KEY_REUSED | codes::OPERATION_UNCERTAIN => NextStep::Reconcile,
        // An API says this of another tenant's data too, so it must not suggest a credential.
        _ if code.ends_with("not_found") => NextStep::Stop,
        _ if code.ends_with("_key_required") => NextStep::ObtainPermission,
        _ if code.ends_with("not_configured") => NextStep::ConfigureProvider,
        _ => return None,
    })
}

fn by_protocol_error(facts: &Facts) -> Option<NextStep> {
    let error = (facts.protocol_error.as_ref()).filter(|_| facts.stage == Stage::Protocol)?;
    match error.code() {
        METHOD_NOT_FOUND => Some(NextStep::RefreshTools),
        VISIT_REQUIRED => Some(NextStep::ObtainPermission),
        INVALID_PARAMS if may_follow_handler(error) => None,
        // MCP gives an unknown tool the code of bad arguments. Only the message tells them apart.
        INVALID_PARAMS if facts.violations.is_empty() && names_unknown_tool(error.message()) => {
            Some(NextStep::RefreshTools)
        }
        INVALID_PARAMS => Some(NextStep::RepairArguments),
        _ => None,
    }
}

fn names_unknown_tool(message: &str) -> bool {
    let message = message.to_ascii_lowercase();
    message.contains("unknown tool") || message.contains("tool ") && message.ends_with("not found")
}

fn by_status(facts: &Facts) -> Option<NextStep> {
    if !facts.violations.is_empty() {
        return Some(NextStep::RepairArguments);
    }
    match facts.status.or(facts.http_status)?.as_u16() {
        400 | 413 | 422 if facts.stage == Stage::Operation => Some(NextStep::RepairArguments),
        401 | 403 => Some(NextStep::ObtainPermission),
        408 | 429 | 502..=504 => Some(NextStep::Wait),
        _ => facts.retry_after.map(|_| NextStep::Wait),
    }
}

fn by_fault(facts: &Facts) -> Option<NextStep> {
    let passing = matches!(
        facts.fault?,
        Fault::Unreachable | Fault::Timeout | Fault::Cut
    );
    passing.then_some(NextStep::Wait)
}
