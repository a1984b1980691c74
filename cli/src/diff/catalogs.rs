//! What changed between two catalogs: scopes, tools and ceremonies.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use toolroute_codegen::__private::Catalog;
use toolroute_model::definition::CatalogDefinition;
use toolroute_model::route::Fence;
use toolroute_model::words;

use super::finding::Effect::{self, Breaking, Harmless, Widening};
use super::finding::Findings;
use super::tools::{self, Tool};

pub fn compare(old: &Catalog, new: &Catalog) -> Findings {
    let mut findings = Findings::default();
    let (was, is) = (&old.definition, &new.definition);
    // There is no `..` here, so that the compiler asks for each new key to be compared.
    let CatalogDefinition {
        name,
        description,
        check_handlers,
        // The catalog's budget is compared with each tool that inherits it.
        max_result_bytes: _,
        // These are compared below, and the types through the tools that use them.
        scopes: _,
        ceremonies: _,
        types: _,
    } = is;
    let mut heading = Findings::default();
    heading.changed(Harmless, "the name", &was.name, name);
    heading.reworded(
        "the description",
        was.description.as_ref(),
        description.as_ref(),
    );
    match (was.check_handlers, *check_handlers) {
        (true, false) => heading.add(Widening, "`check_handlers: false` is new, so nothing checks that the handlers read what the tools send"),
        (false, true) => heading.add(Harmless, "`check_handlers: false` is gone"),
        _ => {}
    }
    findings.about("the catalog", heading);
    compare_scopes(old, new, &mut findings);

    let (had, has) = (tools_of(old), tools_of(new));
    for (name, tool) in &had {
        match has.get(name) {
            Some(now) => findings.about(name, tools::compare(*tool, *now)),
            None => findings.about(name, Findings::one(Breaking, "the tool was removed")),
        }
    }
    for (name, tool) in has.iter().filter(|(name, _)| !had.contains_key(*name)) {
        let definition = &tool.operation.definition;
        let routes = words::list(definition.rest.iter().map(|route| route.as_str()), "and");
        let message = format!("a new `{}` tool, on {routes}", definition.sensitivity);
        let mut added = Findings::default();
        added.add_with_texts(Widening, message, [None, Some(&definition.description)]);
        findings.about(name, added);
    }
    uncovered_fences(old, new, Widening, "is no longer fenced off", &mut findings);
    uncovered_fences(new, old, Harmless, "is now fenced off", &mut findings);
    findings
}

fn tools_of(catalog: &Catalog) -> IndexMap<&str, Tool<'_>> {
    let operations = catalog.operations.iter();
    operations
        .map(|operation| {
            (
                operation.definition.name.as_str(),
                Tool { catalog, operation },
            )
        })
        .collect()
}

fn compare_scopes(old: &Catalog, new: &Catalog, findings: &mut Findings) {
    let (had, has) = (old.scope_names(), new.scope_names());
    for name in has
        .iter()
        .chain(had.iter().filter(|name| !has.contains(name)))
    {
        let mut inner = Findings::default();
        match (had.contains(name), has.contains(name)) {
            (true, false) => inner.add(Breaking, "the scope was removed"),
            (false, _) => inner.add(Widening, "a new scope"),
            (true, true) => {
                // The consumer agent's open actions are bound to these ids.
                let [was, is] = [old, new].map(|catalog| {
                    BTreeSet::from_iter(catalog.definition.scopes.get(*name).into_iter().flatten())
                });
                inner.changed(Breaking, "the ids that its keys carry", was, is);
            }
        }
        findings.about(&format!("scope {name}"), inner);
    }
}

/// Reports each route that a ceremony of `one` fences off, and no ceremony of `other` does.
fn uncovered_fences(
    one: &Catalog,
    other: &Catalog,
    effect: Effect,
    change: &str,
    findings: &mut Findings,
) {
    let others: Vec<_> = other
        .definition
        .ceremonies
        .values()
        .flat_map(|ceremony| &ceremony.routes)
        .collect();
    for (name, ceremony) in &one.definition.ceremonies {
        for fence in ceremony
            .routes
            .iter()
            .filter(|fence| !others.iter().any(|outer| contains(outer, fence)))
        {
            findings.about(
                &format!("ceremony {name}"),
                Findings::one(effect, format!("`{fence}` {change}")),
            );
        }
    }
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
