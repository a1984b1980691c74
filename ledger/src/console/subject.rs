//! The call that the API is asked to name things for.

use serde_json::Value;

/// A call that a page shows, as [`Console::name_with`](super::Console::name_with) gets it.
///
/// A model chose its ids, and they may be another tenant's. Look them up within [`tenant`](Self::tenant).
#[derive(Clone, Debug)]
pub struct Subject {
    pub(super) tenant: String,
    pub(super) operation: String,
    pub(super) arguments: Value,
}

impl Subject {
    /// The tenant's id.
    pub fn tenant(&self) -> &str {
        &self.tenant
    }

    /// The operation's name in the catalog.
    pub fn operation(&self) -> &str {
        &self.operation
    }

    /// The call's arguments, with private values masked.
    pub fn arguments(&self) -> &Value {
        &self.arguments
    }
}
