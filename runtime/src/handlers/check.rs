//! Runs the handler check over a catalog, at start-up or in a test.

use std::collections::{BTreeSet, HashMap, HashSet};

use toolroute_model::definition::CatalogDefinition;

use super::compare::{Reported, Verdict, compare, draft};
use super::findings::{Checked, Finding, Mismatches};
use super::record::signature::{Handler, Signature};
use super::record::table::Table;
use crate::generated::operation::{Operation, Route};

struct Check<'a> {
    catalog: &'a CatalogDefinition,
    operations: &'a [Operation],
    handlers: HashMap<(toolroute_model::route::Method, String), &'a Handler>,
}

impl<'a> Check<'a> {
    fn new(
        catalog: &'a CatalogDefinition,
        operations: &'a [Operation],
        handlers: &'a [Handler],
    ) -> Self {
        let handlers = handlers.iter().map(|own| (Handler::key(own.route), own));
        Self {
            catalog,
            operations,
            handlers: handlers.collect(),
        }
    }

    fn handled(&self, operation: Operation) -> impl Iterator<Item = (Route, &'a Handler)> {
        (operation.routes())
            .filter_map(|route| Some((route, *self.handlers.get(&Handler::key(route))?)))
    }

    /// `mounted_path` gives a route's path as the router spells it, if a router is at hand.
    fn run(&self, mounted_path: impl Fn(Route) -> Option<String>) -> (Checked, Vec<Finding>) {
        let (mut checked, mut mismatches) = (Checked::default(), Vec::new());
        let mut reported = Reported::new();
        for &operation in self.operations {
            let before = checked.unchecked.len() + mismatches.len();
            // An operation with several routes has the same exemptions on each.
            let mut seen = HashSet::new();
            for (route, handler) in self.handled(operation) {
                let path = mounted_path(route);
                for (verdict, finding) in compare(operation, route, handler, path, &mut reported) {
                    let list = match verdict {
                        Verdict::Mismatch => &mut mismatches,
                        Verdict::Unchecked => &mut checked.unchecked,
                        Verdict::UncheckedAnswer => &mut checked.unchecked_answers,
                    };
                    list.extend(seen.insert(finding.message.clone()).then_some(finding));
                }
            }
            if checked.unchecked.len() + mismatches.len() == before {
                checked.passed.push(operation.name());
            }
        }
        (checked, mismatches)
    }

    fn draft(&self) -> Option<String> {
        let first = |&operation: &Operation| Some((operation, self.handled(operation).next()?.1));
        draft(
            self.catalog,
            &Vec::from_iter(self.operations.iter().filter_map(first)),
        )
    }
}

/// The check as a test, which lists what is unchecked in the test's output.
pub fn check_handlers(table: &Table, signatures: &[Signature]) -> Result<Checked, Mismatches> {
    let handlers = table.handlers(signatures);
    let check = Check::new(table.catalog.definition(), table.operations, &handlers);
    let (mut checked, findings) = check.run(|_| None);
    let draft = check.draft();
    if !findings.is_empty() {
        eprintln!("{checked}");
        return Err(Mismatches { findings, draft });
    }
    checked.draft = draft;
    eprintln!("{checked}");
    Ok(checked)
}

/// The first finding in full, and the operations of the others. Most have one cause, and would fill the log with it.
fn summary(findings: &[&Finding]) -> Option<String> {
    let (first, others) = findings.split_first()?;
    let names = BTreeSet::from_iter(others.iter().map(|own| format!("`{}`", own.operation)));
    Some(match names.is_empty() {
        true => format!("unchecked in {first}"),
        false => format!(
            "unchecked in {first}\nMore is unchecked in {}. In a test, `catalog::check_handlers()` prints all of it.",
            toolroute_model::words::join(Vec::from_iter(names), "and")
        ),
    })
}

/// The check at start-up, which logs what is unchecked. An error is a list of faults.
pub(crate) fn check_at_start_up(
    catalog: &CatalogDefinition,
    operations: &[Operation],
    handlers: &[Handler],
    mounted_paths: &HashMap<&'static str, String>,
) -> Result<Checked, Vec<String>> {
    let check = Check::new(catalog, operations, handlers);
    let (checked, findings) = check.run(|route| mounted_paths.get(route.0.route.as_str()).cloned());
    let (exempt, unchecked): (Vec<_>, _) =
        (checked.unchecked.iter()).partition(|own| own.is_exemption);
    for finding in exempt {
        tracing::info!("unchecked in {finding}");
    }
    if let Some(summary) = summary(&unchecked) {
        tracing::warn!("{summary}");
    }
    if let Some(summary) = summary(&Vec::from_iter(&checked.unchecked_answers)) {
        tracing::info!("{summary}");
    }
    if findings.is_empty() {
        return Ok(checked);
    }
    let draft = check
        .draft()
        .map(|draft| format!("{}\n{draft}", super::findings::PASTE));
    Err(findings
        .iter()
        .map(ToString::to_string)
        .chain(draft)
        .collect())
}
