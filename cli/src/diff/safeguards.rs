//! What changed in a tool's conditions for approval, and in its `same_effect`.

use toolroute_model::definition::OperationDefinition;
use toolroute_model::safeguards::{Condition, SameEffect, keywords};
use toolroute_model::schema::Types;

use super::finding::Effect::{Breaking, Harmless, Widening};
use super::finding::Findings;
use super::schemas::Comparison;

pub fn compare(was: &OperationDefinition, is: &OperationDefinition, findings: &mut Findings) {
    // A change from or to `none` is reported with the other keys.
    if was.approval.asks_a_person() && is.approval.asks_a_person() {
        compare_conditions(&was.approval_when, &is.approval_when, findings);
    }
    compare_same_effect(was.same_effect.as_ref(), is.same_effect.as_ref(), findings);
}

/// No conditions mean that each call needs approval.
fn compare_conditions(old: &[Condition], new: &[Condition], findings: &mut Findings) {
    if old == new {
        return;
    }
    let is_kept = |old: &Condition| new.iter().any(|new| covers(new, old));
    let (effect, consequence) = match new.is_empty() || !old.is_empty() && old.iter().all(is_kept) {
        true => (Harmless, ""),
        false => (Widening, ", so some calls may no longer wait for a person"),
    };
    let (old, new) = (describe(old), describe(new));
    let message = format!("`approval` was needed {old}, and is now needed {new}{consequence}");
    findings.add(effect, message);
}

/// Whether each call that meets `old` certainly meets `new`.
fn covers(new: &Condition, old: &Condition) -> bool {
    let no_types = Types::default();
    new.iter().all(|(name, new)| {
        old.get(name).is_some_and(|old| {
            let findings = Comparison::new(&no_types, &no_types).value(old, new);
            findings
                .0
                .iter()
                .all(|finding| finding.change.effect() == Harmless)
        })
    })
}

fn describe(conditions: &[Condition]) -> String {
    let condition = |condition: &Condition| {
        let entries = condition.iter();
        let entries = entries.map(|(name, entry)| format!("`{name}: {}`", keywords(entry)));
        format!("when {}", entries.collect::<Vec<_>>().join(" and "))
    };
    match conditions {
        [] => "for every call".to_owned(),
        _ => (conditions.iter().map(condition).collect::<Vec<_>>()).join(" or "),
    }
}

fn compare_same_effect(
    old: Option<&SameEffect>,
    new: Option<&SameEffect>,
    findings: &mut Findings,
) {
    // Whether `one` refuses each call that `other` refuses. Each listed argument tells more calls apart.
    let refuses_all = |one: Option<&SameEffect>, other: Option<&SameEffect>| match (one, other) {
        (_, None) => true,
        (None, Some(_)) => false,
        (Some(one), Some(other)) => {
            one.within_seconds >= other.within_seconds
                && (one.arguments.iter()).all(|name| other.arguments.contains(name))
        }
    };
    let describe = |same_effect: Option<&SameEffect>| match same_effect {
        Some(same) => format!(
            "`[{}]` within {}",
            same.arguments.join(", "),
            same.within_text()
        ),
        None => "none".to_owned(),
    };
    let change = format!(
        "`same_effect` went from {} to {}",
        describe(old),
        describe(new)
    );
    if !refuses_all(new, old) {
        findings.add(Widening, format!("{change}, so a duplicate may now run"));
    }
    if !refuses_all(old, new) {
        findings.add(Breaking, format!("{change}, so a call may now be refused"));
    }
}
