//! Tool definitions, in the forms that model providers take.

use serde_json::{Value, json};
use toolroute_model::definition::OperationDefinition;
use toolroute_model::schema::Types;

use crate::call::published;
use crate::generated::dispatch::Caller;
use crate::{Channel, Tools};

/// A model provider's form of `tools`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Anthropic's Messages API.
    Anthropic,
    /// OpenAI's Chat Completions, not strict: strict mode merges absent with null.
    OpenAiChat,
    /// OpenAI's Responses, not strict.
    OpenAiResponses,
    /// Gemini, with `parametersJsonSchema`.
    Gemini,
}

pub(super) fn definitions(tools: &Tools, caller: &dyn Caller, format: Format) -> Value {
    let listed = tools.listed(caller);
    let tools: Vec<_> = (listed
        .iter()
        .map(|tool| define(&tools.catalog().types, tool, format)))
    .collect();
    match format {
        Format::Gemini if !tools.is_empty() => json!([{ "functionDeclarations": tools }]),
        _ => tools.into(),
    }
}

fn define(types: &Types, tool: &OperationDefinition, format: Format) -> Value {
    let (name, description) = (&tool.name, published::description(tool, Channel::Agent));
    let schema = published::input_schema(types, tool, Channel::Agent);
    let schema: Value = serde_json::from_str(&schema).unwrap_or_default();
    match format {
        Format::Anthropic => {
            json!({ "name": name, "description": description, "input_schema": schema })
        }
        Format::OpenAiChat => json!({
            "type": "function",
            "function": { "name": name, "description": description, "parameters": schema, "strict": false },
        }),
        Format::OpenAiResponses => json!({
            "type": "function", "name": name, "description": description, "parameters": schema, "strict": false,
        }),
        Format::Gemini => {
            json!({ "name": name, "description": description, "parametersJsonSchema": schema })
        }
    }
}
