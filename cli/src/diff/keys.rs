//! Gives each key of a definition to a rule. A key without a rule of its own gets [`Key::review`].

use std::collections::HashSet;

use serde::Serialize;
use toolroute_model::json::Json;
use toolroute_model::schema::Types;

use super::finding::Effect::{self, Harmless, Review, Widening};
use super::finding::Findings;

/// Takes two definitions apart without `..`, so that a new key does not compile until it has a rule.
macro_rules! judge_keys {
    ($type:ident, [$old:expr, $new:expr], $types:expr, { $($key:ident => $rule:expr,)* }) => {{
        let ($type { $($key: _),* }, mut findings) = ($new, Findings::default());
        $(
            let (old, new) = (&$old.$key, &$new.$key);
            findings.extend(Key { name: stringify!($key), old, new, types: $types }.judge($rule));
        )*
        findings
    }};
}
pub(super) use judge_keys;

/// The value of one key before and after the change, with the named types of the two catalogs.
pub struct Key<'c, T> {
    pub name: &'static str,
    pub old: &'c T,
    pub new: &'c T,
    pub types: [&'c Types; 2],
}

impl<T: Serialize> Key<'_, T> {
    /// Reports any difference, in the value or in a named type that it reaches.
    pub fn review(self) -> Findings {
        review_texts(self.name, self.texts(), self.types)
    }

    pub fn harmless(self) -> Findings {
        self.any_change_is(Harmless)
    }

    /// For a key whose values are ordered from the weakest to the strictest.
    pub fn widens_if_lower(self) -> Findings
    where
        T: PartialOrd,
    {
        self.widens_if(self.new < self.old)
    }

    pub fn widens_if(&self, is_weaker: bool) -> Findings {
        self.any_change_is(if is_weaker { Widening } else { Harmless })
    }

    pub fn any_change_is(&self, effect: Effect) -> Findings {
        difference(effect, self.name, &self.texts())
    }

    fn texts(&self) -> [String; 2] {
        [self.old, self.new].map(|value| match json_text(value) {
            text if text == "null" => String::new(),
            text => (Json::assume(&text).as_str().filter(|word| !word.is_empty()))
                .map_or(text.clone(), Into::into),
        })
    }
}

impl<T> Key<'_, T> {
    pub fn judge(self, rule: impl FnOnce(Self) -> Findings) -> Findings {
        rule(self)
    }

    /// For a key that another key's rule reads, or that changes nothing for a caller or an agent.
    pub fn judged_elsewhere(self) -> Findings {
        Findings::default()
    }
}

/// With sorted keys, so that their order is no difference.
pub fn json_text(value: &impl Serialize) -> String {
    let text = serde_json::to_string(value).unwrap_or_default();
    Json::parse(&text).map_or(text.clone(), |json| json.canonical().into())
}

/// An empty text stands for a key that is not set.
fn difference(effect: Effect, name: &str, texts: &[String; 2]) -> Findings {
    if texts[0] == texts[1] {
        return Findings::default();
    }
    let [old, new] = texts.each_ref().map(|text| match text.is_empty() {
        true => "unset".to_owned(),
        false => format!("`{}`", text.replace('`', r"\u0060")),
    });
    Findings::one(effect, format!("`{name}` went from {old} to {new}"))
}

/// As [`Key::review`], for values in their JSON form.
pub fn review_texts(name: &str, texts: [String; 2], types: [&Types; 2]) -> Findings {
    let mut findings = difference(Review, name, &texts);
    let [text, _] = texts;
    let (mut pending, mut seen) = (vec![text], HashSet::new());
    while let Some(text) = pending.pop() {
        let words = text.split(r#""type":""#).skip(1);
        let named = words.filter_map(|rest| types[0].get_key_value(rest.split('"').next()?));
        for (type_name, old) in named.filter(|(type_name, _)| seen.insert(*type_name)) {
            if types[1].get(type_name) != Some(old) {
                findings.add(
                    Review,
                    format!("`{name}` uses `{type_name}`, which changed"),
                );
            }
            pending.push(json_text(old));
        }
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What `review` says of a key that holds the type `Outer`, where `Inner` changes.
    fn review(old: &str, new: &str) -> Vec<String> {
        let [old, new] = [old, new].map(|inner| {
            let types = format!(
                r#"{{"Outer":{{"type":"array","items":{{"type":"Inner"}}}},"Inner":{inner}}}"#
            );
            serde_json::from_str::<Types>(&types).unwrap()
        });
        let value = &serde_json::json!({ "schema": { "type": "Outer" } });
        let key = Key {
            name: "next",
            old: value,
            new: value,
            types: [&old, &new],
        };
        key.review().0.into_iter().map(|own| own.message).collect()
    }

    #[test]
    fn a_key_without_a_rule_changes_with_the_types_that_it_reaches() {
        let (one, other) = (
            r#"{"properties":{"a":{},"b":{}}}"#,
            r#"{"properties":{"b":{},"a":{}}}"#,
        );

        assert_eq!(review(one, "{}"), ["`next` uses `Inner`, which changed"]);
        assert_eq!(review(one, other), [""; 0]);
    }
}
