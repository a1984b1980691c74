//! Which branches of two outputs show the same answers. The shaper itself is asked.

use indexmap::IndexMap;
use serde_json::{Value, json};
use toolroute_model::json::{Json, JsonType};
use toolroute_model::output::{Criteria, nearest_branch};
use toolroute_model::schema::{Kind, Schema, Types};

use crate::tags::Tags;

/// How many branches one side is asked to rank. Past that, the change is only left to review.
const MAX_RANKED: usize = 100_000;

/// The branches through which an output may show an array, or an object.
pub struct Branches<'s> {
    /// Of two with equal criteria only the first is here, since the other is never chosen.
    all: IndexMap<Criteria<'s>, &'s Schema>,
    types: &'s Types,
    is_union: bool,
}

/// Whether the shaper keeps an array or an object as it is, once it has chosen this branch.
pub fn is_kept_whole(branch: &Schema) -> bool {
    branch.kind != Kind::Array && !branch.describes_members()
}

impl<'s> Branches<'s> {
    pub fn new(schemas: &[&'s Schema], types: &'s Types, container: JsonType) -> Self {
        let takes_it = |branch: &&Schema| {
            let listed = branch.listed();
            let lists_one = listed.iter().any(|own| own.json().json_type() == container);
            (branch.kind.json_type()).map_or(listed.is_empty() || lists_one, |own| own == container)
        };
        let alternatives = schemas.iter().flat_map(|own| own.alternatives(types));
        let (branches, mut all) = (
            Vec::from_iter(alternatives.filter(takes_it)),
            IndexMap::new(),
        );
        for &branch in &branches {
            all.entry(Criteria::of(types, branch, branches.len() > 1))
                .or_insert(branch);
        }
        // A branch of `any` takes only what no branch with a type does.
        if (all.iter()).any(|(own, branch)| {
            branch.kind != Kind::Any && own.tags.is_empty() && own.listed.is_empty()
        }) {
            all.retain(|_, branch| branch.kind != Kind::Any);
        }
        let is_union = (schemas.iter()).any(|own| !own.resolve(types).branches().is_empty());
        Self {
            all,
            types,
            is_union,
        }
    }

    /// Whether each answer goes through the branch at the same position in both, or one has none.
    pub fn choose_like(&self, other: &Self) -> bool {
        // A lone branch has no rank. Outside a union, nothing rules it out unless it is kept whole.
        let conditions = |side: &Self| {
            let (criteria, branch) = side.all.first()?;
            let is_free = criteria.tags.is_empty() && criteria.listed.is_empty();
            let applies = !is_free && (side.is_union || is_kept_whole(branch));
            applies.then(|| (criteria.tags.clone(), criteria.listed.clone()))
        };
        match [self.all.len(), other.all.len()] {
            [0, _] | [_, 0] => true,
            [1, 1] => conditions(self) == conditions(other),
            _ => self.all.keys().eq(other.all.keys()),
        }
    }

    /// Each branch, with those of `other` that show its answers: the one that gets an answer made
    /// for it, and then each whose own answers come to it.
    pub fn partners(&self, other: &Self) -> Vec<(&'s Schema, Vec<&'s Schema>)> {
        let mut partners: IndexMap<_, _> = (self.choices(other))
            .map(|(own, chosen)| (std::ptr::from_ref(own), (own, Vec::from_iter(chosen))))
            .collect();
        for (theirs, chosen) in other.choices(self) {
            let entry = chosen.and_then(|own| partners.get_mut(&std::ptr::from_ref(own)));
            if let Some((_, all)) =
                entry.filter(|(_, all)| all.first().is_some_and(|own| !std::ptr::eq(*own, theirs)))
            {
                all.push(theirs);
            }
        }
        partners.into_values().collect()
    }

    /// The branch that `other` chooses for an answer of each of these.
    fn choices(&self, other: &Self) -> impl Iterator<Item = (&'s Schema, Option<&'s Schema>)> {
        let theirs = Vec::from_iter(other.all.values().copied());
        let tags = (theirs.len() > 1)
            .then(|| Tags::find(&theirs, other.types))
            .flatten();
        let mut ranked = 0;
        self.all.iter().filter_map(move |(criteria, &own)| {
            let lone = theirs
                .first()
                .filter(|_| theirs.len() == 1 && (!other.is_union || self.choose_like(other)));
            if let Some(&same) = other.all.get(criteria).or(lone) {
                return Some((own, Some(same)));
            }
            let sharing = tags.as_ref().and_then(|tags| tags.sharing(own, self.types));
            ranked += sharing.as_ref().map_or(theirs.len(), Vec::len);
            (ranked <= MAX_RANKED).then_some(())?;
            let rivals = sharing.map_or_else(
                || theirs.clone(),
                |all| all.into_iter().map(|index| theirs[index]).collect(),
            );
            let answer = sample(own, self.types, true).to_string();
            Some((
                own,
                nearest_branch(other.types, rivals, Json::assume(&answer)),
            ))
        })
    }
}

/// An answer that fits `schema` as far as the shaper ranks branches, which is one level deep.
fn sample(schema: &Schema, types: &Types, with_parts: bool) -> Value {
    let schema = schema.alternatives(types)[0];
    let part = |own| sample(own, types, false);
    match (schema.listed().first(), &schema.kind) {
        (Some(value), _) => serde_json::from_str(value.text()).unwrap_or_default(),
        (_, Kind::String | Kind::Bytes) => json!(""),
        (_, Kind::Integer | Kind::Number) => json!(0),
        (_, Kind::Boolean) => json!(true),
        (_, Kind::Array) => with_parts
            .then(|| part(schema.item_schema()))
            .into_iter()
            .collect(),
        _ if with_parts => (schema.properties.iter())
            .map(|(name, own)| (name, part(own)))
            .collect(),
        _ => json!({}),
    }
}
