//! What changed in what a tool shows of the API's answer.
//!
//! An `output` is a list of what may be shown, so only names and types count, and
//! the direction is the reverse of an input's: more is widening, and less is breaking.

use std::collections::{HashSet, VecDeque};

use toolroute_model::definition::OperationDefinition;
use toolroute_model::schema::{Kind, Schema, Types};

use super::finding::Effect::{Breaking, Harmless, Widening};
use super::finding::Findings;
use super::output_pairs::{is_whole, pairs};
use super::schemas::list;
use crate::overlap::refused;

/// Unions of recursive types can pair up in very many ways.
const MAX_PAIRS: usize = 200_000;

/// An operation, with its catalog's named types.
pub type Side<'c> = (&'c OperationDefinition, &'c Types);

pub fn compare((was, old_types): Side<'_>, (is, new_types): Side<'_>, findings: &mut Findings) {
    match (&was.output, &is.output) {
        (Some(old), Some(new)) => {
            for (path, extra) in extras((new, new_types), (old, old_types), true) {
                findings.within(&path, extra.when_gained());
            }
            for (path, extra) in extras((old, old_types), (new, new_types), false) {
                findings.within(&path, extra.when_lost());
            }
        }
        (Some(_), None) => findings.add(Widening, "`output` is gone, so the whole answer is shown"),
        (None, Some(_)) => findings.add(
            Breaking,
            "`output` is new, so other members are no longer shown",
        ),
        (None, None) => {}
    }
    if let Some(old) = &was.include {
        let labels = old.item_schema().listed();
        let lost = match &is.include {
            Some(new) => refused(labels, new.item_schema(), new_types)
                .into_iter()
                .cloned()
                .collect(),
            None => labels.to_vec(),
        };
        if !lost.is_empty() {
            findings.within(
                "include",
                Findings::one(Breaking, format!("no longer admits {}", list(&lost))),
            );
        }
    }
    compare_headers(
        was.response_headers.as_deref(),
        is.response_headers.as_deref(),
        findings,
    );
    if was.max_result_bytes != is.max_result_bytes {
        let [old, new] = [was, is].map(|own| {
            own.max_result_bytes
                .map_or("unset".to_owned(), |bytes| bytes.to_string())
        });
        findings.add(
            Harmless,
            format!("`max_result_bytes` went from {old} to {new}"),
        );
    }
}

/// `None` stands for the usual headers. Naming one of those widens too, since a
/// named header is shown even if it holds a URL on another host.
fn compare_headers(old: Option<&[String]>, new: Option<&[String]>, findings: &mut Findings) {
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
}

/// Something that one `output` shows, and another does not.
enum Extra<'s> {
    Member,
    /// A member that the other shows only on request.
    MemberUnasked,
    UndeclaredMembers,
    WholeValue,
    Type(&'s Kind),
    Null,
    Description([Option<&'s String>; 2]),
    TooManyPairs,
}

impl Extra<'_> {
    fn when_gained(self) -> Findings {
        match self {
            Self::Member => Findings::one(Widening, "is now shown"),
            Self::MemberUnasked => Findings::one(Widening, "is now shown without being asked for"),
            Self::UndeclaredMembers => Findings::one(Widening, "now shows undeclared members"),
            Self::WholeValue => Findings::one(Widening, "is now shown whole"),
            Self::Type(kind @ (Kind::Object | Kind::Array)) => {
                Findings::one(Widening, format!("now shows another `{}`", kind.as_str()))
            }
            Self::Type(kind) => {
                Findings::one(Breaking, format!("may now be of type `{}`", kind.as_str()))
            }
            Self::Null => Findings::one(Harmless, "may now be null"),
            Self::Description([new, old]) => {
                let mut findings = Findings::default();
                findings.reworded("the description", old, new);
                findings
            }
            Self::TooManyPairs => Findings::one(Widening, "is too large to compare, review it"),
        }
    }

    fn when_lost(self) -> Findings {
        match self {
            Self::Member => Findings::one(Breaking, "is no longer shown"),
            Self::MemberUnasked => Findings::one(Breaking, "is now shown only on request"),
            Self::UndeclaredMembers => {
                Findings::one(Breaking, "no longer shows undeclared members")
            }
            Self::WholeValue => Findings::one(Breaking, "is no longer shown whole"),
            Self::Type(kind) => Findings::one(
                Breaking,
                format!("no longer shows such a value of type `{}`", kind.as_str()),
            ),
            Self::Null => Findings::one(Harmless, "is now left out when it is null"),
            Self::Description(_) => Findings::default(),
            Self::TooManyPairs => Findings::one(Breaking, "is too large to compare, review it"),
        }
    }
}

/// What `one` shows and `other` does not, each with its path. A named type is reported where it is first met.
fn extras<'s>(
    (one, types): (&'s Schema, &'s Types),
    (other, other_types): (&'s Schema, &'s Types),
    other_is_older: bool,
) -> Vec<(String, Extra<'s>)> {
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    let mut pending = VecDeque::from([("output".to_owned(), one, other)]);
    while let Some((path, one, other)) = pending.pop_front() {
        let mut report = |path: &str, extra| found.push((path.to_owned(), extra));
        if seen.len() > MAX_PAIRS {
            report("output", Extra::TooManyPairs);
            break;
        }
        let descriptions = [(one, types), (other, other_types)].map(|(schema, types)| {
            schema
                .chain(types)
                .find_map(|link| link.description.as_ref())
        });
        report(&path, Extra::Description(descriptions));
        let (ones, others) = (one.alternatives(types), other.alternatives(other_types));
        if one.is_nullable(types)
            && !other.is_nullable(other_types)
            && !others.iter().any(|other| is_whole(other))
        {
            report(&path, Extra::Null);
        }
        for (schema, partner) in pairs((&ones, types), (&others, other_types), other_is_older) {
            let partner = match partner {
                Some(partner) if is_whole(partner) => continue,
                Some(partner) if !is_whole(schema) => partner,
                _ => {
                    let is_whole = is_whole(schema).then_some(Extra::WholeValue);
                    report(&path, is_whole.unwrap_or(Extra::Type(&schema.kind)));
                    continue;
                }
            };
            if !seen.insert([schema, partner].map(std::ptr::from_ref)) {
                continue;
            }
            if schema.kind == Kind::Array {
                let (item, other_item) = (schema.item_schema(), partner.item_schema());
                pending.push_back((format!("{path}[]"), item, other_item));
            }
            if !schema.describes_members() {
                continue;
            }
            // An open object also shows the members that only the other declares.
            let declared = schema.properties.keys().chain(partner.properties.keys());
            for name in declared.collect::<indexmap::IndexSet<_>>() {
                let path = format!("{path}.{name}");
                match (schema.member_schema(name), partner.member_schema(name)) {
                    (None, _) => {}
                    (Some(_), None) => report(&path, Extra::Member),
                    (Some(member), Some(other)) => {
                        if !member.on_request && other.on_request {
                            report(&path, Extra::MemberUnasked);
                        }
                        pending.push_back((path, member, other));
                    }
                }
            }
            match [schema, partner].map(|own| own.additional_properties.as_deref()) {
                [None, _] => {}
                [Some(_), None] => report(&path, Extra::UndeclaredMembers),
                [Some(rest), Some(other)] => pending.push_back((format!("{path}.*"), rest, other)),
            }
        }
    }
    found
}
