//! What a new schema of an input admits or refuses that the old one did not. Names are
//! looked through, so renaming a type or writing it out changes nothing.

use std::collections::HashMap;
use std::rc::Rc;

use toolroute_model::json::Json;
use toolroute_model::schema::{Kind, Schema, Types};
use toolroute_model::validate::Validator;

use super::annotations::annotations;
use super::branches::is_any;
use super::finding::Change::{self, MaybeNarrowed, Narrowed, Replaced};
use super::finding::Effect::{Breaking, Extending, Review, Widening};
use super::finding::Findings;
use super::{keywords, listed};

/// Recursive types that changed can pair up in very many ways.
const MAX_DEPTH: usize = 200;

/// Compares schemas of an old catalog with schemas of a new one. It remembers
/// their addresses, so it must not outlive any schema that it was given.
pub struct Comparison<'c> {
    pub old_types: &'c Types,
    pub new_types: &'c Types,
    /// The findings on each pair of schemas, by their addresses. They are empty while the
    /// pair is being compared, which ends a recursion.
    known: HashMap<([*const Schema; 2], bool), Findings>,
    /// Whether a branch is only being tried as a partner. What is found then may rest on a pair
    /// that is never reported, so it is remembered apart.
    pub(super) is_trying: bool,
    /// Whether the values travel as text, which fits branches of any type.
    pub(super) is_text: bool,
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
            is_trying: false,
            is_text: false,
            depth: 0,
            wrong_partners: 0,
            made: Vec::new(),
        }
    }

    pub fn value(&mut self, old: &Schema, new: &Schema) -> Findings {
        let mut findings = Findings::default();
        let both = [(old, self.old_types), (new, self.new_types)];
        let resolved = both.map(|(schema, types)| schema.resolve(types));
        match both.map(|(schema, types)| Validator::new(types).fits(schema, Json::NULL)) {
            [true, false] => findings.add(Change::NullRefused, "no longer admits null"),
            [false, true] if !is_any(resolved[1]) => {
                findings.add(Change::NullAdmitted, "now admits null")
            }
            _ => {}
        }
        findings.extend(annotations([old, new], [self.old_types, self.new_types]));
        let key = (resolved.map(std::ptr::from_ref), self.is_trying);
        if self.depth == MAX_DEPTH {
            findings.add(MaybeNarrowed, "nests too deeply to compare");
        } else if !self.known.contains_key(&key) {
            self.known.insert(key, Findings::default());
            self.depth += 1;
            let inner = self.resolved(resolved[0], resolved[1]);
            self.depth -= 1;
            self.known.insert(key, inner.trimmed());
        }
        findings.extend(self.known.get(&key).cloned().unwrap_or_default());
        findings
    }

    fn resolved(&mut self, old: &Schema, new: &Schema) -> Findings {
        let types = [self.old_types, self.new_types];
        if is_any(new) && !is_any(old) {
            let kind = if old.branches().is_empty() {
                old.kind.as_str()
            } else {
                "union"
            };
            return self.opened(old, &format!("the type went from `{kind}` to `any`"));
        }
        let mut findings = listed::compare([old, new], types);
        let lists = [old, new].map(|own| !own.listed().is_empty());
        let is_finite = [
            listed::is_finite(old, types[0]),
            listed::is_finite(new, types[1]),
        ];
        if (lists[0] || is_finite[0]) && !lists[1] && !is_finite[1] {
            findings.add(Extending, "is no longer limited to listed values");
        }
        if is_finite[0] && (is_finite[1] || !lists[1]) {
            return findings;
        }
        let lists_all =
            (&old.kind, &new.kind, new.listed().len()) == (&Kind::Boolean, &Kind::Boolean, 2);
        if lists == [false, true] && !is_finite[0] && !lists_all {
            findings.add(
                Narrowed,
                format!("now admits only {}", listed::list(new.listed())),
            );
        }
        let mut inner = match old.branches().is_empty() && new.branches().is_empty() {
            true => self.keywords_and_parts(old, new),
            false => self.union(old, new),
        };
        // Each value of such a list has been tried, so its keywords admit nothing more.
        (inner.0).retain(|own| !is_finite[1] || own.change != Extending.into());
        findings.extend(if lists[0] || is_finite[0] {
            inner.left_to_review()
        } else {
            inner
        });
        findings
    }

    /// The findings on `old`, in whose place any value may now stand.
    pub(super) fn opened(&self, old: &Schema, message: &str) -> Findings {
        let is_closed =
            |own: &Schema| own.describes_members() && own.additional_properties.is_none();
        let mut findings = match old.reaches(self.old_types, is_closed) {
            true => Findings::one(
                Widening,
                format!("{message}, so an agent can set any field"),
            ),
            false => Findings::one(Extending, message),
        };
        if (old.children()).any(|part| part.reaches(self.old_types, |own| own.private)) {
            findings.add(
                Widening,
                "no longer has `private` parts, so they can reach logs and audit records",
            );
        }
        findings
    }

    fn keywords_and_parts(&mut self, old: &Schema, new: &Schema) -> Findings {
        let mut findings = Findings::default();
        if old.kind != new.kind {
            let is_within = |narrow: &Kind, wide: &Kind| {
                matches!(
                    (narrow, wide),
                    (_, Kind::Any) | (Kind::Integer, Kind::Number) | (Kind::Bytes, Kind::String)
                )
            };
            let message = format!(
                "the type went from `{}` to `{}`",
                old.kind.as_str(),
                new.kind.as_str()
            );
            if !is_within(&old.kind, &new.kind) {
                let is_plain = old.kind == Kind::Any
                    || keywords::compare(old, new).count(|own| own.is(Extending)) == 0;
                let is_narrower = is_within(&new.kind, &old.kind) && is_plain;
                return Findings::one(if is_narrower { Narrowed } else { Replaced }, message);
            }
            findings.add(Extending, message);
        }
        findings.extend(keywords::compare(old, new));
        match new.kind {
            Kind::Array => findings.within("[]", self.value(old.item_schema(), new.item_schema())),
            Kind::Object => self.members(old, new, &mut findings),
            _ => {}
        }
        findings
    }

    fn members(&mut self, old: &Schema, new: &Schema, findings: &mut Findings) {
        for (name, was) in &old.properties {
            let inner = match (new.properties.get(name), &new.additional_properties) {
                (Some(is), _) => self.property(was, is),
                (None, None) if was.is_required() => Findings::one(Replaced, "was removed"),
                (None, None) => Findings::one(Narrowed, "was removed"),
                (None, Some(others)) => {
                    let mut inner = self.value(was, others);
                    inner.add(Review, "is no longer declared");
                    inner
                }
            };
            findings.within(name, inner);
        }
        for (name, is) in
            (new.properties.iter()).filter(|(name, _)| !old.properties.contains_key(*name))
        {
            let mut inner = match &old.additional_properties {
                Some(others) => self.value(others, is),
                None => Findings::default(),
            };
            match is.is_required() {
                true => inner.add(Change::NewRequiredProperty, "is new, and required"),
                false if is.default.is_some() => {
                    inner.add(Review, "is new, with a `default` that every call now sends")
                }
                false => inner.add(Extending, "is new, and may be left out"),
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
            (false, true) if old.default.is_some() => findings.add(Breaking, "is now required"),
            (false, true) => findings.add(Narrowed, "is now required"),
            (true, false) => findings.add(Extending, "may now be left out"),
            _ => {}
        }
        findings
    }
}
