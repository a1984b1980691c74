//! What changed between two catalogs: scopes, tools and ceremonies.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use toolroute_codegen::__private::{Catalog, Fences};
use toolroute_model::definition::{CatalogDefinition, Ceremony};
use toolroute_model::route::Fence;
use toolroute_model::words;

use super::finding::Effect::{Breaking, Harmless, Review, Widening};
use super::finding::Findings;
use super::keys::{Key, judge_keys};
use super::tools;

pub fn compare(old: &Catalog, new: &Catalog) -> Findings {
    let Catalog {
        definition,
        operations: _,
        // These follow from the operations' routes.
        mounts: _,
        // No caller sees these.
        rust_types: _,
    } = new;
    let types = [&old.definition.types, &definition.types];
    let mut findings = judge_keys!(CatalogDefinition, [&old.definition, definition], types, {
        name => Key::harmless,
        description => |key| Findings::reworded("the description", [key.old, key.new].map(Option::as_ref)),
        check_handlers => Key::widens_if_lower,
        max_result_bytes => Key::harmless,
        scopes => scopes,
        ceremonies => ceremonies,
        // A type is compared wherever a key refers to it.
        types => Key::judged_elsewhere,
    });
    for finding in findings.0.iter_mut().filter(|own| own.subject.is_empty()) {
        finding.subject = "the catalog".to_owned();
    }
    let [had, has] = [old, new].map(|catalog| {
        let operations = catalog.operations.iter();
        IndexMap::<_, _>::from_iter(operations.map(|own| (own.definition.name.as_str(), own)))
    });
    for (name, &was) in &had {
        match has.get(name) {
            Some(is) => findings.about(name, tools::compare([old, new], [was, is])),
            None => findings.about(name, Findings::one(Breaking, "the tool was removed")),
        }
    }
    for (name, tool) in has.iter().filter(|(name, _)| !had.contains_key(*name)) {
        let definition = &tool.definition;
        let routes = words::list(definition.rest.iter().map(|route| route.as_str()), "and");
        // A tool that names it in `calls` has a finding of its own.
        let (effect, noun) = match definition.is_unlisted {
            true => (Harmless, "operation that is no tool"),
            false => (Widening, "tool"),
        };
        let message = format!("a new `{}` {noun}, on {routes}", definition.sensitivity);
        let texts = [None, Some(&definition.description)];
        findings.about(name, Findings::one(effect, message).with_texts(texts));
    }
    findings
}

fn scopes(Key { old, new, .. }: Key<'_, IndexMap<String, Vec<String>>>) -> Findings {
    let mut findings = Findings::default();
    for name in (new.keys()).chain(old.keys().filter(|name| !new.contains_key(*name))) {
        let found = match [old, new].map(|scopes| scopes.get(name).map(BTreeSet::from_iter)) {
            [None, _] => Findings::one(Widening, "a new scope"),
            [_, None] => Findings::one(Breaking, "the scope was removed"),
            // The consumer agent's open actions are bound to these ids.
            [was, is] if was != is => Findings::one(Review, "the ids that its keys carry changed"),
            _ => continue,
        };
        findings.about(&format!("scope {name}"), found);
    }
    findings
}

/// A route counts as fenced off whichever ceremony has it.
fn ceremonies(Key { old, new, .. }: Key<'_, IndexMap<String, Ceremony>>) -> Findings {
    let mut findings = Findings::default();
    for (one, other, effect, verb) in [
        (old, new, Widening, "no longer"),
        (new, old, Harmless, "now"),
    ] {
        let others = Fences::new(other);
        for (name, Ceremony { reason, routes }) in one {
            let mut inner = Findings::default();
            for fence in routes {
                let mut near = others.near(other, &fence.segments);
                if !near.any(|(_, outer)| contains(outer, fence)) {
                    inner.add(effect, format!("`{fence}` is {verb} fenced off"));
                }
            }
            if new.get(name).is_some_and(|now| now.reason != *reason) {
                inner.add(Harmless, "`reason` changed");
            }
            findings.about(&format!("ceremony {name}"), inner);
        }
    }
    findings
}

/// Whether `outer` fences off every request that `inner` does.
fn contains(outer: &Fence, inner: &Fence) -> bool {
    let lines_up = match outer.covers_below {
        true => inner.segments.len() >= outer.segments.len(),
        false => !inner.covers_below && inner.segments.len() == outer.segments.len(),
    };
    lines_up
        && (outer.method.is_none() || outer.method == inner.method)
        && outer
            .segments
            .iter()
            .zip(&inner.segments)
            .all(|(own, other)| match other.parameter {
                None => own.admits(&other.prefix),
                Some(_) => {
                    own.parameter.is_some()
                        && other.prefix.starts_with(&own.prefix)
                        && other.suffix.ends_with(&own.suffix)
                }
            })
}
