//! Validates a call's arguments, and maps them to a request.

use axum::extract::Request;
use toolroute_model::json::Json;
use toolroute_model::schema::Schema;
use toolroute_model::validate::{Violation, size_limit, validate_within};

use super::identity::{Identity, Standing};
use super::include::{Included, split_include};
use super::invocation::Invocation;
use super::limits::Limits;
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

pub(super) fn map(
    limits: &Limits,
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
        None => extensions
            .remove()
            .map_or_else(Vec::new, |Included(included)| included),
    };
    let arguments = split
        .as_ref()
        .map_or(arguments, |split| Json::assume(&split.arguments));
    let limit = size_limit(arguments.text().len(), limits.growth_bytes);
    let arguments = validate_within(entry.types(), &entry.definition().input, arguments, limit)?;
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
