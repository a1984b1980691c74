//! One endpoint as an operation of the catalog.

use std::collections::HashMap;

use indexmap::IndexMap;
use toolroute_codegen::__private::looks_like_ceremony;
use toolroute_model::definition::{OPERATION_KEY, OperationDefinition, Sensitivity};
use toolroute_model::json_schema::names::{Taken, argument};
use toolroute_model::json_schema::{Converter, Lookup, Notes};
use toolroute_model::route::{Method, Route};
use toolroute_model::schema::{Kind, Place, Schema, Style};

use super::endpoints::Endpoint;
use super::parameters::Value;
use super::request::{self, Request};
use super::{names, path, response};

/// Words in a name that say that data may be lost.
const DESTRUCTIVE: &[&str] = &[
    "delete",
    "remove",
    "destroy",
    "purge",
    "erase",
    "drop",
    "clear",
    "prune",
    "truncate",
    "overwrite",
    "reset",
    "revoke",
    "wipe",
];

pub struct Tool {
    /// With one route, and its `fixed` values among the arguments.
    pub definition: OperationDefinition,
    /// The named type that is the whole input.
    pub input_type: Option<String>,
    pub reviewed: Option<String>,
    /// Whether its description is only its name or its route.
    pub is_undescribed: bool,
    pub notes: Notes,
}

impl Tool {
    /// The named types that its input and its output use directly.
    pub fn references(&self) -> Vec<&str> {
        let schemas = [&self.definition.input]
            .into_iter()
            .chain(&self.definition.output);
        schemas.flat_map(Schema::references).collect()
    }
}

/// For each shape of path, the names of its parameters: a router takes one spelling.
pub type Spellings = HashMap<String, Vec<String>>;

pub fn tool<'d>(
    converter: &mut Converter<'_, 'd>,
    endpoint: &Endpoint<'d>,
    spellings: &mut Spellings,
    with_output: bool,
) -> Result<Tool, String> {
    let Some(method) = Method::from_word(&endpoint.method) else {
        return Err(format!(
            "a tool's method is GET, POST, PUT, PATCH or DELETE, not {}",
            endpoint.method
        ));
    };
    let statuses = || {
        endpoint
            .operation
            .map("responses")
            .map(|(status, _)| status)
    };
    if statuses().any(|status| status == "101") && !statuses().any(|status| status.starts_with('2'))
    {
        return Err("it only switches to another protocol, such as WebSocket".to_owned());
    }
    let Request {
        steps,
        values,
        body,
        left_out: _,
    } = request::read(converter, endpoint, None)?;
    let has_parameters =
        (values.iter()).any(|value| !matches!(value.place, Place::Body | Place::Payload));

    let mut input = Schema {
        properties: arguments(values, method),
        ..Schema::of(Kind::Object)
    };
    let mut path_names = input.properties.keys().cloned();
    let path = path::join(&steps, |_| path_names.next().unwrap_or_default());
    let route = Route::parse(&format!("{method} {path}")).map_err(|error| error.rule)?;
    let spelling = spellings
        .entry(route.shape())
        .or_insert_with(|| route.parameters().map(str::to_owned).collect());
    for ((name, schema), first) in input.properties.iter_mut().zip(spelling) {
        schema.wire = (name != first).then(|| first.clone());
    }
    let is_plain = |schema: &Schema| {
        schema.wire.is_none() && schema.place.is_none() && schema.style == Style::Form
    };
    let input_type = body
        .type_name
        .filter(|_| !has_parameters && input.properties.values().all(is_plain));
    if let Some(name) = &input_type {
        input = Schema::of(Kind::Named(name.clone()));
    } else if let Some(source) = &body.source {
        converter.inherit_notes(source, "");
    }

    let output = if with_output {
        response::output(converter, endpoint)?
    } else {
        None
    };
    let mut notes = converter.take_notes();
    if let Some(fault) = notes.fault.take() {
        return Err(fault);
    }
    let description = description(endpoint);
    let is_undescribed = description.is_none();
    let definition = OperationDefinition {
        name: endpoint.name.clone(),
        description: description.unwrap_or_else(|| placeholder(endpoint)),
        sensitivity: sensitivity(method, &endpoint.name),
        group: endpoint
            .tags()
            .map(str::trim)
            .find(|tag| !tag.is_empty())
            .map(str::to_owned),
        deprecated: endpoint.operation.is("deprecated").then(String::new),
        encoding: body.encoding,
        content_type: body.content_type,
        rest: vec![route],
        input,
        output,
        ..OperationDefinition::default()
    };
    let reviewed = match (
        endpoint.ceremony,
        looks_like_ceremony(&endpoint.full_path()),
    ) {
        (Some(purpose), _) => Some(format!(
            "Imported by name, although it looks like {purpose}."
        )),
        (None, Some(purpose)) => Some(format!("Only the server's base path looks like {purpose}.")),
        (None, None) => None,
    };
    Ok(Tool {
        definition,
        input_type,
        reviewed,
        is_undescribed,
        notes,
    })
}

/// Gives each value an argument's name. A value keeps its name on the wire if that
/// is valid and free, and those of the path choose first.
fn arguments(values: Vec<Value>, method: Method) -> IndexMap<String, Schema> {
    let mut taken = Taken::default();
    taken.claim(OPERATION_KEY);
    let own_name = |value: &Value| match value.place {
        Place::Path => names::path_argument(&value.wire),
        _ => argument(&value.wire),
    };
    let kept: Vec<_> = (values.iter())
        .map(|value| {
            Some(own_name(value)).filter(|name| {
                (value.place == Place::Path || *name == value.wire) && taken.claim(name)
            })
        })
        .collect();
    let usual = if matches!(method, Method::Get | Method::Delete) {
        Place::Query
    } else {
        Place::Body
    };
    let named = values.into_iter().zip(kept).map(|(value, kept)| {
        let name = kept.unwrap_or_else(|| match own_name(&value) {
            name if taken.claim(&name) => name,
            name => taken.take(&format!("{}_{name}", value.place)),
        });
        let Value {
            wire,
            place,
            mut schema,
        } = value;
        schema.place = Some(place).filter(|&place| place != usual && place != Place::Path);
        schema.wire = (name != wire && place != Place::Payload).then_some(wire);
        (name, schema)
    });
    named.collect()
}

fn description(endpoint: &Endpoint<'_>) -> Option<String> {
    let word = |key| endpoint.operation.word(key);
    match (word("summary"), word("description")) {
        (Some(summary), Some(text)) if !text.starts_with(summary.trim_end_matches('.')) => {
            Some(format!("{summary}\n\n{text}"))
        }
        (_, Some(text)) | (Some(text), _) => Some(text.to_owned()),
        (None, None) => (endpoint.items.iter())
            .find_map(|item| item.word("summary").or(item.word("description")))
            .map(|text| format!("{}: {text}", endpoint.route())),
    }
}

fn placeholder(endpoint: &Endpoint<'_>) -> String {
    let (first, rest) = endpoint.name.split_at(1);
    match endpoint.id() {
        Some(_) => format!("{}{}.", first.to_uppercase(), rest.replace('_', " ")),
        None => endpoint.route(),
    }
}

fn sensitivity(method: Method, name: &str) -> Sensitivity {
    match method {
        Method::Get => Sensitivity::Read,
        Method::Delete => Sensitivity::Destructive,
        _ if name.split('_').any(|word| DESTRUCTIVE.contains(&word)) => Sensitivity::Destructive,
        _ => Sensitivity::Write,
    }
}
