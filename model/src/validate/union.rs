//! `oneOf` and `anyOf`: choosing a branch.

use std::collections::HashMap;

use smallvec::SmallVec;

use super::validator::{At, Tags, Validator, Verdict};
use crate::json::{Json, JsonType};
use crate::schema::Schema;
use crate::tags::{tag_property, tags_of};

/// Up to this many branches, trying each is cheaper than looking a tag up.
const FEW_BRANCHES: usize = 4;

/// A verdict that took fewer steps, beyond a few for each branch, is computed again, not remembered.
const WORTH_REMEMBERING: usize = 32;

impl Validator<'_> {
    /// The first branch of the union `schema` that `json` fits.
    pub fn branch(&mut self, schema: &Schema, json: Json<'_>) -> Option<usize> {
        self.outline.cover(json);
        match self.verdict(schema, json) {
            Verdict::None => None,
            Verdict::Branch(index) | Verdict::Ambiguous(index, _) => Some(index),
        }
    }

    #[inline(never)]
    pub(super) fn check_union(&mut self, schema: &Schema, json: Json<'_>, at: At<'_>) -> bool {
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

    fn verdict(&mut self, schema: &Schema, json: Json<'_>) -> Verdict {
        let branches = schema.branches();
        if !json.is_container() {
            return self.try_branches(schema, 0..branches.len(), json);
        }
        let key = (
            // A schema's address is even, so the two kinds of verdict are kept apart.
            std::ptr::from_ref(schema).addr() + usize::from(self.admits_near_integers),
            json.text().as_ptr().addr(),
        );
        if let Some(&known) = self.memory().verdicts.get(&key) {
            return known;
        }
        let work_before = self.work;
        let (verdict, tried) = match self.branches_with_tag(schema, json) {
            Some(tagged) => (
                self.try_branches(schema, tagged.iter().copied(), json),
                tagged.len(),
            ),
            None => (
                self.try_branches(schema, 0..branches.len(), json),
                branches.len(),
            ),
        };
        if self.work - work_before > WORTH_REMEMBERING + 2 * tried {
            self.memory().verdicts.insert(key, verdict);
            self.work = work_before + 1;
        }
        verdict
    }

    fn try_branches(
        &mut self,
        union: &Schema,
        indices: impl Iterator<Item = usize>,
        json: Json<'_>,
    ) -> Verdict {
        let (mut first, mut fits_once_rounded) = (None, None);
        for index in indices {
            let near_integers = self.near_integers;
            let fits = self.value(&union.branches()[index], json, None);
            match first {
                Some(first) if fits => return Verdict::Ambiguous(first, index),
                None if fits && union.one_of.is_empty() => return Verdict::Branch(index),
                None if fits => first = Some(index),
                // A handler reads `1e-400` as zero, which may fit this branch too.
                _ if self.near_integers > near_integers
                    && !union.one_of.is_empty()
                    && self.fits_with_near_integers(&union.branches()[index], json) =>
                {
                    fits_once_rounded = Some(index)
                }
                _ => {}
            }
        }
        match (first, fits_once_rounded) {
            (Some(first), Some(other)) => Verdict::Ambiguous(first.min(other), first.max(other)),
            (Some(first), None) => Verdict::Branch(first),
            (None, _) => Verdict::None,
        }
    }

    fn fits_with_near_integers(&mut self, branch: &Schema, json: Json<'_>) -> bool {
        // If they are admitted already, the branch has just been tried that way.
        if std::mem::replace(&mut self.admits_near_integers, true) {
            return false;
        }
        let fits = self.value(branch, json, None);
        self.admits_near_integers = false;
        fits
    }

    /// The only branches that the object's tag leaves; `None` if no tag narrows them.
    fn branches_with_tag(
        &mut self,
        union: &Schema,
        json: Json<'_>,
    ) -> Option<SmallVec<[usize; 2]>> {
        if union.branches().len() <= FEW_BRANCHES || json.json_type() != JsonType::Object {
            return None;
        }
        let address = std::ptr::from_ref(union).addr();
        let tags = match self.memory().tags.remove(&address) {
            Some(known) => known,
            None => self.find_tags(union),
        };
        let branches = tags.as_ref().and_then(|tags| {
            let tag = self.member(json, &tags.name)?;
            let branches = tags.branches_by_fingerprint.get(&self.fingerprint(tag));
            Some(branches.cloned().unwrap_or_default())
        });
        self.memory().tags.insert(address, tags);
        branches
    }

    fn find_tags(&mut self, union: &Schema) -> Option<Tags> {
        let types = self.types;
        let objects: Vec<_> = (union.branches().iter())
            .map(|branch| branch.resolve(types))
            .collect();
        let name = tag_property(&objects, types)?;
        let mut branches_by_fingerprint: HashMap<_, SmallVec<_>> = HashMap::new();
        for (index, object) in objects.iter().enumerate() {
            for value in tags_of(object, name, types)? {
                let branches = branches_by_fingerprint
                    .entry(self.fingerprint(value.json()))
                    .or_default();
                if branches.last() != Some(&index) {
                    branches.push(index);
                }
            }
        }
        Some(Tags {
            name: name.to_owned(),
            branches_by_fingerprint,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schema::Types;

    #[test]
    fn a_number_that_a_handler_reads_as_whole_fits_an_integer_branch_too() {
        let union = r#"{"oneOf":[{"type":"number"},{"type":"integer","minimum":-5}]}"#;
        let (union, types): (Schema, _) = (serde_json::from_str(union).unwrap(), Types::new());
        for (number, fits) in [
            ("0.5", true),
            ("-1e30", true),
            ("-7.0000000000000000001", true),
            ("0", false),
            ("1e30", false),
            ("1e-400", false),
            ("1.0000000000000000001", false),
        ] {
            let verdict = Validator::new(&types).fits(&union, Json::assume(number));
            assert_eq!(verdict, fits, "{number}");
        }
    }
}
