//! How much of a model's context the tools take.

use serde::Serialize;
use toolroute_model::publish;

use crate::checked::{Catalog, Target};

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
        let tools: Vec<_> = (catalog.operations.iter())
            .map(|operation| ToolCost {
                name: operation.definition.name.clone(),
                bytes: publish::tool(&catalog.definition.types, &operation.definition, true).len(),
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

    /// The three largest tools, largest first.
    pub fn heaviest(&self) -> Vec<&ToolCost> {
        let mut tools: Vec<_> = self.tools.iter().collect();
        tools.sort_by_key(|tool| std::cmp::Reverse(tool.bytes));
        tools.truncate(3);
        tools
    }
}
