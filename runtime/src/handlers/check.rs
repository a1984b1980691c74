//! Runs the handler check over a catalog, at start-up or in a test.

use std::collections::HashMap;

use super::compare::{Verdict, compare};
use super::findings::{Checked, Finding, Mismatches};
use super::record::signature::{Handler, Signature};
use super::record::table::Table;
use crate::generated::operation::{Operation, Route};

/// `mounted_path` gives a route's path as the router spells it, if a router is at hand.
fn check(
    operations: &[Operation],
    handlers: &[Handler],
    mounted_path: &dyn Fn(Route) -> Option<String>,
) -> (Checked, Vec<Finding>) {
    let handlers: HashMap<_, _> = (handlers.iter())
        .map(|handler| (Handler::key(handler.route), handler))
        .collect();
    let (mut checked, mut mismatches) = (Checked::default(), Vec::new());
    for &operation in operations {
        let before = checked.unchecked.len() + mismatches.len();
        for route in operation.routes() {
            let Some(handler) = handlers.get(&Handler::key(route)) else {
                continue;
            };
            for (verdict, finding) in compare(operation, route, handler, mounted_path(route)) {
                let list = match verdict {
                    Verdict::Mismatch => &mut mismatches,
                    Verdict::Unchecked => &mut checked.unchecked,
                    Verdict::Draft => &mut checked.drafts,
                };
                // An operation with several routes has the same exemptions on each.
                let is_repeat = |earlier: &Finding| {
                    earlier.operation == finding.operation && earlier.message == finding.message
                };
                if !list.iter().any(is_repeat) {
                    list.push(finding);
                }
            }
        }
        if checked.unchecked.len() + mismatches.len() == before {
            checked.passed.push(operation.name());
        }
    }
    (checked, mismatches)
}

fn into_result(checked: Checked, mismatches: Vec<Finding>) -> Result<Checked, Mismatches> {
    match mismatches.is_empty() {
        true => Ok(checked),
        false => Err(Mismatches(mismatches)),
    }
}

/// The check as a test, which lists what is unchecked in the test's output.
pub fn check_handlers(table: &Table, signatures: &[Signature]) -> Result<Checked, Mismatches> {
    let (checked, mismatches) = check(table.operations, &table.handlers(signatures), &|_| None);
    eprintln!("{checked}");
    into_result(checked, mismatches)
}

/// The check at start-up, which logs what is unchecked.
pub(crate) fn check_at_start_up(
    operations: &[Operation],
    handlers: &[Handler],
    mounted_paths: &HashMap<&'static str, String>,
) -> Result<Checked, Vec<String>> {
    let mounted_path = |route: Route| mounted_paths.get(route.0.route.as_str()).cloned();
    let (checked, mismatches) = check(operations, handlers, &mounted_path);
    for finding in &checked.unchecked {
        match finding.is_exemption {
            true => tracing::info!("unchecked in {finding}"),
            false => tracing::warn!("unchecked in {finding}"),
        }
    }
    for finding in &checked.drafts {
        tracing::debug!("{finding}");
    }
    into_result(checked, mismatches)
        .map_err(|found| found.iter().map(ToString::to_string).collect())
}
