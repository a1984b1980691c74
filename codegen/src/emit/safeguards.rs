//! How `REVIEW.md` words an operation's safeguards, and who enforces each.

use toolroute_model::definition::{Approval, Idempotency, OperationDefinition};
use toolroute_model::safeguards::{Condition, keywords};
use toolroute_model::words;

/// The cell in the column "Approval". `code` marks a text as code.
pub fn approval(operation: &OperationDefinition, code: fn(&str) -> String) -> String {
    let condition = |condition: &Condition| {
        let entries = (condition.iter())
            .map(|(name, entry)| format!("{} fits {}", code(name), code(&keywords(entry))));
        words::join(entries.collect(), "and")
    };
    let conditions: Vec<_> = operation.approval_when.iter().map(condition).collect();
    let enforcer = match operation.approval {
        Approval::None => return "no".to_owned(),
        Approval::Client => "**left to the client**",
        Approval::Required => "by the ledger",
    };
    match conditions.is_empty() {
        true => format!("**required**, {enforcer}"),
        false => format!("**when** {}, {enforcer}", conditions.join("; **or when** ")),
    }
}

/// The cell in the column "Idempotency".
pub fn idempotency(operation: &OperationDefinition) -> &'static str {
    match operation.idempotency {
        Idempotency::None => "no",
        Idempotency::Natural => "natural",
        Idempotency::OwnKey => "key, **left to the API**",
        Idempotency::Key => "key, by the ledger",
    }
}

/// The note on `same_effect`, if the operation has it.
pub fn same_effect(operation: &OperationDefinition, code: fn(&str) -> String) -> Option<String> {
    let same_effect = operation.same_effect.as_ref()?;
    let names = same_effect.arguments.iter().map(|name| code(name));
    Some(format!(
        "the ledger refuses a second call with the same {} within {}",
        words::join(names.collect(), "and"),
        toolroute_model::time::text(same_effect.within_seconds)
    ))
}
