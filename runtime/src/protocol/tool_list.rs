//! The array of `tools/list`, written once for each scope.

use std::sync::OnceLock;

use axum::body::Bytes;
use toolroute_model::publish;

use super::revision::Revision;
use crate::Tools;
use crate::generated::dispatch::Caller;

#[derive(Clone, Debug)]
pub(crate) struct ToolLists {
    /// For each scope: its list for revision 2025-03-26, and for the later ones.
    by_scope: Vec<[OnceLock<Bytes>; 2]>,
}

impl ToolLists {
    pub fn new(tools: &Tools) -> Self {
        Self {
            by_scope: vec![Default::default(); tools.catalog().scopes.len().max(1)],
        }
    }

    /// The tools that `caller` is shown, as JSON. `tools` is the view that these lists were made for.
    pub fn get(&self, tools: &Tools, caller: &dyn Caller, revision: Revision) -> Bytes {
        let is_after_march_2025 = revision.has_structured_content();
        let write = || {
            let listed: Vec<_> = (tools.listed(caller).iter())
                .map(|tool| publish::tool(&tools.catalog().types, tool, is_after_march_2025))
                .collect();
            Bytes::from(format!("[{}]", listed.join(",")))
        };
        let (scope, _) = caller.kind();
        self.by_scope[scope][usize::from(is_after_march_2025)]
            .get_or_init(write)
            .clone()
    }
}
