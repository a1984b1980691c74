//! What a model is shown of an error, for a tool that limits what it shows.

use super::branch::nearest_branch;
use super::shape::{Shaped, shape};
use crate::json::{Json, Malformed};
use crate::schema::{Kind, Schema, Types};

/// The members in which errors usually speak. The last five are RFC 9457's.
const USUAL: [&str; 10] = [
    "code",
    "message",
    "error",
    "errors",
    "violations",
    "type",
    "title",
    "status",
    "detail",
    "instance",
];

/// Shapes an error by a declared branch if one can take it, and only otherwise by a usual one. In
/// those no member can look wrong, so they would win too often, and they show their members whole.
pub fn shape_error(
    types: &Types,
    declared: Option<&Schema>,
    text: &str,
) -> Result<Shaped, Malformed> {
    let all = error_schema(types, declared);
    let own = &all.any_of[..declared.map_or(0, |schema| schema.alternatives(types).len())];
    let json = Json::parse(text).map_err(|_| Malformed)?;
    let chosen = nearest_branch(types, own.iter().collect(), json);
    shape(types, chosen.unwrap_or(&all), &[], text)
}

/// The schema by which an error is shaped: the usual members, and what `declared` has. Middleware
/// and proxies answer in their own ways, so it takes any JSON, and no member is required.
pub fn error_schema(types: &Types, declared: Option<&Schema>) -> Schema {
    let with_usual = |mut object: Schema| {
        for name in USUAL {
            object
                .properties
                .entry(name.to_owned())
                .or_insert_with(|| Schema::any().clone());
        }
        object
            .properties
            .values_mut()
            .for_each(|member| member.optional = true);
        object
    };
    let union = |branches| Schema {
        any_of: branches,
        ..Schema::any().clone()
    };
    let mut plain = vec![with_usual(Schema::of(Kind::Object))];
    plain.extend([Kind::String, Kind::Number, Kind::Boolean].map(Schema::of));
    let list = Schema {
        items: Some(union(plain.clone()).into()),
        ..Schema::of(Kind::Array)
    };
    let own = declared
        .into_iter()
        .flat_map(|schema| schema.alternatives(types))
        .cloned();
    let mut branches: Vec<_> = own
        .map(|branch| {
            if branch.describes_members() {
                with_usual(branch)
            } else {
                branch
            }
        })
        .collect();
    // Where the catalog declares every value of a type, the usual branch must not take its place.
    let has_tag = |branch: &Schema| {
        branch
            .properties
            .values()
            .any(|member| member.resolve(types).listed().len() == 1)
    };
    let is_covered = |usual: &Schema| {
        branches
            .iter()
            .any(|own| own.kind == Kind::Any || own.kind == usual.kind && !has_tag(own))
    };
    let usual: Vec<_> = plain
        .into_iter()
        .chain([list])
        .filter(|usual| !is_covered(usual))
        .collect();
    branches.extend(usual);
    union(branches)
}
