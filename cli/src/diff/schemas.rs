//! Whether a new schema admits every value that the old one did. Names are
//! looked through, so renaming a type or writing it out changes nothing.

use std::collections::HashMap;
use std::rc::Rc;

use toolroute_model::json::{Json, Literal};
use toolroute_model::schema::{Kind, Schema, Types};
use toolroute_model::validate::Validator;
use toolroute_model::words;

use super::finding::Change::{self, Loosened, MaybeNarrowed, Narrowed};
use super::finding::Effect::{Harmless, Widening};
use super::finding::Findings;
use super::keywords;
use super::new_texts::examples;
use crate::overlap::refused;

/// Recursive types that changed can pair up in very many ways.
const MAX_DEPTH: usize = 200;

/// Compares schemas of an old catalog with schemas of a new one. It remembers
/// their addresses, so it must not outlive any schema that it was given.
pub struct Comparison<'c> {
    pub old_types: &'c Types,
    pub new_types: &'c Types,
    /// The findings on each pair of schemas, by their addresses. They are empty while the
    /// pair is being compared, which ends a recursion.
    known: HashMap<(usize, usize), Findings>,
    depth: usize,
    /// How many branches of unions were tried in vain as the partner of another.
    pub(super) wrong_partners: usize,
    /// The schemas that the comparison made itself. They are kept, so that no address is used twice.
    pub(super) made: Vec<Rc<Schema>>,
}

impl<'c> Comparison<'c> {
    pub fn new(old_types: &'c Types, new_types: &'c Types) -> Self {
        Self {
            old_types,
            new_types,
            known: HashMap::new(),
            depth: 0,
            wrong_partners: 0,
            made: Vec::new(),
        }
    }

    pub fn value(&mut self, old: &Schema, new: &Schema) -> Findings {
        let mut findings = Findings::default();
        let both = [(old, self.old_types), (new, self.new_types)];
        match both.map(|(schema, types)| Validator::new(types).fits(schema, Json::NULL)) {
            [true, false] => findings.add(Change::NullRefused, "no longer admits null"),
            [false, true] => findings.add(Change::NullAdmitted, "now admits null"),
            _ => {}
        }
        match both.map(|(schema, types)| schema.is_private(types)) {
            [true, false] => findings.add(
                Widening,
                "is no longer `private`, so it can reach logs and audit records",
            ),
            [false, true] => findings.add(Harmless, "is now `private`"),
            _ => {}
        }
        let [was, is] = both.map(|(schema, types)| {
            schema
                .chain(types)
                .find_map(|link| link.description.as_ref())
        });
        findings.reworded("the description", was, is);
        let (old, new) = (old.resolve(self.old_types), new.resolve(self.new_types));
        let [was, is] = [old, new].map(examples);
        findings.reworded("`examples`", was.as_ref(), is.as_ref());
        let key = (
            std::ptr::from_ref(old).addr(),
            std::ptr::from_ref(new).addr(),
        );
        if self.depth == MAX_DEPTH {
            findings.add(MaybeNarrowed, "nests too deeply to compare, review it");
        } else if !self.known.contains_key(&key) {
            self.known.insert(key, Findings::default());
            self.depth += 1;
            let inner = self.resolved(old, new);
            self.depth -= 1;
            self.known.insert(key, inner.trimmed());
        }
        findings.0.extend(
            self.known
                .get(&key)
                .into_iter()
                .flat_map(|inner| inner.0.clone()),
        );
        findings
    }

    fn resolved(&mut self, old: &Schema, new: &Schema) -> Findings {
        if !old.listed().is_empty() {
            return self.listed(old, new);
        }
        if !old.branches().is_empty() || !new.branches().is_empty() {
            return self.union(old, new);
        }
        let mut findings = Findings::default();
        if old.kind != new.kind {
            let is_wider = matches!(
                (&old.kind, &new.kind),
                (_, Kind::Any) | (Kind::Integer, Kind::Number) | (Kind::Bytes, Kind::String)
            );
            let message = format!(
                "the type went from `{}` to `{}`",
                old.kind.as_str(),
                new.kind.as_str()
            );
            findings.add(if is_wider { Loosened } else { Narrowed }, message);
            if !is_wider {
                return findings;
            }
        }
        let lists_all =
            old.kind == Kind::Boolean && new.kind == Kind::Boolean && new.listed().len() == 2;
        if !new.listed().is_empty() && !lists_all {
            findings.add(Narrowed, format!("now admits only {}", list(new.listed())));
        }
        keywords::compare(old, new, &mut findings);
        match new.kind {
            Kind::Array => findings.within("[]", self.value(old.item_schema(), new.item_schema())),
            Kind::Object => self.members(old, new, &mut findings),
            Kind::Any
                if old
                    .children()
                    .any(|inner| toolroute_model::mask::may_be_private(self.old_types, inner)) =>
            {
                findings.add(
                    Widening,
                    "no longer has `private` parts, so they can reach logs and audit records",
                );
            }
            _ => {}
        }
        findings
    }

    /// Compares a schema that lists its values, by trying each of them.
    fn listed(&self, old: &Schema, new: &Schema) -> Findings {
        let mut findings = Findings::default();
        let lost = missing(old.listed(), new, self.new_types);
        if !lost.is_empty() {
            findings.add(Narrowed, format!("no longer admits {}", list(&lost)));
        }
        findings.0.extend(self.gained(old, new).0);
        findings
    }

    /// What `new` admits beyond `old`, whose values are listed.
    pub(super) fn gained(&self, old: &Schema, new: &Schema) -> Findings {
        match missing(new.listed(), old, self.old_types) {
            _ if new.listed().is_empty() => {
                Findings::one(Loosened, "is no longer limited to listed values")
            }
            gained if gained.is_empty() => Findings::default(),
            gained => Findings::one(Loosened, format!("now also admits {}", list(&gained))),
        }
    }

    fn members(&mut self, old: &Schema, new: &Schema, findings: &mut Findings) {
        for (name, was) in &old.properties {
            let inner = match (new.properties.get(name), &new.additional_properties) {
                (Some(is), _) => self.property(was, is),
                (None, None) => Findings::one(Narrowed, "was removed"),
                (None, Some(others)) => {
                    let mut inner = self.value(was, others);
                    inner.add(
                        if was.default.is_some() {
                            Change::Default
                        } else {
                            Harmless.into()
                        },
                        "is no longer declared",
                    );
                    inner
                }
            };
            findings.within(name, inner);
        }
        for (name, is) in new
            .properties
            .iter()
            .filter(|(name, _)| !old.properties.contains_key(*name))
        {
            let mut inner = match &old.additional_properties {
                Some(others) => self.value(others, is),
                None => Findings::default(),
            };
            match is.is_required() {
                true => inner.add(Change::NewRequiredProperty, "is new, and required"),
                false if is.default.is_some() => inner.add(
                    Change::NewPropertyWithDefault,
                    "is new, with a `default` that every call now sends; review it",
                ),
                false => inner.add(Loosened, "is new, and may be left out"),
            }
            findings.within(name, inner);
        }
        match (&old.additional_properties, &new.additional_properties) {
            (Some(was), Some(is)) => findings.within("*", self.value(was, is)),
            (Some(_), None) => findings.add(Narrowed, "no longer admits undeclared properties"),
            (None, Some(_)) => findings.add(
                Widening,
                "now admits undeclared properties, so an agent can set any field",
            ),
            (None, None) => {}
        }
    }

    fn property(&mut self, old: &Schema, new: &Schema) -> Findings {
        let mut findings = self.value(old, new);
        match (old.is_required(), new.is_required()) {
            // The old default was always sent, so only the caller's part has changed.
            (false, true) if old.default.is_some() => {
                findings.add(Change::Default, "is now required")
            }
            (false, true) => findings.add(Narrowed, "is now required"),
            (true, false) => findings.add(Loosened, "may now be left out"),
            _ => findings.changed(
                Change::Default,
                "`default`, which is sent when it is left out,",
                &old.default,
                &new.default,
            ),
        }
        findings
    }
}

/// A backtick is escaped as JSON would, so that it cannot end the value's code span in Markdown.
pub fn list(values: &[Literal]) -> String {
    words::list(
        values
            .iter()
            .map(|value| value.text().replace('`', r"\u0060")),
        "and",
    )
}

/// Those of `values` that `schema` refuses. Null is judged apart.
fn missing(values: &[Literal], schema: &Schema, types: &Types) -> Vec<Literal> {
    let refused = refused(values, schema, types).into_iter();
    refused
        .filter(|value| !value.json().is_null())
        .cloned()
        .collect()
}
