//! Validates a call's arguments, and maps them to a request.

#[cfg(feature = "agent")]
use std::borrow::Cow;

use std::sync::Arc;

use axum::extract::Request;
use toolroute_model::definition::OPERATION_KEY;
use toolroute_model::json::Json;
use toolroute_model::schema::Schema;
use toolroute_model::validate::{Violation, size_limit, validate_within};

use super::identity::{Identity, Standing};
use super::include::{Included, split_include};
use super::invocation::{Channel, Invocation, Role};
#[cfg(feature = "agent")]
use super::ledger::{AgentCall, Errand};
use super::repair::repair;
use super::steps::Steps;
use super::tools::{Origin, Tools};
use crate::generated::typed::OwnValues;
use crate::{Operation, Route, wire};

/// A valid call, as a request.
pub(super) struct Ready {
    pub request: Request,
    pub operation: Operation,
    pub route: Route,
    pub standing: Standing,
    /// The `on_request` members that the call named.
    pub included: Vec<&'static Schema>,
    pub role: Role,
    /// Present if the tool has `calls`.
    pub steps: Option<Arc<Steps>>,
}

pub(super) fn map(
    tools: &Tools,
    identity: Identity,
    (invocation, role): (Invocation, Role),
    arguments: Json<'_>,
) -> Result<Box<Ready>, Vec<Violation>> {
    let limits = &tools.shared().limits;
    let is_from_model =
        (tools.is_for_models() || invocation.channel == Channel::Agent) && role != Role::Step;
    let has_calls = !invocation.operation.0.definition().calls.is_empty();
    let origin = has_calls.then(|| {
        Box::new(Origin::of(
            tools,
            &identity,
            invocation.channel,
            &invocation.context,
        ))
    });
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
    let validate = |json| {
        #[cfg(feature = "agent")]
        if invocation.channel == Channel::Agent
            && let Some(Errand::Agent(call)) = extensions.get()
        {
            return agents_arguments(operation, call, json, limit).map(Cow::Owned);
        }
        validate_within(entry.types(), &entry.definition().input, json, limit)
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
    OwnValues::of_arguments(entry, Json::assume(&arguments))?;
    let (uri, body) = wire::write::write(
        entry,
        route.0,
        Json::assume(&arguments),
        &|name| caller.id(name),
        &mut headers,
        limit,
    )?;
    extensions.insert(invocation);
    let steps = origin.map(|origin| {
        let key = Json::assume(&arguments)
            .get(OPERATION_KEY)
            .and_then(Json::as_str);
        let steps = Arc::new(Steps::new(*origin, operation, &key.unwrap_or_default()));
        extensions.insert(Arc::clone(&steps));
        steps
    });
    let mut ready = Box::new(Ready {
        request: Request::new(body),
        operation,
        route,
        standing,
        included,
        role,
        steps,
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
    call: &AgentCall,
    arguments: Json<'_>,
    limit: usize,
) -> Result<String, Vec<Violation>> {
    use toolroute_model::json::{JsonType, ObjectWriter, quote};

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
