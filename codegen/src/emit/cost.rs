//! How much of a model's context the tools take.

use serde::Serialize;
use toolroute_model::publish::MODEL_RESULT_BYTES;
use toolroute_model::{publish, words};

use crate::checked::{Catalog, Target};
use crate::diagnostic::{Diagnostic, Level};

/// The most tools that one request to a provider may have.
const TOOL_LIMITS: [(usize, &str); 2] = [(128, "OpenAI's Chat Completions"), (512, "Gemini")];
/// The longest name that every provider takes, with the prefix that a client adds.
const MAX_NAME: usize = 64;
/// Codex strips parts from a larger input schema.
const MAX_SCHEMA_BYTES: usize = 5000;
/// Claude Code cuts a longer description.
const MAX_DESCRIPTION: usize = 4096;

/// Sizes in bytes, as `tools/list` sends them.
#[derive(Serialize)]
pub struct ContextCost {
    /// In the catalog's order.
    pub tools: Vec<ToolCost>,
    pub scopes: Vec<ScopeCost>,
}

#[derive(Serialize)]
pub struct ToolCost {
    pub name: String,
    pub bytes: usize,
    #[serde(skip)]
    schema_bytes: usize,
    #[serde(skip)]
    description_characters: usize,
}

#[derive(Serialize)]
pub struct ScopeCost {
    pub name: String,
    pub tools: usize,
    /// Of the JSON array of this scope's tools.
    pub bytes: usize,
}

impl ContextCost {
    pub fn new(catalog: &Catalog) -> Self {
        let types = &catalog.definition.types;
        let tools: Vec<_> = (catalog
            .operations
            .iter()
            .map(|operation| &operation.definition))
        .map(|tool| ToolCost {
            name: tool.name.clone(),
            bytes: publish::tool(types, tool, true).len(),
            schema_bytes: publish::input_schema(types, tool, &tool.input).len(),
            description_characters: publish::description(tool).chars().count(),
        })
        .collect();
        let scope_cost = |(index, name): (usize, &str)| {
            let listed = catalog
                .operations
                .iter()
                .zip(&tools)
                .filter(|(operation, _)| matches!(operation.targets[index], Target::Route(_)));
            let (count, bytes) = listed.fold((0usize, 0), |(count, bytes), (_, tool)| {
                (count + 1, bytes + tool.bytes)
            });
            ScopeCost {
                name: name.to_owned(),
                tools: count,
                bytes: bytes + count.saturating_sub(1) + "[]".len(),
            }
        };
        Self {
            scopes: catalog
                .scope_names()
                .into_iter()
                .enumerate()
                .map(scope_cost)
                .collect(),
            tools,
        }
    }

    /// A warning for each limit of a provider or a client that the tools pass.
    ///
    /// Only `toolroute check` gives these. A build does not, since a server may offer narrower views.
    pub fn passed_limits(&self, server_name: &str) -> Vec<Diagnostic> {
        let too_many = self.scopes.iter().filter_map(|scope| {
            let passed: Vec<_> = (TOOL_LIMITS.iter())
                .filter(|(limit, _)| scope.tools > *limit)
                .map(|(limit, provider)| format!("{limit} for {provider}"))
                .collect();
            let rule = format!(
                "scope `{}` lists {} tools, and a request may have at most {}",
                scope.name,
                scope.tools,
                words::join(passed.clone(), "and"),
            );
            let help = "serve `tools.searchable()`, or a narrower view such as `tools.groups([…])`";
            (!passed.is_empty()).then(|| warning(rule, help))
        });
        let prefix = format!("mcp__{server_name}__");
        let room = MAX_NAME.saturating_sub(prefix.len());
        let about = |passes: &dyn Fn(&ToolCost) -> bool, rule: String, help: &str| {
            let names: Vec<_> = self
                .tools
                .iter()
                .filter(|tool| passes(tool))
                .map(|tool| &tool.name)
                .collect();
            (!names.is_empty())
                .then(|| warning(format!("{rule} {}", words::list(names, "and")), help))
        };
        let smaller = "leave out the arguments and the listed values that an agent does not need";
        let too_large = [
            about(
                &|tool| tool.bytes > MODEL_RESULT_BYTES,
                format!(
                    "a search shows no tool of more than {MODEL_RESULT_BYTES} bytes, and so cannot show"
                ),
                smaller,
            ),
            about(
                &|tool| tool.schema_bytes > MAX_SCHEMA_BYTES,
                format!(
                    "Codex strips parts from an input schema of more than {MAX_SCHEMA_BYTES} bytes, and so from that of"
                ),
                smaller,
            ),
            about(
                &|tool| tool.description_characters > MAX_DESCRIPTION,
                format!(
                    "Claude Code cuts a description at {MAX_DESCRIPTION} characters, and so cuts that of"
                ),
                "shorten the `summary` and the `description`",
            ),
            about(
                &|tool| tool.name.len() > room,
                format!(
                    "a tool's name may have {MAX_NAME} characters, and a client's prefix such as `{prefix}` leaves too few for"
                ),
                &format!("use at most {room} characters, or shorten the catalog's `name`"),
            ),
        ];
        too_many.chain(too_large.into_iter().flatten()).collect()
    }

    /// The three largest tools, largest first.
    pub fn heaviest(&self) -> Vec<&ToolCost> {
        let mut tools: Vec<_> = self.tools.iter().collect();
        tools.sort_by_key(|tool| std::cmp::Reverse(tool.bytes));
        tools.truncate(3);
        tools
    }
}

fn warning(rule: String, help: &str) -> Diagnostic {
    let mut diagnostic = Diagnostic::unplaced(rule, help);
    diagnostic.level = Level::Warning;
    diagnostic
}
