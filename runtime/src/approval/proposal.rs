//! The part of an action that never changes: who asked for what.

use std::fmt;
use std::time::SystemTime;

use toolroute_model::json::{Json, quote};
use toolroute_model::mask::mask;

use super::principal::Principal;
use crate::{CallContext, Operation};

/// The exact call that an [`Action`](crate::agent::Action) stands for, which is what a person
/// approves. `Debug` shows no argument.
#[derive(Clone)]
#[non_exhaustive]
pub struct Proposal {
    /// The action's id. Later ones sort after earlier ones.
    pub id: String,
    /// Who proposed it. No one else can resume it.
    pub principal: Principal,
    /// The scope that it was proposed in, with its ids, as an opaque text. They choose the route.
    pub scope: String,
    /// The operation's name.
    pub operation: String,
    /// The exact arguments, as a JSON object with defaults filled in and private
    /// values in the clear. `None` once the store has deleted them.
    pub arguments: Option<String>,
    /// For an action that the ledger's layer made: all else that its grant binds, as a JSON object.
    /// Show it to the approver beside the arguments. It has the `route`, the `path`'s parameters,
    /// the `values` that the catalog supplies, and the digest of a multipart or raw `body`.
    pub request: Option<String>,
    /// The key that the agent made, if the operation takes one.
    pub operation_key: Option<String>,
    /// The task and the purpose, as the host stated them.
    pub context: CallContext,
    /// Whether it waits for a person.
    pub needs_approval: bool,
    /// How many actions with the same subject came before it.
    pub ordinal: u32,
    /// The action that this one corrects or repeats.
    pub replaces: Option<String>,
    /// When it was proposed.
    pub at: SystemTime,
    /// When it expires, unless a person has decided by then.
    pub expires: Option<SystemTime>,
}

impl Proposal {
    /// A proposal with no arguments, which needs approval. A store sets the other fields.
    pub fn new(id: String, principal: Principal, operation: String, at: SystemTime) -> Self {
        Self {
            id,
            principal,
            scope: String::new(),
            operation,
            arguments: None,
            request: None,
            operation_key: None,
            context: CallContext::default(),
            needs_approval: true,
            ordinal: 0,
            replaces: None,
            at,
            expires: None,
        }
    }

    /// The arguments with private values masked, for any view but the approver's.
    /// `operations` is `catalog::OPERATIONS`; `None` if it lacks this one.
    pub fn masked_arguments(&self, operations: &[Operation]) -> Option<String> {
        let entry = (operations
            .iter()
            .find(|known| known.name() == self.operation))?
        .0;
        let arguments = Json::assume(self.arguments.as_deref()?);
        Some(mask(entry.types(), &entry.definition().input, arguments))
    }

    /// A text that is equal for calls with the same principal, scope, task, operation
    /// and arguments, however they are spelt. It holds private values: index its digest.
    pub fn subject(&self) -> String {
        let names = [
            self.principal.tenant(),
            self.principal.id(),
            &self.scope,
            self.context.task().unwrap_or_default(),
            &self.operation,
        ];
        let arguments = Json::assume(self.arguments.as_deref().unwrap_or("null"));
        format!("[{},{}]", names.map(quote).join(","), arguments.canonical())
    }
}

impl fmt::Debug for Proposal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Proposal")
            .field("id", &self.id)
            .field("operation", &self.operation)
            .finish_non_exhaustive()
    }
}
