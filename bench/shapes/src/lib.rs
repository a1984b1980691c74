//! The catalogs that the benchmarks use.

/// The six arguments of an operation, as catalog lines.
pub const SIX_FIELDS: &str = "      name: { type: string, minLength: 1, maxLength: 100 }
      owner: { type: string, format: email }
      quantity: { type: integer, minimum: 0, maximum: 1000 }
      tags: { type: array, items: string, maxItems: 10 }
      active: boolean
      note: { type: string, optional: true }
";

/// `op0`, `op1` and so on, each with six arguments and a route of its own.
pub fn operations(count: usize) -> String {
    let operation = |index: usize| {
        format!(
            "  op{index}:\n    description: Create a thing of kind {index}.\n    sensitivity: write\n    rest: POST /op{index}\n    input:\n{SIX_FIELDS}"
        )
    };
    (0..count).map(operation).collect()
}

/// How many of a served catalog's tools are measured; the others only fill it.
pub const MEASURED: usize = 4;

/// A catalog of `tools` tools, with the measured ones last.
pub fn served(name: &str, tools: usize, has_scopes: bool) -> String {
    let scopes = if has_scopes {
        "scopes: { tenant: [tenant_id] }\n"
    } else {
        ""
    };
    format!(
        "version: 1
name: {name}
{scopes}operations:
{}  get_item:
    description: Show an item.
    sensitivity: read
    rest: GET /items/{{id}}
    input: {{ id: string }}
  get_report:
    description: Show a report of the given size.
    sensitivity: read
    rest: GET /reports/{{bytes}}
    input: {{ bytes: integer }}
  get_shaped_report:
    description: The same report, with two of each line's three members.
    sensitivity: read
    rest: GET /reports/{{bytes}}
    input: {{ bytes: integer }}
    output:
      type: object
      properties:
        tenant: string
        lines: {{ type: array, items: {{ type: object, properties: {{ number: integer, label: string }} }} }}
  create_item:
    description: Create an item.
    sensitivity: write
    rest: POST /items
    input:
{SIX_FIELDS}ceremonies:
  keys:
    reason: Mints access.
    routes: [ANY /api-keys/**, ANY /admin/**]
",
        operations(tools - MEASURED)
    )
}
