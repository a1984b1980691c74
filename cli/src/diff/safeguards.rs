//! The rules for the keys that hold an agent back.

use indexmap::IndexMap;
use toolroute_model::definition::Idempotency;
use toolroute_model::safeguards::{Condition, SameEffect, keywords};
use toolroute_model::schema::Types;

use super::finding::Effect::{Breaking, Harmless, Widening};
use super::finding::Findings;
use super::keys::Key;
use super::schemas::Comparison;

/// A repeated call can act twice if no key guards it any more, or if clients now retry it.
pub fn idempotency(key: Key<'_, Idempotency>) -> Findings {
    key.widens_if(match (key.old, key.new) {
        (_, Idempotency::Key) | (Idempotency::Natural, Idempotency::None) => false,
        (Idempotency::None | Idempotency::Natural, Idempotency::OwnKey) => false,
        (_, Idempotency::None | Idempotency::Natural | Idempotency::OwnKey) => true,
    })
}

/// No conditions mean that each call needs approval.
pub fn conditions(Key { old, new, .. }: Key<'_, Vec<Condition>>) -> Findings {
    if old == new {
        return Findings::default();
    }
    let is_kept = |old: &Condition| new.iter().any(|new| covers(new, old));
    let (effect, consequence) = match new.is_empty() || !old.is_empty() && old.iter().all(is_kept) {
        true => (Harmless, ""),
        false => (Widening, ", so some calls may no longer wait for a person"),
    };
    let (old, new) = (describe(old), describe(new));
    let message = format!("`approval` was needed {old}, and is now needed {new}{consequence}");
    Findings::one(effect, message)
}

/// Whether each call that meets `old` certainly meets `new`.
fn covers(new: &Condition, old: &Condition) -> bool {
    let no_types = Types::default();
    new.iter().all(|(name, new)| {
        old.get(name).is_some_and(|old| {
            let findings = Comparison::new(&no_types, &no_types).value(old, new);
            findings.count(|change| change.is(Breaking)) == 0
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

pub fn same_effect(key: Key<'_, Option<SameEffect>>) -> Findings {
    let (old, new, mut findings) = (key.old.as_ref(), key.new.as_ref(), Findings::default());
    // Whether `one` refuses each call that `other` refuses. Each listed argument tells more calls apart.
    let refuses_all = |one: Option<&SameEffect>, other: Option<&SameEffect>| match (one, other) {
        (_, None) => true,
        (None, Some(_)) => false,
        (Some(one), Some(other)) => {
            let SameEffect {
                arguments,
                within_seconds,
            } = one;
            *within_seconds >= other.within_seconds
                && (arguments.iter()).all(|name| other.arguments.contains(name))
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
    findings
}

pub fn redact(Key { old, new, .. }: Key<'_, Vec<String>>) -> Findings {
    let is_covered = |pointer: &str, others: &[String]| {
        others.iter().any(|other| {
            let mut steps = pointer.split('/');
            (other.split('/')).all(|own| steps.next().is_some_and(|step| own == step || own == "*"))
        })
    };
    let mut findings = Findings::default();
    for pointer in old.iter().filter(|pointer| !is_covered(pointer, new)) {
        findings.add(Widening, format!("`{pointer}` is no longer redacted"));
    }
    for pointer in new.iter().filter(|pointer| !is_covered(pointer, old)) {
        let message = format!("`{pointer}` is now redacted, so callers no longer get it");
        findings.add(Breaking, message);
    }
    findings
}

/// A new exemption from the handler check takes a safeguard away.
pub fn exemption(old: Option<&String>, new: Option<&String>) -> Findings {
    match (old, new) {
        (None, Some(reason)) => Findings::one(Widening, format!("is now `unchecked`: {reason}")),
        (Some(_), None) => Findings::one(Harmless, "is no longer `unchecked`"),
        _ if old != new => Findings::one(Harmless, "the reason for `unchecked` changed"),
        _ => Findings::default(),
    }
}

pub fn exempt_arguments(Key { old, new, .. }: Key<'_, IndexMap<String, String>>) -> Findings {
    let mut findings = Findings::default();
    for name in (new.keys()).chain(old.keys().filter(|name| !new.contains_key(*name))) {
        findings.within(name, exemption(old.get(name), new.get(name)));
    }
    findings
}
