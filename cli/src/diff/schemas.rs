//! Whether a new schema admits every value that the old one did. Names are
//! looked through, so renaming a type or writing it out changes nothing.

use std::collections::{HashMap, HashSet};

use toolroute_model::json::{Json, Literal};
use toolroute_model::schema::{Kind, Schema, Types};
use toolroute_model::validate::Validator;
use toolroute_model::words;

use super::finding::Effect::{Breaking, Harmless, Widening};
use super::finding::Findings;
use super::keywords;

/// Recursive types that changed can pair up in very many ways.
const MAX_DEPTH: usize = 200;
/// For one value and one effect: a type that is used twice at each level doubles its findings.
const MAX_FINDINGS: usize = 200;

pub struct Comparison<'c> {
    pub old_types: &'c Types,
    pub new_types: &'c Types,
    /// By the addresses of two resolved schemas. Empty while they are being compared.
    known: HashMap<(usize, usize), Findings>,
    depth: usize,
}

impl<'c> Comparison<'c> {
    pub fn new(old_types: &'c Types, new_types: &'c Types) -> Self {
        Self {
            old_types,
            new_types,
            known: HashMap::new(),
            depth: 0,
        }
    }

    pub fn value(&mut self, old: &Schema, new: &Schema) -> Findings {
        let mut findings = Findings::default();
        let both = [(old, self.old_types), (new, self.new_types)];
        match both.map(|(schema, types)| Validator::new(types).fits(schema, Json::NULL)) {
            [true, false] => findings.add(Breaking, "no longer admits null"),
            [false, true] => findings.add(Harmless, "now admits null"),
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
        findings.changed(Harmless, "the description", was, is);
        let (old, new) = (old.resolve(self.old_types), new.resolve(self.new_types));
        findings.changed(Harmless, "`examples`", &old.examples, &new.examples);
        let key = (
            std::ptr::from_ref(old).addr(),
            std::ptr::from_ref(new).addr(),
        );
        if self.depth == MAX_DEPTH {
            findings.add(Breaking, "nests too deeply to compare, review it");
        } else if !self.known.contains_key(&key) {
            self.known.insert(key, Findings::default());
            self.depth += 1;
            let inner = self.resolved(old, new);
            self.depth -= 1;
            self.known.insert(key, trimmed(inner));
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
            findings.add(if is_wider { Harmless } else { Breaking }, message);
            if !is_wider {
                return findings;
            }
        }
        let lists_all =
            old.kind == Kind::Boolean && new.kind == Kind::Boolean && new.listed().len() == 2;
        if !new.listed().is_empty() && !lists_all {
            findings.add(Breaking, format!("now admits only {}", list(new.listed())));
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

    /// Each old value can simply be tried.
    fn listed(&self, old: &Schema, new: &Schema) -> Findings {
        let missing = |values: &[Literal], schema, types| -> Vec<Literal> {
            let refused = values.iter().filter(|value| {
                !value.json().is_null() && !Validator::new(types).fits(schema, value.json())
            });
            refused.cloned().collect()
        };
        let mut findings = Findings::default();
        let lost = missing(old.listed(), new, self.new_types);
        if !lost.is_empty() {
            findings.add(Breaking, format!("no longer admits {}", list(&lost)));
        }
        let gained = missing(new.listed(), old, self.old_types);
        if new.listed().is_empty() {
            findings.add(Harmless, "is no longer limited to listed values");
        } else if !gained.is_empty() {
            findings.add(Harmless, format!("now also admits {}", list(&gained)));
        }
        findings
    }

    fn members(&mut self, old: &Schema, new: &Schema, findings: &mut Findings) {
        for (name, was) in &old.properties {
            let inner = match (new.properties.get(name), &new.additional_properties) {
                (Some(is), _) => self.property(was, is),
                (None, None) => Findings::one(Breaking, "was removed"),
                (None, Some(others)) => {
                    let mut inner = self.value(was, others);
                    inner.add(
                        if was.default.is_some() {
                            Breaking
                        } else {
                            Harmless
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
                true => inner.add(Breaking, "is new, and required"),
                false if is.default.is_some() => inner.add(
                    Breaking,
                    "is new, with a `default` that every call now sends; review it",
                ),
                false => inner.add(Harmless, "is new, and may be left out"),
            }
            findings.within(name, inner);
        }
        match (&old.additional_properties, &new.additional_properties) {
            (Some(was), Some(is)) => findings.within("*", self.value(was, is)),
            (Some(_), None) => findings.add(Breaking, "no longer admits undeclared properties"),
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
            (false, true) => findings.add(Breaking, "is now required"),
            (true, false) => findings.add(Harmless, "may now be left out"),
            _ => findings.changed(
                Breaking,
                "`default`, which is sent when it is left out,",
                &old.default,
                &new.default,
            ),
        }
        findings
    }
}

pub fn list(values: &[Literal]) -> String {
    words::list(values.iter().map(Literal::text), "and")
}

fn trimmed(mut findings: Findings) -> Findings {
    let (mut seen, mut counts) = (HashSet::new(), [0; 3]);
    findings.0.retain(|finding| {
        let is_new = seen.insert(finding.clone());
        counts[finding.effect as usize] += usize::from(is_new);
        is_new && counts[finding.effect as usize] <= MAX_FINDINGS
    });
    findings
}
