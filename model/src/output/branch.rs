//! Chooses the branch of a union by which a value of an answer is shaped.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use crate::json::Json;
use crate::number::Number;
use crate::schema::{Kind, Schema, Types};
use crate::validate::is_among;

/// How many members and items lie between a branch and the deepest tag that is read.
const MAX_TAG_DEPTH: usize = 3;

/// Whether a value that is kept whole may stand for `schema`, which is no union.
pub(super) fn is_of_type(schema: &Schema, json: Json<'_>) -> bool {
    match schema.kind.json_type() {
        Some(wanted) if wanted != json.json_type() => false,
        // A listed array or object is the only one whose members someone has reviewed.
        _ if json.is_container() && !schema.listed().is_empty() => is_among(schema.listed(), json),
        _ if schema.kind == Kind::Integer => {
            Number::is_plain_integer(json.text())
                || matches!(json.as_number(), Some(Number::Integer(_)))
        }
        _ => true,
    }
}

/// The branch that `json` was meant to have. The validator cannot say, because the API may send more than is declared.
pub fn nearest_branch<'s>(
    types: &Types,
    mut branches: Vec<&'s Schema>,
    json: Json<'_>,
) -> Option<&'s Schema> {
    branches.retain(|branch| is_of_type(branch, json));
    let ranked: Vec<_> = (branches.into_iter())
        .filter_map(|branch| Some((distance(types, branch, json)?, branch)))
        .collect();
    let least = ranked.iter().map(|(distance, _)| *distance).min()?;
    let nearest = || ranked.iter().filter(|own| own.0 == least).map(|own| own.1);
    if nearest().count() == 1 {
        return nearest().next();
    }
    nearest().min_by_key(|branch| {
        let tags = inner_tags(types, branch);
        tags.iter().filter(|tag| tag.is_other_in(json)).count()
    })
}

/// Whether `json` lacks any tag that would rule `branch` out.
pub(super) fn is_possible(types: &Types, branch: &Schema, json: Json<'_>) -> bool {
    distance(types, branch, json).is_some()
}

/// A `const` inside a branch. It tells apart branches that look alike, such as two lists of tagged objects.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct InnerTag<'s> {
    /// Each member's name, or `None` for the first item.
    path: Vec<Option<&'s str>>,
    value: &'s str,
}

impl InnerTag<'_> {
    fn is_other_in(&self, json: Json<'_>) -> bool {
        let found = self.path.iter().try_fold(json, |json, step| match step {
            Some(name) => json.get(name),
            None => json.items().next(),
        });
        found.is_some_and(|found| !found.is_null() && found.canonical() != self.value)
    }
}

fn inner_tags<'s>(types: &'s Types, branch: &'s Schema) -> BTreeSet<InnerTag<'s>> {
    let (mut tags, mut pending) = (BTreeSet::new(), vec![(Vec::new(), branch)]);
    while let Some((path, written)) = pending.pop() {
        let schema = written.resolve(types);
        if let [only] = schema.listed() {
            let value = only.text();
            tags.insert(InnerTag { path, value });
        } else if path.len() < MAX_TAG_DEPTH {
            let members = (schema.properties.iter()).map(|(name, own)| (Some(name.as_str()), own));
            let parts = members.chain(schema.items.as_deref().map(|item| (None, item)));
            pending.extend(parts.map(|(step, own)| ([&path[..], &[step]].concat(), own)));
        }
    }
    tags
}

/// Whether the branch is `any`, how many members look wrong, and how many are declared.
type Distance = (bool, usize, Reverse<usize>);

/// `None` if an object has another branch's tag. Its members may then mean something that no one has reviewed.
fn distance(types: &Types, branch: &Schema, json: Json<'_>) -> Option<Distance> {
    let has_type = |schema: &Schema, json: Json<'_>| {
        json.is_null()
            || schema
                .alternatives(types)
                .iter()
                .any(|schema| is_of_type(schema, json))
    };
    let required = branch
        .properties
        .values()
        .filter(|property| property.is_required());
    let (mut missing, mut wrong, mut declared) = (required.count(), 0, 0);
    for (key, value) in json.members() {
        let Some(property) = key.as_str().and_then(|name| branch.properties.get(&*name)) else {
            continue;
        };
        declared += 1;
        missing = missing.saturating_sub(usize::from(property.is_required()));
        let listed = property.resolve(types).listed();
        let is_unlisted = !listed.is_empty() && !value.is_null() && !is_among(listed, value);
        if is_unlisted && listed.len() == 1 {
            return None;
        }
        wrong += usize::from(is_unlisted || !has_type(property, value));
    }
    wrong += usize::from(
        json.items()
            .next()
            .is_some_and(|item| !has_type(branch.item_schema(), item)),
    );
    Some((branch.kind == Kind::Any, missing + wrong, Reverse(declared)))
}

/// All that [`nearest_branch`] reads of a branch. Two lists of branches with equal criteria get the
/// same choice for every answer. `toolroute diff` relies on that, so keep this in step with that function.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Criteria<'s> {
    /// The only arrays or objects that the branch takes, if it lists its values.
    pub listed: BTreeSet<&'s str>,
    /// The members whose other values rule the branch out.
    pub tags: BTreeSet<(&'s str, &'s str)>,
    is_any: bool,
    /// Each member's name, whether it is required, its listed values and its types.
    members: BTreeSet<(&'s str, bool, BTreeSet<&'s str>, TypesTaken<'s>)>,
    items: TypesTaken<'s>,
    inner_tags: BTreeSet<InnerTag<'s>>,
}

/// What `is_of_type` reads of each alternative of a schema.
type TypesTaken<'s> = BTreeSet<(&'s str, Option<BTreeSet<&'s str>>)>;

impl<'s> Criteria<'s> {
    /// Inner tags are read only of a branch that `has_rivals`.
    pub fn of(types: &'s Types, branch: &'s Schema, has_rivals: bool) -> Self {
        let listed = |schema: &'s Schema| -> BTreeSet<_> {
            let values = schema.resolve(types).listed().iter();
            values.map(|value| value.text()).collect()
        };
        let type_taken = |own: &'s Schema| {
            let takes_containers = matches!(own.kind, Kind::Any | Kind::Array | Kind::Object);
            (own.kind.as_str(), takes_containers.then(|| listed(own)))
        };
        let types_taken =
            |schema: &'s Schema| (schema.alternatives(types).into_iter().map(type_taken)).collect();
        let members = (branch.properties.iter()).map(|(name, own)| (name.as_str(), own));
        let tags = members
            .clone()
            .filter_map(|(name, own)| match own.resolve(types).listed() {
                [only] => Some((name, only.text())),
                _ => None,
            });
        Self {
            listed: listed(branch),
            tags: tags.collect(),
            is_any: branch.kind == Kind::Any,
            members: members
                .map(|(name, own)| (name, own.is_required(), listed(own), types_taken(own)))
                .collect(),
            items: types_taken(branch.item_schema()),
            inner_tags: match has_rivals {
                true => inner_tags(types, branch),
                false => BTreeSet::new(),
            },
        }
    }
}
