//! Undoes what a model's host does to arguments, where only one meaning is possible.

use std::collections::HashSet;

use toolroute_model::json::{Json, JsonType};
use toolroute_model::rewrite::{Visited, rewrite};
use toolroute_model::schema::{Kind, Schema, Types};
use toolroute_model::validate::{MAX_NESTING, Validator};

/// Whether `text` is an integer that a float cannot tell from its neighbours.
pub(super) fn is_past_floats(text: &str) -> bool {
    text.parse::<i128>()
        .is_ok_and(|integer| integer.unsigned_abs() >= 1 << 53 && integer.to_string() == text)
}

/// Takes a large integer out of its quotes where no string fits. If the call `only_reads`, it also
/// drops the null that strict modes send for an optional member. For a write, null could mean "clear it".
pub(super) fn repair(
    types: &Types,
    input: &Schema,
    arguments: Json<'_>,
    only_reads: bool,
) -> String {
    let replace = |value: Visited<'_>| match value.json.json_type() {
        JsonType::String if value.fitting.is_empty() => {
            let mut alternatives = value
                .declared
                .iter()
                .flat_map(|schema| schema.alternatives(types));
            let takes_number =
                alternatives.any(|schema| matches!(schema.kind, Kind::Integer | Kind::Number));
            value
                .json
                .as_str()
                .filter(|text| takes_number && is_past_floats(text))
                .map(String::from)
        }
        JsonType::Object if only_reads => {
            let stands_for_absence = |(name, member): &(Json<'_>, Json<'_>)| {
                let name = name.as_str().unwrap_or_default();
                let mut declared = value
                    .fitting
                    .iter()
                    .filter_map(|schema| schema.properties.get(&*name))
                    .peekable();
                member.is_null()
                    && declared.peek().is_some()
                    && declared.all(|schema| {
                        !schema.is_required() && !Validator::new(types).fits(schema, Json::NULL)
                    })
            };
            let absent: HashSet<_> = value
                .json
                .members()
                .filter(stands_for_absence)
                .map(|(name, _)| name.text().as_ptr())
                .collect();
            (!absent.is_empty()).then(|| {
                value
                    .json
                    .without_members(|name| absent.contains(&name.text().as_ptr()))
            })
        }
        _ => None,
    };
    let mut repaired = arguments.text().to_owned();
    // A rewrite would lose a key that has half of a surrogate pair, and so make it valid.
    let is_no_text = |token: &str| token.starts_with('"') && Json::assume(token).as_str().is_none();
    if arguments.nests_deeper_than(MAX_NESTING) || arguments.tokens().any(is_no_text) {
        return repaired;
    }
    // The members of an object that lost one are visited in the next round.
    loop {
        let next = rewrite(types, input, Json::assume(&repaired), replace);
        if std::mem::replace(&mut repaired, next) == repaired {
            return repaired;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_with_half_of_a_surrogate_pair_stays_as_invalid_as_it_was() {
        let sent = r#"{"labels":{"\ud83d":"x"}}"#;

        let repaired = repair(&Types::default(), Schema::any(), Json::assume(sent), false);

        assert_eq!(repaired, sent);
    }
}
