//! `oneOf` and `anyOf`: choosing a branch, and speaking of the one that was meant.

use std::cmp::Reverse;

use super::{At, Validator, violation};
use crate::json::{Json, JsonType, Literal};
use crate::schema::{Schema, Types};
use crate::words;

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
            .min_by_key(|candidate| distance(types, candidate, json));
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

/// How far `json` is from a branch, judged by its top level alone. A tag that it bears counts most.
fn distance(types: &Types, branch: &Schema, json: Json<'_>) -> impl Ord + use<> {
    let (mut unknown, mut required_found, mut tags, mut is_misspelt) = (0, 0, 0, false);
    for (key, value) in json.members() {
        let Some(name) = key.as_str() else { continue };
        match branch.properties.get(&*name) {
            Some(property) if property.is_required() => {
                required_found += 1;
                let listed = property.resolve(types).listed();
                tags += usize::from(
                    !listed.is_empty() && !value.is_container() && is_among(listed, value),
                );
            }
            Some(_) => {}
            None => {
                is_misspelt |=
                    unknown == 0 && words::closest(&name, branch.properties.keys()).is_some();
                unknown += 1;
            }
        }
    }
    let required = branch
        .properties
        .values()
        .filter(|property| property.is_required())
        .count();
    (
        !branch.listed().is_empty(),
        Reverse(tags),
        unknown,
        !is_misspelt,
        required.saturating_sub(required_found),
    )
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn violations(branches: &[Value], value: &Value) -> Vec<String> {
        let object = |properties| json!({ "type": "object", "properties": properties });
        let union = json!({ "anyOf": Vec::from_iter(branches.iter().map(object)) });
        let (schema, text) = (
            serde_json::from_str(&union.to_string()).unwrap(),
            value.to_string(),
        );
        let refused = crate::validate::validate(&Types::new(), &schema, Json::assume(&text));
        let line = |own: &violation::Violation| format!("{} {}", own.pointer, own.message);
        refused.unwrap_err().iter().map(line).collect()
    }

    #[test]
    fn a_tag_that_only_some_branches_have_still_says_which_was_meant() {
        let text = json!({ "type": "string" });
        let branches = [
            json!({ "by": { "const": "mail" }, "to": text }),
            json!({ "by": { "const": "sms" }, "phone": text }),
            json!({}),
        ];

        let found = violations(&branches, &json!({ "by": "sms" }));

        assert_eq!(found, ["/phone is required: send a string"]);
    }

    #[test]
    fn a_misspelt_name_says_which_was_meant() {
        let branches = [json!({ "move": {} }), json!({ "label": {} })];

        let found = violations(&branches, &json!({ "lable": 1 }));

        assert!(found[0].ends_with("did you mean `label`?"), "{found:?}");
    }

    #[test]
    fn a_tag_is_offered_once() {
        let branches = ["a", "a", "b"].map(|tag| json!({ "by": { "const": tag } }));

        assert_eq!(
            violations(&branches, &json!({})),
            [r#"/by must be `"a"` or `"b"`"#]
        );
        assert_eq!(
            violations(&branches[..1], &json!({ "by": "A" })),
            [r#"/by must be `"a"`"#]
        );
    }
}
