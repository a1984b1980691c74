//! All that an endpoint's request holds, before its values are named as arguments.

use std::collections::{HashMap, HashSet};

use toolroute_model::definition::Encoding;
use toolroute_model::json_schema::Converter;
use toolroute_model::schema::{Kind, Place, Style, Types};

use super::body::{self, Body};
use super::endpoints::Endpoint;
use super::keywords::{Object, note_unknown};
use super::parameters::{self, Parameters, Value};
use super::path::{self, Step};

pub struct Request {
    pub steps: Vec<Step>,
    /// The values of the path, in its order, then the other parameters, then those of the body.
    pub values: Vec<Value>,
    /// The names of the parameters that are no values, such as credentials.
    pub left_out: Vec<String>,
    pub body: Body,
}

/// Reads an endpoint's request. If it takes several media types, `media_type` is the one to read.
pub fn read<'d>(
    converter: &mut Converter<'_, 'd>,
    endpoint: &Endpoint<'d>,
    media_type: Option<&str>,
) -> Result<Request, String> {
    if let Some(fault) = &endpoint.fault {
        return Err(fault.clone());
    }
    for item in &endpoint.items {
        note_unknown(Object::PathItem, item, "", &mut converter.notes);
    }
    note_unknown(
        Object::Operation,
        endpoint.operation,
        "",
        &mut converter.notes,
    );
    let mut steps = path::steps(endpoint);
    let Parameters {
        mut values,
        left_out,
    } = parameters::read(converter, endpoint, &mut steps)?;
    let (body, fields) = body::read(converter, endpoint, media_type)?;
    values.extend(fields);
    keep_objects_apart(&mut values, body.encoding, converter);
    Ok(Request {
        steps,
        values,
        left_out,
        body,
    })
}

/// In a query or a form, an object's members become pairs of their own. If their
/// names would clash with another value's, this sends it as a `deepObject` instead.
fn keep_objects_apart(
    values: &mut [Value],
    encoding: Option<Encoding>,
    converter: &mut Converter<'_, '_>,
) {
    let types: &Types = &converter.types;
    for place in [
        Some(Place::Query),
        (encoding == Some(Encoding::Form)).then_some(Place::Body),
    ]
    .into_iter()
    .flatten()
    {
        let mut demand: HashMap<Option<String>, usize> = HashMap::new();
        let wanted = |value: &Value| {
            let spread = value.schema.spread(types, &value.wire);
            let names = spread.names.into_iter().map(|name| Some(name.to_owned()));
            names
                .chain(spread.is_open.then_some(None))
                .collect::<HashSet<_>>()
        };
        for name in values
            .iter()
            .filter(|value| value.place == place)
            .flat_map(wanted)
        {
            *demand.entry(name).or_default() += 1;
        }
        for value in values.iter_mut().filter(|value| value.place == place) {
            if parameters::may_be(&value.schema, types, &[Kind::Object])
                && value.schema.spreads_members()
                && wanted(value).iter().any(|name| demand[name] > 1)
            {
                (value.schema.style, value.schema.explode) = (Style::DeepObject, None);
                converter.notes.loosen(
                    &value.wire,
                    "its members would meet another value's, so it is sent as a `deepObject`",
                );
            }
        }
    }
}
