//! Validates a call's arguments, and maps them to a request.

#[cfg(feature = "agent")]
use std::borrow::Cow;

use axum::extract::Request;
use toolroute_model::json::Json;
use toolroute_model::schema::Schema;
use toolroute_model::validate::{Violation, size_limit, validate_within};

use super::identity::{Identity, Standing};
use super::include::{Included, split_include};
use super::invocation::Invocation;
use super::limits::Limits;
use super::repair::repair;
use crate::{Operation, Route, wire};

/// A valid call, as a request.
pub(super) struct Ready {
    pub request: Request,
    pub operation: Operation,
    pub route: Route,
    pub standing: Standing,
    /// The `on_request` members that the call named.
    pub included: Vec<&'static Schema>,
}

/// `is_from_model` says that the arguments may be [repaired](repair).
pub(super) fn map(
    (limits, is_from_model): (&Limits, bool),
    identity: Identity,
    invocation: Invocation,
    arguments: Json<'_>,
) -> Result<Box<Ready>, Vec<Violation>> {
    let Identity {
        caller,
        mut headers,
        mut extensions,
        standing,
    } = identity;
    let (operation, route) = (invocation.operation, invocation.route);
    let entry = operation.0;
    if arguments.nests_deeper_than(limits.nesting) {
        let message = format!("nests deeper than {} levels", limits.nesting);
        return Err(vec![Violation::new("", message)]);
    }
    let mut split = split_include(operation, arguments)?;
    let included = match &mut split {
        Some(split) => std::mem::take(&mut split.included),
        None if entry.definition().include.is_none() => Vec::new(),
        None => (extensions.remove()).map_or_else(Vec::new, |Included(included)| included),
    };
    let arguments = (split.as_ref()).map_or(arguments, |split| Json::assume(&split.arguments));
    let limit = size_limit(arguments.text().len(), limits.growth_bytes);
    let validate = |json| match invocation.channel {
        #[cfg(feature = "agent")]
        super::invocation::Channel::Agent => {
            agents_arguments(operation, &extensions, json, limit).map(Cow::Owned)
        }
        _ => validate_within(entry.types(), &entry.definition().input, json, limit),
    };
    let repaired;
    let arguments = match validate(arguments) {
        Err(_) if is_from_model => {
            repaired = repair(
                entry.types(),
                &entry.definition().input,
                arguments,
                operation.is_read(),
            );
            validate(Json::assume(&repaired))?
        }
        valid => valid?,
    };
    let (uri, body) = wire::write::write(
        entry,
        route.0,
        Json::assume(&arguments),
        &|name| caller.id(name),
        &mut headers,
        limit,
    )?;
    extensions.insert(invocation);
    let mut ready = Box::new(Ready {
        request: Request::new(body),
        operation,
        route,
        standing,
        included,
    });
    *ready.request.method_mut() = route.method();
    *ready.request.uri_mut() = uri;
    *ready.request.headers_mut() = headers;
    *ready.request.extensions_mut() = extensions;
    Ok(ready)
}

/// The valid arguments, with the key that the agent supplies.
#[cfg(feature = "agent")]
fn agents_arguments(
    operation: Operation,
    extensions: &axum::http::Extensions,
    arguments: Json<'_>,
    limit: usize,
) -> Result<String, Vec<Violation>> {
    use toolroute_model::definition::OPERATION_KEY;
    use toolroute_model::json::{JsonType, ObjectWriter, quote};

    use super::ledger::Errand;

    let Some(Errand::Agent(call)) = extensions.get() else {
        return Err(vec![Violation::new("", "comes from no session")]);
    };
    let mut whole = arguments.text().to_owned();
    if operation.takes_key() && arguments.json_type() == JsonType::Object {
        if arguments.get(OPERATION_KEY).is_some() {
            let message = "is made by the agent; leave it out";
            return Err(vec![Violation::of_argument(OPERATION_KEY, message)]);
        }
        let mut object = ObjectWriter::reopen(&arguments.without_members(|_| false));
        object.member(OPERATION_KEY, &quote(&call.key));
        whole = object.finish();
    }
    let input = &operation.0.definition().input;
    let valid = validate_within(operation.0.types(), input, Json::assume(&whole), limit)?;
    let is_key = |name: Json<'_>| operation.takes_key() && name.is_text(OPERATION_KEY);
    call.progress().arguments = Json::assume(&valid).without_members(is_key);
    Ok(valid.into_owned())
}
