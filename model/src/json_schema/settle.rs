//! The last step for a schema, once the types that it names are known: the shortest form.

use super::notes::{Notes, remark, within};
use super::scalars::{enumeration, null};
use crate::json::{Json, JsonType};
use crate::overlap::branches_are_exclusive;
use crate::schema::{Kind, Schema, Types};
use crate::validate::Validator;

pub fn settle(schema: &mut Schema, types: &Types, at: &str, notes: &mut Notes) {
    for (name, property) in &mut schema.properties {
        settle(property, types, &within(at, name), notes);
    }
    if let Some(others) = &mut schema.additional_properties {
        settle(others, types, &within(at, "*"), notes);
    }
    if let Some(items) = &mut schema.items {
        settle(items, types, &format!("{at}[]"), notes);
    }
    for branch in schema.one_of.iter_mut().chain(&mut schema.any_of) {
        settle(branch, types, at, notes);
    }
    if !schema.branches().is_empty() {
        simplify_union(schema, types, at, notes);
    }
    if schema.says_nothing() {
        schema.nullable = false;
    }
    // A flag or a count is no secret, whatever its name.
    schema.private &= schema.alternatives(types).iter().any(|own| {
        own.listed().is_empty()
            && own
                .kind
                .json_type()
                .is_none_or(|kind| ![JsonType::Boolean, JsonType::Number].contains(&kind))
    });
    let mut examples = std::mem::take(&mut schema.examples);
    let takes_examples = !matches!(schema.kind, Kind::Named(_) | Kind::Boolean)
        && schema.listed().is_empty()
        && !schema.private;
    examples.retain(|example| {
        takes_examples
            && !example.json().is_null()
            && Validator::new(types).fits(schema, example.json())
    });
    examples.dedup();
    schema.examples = examples;
}

fn simplify_union(schema: &mut Schema, types: &Types, at: &str, notes: &mut Notes) {
    let mut is_exclusive = !schema.one_of.is_empty();
    if is_exclusive && !branches_are_exclusive(&schema.one_of, types, true) {
        notes.loosen(at, "the branches of `oneOf` may overlap, so it is `anyOf`");
        is_exclusive = false;
    }
    let mut branches = std::mem::take(&mut schema.one_of);
    branches.append(&mut schema.any_of);
    let is_null = |branch: &Schema| branch.constant == null().constant;
    if !branches.iter().all(is_null) {
        schema.nullable |= branches
            .iter()
            .any(|branch| is_null(branch) || branch.nullable);
        branches.retain(|branch| !is_null(branch));
        branches
            .iter_mut()
            .for_each(|branch| branch.nullable = false);
    }
    branches.dedup();
    if branches.len() > 1 && branches.iter().all(|branch| !branch.listed().is_empty()) {
        branches = fold_constants(&branches).into_iter().collect();
    }
    match <[Schema; 1]>::try_from(branches) {
        Ok([only]) => {
            let outer = std::mem::replace(schema, only);
            let inner = std::mem::replace(&mut schema.description, outer.description);
            if let Some(inner) = inner.filter(|inner| Some(inner) != schema.description.as_ref()) {
                remark(schema, &inner);
            }
            schema.optional = outer.optional;
            schema.private |= outer.private;
            schema.nullable |= outer.nullable && !Validator::new(types).fits(schema, Json::NULL);
            schema.examples.extend(outer.examples);
        }
        Err(branches) if is_exclusive => schema.one_of = branches,
        Err(branches) => schema.any_of = branches,
    }
}

/// One `enum` for a union of listed values, with their descriptions as a legend.
fn fold_constants(branches: &[Schema]) -> Option<Schema> {
    let values = branches
        .iter()
        .flat_map(|branch| branch.listed().iter().cloned());
    let legend: Vec<_> = (branches.iter())
        .filter_map(|branch| {
            let values: Vec<_> = branch.listed().iter().map(|value| value.text()).collect();
            let meaning = branch.description.as_ref()?;
            let values = values.join(", ");
            (!values.trim_matches('"').eq_ignore_ascii_case(meaning))
                .then(|| format!("- {values}: {meaning}"))
        })
        .collect();
    let mut schema = enumeration(values.collect())?;
    schema.description = (!legend.is_empty()).then(|| legend.join("\n"));
    Some(schema)
}
