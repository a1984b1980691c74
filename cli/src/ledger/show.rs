//! Operations and actions as text.

use toolroute_ledger::audit::{
    AttemptRecord, OperationRecord, PendingAction, Reconciliation, Summary, Timestamp,
};

use super::table::table;

/// A list shows this much of the arguments, so that a row can be told from the next.
const BRIEF_CHARACTERS: usize = 60;

type Line = (Timestamp, String, String);

pub fn pending(actions: &[PendingAction]) -> String {
    if actions.is_empty() {
        return "No action waits.\n".to_owned();
    }
    let row = |action: &PendingAction| {
        let since = action.created_at.to_string();
        [
            &action.id,
            &since,
            &action.tenant,
            &action.principal,
            &action.name,
        ]
        .map(String::clone)
    };
    table(
        Some(["ID", "SINCE", "TENANT", "PRINCIPAL", "NAME"]),
        actions.iter().map(row),
    )
}

pub fn list(operations: &[Summary]) -> String {
    if operations.is_empty() {
        return "No operation matches.\n".to_owned();
    }
    let row = |operation: &Summary| {
        let mut arguments = operation
            .arguments
            .as_ref()
            .map(ToString::to_string)
            .unwrap_or_default();
        if let Some((end, _)) = arguments.char_indices().nth(BRIEF_CHARACTERS) {
            arguments.replace_range(end.., "…");
        }
        [
            operation.id.clone(),
            operation.attempted_at.to_string(),
            operation.tenant.clone(),
            operation.principal.clone(),
            operation.name.clone(),
            (operation.code.iter()).fold(operation.state.to_string(), |state, code| {
                format!("{state} ({code})")
            }),
            arguments,
        ]
    };
    let header = [
        "ID",
        "BEGAN",
        "TENANT",
        "PRINCIPAL",
        "NAME",
        "STATE",
        "ARGUMENTS",
    ];
    table(Some(header), operations.iter().map(row))
}

pub fn history(record: &OperationRecord) -> String {
    let summary = &record.summary;
    let facts = [
        ("id", Some(summary.id.clone())),
        ("name", Some(summary.name.clone())),
        ("state", Some(summary.state.to_string())),
        ("code", summary.code.clone()),
        ("settled by", summary.settled_by.clone()),
        ("tenant", Some(summary.tenant.clone())),
        ("principal", Some(summary.principal.clone())),
        ("reference", summary.reference.clone()),
        ("task", record.task.clone()),
        ("purpose", record.purpose.clone()),
        ("approval", Some(record.approval.to_string())),
        ("approver", record.approver.clone()),
        ("repeat allowed by", record.repeat_allowed_by.clone()),
        ("duplicate allowed by", summary.duplicate_allowed_by.clone()),
        (
            "arguments",
            record.arguments.as_ref().map(ToString::to_string),
        ),
    ];
    let facts = facts
        .into_iter()
        .filter_map(|(name, value)| Some([name.to_owned(), value?]));

    let mut lines: Vec<Line> = Vec::new();
    for attempt in &record.attempts {
        let tries = record
            .reconciliations
            .iter()
            .filter(|tried| tried.attempt == attempt.number);
        lines.extend(
            attempt_lines(attempt)
                .into_iter()
                .chain(tries.map(finding_line)),
        );
    }
    let allowances = record.repeats_allowed.iter();
    lines.extend(allowances.map(|allowed| {
        (
            allowed.at,
            "repeat allowed".to_owned(),
            format!("by {}", allowed.person),
        )
    }));
    lines.sort_by_key(|(at, ..)| *at);
    let lines = lines
        .into_iter()
        .map(|(at, event, details)| [at.to_string(), event, details]);

    let more =
        (record.next_attempt).map(|next| format!("\nThere are more attempts: add --from {next}\n"));
    let history = table(Some(["WHEN", "WHAT", "DETAILS"]), lines);
    format!(
        "{}\n{history}{}",
        table(None, facts),
        more.unwrap_or_default()
    )
}

fn attempt_lines(attempt: &AttemptRecord) -> Vec<Line> {
    let event = |what: &str| format!("attempt {} {what}", attempt.number);
    let answer = [
        attempt.status.map(|status| format!("status {status}")),
        labelled("code", &attempt.code),
    ];
    let came = [
        Some(format!("by {}", attempt.channel)),
        labelled("credential", &attempt.credential),
    ];
    let came = came
        .into_iter()
        .chain(answer.iter().filter(|_| attempt.result.is_none()).cloned());
    let mut lines = vec![(attempt.at, event(attempt.handling.as_str()), joined(came))];
    lines.extend((attempt.lease_expired_at).map(|at| (at, event("lost its lease"), String::new())));
    if let Some(result) = &attempt.result {
        let ended = format!(
            "ended {}{}",
            result.outcome,
            if result.late { ", late" } else { "" }
        );
        let details = answer
            .into_iter()
            .chain([labelled("reference", &result.reference)]);
        lines.push((result.at, event(&ended), joined(details)));
        for evidence in &result.evidence {
            lines.push((
                result.at,
                event("evidence"),
                format!("{}: {}", evidence.label, evidence.content),
            ));
        }
    }
    lines
}

fn finding_line(tried: &Reconciliation) -> Line {
    let event = format!(
        "{} {}",
        if tried.decided { "decided" } else { "found" },
        tried.conclusion
    );
    let details = [
        labelled("by", &tried.operator),
        labelled("effect", &tried.effect),
        labelled("note:", &tried.note),
    ];
    (tried.at, event, joined(details))
}

fn labelled(label: &str, value: &Option<String>) -> Option<String> {
    value.as_ref().map(|value| format!("{label} {value}"))
}

fn joined(details: impl IntoIterator<Item = Option<String>>) -> String {
    details.into_iter().flatten().collect::<Vec<_>>().join(", ")
}
