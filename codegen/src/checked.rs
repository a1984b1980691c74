//! A catalog that passed every check. Emitters read it, and cannot fail.

use indexmap::IndexMap;
use toolroute_model::definition::{CatalogDefinition, OperationDefinition};
use toolroute_model::route::{Method, Route};

pub struct Catalog {
    pub definition: CatalogDefinition,
    pub operations: Vec<Operation>,
    /// Each distinct route, which needs one handler.
    pub mounts: Vec<Mount>,
    /// The `rust` of each named type that has one. Only the generated Rust may depend on it.
    pub rust_types: IndexMap<String, String>,
}

pub struct Operation {
    pub definition: OperationDefinition,
    /// For each of [`Catalog::scope_names`].
    pub targets: Vec<Target>,
    /// Whether `rest` is a map, so that handlers name a scope.
    pub per_scope: bool,
    /// The named type whose properties are the arguments.
    pub input_type: Option<String>,
    pub reviewed: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    Route(Route),
    Deny(String),
}

pub struct Mount {
    pub method: Method,
    /// As axum spells it.
    pub path: String,
    /// Each operation that uses it, with the scope where `rest` is a map.
    pub users: Vec<(String, Option<String>)>,
}

impl Mount {
    /// The method and the path.
    pub fn route(&self) -> String {
        format!("{} {}", self.method, self.path)
    }

    /// Each name that `#[handler]` takes for this route: `operation`, or `operation::scope`.
    pub fn handler_names(&self) -> impl Iterator<Item = String> {
        self.users.iter().map(|(operation, scope)| match scope {
            Some(scope) => format!("{operation}::{scope}"),
            None => operation.clone(),
        })
    }
}

impl Catalog {
    /// The operations that an agent can call.
    pub fn tools(&self) -> impl Iterator<Item = &Operation> + Clone {
        self.operations
            .iter()
            .filter(|own| !own.definition.is_unlisted)
    }

    /// The scopes, or `any` where the catalog has none.
    pub fn scope_names(&self) -> Vec<&str> {
        match self.definition.scopes.len() {
            0 => vec!["any"],
            _ => self.definition.scopes.keys().map(String::as_str).collect(),
        }
    }
}
