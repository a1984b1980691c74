//! When no branch of a union fits, finds the one that was meant and reports its violations.

use std::cmp::Reverse;

use super::validator::{At, Validator};
use super::violation::{self, Pointer};
use super::walk::is_among;
use crate::json::{Json, JsonType, Literal};
use crate::schema::{Schema, Types};
use crate::tags::{tag_property, tags_of};
use crate::words;

impl Validator<'_> {
    /// Reports why no branch fits. Always `false`.
    pub(super) fn explain(&mut self, schema: &Schema, json: Json<'_>, at: At<'_>) -> bool {
        let types = self.types;
        // The value may have been meant for any branch, so the most private one counts.
        let private = schema
            .branches()
            .iter()
            .any(|branch| crate::mask::may_be_private(types, branch));
        let hidden = at.filter(|_| private).map(Pointer::with_keys_hidden);
        let at = hidden.as_ref().or(at);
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
            && let Some(name) = tag_property(&candidates, types)
            && let tags = Vec::from_iter(
                candidates
                    .iter()
                    .filter_map(|own| tags_of(own, name, types)),
            )
            && tags.iter().any(|listed| *listed != tags[0])
        {
            let tag = self.member(json, name);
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
            .min_by_key(|candidate| distance(types, candidate, self.outline.members(json)));
        if nearest.is_none_or(|nearest| self.value(nearest, json, at)) {
            // It fits a branch of an inner `oneOf` that another fits too.
            self.refuse(at, || "must fit exactly one of the alternatives".to_owned());
        }
        false
    }
}

type Distance = (bool, Reverse<usize>, usize, bool, usize);

/// How far an object is from a branch, judged by its top level alone. A tag that it bears counts most.
fn distance<'a>(
    types: &Types,
    branch: &Schema,
    members: impl Iterator<Item = (Json<'a>, Json<'a>)>,
) -> Distance {
    let (mut unknown, mut required_found, mut tags, mut is_misspelt) = (0, 0, 0, false);
    for (key, value) in members {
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
        let line = |found: &violation::Violation| format!("{} {}", found.pointer, found.message);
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
