//! What changed in a tool that both catalogs have: the rule for each of its keys.

use toolroute_codegen::__private::{Catalog, Operation, Target};
use toolroute_model::definition::OperationDefinition;
use toolroute_model::job::Job;
use toolroute_model::time;

use super::finding::Effect::{Breaking, Widening, Wording};
use super::finding::Findings;
use super::keys::{Key, judge_keys};
use super::requests::{self, filled_route};
use super::{lone_texts, outputs, safeguards};

pub fn compare(catalogs: [&Catalog; 2], [old, new]: [&Operation; 2]) -> Findings {
    let types = catalogs.map(|catalog| &catalog.definition.types);
    let (was, is) = (&old.definition, &new.definition);
    let mut findings = judge_keys!(Operation, [old, new], types, {
        targets => |_| targets(catalogs, [old, new]),
        reviewed => Key::harmless,
        definition => Key::judged_elsewhere,
        // These only name things in the generated Rust.
        per_scope => Key::judged_elsewhere,
        input_type => Key::judged_elsewhere,
    });
    findings.extend(judge_keys!(OperationDefinition, [was, is], types, {
        // Tools are paired by their names, and `targets` has the routes.
        name => Key::judged_elsewhere,
        rest => Key::judged_elsewhere,
        given_to => Key::judged_elsewhere,
        // These follow from the other tools' routes.
        rivals => Key::judged_elsewhere,

        sensitivity => Key::widens_if_lower,
        approval => Key::widens_if_lower,
        approval_when => |key| match was.approval.asks_a_person() && is.approval.asks_a_person() {
            true => safeguards::conditions(key),
            false => key.judged_elsewhere(),
        },
        external => Key::widens_if_lower,
        idempotency => safeguards::idempotency,
        same_effect => safeguards::same_effect,
        redact => safeguards::redact,
        unchecked => |key| safeguards::exemption(key.old.as_ref(), key.new.as_ref()),
        unchecked_arguments => safeguards::exempt_arguments,
        calls => safeguards::calls,
        is_unlisted => |key| match (key.old, key.new) {
            (true, false) => Findings::one(Widening, "is now listed, so an agent can call it"),
            (false, true) => Findings::one(Breaking, "is no longer listed, so no agent can call it"),
            _ => Findings::default(),
        },
        // The status's own `output` is compared under its name.
        job => |key| {
            let [old, new] = [key.old, key.new].map(|job| job.as_deref().map(|job| Job { output: None, ..job.clone() }));
            Key { name: key.name, old: &old, new: &new, types }.review()
        },
        waits_for => |key| match key.old.is_empty() {
            true => key.judged_elsewhere(),
            false => key.review(),
        },
        timeout_seconds => |key| Key { name: "timeout", old: &key.old.map(time::text), new: &key.new.map(time::text), types }.harmless(),
        // A server offers tools by their group, and only it knows to whom.
        group => Key::review,

        input => |_| requests::compare([was, is], types),
        supplied => Key::judged_elsewhere,
        encoding => Key::judged_elsewhere,
        content_type => Key::judged_elsewhere,

        output => outputs::compare,
        error_output => |key| outputs::errors(key, [was, is].map(|own| own.output.is_some())),
        include => outputs::include,
        response_headers => outputs::headers,
        max_result_bytes => Key::harmless,

        description => |key| Findings::reworded("the description", [key.old, key.new].map(Some)),
        title => |key| Findings::reworded("`title`", [key.old, key.new].map(Option::as_ref)),
        deprecated => |key| key.any_change_is(Wording),
        keywords => Key::harmless,
    }));
    lone_texts::compare([was, is], types, &mut findings);
    findings.without_repeats()
}

fn targets(catalogs: [&Catalog; 2], [old, new]: [&Operation; 2]) -> Findings {
    let [had, has] = catalogs.map(Catalog::scope_names);
    let mut findings = Findings::default();
    for (scope, is) in has.into_iter().zip(&new.targets) {
        let was =
            (had.iter().zip(&old.targets)).find_map(|(own, was)| (*own == scope).then_some(was));
        let whom = match catalogs[1].definition.scopes.is_empty() {
            true => String::new(),
            false => format!(" for `{scope}` keys"),
        };
        let (effect, message) = match (was, is) {
            (Some(Target::Route(was)), Target::Route(is)) => {
                if filled_route(was, &old.definition) == filled_route(is, &new.definition) {
                    continue;
                }
                (
                    Widening,
                    format!("the route{whom} went from `{was}` to `{is}`"),
                )
            }
            (_, Target::Route(is)) => (Widening, format!("is now open{whom}, on `{is}`")),
            (Some(Target::Route(_)), Target::Deny(_)) => (Breaking, format!("is now denied{whom}")),
            (Some(Target::Deny(was)), Target::Deny(is)) if was != is => (
                Breaking,
                format!("the code of its denial{whom} went from `{was}` to `{is}`"),
            ),
            (_, Target::Deny(_)) => continue,
        };
        findings.add(effect, message);
    }
    findings
}
