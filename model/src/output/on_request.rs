//! The members that are shown only when a call names them in its `include` argument.

use std::collections::{HashMap, HashSet, VecDeque};

use indexmap::IndexSet;

use crate::json::{Json, Literal, quote};
use crate::schema::{Kind, Schema, Types};

/// The argument that names them. It is never sent to the API.
pub const INCLUDE: &str = "include";

/// One property that has `on_request`.
pub struct OnRequest<'s> {
    /// What `include` calls it: its name or, where another such member has that name, its dotted path.
    pub label: String,
    /// Itself, and the `on_request` members around it, without which it could not be shown.
    pub properties: Vec<&'s Schema>,
}

/// Each such property once, outermost first. In a named type, it has the path by which that type is first reached.
pub fn on_request_members<'s>(types: &'s Types, output: &'s Schema) -> Vec<OnRequest<'s>> {
    let mut found: Vec<(&str, OnRequest<'s>)> = Vec::new();
    let mut visited = HashSet::new();
    let mut waiting = VecDeque::from([(output, String::new(), Vec::new())]);
    while let Some((schema, path, around)) = waiting.pop_front() {
        let schema = schema.resolve(types);
        if !visited.insert(std::ptr::from_ref(schema)) {
            continue;
        }
        for (name, property) in &schema.properties {
            let path = if path.is_empty() {
                name.clone()
            } else {
                format!("{path}.{name}")
            };
            let mut properties = around.clone();
            if property.on_request {
                properties.push(property);
                found.push((
                    name,
                    OnRequest {
                        label: path.clone(),
                        properties: properties.clone(),
                    },
                ));
            }
            waiting.push_back((property, path, properties));
        }
        let unnamed = schema.children().skip(schema.properties.len());
        waiting.extend(unnamed.map(|inner| (inner, path.clone(), around.clone())));
    }
    let mut paths_by_name: HashMap<&str, HashSet<String>> = HashMap::new();
    for (name, member) in &found {
        paths_by_name
            .entry(name)
            .or_default()
            .insert(member.label.clone());
    }
    let shorten = |(name, mut member): (&str, OnRequest<'s>)| {
        if paths_by_name[name].len() == 1 {
            name.clone_into(&mut member.label);
        }
        member
    };
    found.into_iter().map(shorten).collect()
}

/// The schema of `include`; `None` if no member has `on_request`.
pub fn include_schema(types: &Types, output: &Schema) -> Option<Schema> {
    let labels: IndexSet<_> = (on_request_members(types, output).into_iter())
        .map(|member| quote(&member.label))
        .collect();
    let values: Vec<_> = (labels.iter())
        .filter_map(|label| Literal::new(Json::assume(label)).ok())
        .collect();
    (!values.is_empty()).then(|| Schema {
        description: Some(
            "Members of the result that are left out unless you name them here.".to_owned(),
        ),
        optional: true,
        items: Some(
            Schema {
                values,
                ..Schema::of(Kind::String)
            }
            .into(),
        ),
        ..Schema::of(Kind::Array)
    })
}
