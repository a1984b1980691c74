//! Path, query and header parameters as arguments. A credential never becomes one.

use std::collections::HashSet;

use indexmap::IndexMap;
use toolroute_codegen::__private::yaml::Node;
use toolroute_model::json::{self, Json, Literal};
use toolroute_model::json_schema::{Converter, Lookup, remark, stated_or_implied_types};
use toolroute_model::schema::{Kind, Place, Schema, Style, Types};
use toolroute_model::secrets::looks_like_secret;
use toolroute_model::{headers, words};

use super::credentials::is_credential;
use super::endpoints::Endpoint;
use super::keywords::{Object, note_unknown};
use super::path::{self, Step};

/// A value of the request, before it has an argument's name.
pub struct Value {
    pub wire: String,
    pub place: Place,
    pub schema: Schema,
}

struct Parameter<'d> {
    node: &'d Node,
    /// A reference may have a description of its own.
    description: Option<&'d str>,
}

/// Whether a value of `schema` can be of one of `kinds`, listed values aside.
pub fn may_be(schema: &Schema, types: &Types, kinds: &[Kind]) -> bool {
    (schema.alternatives(types).iter())
        .any(|own| kinds.contains(&own.kind) && own.listed().is_empty())
}

pub struct Parameters {
    /// The values of the path, in its order, then the others.
    pub values: Vec<Value>,
    /// The names of the parameters that are no values.
    pub left_out: Vec<String>,
}

pub fn read<'d>(
    converter: &mut Converter<'_, 'd>,
    endpoint: &Endpoint<'d>,
    steps: &mut [Step],
) -> Result<Parameters, String> {
    // A parameter of the operation replaces one of its path item.
    let mut declared = IndexMap::new();
    let owners = endpoint.items.iter().rev().chain([&endpoint.operation]);
    for owner in owners {
        let mut listed = HashSet::new();
        for written in owner.list("parameters") {
            let node = converter.document.follow(written)?;
            let (Some(name), Some(place)) = (node.word("name"), node.word("in")) else {
                return Err("a parameter has no `name` or no `in`".to_owned());
            };
            let key = match place {
                "header" => name.to_ascii_lowercase(),
                "path" => path::parameter_name(name).to_owned(),
                _ => name.to_owned(),
            };
            if !listed.insert((place, key.clone())) {
                let name = words::clip(name);
                let reason = format!(
                    "the {place} parameter `{name}` is listed twice, and the last one counts"
                );
                converter.notes.loosen(&name, reason);
            }
            let description = written.word("description").or(node.word("description"));
            declared.insert((place, key), Parameter { node, description });
        }
    }
    let mut values: Vec<Value> = Vec::new();
    for step in steps.iter_mut() {
        let Some(wire) = step.parameter.clone() else {
            continue;
        };
        let schema = path_value(
            converter,
            declared.get(&("path", wire.clone())),
            step,
            &wire,
        );
        values.push(Value {
            wire,
            place: Place::Path,
            schema,
        });
    }
    for (wire, fixed) in path::query(endpoint.path) {
        let key = ("query", wire.clone());
        if is_credential(converter.document, "query", &wire, None) && fixed.is_some() {
            converter
                .notes
                .omit(format!("the query parameter `{wire}`, a credential"));
        } else if let Some(text) = fixed {
            if declared.shift_remove(&key).is_some() {
                (converter.notes).omit(format!(
                    "the query parameter `{wire}`, whose value the path fixes"
                ));
            }
            let fixed = Literal::new(Json::assume(&json::quote(&text))).ok();
            values.push(Value {
                wire,
                place: Place::Query,
                schema: Schema {
                    fixed,
                    ..Schema::default()
                },
            });
        } else if !declared.contains_key(&key)
            && !is_credential(converter.document, "query", &wire, None)
        {
            values.push(Value {
                wire,
                place: Place::Query,
                schema: Schema::of(Kind::String),
            });
        }
    }
    // A segment such as `{base}...{head}` is one value that holds several parameters.
    let is_in_path = |name: &str| {
        let mut parameters = steps.iter().filter_map(|step| step.parameter.as_ref());
        parameters.any(|own| format!("{{{own}}}").contains(&format!("{{{name}}}")))
    };
    let mut left_out = Vec::new();
    for ((place, name), parameter) in &declared {
        let value = match *place {
            "path" if is_in_path(name) => continue,
            "path" if declared.contains_key(&("query", name.clone())) => {
                (converter.notes)
                    .omit(format!("the path parameter `{name}`, which the path lacks"));
                continue;
            }
            "path" => misplaced_value(converter, parameter, name)?,
            place => other_value(converter, place, parameter, parameter.node.is("required"))?,
        };
        match value {
            Some(value) => values.push(value),
            None => left_out.push(name.clone()),
        }
    }
    Ok(Parameters { values, left_out })
}

fn converted<'d>(
    converter: &mut Converter<'_, 'd>,
    parameter: &Parameter<'d>,
    wire: &str,
) -> Schema {
    note_unknown(
        Object::Parameter,
        parameter.node,
        wire,
        &mut converter.notes,
    );
    let mut schema = match parameter.node.map("content").next() {
        Some((media_type, _)) => as_text(converter, wire, media_type),
        None if !parameter.node.has("schema") => Schema::of(Kind::String),
        None => converter.schema(parameter.node.get("schema"), wire),
    };
    if let Some(outer) = parameter.description {
        let inner = schema.description.take().unwrap_or_default();
        schema.description = Some(outer.to_owned());
        // Generators repeat the parameter's description in its schema.
        let added = inner.strip_prefix(outer).map_or(inner.as_str(), |rest| {
            rest.trim_start_matches(['.', ' ', '\n'])
        });
        if !added.is_empty() {
            remark(&mut schema, added);
        }
    }
    if parameter.node.is("deprecated") {
        remark(&mut schema, "Deprecated.");
    }
    schema.nullable = false;
    schema
}

/// Text that the caller has to put together.
fn as_text(converter: &mut Converter<'_, '_>, wire: &str, form: &str) -> Schema {
    converter
        .notes
        .loosen(wire, "its structure cannot travel there, so it is text");
    Schema {
        description: Some(format!("Written as {form}.")),
        ..Schema::of(Kind::String)
    }
}

fn flattened(converter: &mut Converter<'_, '_>, schema: Schema, wire: &str) -> Schema {
    let mut text = as_text(converter, wire, "values separated by commas");
    if let Some(form) = std::mem::replace(&mut text.description, schema.description) {
        remark(&mut text, &form);
    }
    text
}

/// Rules out null and `[]` for a required value, since outside JSON they are sent as absent.
pub fn make_present(converter: &mut Converter<'_, '_>, schema: &mut Schema, wire: &str) {
    let types = &converter.types;
    schema.nullable = false;
    let target = schema.resolve(types);
    if schema.is_nullable(types)
        || schema.kind != Kind::Array && target.kind == Kind::Array && target.min_items.is_none()
    {
        let written_out = Schema {
            description: schema.description.clone().or(target.description.clone()),
            nullable: false,
            private: schema.is_private(types),
            style: schema.style,
            explode: schema.explode,
            ..target.clone()
        };
        converter.inherit_notes(&std::mem::replace(schema, written_out), wire);
    }
    if schema.kind == Kind::Array && schema.max_items != Some(0) {
        schema.min_items = schema.min_items.or(Some(1));
    }
    schema
        .one_of
        .iter_mut()
        .chain(&mut schema.any_of)
        .for_each(|branch| make_present(converter, branch, wire));
}

fn path_value<'d>(
    converter: &mut Converter<'_, 'd>,
    parameter: Option<&Parameter<'d>>,
    step: &mut Step,
    wire: &str,
) -> Schema {
    let Some(parameter) = parameter else {
        if wire.contains('{') {
            return as_text(converter, &format!("{{{wire}}}"), &format!("`{{{wire}}}`"));
        }
        let reason = "a path parameter that is not declared is any string";
        converter.notes.loosen(wire, reason);
        return Schema::of(Kind::String);
    };
    let mut schema = converted(converter, parameter, wire);
    if may_be(&schema, &converter.types, &[Kind::Array, Kind::Object]) {
        schema = flattened(converter, schema, wire);
    } else if schema.says_nothing() {
        schema.kind = Kind::String;
    }
    make_present(converter, &mut schema, wire);
    schema.private |= looks_like_secret(wire) || wire.to_ascii_lowercase().ends_with("token");
    match parameter.node.word("style") {
        Some("label") => step.prefix.push('.'),
        Some("matrix") => step.prefix.push_str(&format!(";{wire}=")),
        _ => {}
    }
    schema
}

/// utoipa takes a struct of parameters for the path's unless it is told otherwise, and calls each of them required.
fn misplaced_value<'d>(
    converter: &mut Converter<'_, 'd>,
    parameter: &Parameter<'d>,
    name: &str,
) -> Result<Option<Value>, String> {
    let reason = format!(
        "the path has no parameter `{}`, so that is a query argument",
        words::clip(name)
    );
    converter.notes.loosen(name, reason);
    let types = stated_or_implied_types(converter.document, parameter.node.get("schema"));
    let is_required = parameter.node.is("required") && !types.contains(&"null");
    other_value(converter, "query", parameter, is_required)
}

/// Outside JSON, a null item would leave its list.
fn make_items_present(converter: &mut Converter<'_, '_>, schema: &mut Schema, wire: &str) {
    if let Some(items) =
        (schema.items.as_deref_mut()).filter(|own| own.is_nullable(&converter.types))
    {
        make_present(converter, items, wire);
    }
    for branch in schema.one_of.iter_mut().chain(&mut schema.any_of) {
        make_items_present(converter, branch, wire);
    }
}

fn other_value<'d>(
    converter: &mut Converter<'_, 'd>,
    place: &str,
    parameter: &Parameter<'d>,
    is_required: bool,
) -> Result<Option<Value>, String> {
    let node = parameter.node;
    let wire = node.word("name").unwrap_or_default();
    let is_header = |names: &[&str]| {
        place == "header" && names.iter().any(|name| name.eq_ignore_ascii_case(wire))
    };
    let omission = if is_header(&["accept"]) && is_required {
        if let Some(value) = only_accept_value(converter, parameter, wire) {
            return Ok(Some(value));
        }
        Some("which a call does not send; give it a `fixed` value")
    } else if is_header(&["accept", "content-type", "content-length"]) {
        // OpenAPI says to ignore the first two, and the body decides the last two.
        (converter.notes).omit(format!(
            "the header parameter `{wire}`, which is not the caller's to choose"
        ));
        return Ok(None);
    } else if is_credential(converter.document, place, wire, node.get("schema")) {
        Some("a credential")
    } else if place == "cookie" {
        Some("as a call carries no cookie")
    } else if place == "header" && headers::reserved_because(wire).is_some() {
        Some("which no argument may set")
    } else {
        None
    };
    if let Some(reason) = omission {
        converter
            .notes
            .omit(format!("the {place} parameter `{wire}`, {reason}"));
        if is_required && !is_header(&headers::FORWARDED) {
            converter
                .notes
                .loosen(wire, "it is required, and no argument sends it");
        }
        return Ok(None);
    }
    let Some(place) =
        Place::from_word(place).filter(|place| matches!(place, Place::Query | Place::Header))
    else {
        return Err(format!(
            "the parameter `{wire}` is `in: {place}`, which OpenAPI 3.0 and 3.1 do not have"
        ));
    };
    let mut schema = converted(converter, parameter, wire);
    let types = &converter.types;
    let is_nested = |own: &&Schema| {
        own.children()
            .any(|inner| may_be(inner, types, &[Kind::Array, Kind::Object]))
    };
    let has_nesting = schema.alternatives(types).iter().any(is_nested);
    if place == Place::Header && (has_nesting || may_be(&schema, types, &[Kind::Object])) {
        schema = flattened(converter, schema, wire);
    } else if place == Place::Query {
        set_style(&mut schema, node, types);
    }
    let style = if place == Place::Header {
        "simple"
    } else {
        schema.style.as_str()
    };
    if node.word("style").is_some_and(|stated| stated != style)
        && may_be(&schema, &converter.types, &[Kind::Array, Kind::Object])
    {
        converter.notes.loosen(
            wire,
            format!("its `style` is not followed, and it is sent as `{style}`"),
        );
    }
    // Absence would stand for the default.
    if is_required || (schema.default.as_ref()).is_some_and(|default| default.text() != "[]") {
        let default = schema.default.clone();
        make_present(converter, &mut schema, wire);
        schema.default = default;
    }
    make_items_present(converter, &mut schema, wire);
    schema.optional = !is_required;
    if is_header(&["idempotency-key"]) {
        converter.notes.advice.push(format!(
            "To have every call carry a key, replace `{wire}` with `idempotency: key`."
        ));
    }
    Ok(Some(Value {
        wire: wire.to_owned(),
        place,
        schema,
    }))
}

/// A required `Accept` header as a fixed value, if its schema lists only one.
fn only_accept_value<'d>(
    converter: &mut Converter<'_, 'd>,
    parameter: &Parameter<'d>,
    wire: &str,
) -> Option<Value> {
    let schema = converted(converter, parameter, wire);
    let [only] = schema.resolve(&converter.types).listed() else {
        return None;
    };
    only.json().as_str()?;
    Some(Value {
        wire: wire.to_owned(),
        place: Place::Header,
        schema: Schema {
            fixed: Some(only.clone()),
            ..Schema::default()
        },
    })
}

/// Takes `style` and `explode` from a parameter, or from a form's `encoding`.
pub fn set_style(schema: &mut Schema, node: &Node, types: &Types) {
    if !may_be(schema, types, &[Kind::Array, Kind::Object]) {
        return;
    }
    schema.style = node
        .word("style")
        .and_then(Style::from_word)
        .unwrap_or_default();
    let explode = node.get("explode").and_then(Node::flag);
    schema.explode = explode
        .filter(|&explode| schema.style != Style::DeepObject && explode != schema.explodes());
}
