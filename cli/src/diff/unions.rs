//! Comparing schemas of which one or both are unions.

use std::collections::HashSet;
use std::rc::Rc;

use toolroute_model::json::Literal;
use toolroute_model::schema::{Kind, Schema, Types};

use super::finding::Change::{self, Loosened, MaybeNarrowed, Narrowed};
use super::finding::{Effect, Findings};
use super::keywords;
use super::schemas::{Comparison, list};
use crate::overlap::{branches_are_exclusive, refused};
use crate::tags::{Tags, tags_of};

/// Without a tag, each changed branch is tried against every other. This bounds that for one tool.
const MAX_WRONG_PARTNERS: usize = 20_000;

/// Objects that are split at each level multiply. Past this many parts, one is compared whole.
const MAX_MADE: usize = 1_000;

fn may_overlap(union: &Schema, types: &Types) -> bool {
    union.one_of.len() > 1 && !branches_are_exclusive(&union.one_of, types, false)
}

/// A union's branches, or else the schema itself. With `flat`, a branch that
/// only groups others is replaced by them.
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
            // Null is judged for the outer union, and `shared` only says how a type is published.
            nullable: union.nullable,
            shared: union.shared,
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
        let tags = Tags::find(&has, self.new_types);
        let split: Vec<_> = (had.iter())
            .map(|was| self.one_for_each_tag(was, tags.as_ref()))
            .collect();
        let had = had
            .iter()
            .zip(&split)
            .flat_map(|(&was, parts)| match parts.is_empty() {
                true => vec![was],
                false => parts.iter().map(|part| &**part).collect(),
            });
        for (index, was) in had.enumerate() {
            let sharing = tags
                .as_ref()
                .and_then(|tags| tags.sharing(was, self.old_types));
            let (partner, inner) = match tags.as_ref().zip(sharing) {
                Some((tags, sharing)) if sharing.is_empty() => {
                    (None, self.lost(was, tags.property))
                }
                Some((_, sharing)) => self.best_partner((was, old), &has, sharing.into_iter()),
                // Most branches stay where they were, so that place is tried first.
                None => {
                    let all = (0..has.len()).map(|offset| (index + offset) % has.len());
                    self.best_partner((was, old), &has, all)
                }
            };
            matched.extend(partner);
            findings.0.extend(inner.0);
        }
        if matched.len() < has.len() {
            findings.add(Loosened, "has a new alternative");
        }
        if !new.branches().is_empty() {
            // What stands beside the branches applies to them all.
            if !new.listed().is_empty() {
                findings.add(Narrowed, format!("now admits only {}", list(new.listed())));
            }
            if new.kind != Kind::Any
                && new.kind != old.kind
                && old
                    .alternatives(self.old_types)
                    .iter()
                    .any(|own| own.kind != new.kind)
            {
                findings.add(MaybeNarrowed, "`type` beside the union changed, review it");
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
        let is_changed =
            old.one_of.is_empty() || findings.count(|change| change != Change::Wording) > 0;
        if is_changed && overlaps {
            findings.add(
                MaybeNarrowed,
                "`oneOf` changed, and refuses a value that fits two branches; review it",
            );
        }
        findings
    }

    /// Splits an object whose tags now lead to several branches, none of which has them all.
    /// For any other schema it gives nothing.
    fn one_for_each_tag(&mut self, was: &Schema, tags: Option<&Tags<'_>>) -> Vec<Rc<Schema>> {
        let (types, object) = (self.old_types, was.resolve(self.old_types));
        let spread = tags.and_then(|tags| {
            let values = tags_of(was, tags.property, types)?;
            tags.spreads(values).then_some((tags.property, values))
        });
        let Some((property, values)) = spread.filter(|_| self.made.len() < MAX_MADE) else {
            return Vec::new();
        };
        let with_tag = |value: &Literal| {
            let mut part = object.clone();
            part.properties[property] = Schema {
                constant: Some(value.clone()),
                values: Vec::new(),
                ..object.properties[property].resolve(types).clone()
            };
            Rc::new(part)
        };
        let parts: Vec<_> = values.iter().map(with_tag).collect();
        self.made.extend(parts.iter().cloned());
        parts
    }

    /// The finding for a branch whose tag, under `property`, no new branch has.
    fn lost(&self, branch: &Schema, property: &str) -> Findings {
        let tags = tags_of(branch, property, self.old_types).unwrap_or_default();
        let lost = Findings::one(Narrowed, format!("no longer admits {}", list(tags)));
        let mut findings = Findings::default();
        findings.within(property, lost);
        findings
    }

    /// The one of `candidates`, which are positions in `has`, that `was` has most likely become, and what changed.
    fn best_partner(
        &mut self,
        (was, old_union): (&Schema, &Schema),
        has: &[&Schema],
        candidates: impl Iterator<Item = usize>,
    ) -> (Option<usize>, Findings) {
        let kinds = |schema: &Schema, types| -> Vec<_> {
            schema
                .alternatives(types)
                .iter()
                .map(|own| own.kind.json_type())
                .collect()
        };
        let had = kinds(was, self.old_types);
        let mut best: Option<([usize; 3], usize, Findings)> = None;
        for (tried, candidate) in candidates.enumerate() {
            self.wrong_partners += usize::from(tried > 0);
            if tried > 0 && self.wrong_partners > MAX_WRONG_PARTNERS {
                let message = "has too many changed alternatives to compare, review it";
                return (None, Findings::one(MaybeNarrowed, message));
            }
            let is_related = kinds(has[candidate], self.new_types)
                .iter()
                .any(|kind| kind.is_none() || had.contains(kind) || had.contains(&None));
            if !is_related {
                continue;
            }
            let mut findings = self.value(was, has[candidate]);
            // Null is judged for the union as a whole.
            findings.0.retain(|finding| {
                !finding.argument.is_empty()
                    || !matches!(finding.change, Change::NullRefused | Change::NullAdmitted)
            });
            let distance = [
                findings.count(Change::refuses_a_value),
                findings.count(|change| change.effect() == Effect::Breaking),
                findings.0.len(),
            ];
            if best.as_ref().is_none_or(|(least, ..)| distance < *least) {
                best = Some((distance, candidate, findings));
            }
            if distance == [0; 3] {
                break;
            }
        }
        let listed = was.resolve(self.old_types).listed();
        // Listed values may have been spread over several branches.
        let all_are_kept = || {
            let lost = has.iter().fold(listed.to_vec(), |values, branch| {
                let refused = refused(&values, branch, self.new_types);
                refused.into_iter().cloned().collect::<Vec<Literal>>()
            });
            lost.iter().all(|value| value.json().is_null())
        };
        match best {
            Some(([_, breaks, _], partner, _))
                if breaks > 0 && !listed.is_empty() && all_are_kept() =>
            {
                (
                    Some(partner),
                    self.gained(old_union, has[partner].resolve(self.new_types)),
                )
            }
            Some((_, partner, findings)) => (Some(partner), findings),
            None => {
                let kind = was.resolve(self.old_types).kind.as_str();
                (
                    None,
                    Findings::one(
                        Narrowed,
                        format!("no longer admits a value of type `{kind}`"),
                    ),
                )
            }
        }
    }
}
