//! What changed in what a tool shows of the API's answer.
//!
//! An `output` is a list of what may be shown, so only names and types count, and
//! the direction is the reverse of an input's: more is widening, and less is breaking.

use std::collections::{HashSet, VecDeque};

use indexmap::IndexSet;
use toolroute_model::json::JsonType;
use toolroute_model::output::{INCLUDE, WRAPPER, error_schema, is_wrapped, shape};
use toolroute_model::schema::{Kind, Schema, Types};

use super::annotations::annotations;
use super::finding::Effect::{Breaking, Review, Widening};
use super::finding::{Change, Findings};
use super::keys::Key;
use super::output_pairs::{Branches, is_kept_whole};
use super::schemas::Comparison;

/// Unions of recursive types can pair up in very many ways.
const MAX_PAIRS: usize = 200_000;

/// A value of each type that the shaper tells apart, and that has no parts.
const SCALARS: [(&str, &str); 5] = [
    ("null", "null"),
    ("boolean", "true"),
    ("string", r#""""#),
    ("integer", "1"),
    ("number", "0.5"),
];

/// A tool with an `output` shows only the usual members of an error, and those that it declares.
pub fn errors(key: Key<'_, Option<Schema>>, has_output: [bool; 2]) -> Findings {
    let shaping = |declared: &Option<Schema>, side: usize| {
        (declared.is_some() || has_output[side])
            .then(|| error_schema(key.types[side], declared.as_ref()))
    };
    match (key.old, key.new) {
        // The `output` that came or went is reported.
        (None, None) => Findings::default(),
        _ => compare(Key {
            old: &shaping(key.old, 0),
            new: &shaping(key.new, 1),
            name: key.name,
            types: key.types,
        }),
    }
}

/// The rule for any key that holds a schema by which answers are shaped.
pub fn compare(
    Key {
        name,
        old,
        new,
        types,
    }: Key<'_, Option<Schema>>,
) -> Findings {
    let (old, new) = match (old, new) {
        (Some(old), Some(new)) => (old, new),
        (Some(_), None) => {
            return Findings::one(
                Widening,
                format!("`{name}` is gone, so the whole answer is shown"),
            );
        }
        (None, Some(_)) => {
            return Findings::one(
                Breaking,
                format!("`{name}` is new, so other members are no longer shown"),
            );
        }
        (None, None) => return Findings::default(),
    };
    let mut findings = Walk::run(name, [new, old], [types[1], types[0]], true);
    findings.extend(Walk::run(name, [old, new], types, false));
    let [was, is] = [is_wrapped(types[0], old), is_wrapped(types[1], new)];
    if was != is {
        let verb = if is { "now" } else { "no longer" };
        let message = format!("is {verb} under `{WRAPPER}` in a structured result");
        findings.within(name, Findings::one(Breaking, message));
    }
    findings
}

/// A first `include` comes with a change to the `output`, which is reported.
pub fn include(
    Key {
        old, new, types, ..
    }: Key<'_, Option<Schema>>,
) -> Findings {
    let mut findings = Findings::default();
    if let Some(old) = old {
        let labels = old.item_schema();
        findings.within(
            INCLUDE,
            match new {
                Some(new) => Comparison::new(types[0], types[1]).value(labels, new.item_schema()),
                None => Findings::one(
                    Breaking,
                    format!("no longer admits {}", super::listed::list(labels.listed())),
                ),
            },
        );
    }
    findings
}

/// `None` stands for the usual headers. Naming one of those widens too, since a
/// named header is shown even if it holds a URL on another host.
pub fn headers(key: Key<'_, Option<Vec<String>>>) -> Findings {
    let (old, new, mut findings) = (key.old.as_deref(), key.new.as_deref(), Findings::default());
    match (old, new) {
        (Some(_), None) => findings.add(
            Widening,
            "`response_headers` is gone, so the usual headers are shown",
        ),
        (None, Some(_)) => findings.add(
            Breaking,
            "`response_headers` is new, so only those that it names are shown",
        ),
        _ => {}
    }
    let (old, new) = (old.unwrap_or_default(), new.unwrap_or_default());
    for (one, other, effect, verb) in [
        (new, old, Widening, "now"),
        (old, new, Breaking, "no longer"),
    ] {
        for name in one
            .iter()
            .filter(|name| !other.iter().any(|own| own.eq_ignore_ascii_case(name)))
        {
            findings.add(
                effect,
                format!("the response header `{name}` is {verb} named"),
            );
        }
    }
    findings
}

/// Finds what one output shows and another does not. A named type is reported where it is first met.
struct Walk<'s> {
    /// Of the one, and of the other.
    types: [&'s Types; 2],
    /// Whether the one is the new output, so that what only it shows is gained.
    is_new: bool,
    /// Each path with the one's schema, and the other's schemas that show the same answers.
    pending: VecDeque<(String, &'s Schema, Vec<&'s Schema>)>,
    findings: Findings,
}

impl<'s> Walk<'s> {
    fn run(
        name: &str,
        [one, other]: [&'s Schema; 2],
        types: [&'s Types; 2],
        is_new: bool,
    ) -> Findings {
        let pending = VecDeque::from([(name.to_owned(), one, vec![other])]);
        let (findings, mut seen) = (Findings::default(), HashSet::new());
        let mut walk = Self {
            types,
            is_new,
            pending,
            findings,
        };
        while let Some((path, one, others)) = walk.pending.pop_front() {
            if is_new {
                walk.findings
                    .within(&path, annotations([others[0], one], [types[1], types[0]]));
            }
            let resolved =
                (others.iter().map(|own| own.resolve(types[1]))).chain([one.resolve(types[0])]);
            let is_first = seen.insert(Vec::from_iter(resolved.map(std::ptr::from_ref)));
            if seen.len() > MAX_PAIRS {
                walk.findings
                    .within(name, Findings::one(Review, "is too large to compare"));
                break;
            }
            let is_newly_whole = is_first && walk.containers(&path, one, &others);
            if !is_newly_whole {
                // Null can be admitted where a type is used, so it is tried at each use.
                walk.scalars(
                    &path,
                    one,
                    &others,
                    if is_first { &SCALARS } else { &SCALARS[..1] },
                );
            }
        }
        walk.findings
    }

    fn report(&mut self, path: &str, gained: &str, lost: &str) {
        let (effect, message) = if self.is_new {
            (Widening, gained)
        } else {
            (Breaking, lost)
        };
        self.findings.within(path, Findings::one(effect, message));
    }

    fn scalars(&mut self, path: &str, one: &Schema, others: &[&Schema], values: &[(&str, &str)]) {
        let shows = |schema, types, value| {
            shape(types, schema, &[], value).is_ok_and(|own| own.json.is_some())
        };
        for (kind, value) in values {
            if shows(one, self.types[0], value)
                && !others.iter().any(|own| shows(own, self.types[1], value))
            {
                self.findings.within(
                    path,
                    match self.is_new {
                        true => {
                            Findings::one(Change::Retyped, format!("may now be of type `{kind}`"))
                        }
                        false => Findings::one(
                            Breaking,
                            format!("no longer shows a value of type `{kind}`"),
                        ),
                    },
                );
            }
        }
    }

    /// Gives whether the one keeps a value whole that the other does not, which says the rest.
    fn containers(&mut self, path: &str, one: &'s Schema, others: &[&'s Schema]) -> bool {
        let mut is_newly_whole = false;
        for container in [JsonType::Object, JsonType::Array] {
            let own = Branches::new(&[one], self.types[0], container);
            let theirs = Branches::new(others, self.types[1], container);
            // Several others come only from a choice that has been reported.
            if self.is_new && others.len() == 1 && !own.choose_like(&theirs) {
                let message = "the alternatives changed, so an answer may be shown through another";
                self.findings.within(path, Findings::one(Review, message));
            }
            for (branch, partners) in own.partners(&theirs) {
                if partners.iter().any(|own| is_kept_whole(own)) {
                    continue;
                } else if is_kept_whole(branch) {
                    is_newly_whole = true;
                    self.report(path, "is now shown whole", "is no longer shown whole");
                } else if partners.is_empty() {
                    let kind = branch.kind.as_str();
                    self.report(
                        path,
                        &format!("now shows another `{kind}`"),
                        &format!("no longer shows such an `{kind}`"),
                    );
                } else {
                    self.parts(path, branch, &partners);
                }
            }
        }
        is_newly_whole
    }

    fn parts(&mut self, path: &str, branch: &'s Schema, partners: &[&'s Schema]) {
        if branch.kind == Kind::Array {
            let items = partners.iter().map(|own| own.item_schema()).collect();
            return (self.pending).push_back((format!("{path}[]"), branch.item_schema(), items));
        }
        // An open object also shows the members that only the other declares.
        let declared = (partners.iter()).filter(|_| branch.additional_properties.is_some());
        let declared = [branch].into_iter().chain(declared.copied());
        for name in IndexSet::<_>::from_iter(declared.flat_map(|own| own.properties.keys())) {
            let Some(member) = branch.member_schema(name) else {
                continue;
            };
            let path = format!("{path}.{name}");
            let others = Vec::from_iter(partners.iter().filter_map(|own| own.member_schema(name)));
            if others.is_empty() {
                self.report(&path, "is now shown", "is no longer shown");
                continue;
            } else if !member.on_request && others.iter().all(|own| own.on_request) {
                self.report(
                    &path,
                    "is now shown without being asked for",
                    "is now shown only on request",
                );
            }
            self.pending.push_back((path, member, others));
        }
        if let Some(rest) = branch.additional_properties.as_deref() {
            let others = partners
                .iter()
                .filter_map(|own| own.additional_properties.as_deref());
            match Vec::from_iter(others) {
                others if others.is_empty() => self.report(
                    path,
                    "now shows undeclared members",
                    "no longer shows undeclared members",
                ),
                others => self.pending.push_back((format!("{path}.*"), rest, others)),
            }
        }
    }
}
