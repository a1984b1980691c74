//! Recognises the errors that an official SDK sends after a tool's handler has started.
//!
//! JSON-RPC's -32602 means "invalid params", which would show that nothing ran. But the SDKs also
//! use it for faults that arise inside the handler or in its result, and only the message tells
//! the two apart. The lists come from TypeScript 1.32 and 2.6, Python 1.30 and 2.4, and rmcp 3.16.

use toolroute_model::json::Json;

use super::protocol_error::ProtocolError;

/// The starts of messages which say that the handler returned, and that its result was not valid.
const INVALID_RESULT: [&str; 5] = [
    "Invalid tools/call result",
    "Invalid task creation result",
    "Output validation error",
    // A server that relays another's tools sends these, which come from its own client.
    "Structured content does not match",
    "Failed to validate structured content",
];

/// The starts of messages for faults that end a handler midway.
const RAISED_IN_HANDLER: [&str; 15] = [
    // Python 2 says this for any `ValidationError`, even one from building the result.
    "Invalid request parameters",
    // The handler asked the client for input.
    "Elicitation ",
    "Invalid schema for type",
    // The handler asked the client's model for a message.
    "Client does not support sampling",
    "tools or toolChoice provided",
    "The last message must contain only tool_result",
    "tool_result blocks are not matching",
    "ids of tool_result blocks",
    "ToolUse ",
    "ToolResult ",
    "SamplingMessage ",
    // The handler used a task or a resource.
    "Task \"",
    "Cannot update task",
    "Failed to retrieve task",
    "Resource not found",
];

/// Whether a -32602 may have come after the handler started.
pub(super) fn may_follow_handler(error: &ProtocolError) -> bool {
    // The SDKs give a missing resource this code and its `uri`. In a tool call, only a handler reads one.
    let names_resource =
        (error.data()).is_some_and(|data| Json::assume(data.as_str()).get("uri").is_some());
    names_resource
        || reports_invalid_result(error.message())
        || starts_with_any(error.message(), &RAISED_IN_HANDLER)
}

/// Whether `message` says that the handler ran to its end. The SDKs' high-level servers send it as
/// the text of an `isError` result.
pub(super) fn reports_invalid_result(message: &str) -> bool {
    starts_with_any(message, &INVALID_RESULT) || lacks_structured_content(message)
}

/// Whether a relaying server's own client found no structured result. That comes with -32600.
pub(super) fn lacks_structured_content(message: &str) -> bool {
    message.ends_with(" has an output schema but did not return structured content")
}

fn starts_with_any(message: &str, starts: &[&str]) -> bool {
    // TypeScript 1 puts this before the message, once for each server that relays it.
    let message = message.trim_start_matches("MCP error -32602: ");
    starts.iter().any(|start| message.starts_with(start))
}
