//! `oneOf` and `anyOf`: choosing a branch, and speaking of the one that was meant.

use super::{At, Validator, violation};
use crate::json::{Json, JsonType, Literal};
use crate::schema::{Schema, Types};

#[derive(Clone, Copy)]
pub(super) enum Verdict {
    None,
    Branch(usize),
    Ambiguous(usize, usize),
}

impl Validator<'_> {
    /// The first branch of the union `schema` that `json` fits.
    pub fn branch(&mut self, schema: &Schema, json: Json<'_>) -> Option<usize> {
        match self.verdict(schema, json) {
            Verdict::None => None,
            Verdict::Branch(index) | Verdict::Ambiguous(index, _) => Some(index),
        }
    }

    fn verdict(&mut self, schema: &Schema, json: Json<'_>) -> Verdict {
        let key = json.is_container().then(|| {
            (
                std::ptr::from_ref(schema).addr(),
                json.text().as_ptr().addr(),
            )
        });
        if let Some(&verdict) = key.and_then(|key| self.verdicts.get(&key)) {
            return verdict;
        }
        let branches = schema.branches();
        let mut fitting = (0..branches.len()).filter(|&index| self.fits(&branches[index], json));
        let verdict = match fitting.next() {
            None => Verdict::None,
            Some(first) if schema.one_of.is_empty() => Verdict::Branch(first),
            Some(first) => fitting.next().map_or(Verdict::Branch(first), |second| {
                Verdict::Ambiguous(first, second)
            }),
        };
        if let Some(key) = key {
            self.verdicts.insert(key, verdict);
        }
        verdict
    }

    pub(super) fn union(&mut self, schema: &Schema, json: Json<'_>, at: At<'_>) -> bool {
        if schema.branches().is_empty() {
            return true;
        }
        match self.verdict(schema, json) {
            Verdict::Branch(index) => {
                at.is_none() || self.value(&schema.branches()[index], json, at)
            }
            Verdict::Ambiguous(first, second) => self.refuse(at, || {
                format!(
                    "must fit exactly one alternative of `oneOf`, but fits number {} and number {}",
                    first + 1,
                    second + 1
                )
            }),
            Verdict::None if self.is_done(at) => false,
            Verdict::None => self.explain(schema, json, at),
        }
    }

    /// Reports why no branch fits. Always `false`.
    fn explain(&mut self, schema: &Schema, json: Json<'_>, at: At<'_>) -> bool {
        let types = self.types;
        // The value may have been meant for any branch, so the most private one counts.
        let private = schema
            .branches()
            .iter()
            .any(|branch| crate::mask::may_be_private(types, branch));
        let sealed = at.filter(|_| private).map(super::Pointer::sealed);
        let at = sealed.as_ref().or(at);
        let mut candidates = schema.alternatives(types);
        candidates.retain(|candidate| {
            candidate
                .kind
                .json_type()
                .is_none_or(|wanted| wanted == json.json_type())
        });
        if candidates.is_empty() {
            return self.refuse(at, || violation::wrong_type(types, schema, json));
        }
        if candidates
            .iter()
            .all(|candidate| !candidate.listed().is_empty())
        {
            let listed = candidates.iter().flat_map(|candidate| candidate.listed());
            return self.refuse(at, || violation::not_listed(listed, json, at));
        }
        if json.json_type() == JsonType::Object
            && let Some((name, tags)) = discriminator(types, &candidates)
        {
            let tag = json.get(name);
            let has_tag = |listed: &[Literal]| tag.is_some_and(|tag| is_among(listed, tag));
            if tags.iter().any(|listed| has_tag(listed)) {
                let mut tags = tags.iter();
                candidates.retain(|_| tags.next().is_some_and(|listed| has_tag(listed)));
            } else {
                let pointer = at.map(|parent| parent.member(name, true));
                let listed = tags.iter().copied().flatten();
                return self.refuse(pointer.as_ref(), || {
                    violation::not_listed(listed, tag.unwrap_or(Json::NULL), at)
                });
            }
        }
        let nearest = candidates
            .into_iter()
            .min_by_key(|candidate| distance(candidate, json));
        if nearest.is_none_or(|nearest| self.value(nearest, json, at)) {
            // It fits a branch of an inner `oneOf` that another fits too.
            self.refuse(at, || "must fit exactly one of the alternatives".to_owned());
        }
        false
    }
}

fn is_among(listed: &[Literal], json: Json<'_>) -> bool {
    let canonical = json.canonical();
    listed.iter().any(|value| value.text() == canonical)
}

/// A required property whose listed values tell the objects apart, and those values for each.
fn discriminator<'s>(
    types: &'s Types,
    objects: &[&'s Schema],
) -> Option<(&'s str, Vec<&'s [Literal]>)> {
    objects.first()?.properties.keys().find_map(|name| {
        let tags: Vec<_> = objects
            .iter()
            .map(|object| {
                object
                    .properties
                    .get(name)
                    .filter(|property| property.is_required())
            })
            .map(|property| {
                Some(property?.resolve(types).listed()).filter(|listed| !listed.is_empty())
            })
            .collect::<Option<_>>()?;
        tags.iter()
            .any(|listed| *listed != tags[0])
            .then_some((name.as_str(), tags))
    })
}

/// How far `json` is from a branch, judged by its top level alone.
fn distance(branch: &Schema, json: Json<'_>) -> (bool, usize, usize) {
    let (mut unknown, mut required_found) = (0, 0);
    for name in json.members().filter_map(|(key, _)| key.as_str()) {
        match branch.properties.get(&*name) {
            Some(property) => required_found += usize::from(property.is_required()),
            None => unknown += 1,
        }
    }
    let required = branch
        .properties
        .values()
        .filter(|property| property.is_required())
        .count();
    (
        !branch.listed().is_empty(),
        unknown,
        required.saturating_sub(required_found),
    )
}
