//! Comparing schemas of an input, of which one or both are unions.
//!
//! Each old branch is compared with the new one that it has most likely become. That tells the whole
//! story only while no value can fit two branches, or while every branch stays in its place.

use std::rc::Rc;

use toolroute_model::json::Literal;
use toolroute_model::schema::{Kind, Schema};

use super::branches::{adds_no_type, branches, is_any, may_overlap};
use super::finding::Change::{self, MaybeNarrowed, Narrowed};
use super::finding::Effect::{Breaking, Extending, Review, Wording};
use super::finding::Findings;
use super::keywords;
use super::listed::{is_list, list};
use super::schemas::Comparison;
use crate::overlap::branches_are_exclusive;
use crate::tags::{Tags, tags_of};

/// Without a tag, each changed branch is tried against every other. This bounds that for one tool.
const MAX_WRONG_PARTNERS: usize = 20_000;

/// Objects that are split at each level multiply. Past this many parts, one is compared whole.
const MAX_MADE: usize = 1_000;

impl Comparison<'_> {
    /// The branches that list their values are left to listed.rs.
    pub(super) fn union(&mut self, old: &Schema, new: &Schema) -> Findings {
        let (old_types, new_types) = (self.old_types, self.new_types);
        // How a `oneOf` that may overlap groups its branches decides what it admits.
        let overlaps = [may_overlap(old, old_types), may_overlap(new, new_types)];
        let had = branches(old, old_types, !overlaps[1]);
        let has = branches(new, new_types, !overlaps[1]);
        let tags = Tags::find(&has, new_types);
        let mut findings = Findings::default();
        let (mut is_matched, mut stays) = (vec![false; has.len()], had.len() == has.len());
        for (index, &was) in had.iter().enumerate() {
            if is_list(was, old_types) {
                let values = was.resolve(old_types).listed();
                stays &=
                    (has.get(index)).is_some_and(|is| is.resolve(new_types).listed() == values);
                continue;
            }
            let split = self.one_for_each_tag(was, tags.as_ref());
            for part in (split.iter().map(|part| &**part)).chain(split.is_empty().then_some(was)) {
                let (partner, inner) = self.partner((index, part), &has, tags.as_ref());
                stays &= partner == Some(index);
                partner.into_iter().for_each(|own| is_matched[own] = true);
                findings.extend(inner);
            }
        }
        for (is, _) in (has.iter().zip(is_matched))
            .filter(|(is, is_matched)| !is_matched && !is_list(is, new_types))
        {
            findings.extend(match is_any(is.resolve(new_types)) {
                true => self.opened(old, "has the new alternative `any`"),
                false => Findings::one(Extending, "has a new alternative"),
            });
        }
        let is_same = stays && findings.count(|change| !change.is(Wording)) == 0;
        let are_exclusive = |all: &[&Schema], types| {
            let mut kinds = all.iter().map(|own| own.resolve(types).kind.json_type());
            let first = kinds.next();
            (!self.is_text || kinds.all(|kind| Some(kind) == first))
                && branches_are_exclusive(
                    &Vec::from_iter(all.iter().copied().cloned()),
                    types,
                    false,
                )
        };
        match overlaps {
            [false, false]
                if stays || are_exclusive(&had, old_types) && are_exclusive(&has, new_types) => {}
            [false, false] => findings.add(
                Review,
                "the alternatives changed, and a value that fits two is read as the first",
            ),
            [true, true] if is_same => {}
            [_, is_overlapping] => findings.add(
                if is_overlapping {
                    MaybeNarrowed
                } else {
                    Review.into()
                },
                "`oneOf` changed, and refuses a value that fits two branches",
            ),
        }
        findings.extend(self.beside(old, new));
        findings
    }

    /// Compares what stands beside the branches, and so applies to them all.
    fn beside(&self, old: &Schema, new: &Schema) -> Findings {
        let is_union = [old, new].map(|own| !own.branches().is_empty());
        let mut findings = keywords::compare(old, if is_union[1] { new } else { Schema::any() });
        // The keywords of a schema that is no union have been compared with a branch.
        (findings.0).retain(|own| is_union[0] || own.change.is(Breaking));
        if old.kind != new.kind {
            let old_alternatives = old.alternatives(self.old_types);
            if is_union[1]
                && new.kind != Kind::Any
                && old_alternatives.iter().any(|own| own.kind != new.kind)
            {
                findings.add(MaybeNarrowed, "`type` beside the union changed");
            } else if !adds_no_type(old, self.old_types) || !adds_no_type(new, self.new_types) {
                findings.add(Review, "`type` beside the union changed");
            }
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
                private: object.properties[property].is_private(types),
                ..object.properties[property].resolve(types).clone()
            };
            Rc::new(part)
        };
        let parts: Vec<_> = values.iter().map(with_tag).collect();
        self.made.extend(parts.iter().cloned());
        parts
    }

    /// The position in `has` of the branch that `was`, from `index`, has most likely become, and what changed.
    fn partner(
        &mut self,
        (index, was): (usize, &Schema),
        has: &[&Schema],
        tags: Option<&Tags<'_>>,
    ) -> (Option<usize>, Findings) {
        let (old_types, new_types) = (self.old_types, self.new_types);
        let sharing = tags.and_then(|tags| tags.sharing(was, old_types));
        if let Some((tags, [])) = tags.zip(sharing.as_deref()) {
            let lost = list(tags_of(was, tags.property, old_types).unwrap_or_default());
            let mut findings = Findings::default();
            findings.within(
                tags.property,
                Findings::one(Narrowed, format!("no longer admits {lost}")),
            );
            return (None, findings);
        }
        // Most branches stay where they were, so that place is tried first.
        let count = sharing.as_ref().map_or(has.len(), Vec::len);
        let first = (sharing.as_ref()).map_or(index, |own| own.partition_point(|&own| own < index));
        let candidates = (first..first + count).map(|step| {
            sharing
                .as_ref()
                .map_or(step % count, |own| own[step % count])
        });
        let json_types = |schema: &Schema, types| {
            Vec::from_iter(
                schema
                    .alternatives(types)
                    .iter()
                    .map(|own| own.kind.json_type()),
            )
        };
        let (had, mut best) = (json_types(was, old_types), None);
        for (tried, candidate) in candidates.enumerate() {
            self.wrong_partners += usize::from(tried > 0);
            if tried > 0 && self.wrong_partners > MAX_WRONG_PARTNERS {
                let message = "has too many changed alternatives to compare";
                return (None, Findings::one(MaybeNarrowed, message));
            }
            let is_related = (json_types(has[candidate], new_types).iter())
                .any(|kind| kind.is_none() || had.contains(kind) || had.contains(&None));
            if !is_related {
                continue;
            }
            let was_trying = std::mem::replace(&mut self.is_trying, true);
            let findings = self.branch(was, has[candidate]);
            self.is_trying = was_trying;
            let refusals = findings.count(Change::refuses_a_value);
            let distance = [
                refusals,
                findings.count(|own| own.is(Breaking)),
                findings.0.len(),
            ];
            if best.is_none_or(|(least, _)| distance < least) {
                best = Some((distance, candidate));
            }
            if distance == [0; 3] {
                break;
            }
        }
        let Some((_, partner)) = best else {
            let kind = was.resolve(old_types).kind.as_str();
            let message = format!("no longer admits a value of type `{kind}`");
            return (None, Findings::one(Narrowed, message));
        };
        (Some(partner), self.branch(was, has[partner]))
    }

    /// Null is judged for the union as a whole.
    fn branch(&mut self, was: &Schema, is: &Schema) -> Findings {
        let mut findings = self.value(was, is);
        findings.0.retain(|finding| {
            !finding.argument.is_empty()
                || !matches!(finding.change, Change::NullRefused | Change::NullAdmitted)
        });
        findings
    }
}
