//! The tools that a searchable view adds, as a model reads them.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use serde_json::json;
use toolroute_model::definition::{Idempotency, OperationDefinition, Sensitivity};
use toolroute_model::json::quote;
use toolroute_model::schema::{Kind, Schema};
use toolroute_model::search::{DEFAULT_LIMIT, MAX_QUERY_CHARS};

pub const SEARCH_TOOL: &str = "search_tools";
/// Each call tool, and the one kind of operation that it calls.
pub const CALL_TOOLS: [(&str, Sensitivity); 3] = [
    ("call_read_tool", Sensitivity::Read),
    ("call_write_tool", Sensitivity::Write),
    ("call_destructive_tool", Sensitivity::Destructive),
];

/// The most tools that one search gives.
const MAX_LIMIT: usize = 50;
/// The room for the names of groups in the description, which keeps the whole list under 4 KB.
const GROUP_BYTES: usize = 800;

pub static SEARCH_INPUT: LazyLock<Schema> = LazyLock::new(|| {
    let query = json!({
        "type": "string", "minLength": 1, "maxLength": MAX_QUERY_CHARS,
        "description": "A few words for one thing to do, such as `cancel order`, or a tool's name.",
    });
    let limit = json!({
        "type": "integer", "minimum": 1, "maximum": MAX_LIMIT, "default": DEFAULT_LIMIT,
        "description": "The most tools to return.",
    });
    object([("query", query), ("limit", limit)])
});

static CALL_INPUT: LazyLock<Schema> = LazyLock::new(|| {
    let name = json!({ "type": "string", "description": "The tool's `name`." });
    let arguments = json!({
        "type": "object", "optional": true, "additionalProperties": {},
        "description": "The tool's arguments, as its `inputSchema` describes them.",
    });
    object([("name", name), ("arguments", arguments)])
});

fn object(properties: [(&str, serde_json::Value); 2]) -> Schema {
    let read = |(name, schema): (&str, serde_json::Value)| {
        let schema = serde_json::from_str(&schema.to_string());
        (
            name.to_owned(),
            schema.expect("this file's schemas are in the model's form"),
        )
    };
    Schema {
        properties: properties.map(read).into(),
        ..Schema::of(Kind::Object)
    }
}

pub fn call_tool_for(kind: Sensitivity) -> &'static str {
    CALL_TOOLS[kind as usize].0
}

pub fn is_reserved(name: &str) -> bool {
    name == SEARCH_TOOL || CALL_TOOLS.iter().any(|&(tool, _)| tool == name)
}

/// `search_tools`, for a caller who can find `operations`.
pub fn search_tool(operations: &[&OperationDefinition]) -> OperationDefinition {
    let mut description = format!(
        "Finds this API's tools, of which there are {}. Most are not listed, so search before you \
         decide that something cannot be done. It matches words: search for one step at a time, \
         and try other words if nothing fits. Each result has a tool's `name`, its `inputSchema` \
         and, as `callWith`, the listed tool that calls it.",
        operations.len()
    );
    let groups = BTreeSet::from_iter(operations.iter().filter_map(|tool| tool.group.as_ref()));
    let (mut bytes, mut separator) = (0, " Subjects include: ");
    for group in groups {
        bytes += quote(group).len();
        if bytes <= GROUP_BYTES {
            description.extend([std::mem::replace(&mut separator, ", "), group]);
        }
    }
    OperationDefinition {
        name: SEARCH_TOOL.to_owned(),
        description,
        sensitivity: Sensitivity::Read,
        input: SEARCH_INPUT.clone(),
        ..OperationDefinition::default()
    }
}

/// The call tool for `operations`, which are all of one `kind`. Its hints hold for each of them.
pub fn call_tool(kind: Sensitivity, operations: &[&OperationDefinition]) -> OperationDefinition {
    let effect = match kind {
        Sensitivity::Read => "only reads",
        Sensitivity::Write => "changes something",
        Sensitivity::Destructive => "may lose data",
    };
    let name = call_tool_for(kind);
    let may_repeat = (operations.iter()).all(|tool| tool.is_hinted_idempotent());
    OperationDefinition {
        name: name.to_owned(),
        description: format!(
            "Calls a tool that {effect}: one for which `{SEARCH_TOOL}` gave `{name}` as `callWith`."
        ),
        sensitivity: kind,
        external: operations.iter().any(|tool| tool.external),
        idempotency: match may_repeat {
            true => Idempotency::Natural,
            false => Idempotency::None,
        },
        input: CALL_INPUT.clone(),
        max_result_bytes: operations
            .iter()
            .filter_map(|tool| tool.max_result_bytes)
            .max(),
        ..OperationDefinition::default()
    }
}
