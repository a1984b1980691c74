//! Decides what each call of a searchable view stands for.

use toolroute_model::definition::Sensitivity;
use toolroute_model::json::Json;
use toolroute_model::validate::Violation;
use toolroute_model::words;

use super::search::{Directory, SEARCH_TOOL, call_tool};
use crate::call::result::answer::{Answer, ToolResult};
use crate::codes::UNKNOWN_TOOL;
use crate::generated::dispatch::Caller;
use crate::{Channel, Operation, Tools};

pub(super) enum Resolved<'a> {
    /// The name is an operation's own, if the view knows it at all.
    Unchanged,
    /// The name is a call tool's, and this is the call inside its arguments.
    Unwrapped {
        operation: Operation,
        arguments: Json<'a>,
    },
    /// The view has answered in the name of `tool`, and nothing of the API is to run.
    Answered {
        tool: &'static str,
        answer: Box<Answer>,
    },
}

pub(super) fn resolve<'a>(
    tools: &Tools,
    name: &str,
    arguments: Option<Json<'a>>,
    caller: &dyn Caller,
    channel: Channel,
) -> Resolved<'a> {
    let Some(directory) = tools.directory() else {
        return Resolved::Unchanged;
    };
    let answered = |tool, answer: Answer| Resolved::Answered {
        tool,
        answer: answer.into(),
    };
    let stated = arguments
        .filter(|json| !json.is_null())
        .unwrap_or(Json::EMPTY_OBJECT);
    if name == SEARCH_TOOL {
        let result = directory.answer(stated, caller, channel, search_budget(tools));
        return answered(
            SEARCH_TOOL,
            result.map_or_else(Answer::Invalid, Answer::Result),
        );
    }
    if let Some((tool, kind)) = directory.call_tool_named(name) {
        return (unwrap_call(tools, directory, kind, stated, caller))
            .unwrap_or_else(|refusal| answered(tool, refusal));
    }
    match tools.find(name, caller) {
        // A host or a proxy that decides by a tool's name has never been shown this one.
        Some((operation, Ok(_))) if !directory.is_listed(operation) => {
            let tool = directory.tool_that_calls(operation);
            let message =
                format!("`{name}` is not listed here. Call `{tool}`, with `{name}` as its `name`.");
            answered(
                operation.name(),
                Answer::Result(ToolResult::rejected(UNKNOWN_TOOL, &message)),
            )
        }
        _ => Resolved::Unchanged,
    }
}

/// The call inside a call tool's arguments, unless that tool may not make it.
#[expect(clippy::result_large_err, reason = "the answer is returned at once")]
fn unwrap_call<'a>(
    tools: &Tools,
    directory: &Directory,
    kind: Sensitivity,
    arguments: Json<'a>,
    caller: &dyn Caller,
) -> Result<Resolved<'a>, Answer> {
    let invalid = |violation| Answer::Invalid(vec![violation]);
    let (name, arguments) = call_tool::read(arguments).map_err(invalid)?;
    let Some((operation, route)) = tools.find(&name, caller) else {
        let message = format!(
            "There is no tool `{}`. Find one with `{SEARCH_TOOL}`.",
            words::clip(&name)
        );
        return Err(Answer::Result(ToolResult::rejected(UNKNOWN_TOOL, &message)));
    };
    let actual = operation.0.definition().sensitivity;
    let fault = match route {
        // The call path refuses this, with the catalog's own code.
        Err(_) => None,
        Ok(_) if operation.needs_approval() => Some(format!(
            "is a tool that needs approval; call `{name}` directly"
        )),
        Ok(_) if actual != kind => {
            let tool = directory.tool_that_calls(operation);
            Some(format!("is a {actual} tool; call it with `{tool}`"))
        }
        Ok(_) => None,
    };
    match fault {
        Some(message) => Err(invalid(Violation::of_argument("name", message))),
        None => Ok(Resolved::Unwrapped {
            operation,
            arguments,
        }),
    }
}

/// The catalog's budget for a result, or else the view's. Without either, it is the limit on any response.
fn search_budget(tools: &Tools) -> usize {
    let limit = tools.shared().limits.response_bytes;
    tools
        .result_budget(tools.catalog().max_result_bytes)
        .map_or(limit, |budget| budget.min(limit))
}
