//! The facts for an incident report, without anything that must stay inside the company.
//!
//! It is built from a list of what may be shown, so a field that a record gains stays out of it.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::record::audit::OperationRecord;
use crate::record::digest::is_identifier;
use crate::record::time::Timestamp;

/// Gives the same id the same name, within one export.
#[derive(Default)]
struct Names(HashMap<&'static str, HashMap<String, usize>>);

impl Names {
    fn of(&mut self, kind: &'static str, id: Option<&String>) -> Option<String> {
        let known = self.0.entry(kind).or_default();
        let next = known.len() + 1;
        Some(format!(
            "{kind}-{}",
            known.entry(id?.clone()).or_insert(next)
        ))
    }
}

pub(super) fn report(mut records: Vec<OperationRecord>) -> Value {
    records.sort_by(|one, other| one.summary.id.cmp(&other.summary.id));
    records.dedup_by(|one, other| one.summary.id == other.summary.id);
    let start = records
        .iter()
        .map(|record| record.summary.created_at.0)
        .min()
        .unwrap_or_default();
    let mut names = Names::default();
    let operations: Vec<_> = records
        .iter()
        .map(|record| facts(record, start, &mut names))
        .collect();
    json!({ "version": 1, "operations": operations })
}

fn facts(record: &OperationRecord, start: i64, names: &mut Names) -> Value {
    let since = |time: Timestamp| time.0 - start;
    let (mut attempts, mut reconciliations) = (Vec::new(), Vec::new());
    for attempt in &record.attempts {
        let result = attempt.result.as_ref().map(|result| {
            json!({
                "at_ms": since(result.at),
                "outcome": result.outcome,
                "late": result.late,
                "reference": names.of("reference", result.reference.as_ref()),
            })
        });
        attempts.push(json!({
            "number": attempt.number,
            "at_ms": since(attempt.at),
            "channel": attempt.channel,
            "credential": names.of("credential", attempt.credential.as_ref()),
            "handling": attempt.handling,
            "status": attempt.status,
            "code": attempt.code.as_ref().filter(|code| is_identifier(code)),
            "lease_expired_at_ms": attempt.lease_expired_at.map(since),
            "result": result,
        }));
    }
    for tried in &record.reconciliations {
        reconciliations.push(json!({
            "at_ms": since(tried.at),
            "attempt": tried.attempt,
            "operator": names.of("operator", tried.operator.as_ref()),
            "decided": tried.decided,
            "conclusion": tried.conclusion,
            "effect": names.of("reference", tried.effect.as_ref()),
        }));
    }
    let summary = &record.summary;
    json!({
        "operation": names.of("operation", Some(&summary.id)),
        "name": summary.name,
        "principal": names.of("principal", Some(&summary.principal)),
        "task": names.of("task", record.task.as_ref()),
        "approval": record.approval,
        "state": summary.state,
        "attempts": attempts,
        "reconciliations": reconciliations,
    })
}
