//! A searchable view's operations: their index, and which tool calls each.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::OnceLock;

use toolroute_model::definition::{OperationDefinition, Sensitivity};
use toolroute_model::schema::Types;
use toolroute_model::search::Index;

use super::definitions::{CALL_TOOLS, call_tool, call_tool_for, is_reserved, search_tool};
use crate::Operation;
use crate::generated::dispatch::Caller;

pub(in crate::call) struct Directory {
    /// In the order of `index`.
    entries: Vec<Entry>,
    index: Index,
    /// The names of the operations that were chosen to stay listed.
    chosen: HashSet<&'static str>,
    /// The kinds of operation for which the view has a call tool.
    kinds: HashSet<Sensitivity>,
}

pub(in crate::call) struct Entry {
    /// The operation's position in the catalog.
    position: usize,
    pub operation: Operation,
    /// What a search says of it, to an MCP client and to the agent. Each is written once.
    pub texts: [OnceLock<String>; 2],
}

impl Entry {
    fn is_open_to(&self, caller: &dyn Caller) -> bool {
        matches!(caller.route(self.position), Some(Ok(_)))
    }
}

impl Directory {
    /// `operations` are the view's, each with its position in the catalog.
    pub(in crate::call) fn new(
        types: &Types,
        operations: impl Iterator<Item = (usize, Operation)>,
        chosen: HashSet<&'static str>,
    ) -> Self {
        let mut entries = Vec::new();
        for (position, operation) in operations {
            if operation.needs_approval() && is_reserved(operation.name()) {
                tracing::error!(
                    "a searchable view leaves out `{}`: it needs approval, so it must be listed, and the view's own tool has that name; rename it",
                    operation.name()
                );
                continue;
            }
            entries.push(Entry {
                position,
                operation,
                texts: Default::default(),
            });
        }
        let operations = entries.iter().map(|entry| entry.operation);
        Self {
            index: Index::new(
                types,
                operations.clone().map(|operation| operation.0.definition()),
            ),
            kinds: (operations.filter(|&operation| !is_listed(&chosen, operation)))
                .map(|operation| operation.0.definition().sensitivity)
                .collect(),
            entries,
            chosen,
        }
    }

    /// The same choice of listed tools, for a narrower view.
    pub(in crate::call) fn narrowed(
        &self,
        types: &Types,
        operations: impl Iterator<Item = (usize, Operation)>,
    ) -> Self {
        Self::new(types, operations, self.chosen.clone())
    }

    /// Whether `name` is one of the tools that this view adds.
    #[cfg(feature = "rmcp")]
    pub(in crate::call) fn adds_tool(&self, name: &str) -> bool {
        name == super::definitions::SEARCH_TOOL || self.call_tool_named(name).is_some()
    }

    pub(in crate::call) fn call_tool_named(
        &self,
        name: &str,
    ) -> Option<(&'static str, Sensitivity)> {
        (CALL_TOOLS.into_iter()).find(|(tool, kind)| *tool == name && self.kinds.contains(kind))
    }

    pub(in crate::call) fn is_listed(&self, operation: Operation) -> bool {
        is_listed(&self.chosen, operation)
    }

    /// The listed tool that calls `operation`.
    pub(in crate::call) fn tool_that_calls(&self, operation: Operation) -> &'static str {
        match self.is_listed(operation) {
            true => operation.name(),
            false => call_tool_for(operation.0.definition().sensitivity),
        }
    }

    /// What `caller` is shown: the search, the call tools that its scope needs, and the listed operations.
    pub(in crate::call) fn listing(
        &self,
        caller: &dyn Caller,
    ) -> Vec<Cow<'static, OperationDefinition>> {
        let open: Vec<_> = (self.entries.iter().filter(|entry| entry.is_open_to(caller)))
            .map(|entry| entry.operation)
            .collect();
        let definitions = |operations: &[Operation]| -> Vec<_> {
            operations
                .iter()
                .map(|operation| operation.0.definition())
                .collect()
        };
        let mut tools = vec![Cow::Owned(search_tool(&definitions(&open)))];
        for (_, kind) in CALL_TOOLS {
            let mut callable = open.clone();
            callable.retain(|operation| {
                operation.0.definition().sensitivity == kind && !operation.needs_approval()
            });
            if callable.iter().any(|&operation| !self.is_listed(operation)) {
                tools.push(Cow::Owned(call_tool(kind, &definitions(&callable))));
            }
        }
        let listed = open
            .into_iter()
            .filter(|&operation| self.is_listed(operation));
        tools.extend(listed.map(|operation| Cow::Borrowed(operation.0.definition())));
        tools
    }

    /// The best matches among the operations that `caller` may call, best first.
    pub(in crate::call) fn search(
        &self,
        query: &str,
        limit: usize,
        caller: &dyn Caller,
    ) -> Vec<&Entry> {
        let is_open = |position: usize| self.entries[position].is_open_to(caller);
        let hits = self.index.search(query, limit, is_open);
        hits.iter().map(|hit| &self.entries[hit.position]).collect()
    }
}

/// A host must see the name of a tool that needs approval, so such a tool is always listed.
fn is_listed(chosen: &HashSet<&str>, operation: Operation) -> bool {
    operation.needs_approval() || chosen.contains(operation.name())
}
