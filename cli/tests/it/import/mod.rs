mod accounting;
mod files;
mod into;
mod other_files;
mod random;
mod requests;
mod schemas;
mod selection;
mod specifications;
mod truth;

use serde_json::{Value, json};
use toolroute_codegen::__private::{Catalog, load_text, tools_json};

use crate::other_readers::assert_serde_yaml_agrees;
use crate::support::{Folder, Run};

fn run_import(specification: &str, options: &[&str]) -> Run {
    Folder::with(&[("api", specification)]).run(&[&["import", "api"], options].concat())
}

struct Imported {
    text: String,
    summary: String,
    catalog: Catalog,
}

impl Imported {
    /// What `check` makes of the output, which must have no fault and no
    /// warning, and must mean the same to another YAML reader.
    #[track_caller]
    fn from(run: Run) -> Self {
        assert_eq!(run.code, 0, "{}", run.stderr);
        let loaded = load_text("catalog.yaml", &run.stdout);
        assert_eq!(loaded.report.render(false), "", "{}", run.stdout);
        assert_serde_yaml_agrees(&run.stdout);
        Self {
            catalog: loaded.catalog.unwrap(),
            text: run.stdout,
            summary: run.stderr,
        }
    }

    fn names(&self) -> Vec<&str> {
        self.catalog
            .operations
            .iter()
            .map(|operation| operation.definition.name.as_str())
            .collect()
    }

    fn fences(&self) -> Vec<&str> {
        let ceremonies = self.catalog.definition.ceremonies.values();
        ceremonies
            .flat_map(|ceremony| &ceremony.routes)
            .map(|fence| fence.as_str())
            .collect()
    }

    fn is_exact(&self) -> bool {
        self.summary.contains(" 0 loosened;")
    }

    /// The first tool's schema, as clients get it.
    fn input_schema(&self) -> Value {
        let tools: Value = serde_json::from_str(&tools_json(&self.catalog)).unwrap();
        tools["tools"][0]["inputSchema"].clone()
    }

    /// Whether the first tool takes these arguments.
    fn admits(&self, arguments: &Value) -> bool {
        let text = arguments.to_string();
        let (types, input) = (
            &self.catalog.definition.types,
            &self.catalog.operations[0].definition.input,
        );
        toolroute_model::validate::validate(
            types,
            input,
            toolroute_model::json::Json::assume(&text),
        )
        .is_ok()
    }
}

/// Imports all of a specification, given as YAML without its heading.
#[track_caller]
fn import(rest: &str) -> Imported {
    Imported::from(run_import(&format!("openapi: 3.1.0\n{rest}"), &["--all"]))
}

/// Imports an operation whose body has one required property, `value`.
#[track_caller]
fn import_value(schema: &Value, components: &Value) -> Imported {
    let body =
        json!({ "type": "object", "required": ["value"], "properties": { "value": schema } });
    let specification = json!({
        "openapi": "3.1.0",
        "paths": { "/act": { "post": { "requestBody": { "content": { "application/json": { "schema": body } } } } } },
        "components": { "schemas": components },
    });
    Imported::from(run_import(&specification.to_string(), &["--all"]))
}
