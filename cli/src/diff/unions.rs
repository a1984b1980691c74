//! Comparing schemas of which one or both are unions.

use std::collections::HashSet;

use toolroute_model::json::Literal;
use toolroute_model::schema::{Kind, Schema, Types};
use toolroute_model::validate::Validator;

use super::finding::Effect::{Breaking, Harmless};
use super::finding::Findings;
use super::keywords;
use super::schemas::{Comparison, list};
use crate::overlap::branches_are_exclusive;

fn may_overlap(union: &Schema, types: &Types) -> bool {
    union.one_of.len() > 1 && !branches_are_exclusive(&union.one_of, types, false)
}

/// A union's branches, or else the schema itself. With `flat`, a branch that only groups others gives way to them.
fn sides<'s>(schema: &'s Schema, types: &'s Types, flat: bool) -> Vec<&'s Schema> {
    if schema.branches().is_empty() {
        return vec![schema];
    }
    let only_groups = |branch: &Schema| {
        let union = branch.resolve(types);
        let bare = || Schema {
            one_of: union.one_of.clone(),
            any_of: union.any_of.clone(),
            description: union.description.clone(),
            ..Schema::default()
        };
        !union.branches().is_empty()
            && !branch.is_private(types)
            && *union == bare()
            && !may_overlap(union, types)
    };
    let expand = |branch: &'s Schema| match flat && only_groups(branch) {
        true => sides(branch.resolve(types), types, true),
        false => vec![branch],
    };
    schema.branches().iter().flat_map(expand).collect()
}

impl Comparison<'_> {
    /// Each old branch needs a new one that admits its values.
    pub fn union(&mut self, old: &Schema, new: &Schema) -> Findings {
        // How a `oneOf` that may overlap groups its branches decides what it admits.
        let overlaps = may_overlap(new, self.new_types);
        let had = sides(old, self.old_types, !overlaps);
        let has = sides(new, self.new_types, !overlaps);
        let mut findings = Findings::default();
        let mut matched = HashSet::new();
        for (index, was) in had.iter().enumerate() {
            if let Some(lost) = self.lost_tag(was, &has) {
                findings.0.extend(lost.0);
                continue;
            }
            let (partner, inner) = self.best_partner(was, &has, index);
            matched.extend(partner);
            findings.0.extend(inner.0);
        }
        if matched.len() < has.len() {
            findings.add(Harmless, "has a new alternative");
        }
        if !new.branches().is_empty() {
            // What stands beside the branches applies to them all.
            if !new.listed().is_empty() {
                findings.add(Breaking, format!("now admits only {}", list(new.listed())));
            }
            if new.kind != Kind::Any
                && new.kind != old.kind
                && old
                    .alternatives(self.old_types)
                    .iter()
                    .any(|own| own.kind != new.kind)
            {
                findings.add(Breaking, "`type` beside the union changed, review it");
            }
        }
        let beside = |schema: &'_ Schema| {
            if schema.branches().is_empty() {
                Schema::default()
            } else {
                schema.clone()
            }
        };
        keywords::compare(
            if new.branches().is_empty() {
                Schema::any()
            } else {
                old
            },
            &beside(new),
            &mut findings,
        );
        let is_changed = old.one_of.is_empty()
            || findings
                .0
                .iter()
                .any(|finding| !finding.message.starts_with("the description"));
        if is_changed && overlaps {
            findings.add(
                Breaking,
                "`oneOf` changed, and refuses a value that fits two branches; review it",
            );
        }
        findings
    }

    /// The finding for a branch whose tag no new one admits: it is gone, and has become no other.
    fn lost_tag(&self, was: &Schema, has: &[&Schema]) -> Option<Findings> {
        let mut properties = was.resolve(self.old_types).properties.iter();
        properties.find_map(|(name, property)| {
            let tags = property.resolve(self.old_types).listed();
            let refuses = |branch: &&Schema| {
                let own = branch.resolve(self.new_types).properties.get(name);
                let fits =
                    |own, tag: &Literal| Validator::new(self.new_types).fits(own, tag.json());
                own.is_some_and(|own| !tags.iter().any(|tag| fits(own, tag)))
            };
            (property.is_required() && !tags.is_empty() && has.iter().all(refuses)).then(|| {
                let mut findings = Findings::default();
                let lost = format!("no longer admits {}", list(tags));
                findings.within(name, Findings::one(Breaking, lost));
                findings
            })
        })
    }

    /// The branch of `has` that `was` has most likely become, and what changed.
    fn best_partner(
        &mut self,
        was: &Schema,
        has: &[&Schema],
        index: usize,
    ) -> (Option<usize>, Findings) {
        let kinds = |schema: &Schema, types| -> Vec<_> {
            schema
                .alternatives(types)
                .iter()
                .map(|own| own.kind.json_type())
                .collect()
        };
        let had = kinds(was, self.old_types);
        let mut best: Option<((usize, usize), usize, Findings)> = None;
        // Most branches stay where they were, so that one is tried first.
        for candidate in (0..has.len()).map(|offset| (index + offset) % has.len()) {
            let is_related = kinds(has[candidate], self.new_types)
                .iter()
                .any(|kind| kind.is_none() || had.contains(kind) || had.contains(&None));
            if !is_related {
                continue;
            }
            let mut findings = self.value(was, has[candidate]);
            // Null is judged for the union as a whole.
            findings.0.retain(|finding| {
                !finding.argument.is_empty() || !finding.message.ends_with("admits null")
            });
            let distance = (findings.with(Breaking).count(), findings.0.len());
            if best.as_ref().is_none_or(|(least, ..)| distance < *least) {
                best = Some((distance, candidate, findings));
            }
            if distance == (0, 0) {
                break;
            }
        }
        let listed = was.resolve(self.old_types).listed();
        let is_kept = |value: &Literal| {
            value.json().is_null()
                || has
                    .iter()
                    .any(|branch| Validator::new(self.new_types).fits(branch, value.json()))
        };
        match best {
            Some(((1.., _), partner, _)) if !listed.is_empty() && listed.iter().all(is_kept) => {
                (Some(partner), Findings::default())
            }
            Some((_, partner, findings)) => (Some(partner), findings),
            None => {
                let kind = was.resolve(self.old_types).kind.as_str();
                (
                    None,
                    Findings::one(
                        Breaking,
                        format!("no longer admits a value of type `{kind}`"),
                    ),
                )
            }
        }
    }
}
