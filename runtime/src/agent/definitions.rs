//! Tool definitions, in the forms that model providers take.

use serde_json::{Value, json};
use toolroute_model::definition::OPERATION_KEY;
use toolroute_model::publish;

use super::session::Session;
use crate::{Idempotency, Operation};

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

impl Session {
    /// The tools of this customer's scope, as the array to send as a request's `tools`.
    /// None has an `operation_key`: the agent makes it.
    pub fn definitions(&self, format: Format) -> Value {
        let tools: Vec<_> = (self.runner.tools.listed(&*self.runner.identity.caller))
            .map(|operation| define(operation, format))
            .collect();
        match format {
            Format::Gemini if !tools.is_empty() => json!([{ "functionDeclarations": tools }]),
            _ => tools.into(),
        }
    }
}

fn define(operation: Operation, format: Format) -> Value {
    let (name, definition) = (operation.name(), operation.0.definition());
    let mut description = publish::description(definition);
    if operation.needs_approval() {
        description.push_str(" A call runs only after a person approves it.");
    }
    let mut input = definition.input.clone();
    if operation.idempotency() == Idempotency::Key {
        input.properties.shift_remove(OPERATION_KEY);
    }
    let schema: Value = serde_json::from_str(&publish::input_schema(
        operation.0.types(),
        definition,
        &input,
    ))
    .unwrap_or_default();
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
