//! The way into one tenant's records.

use crate::Ledger;

/// Reads one tenant's operations, to explain what happened. It never shows another tenant's.
///
/// It comes from [`Ledger::audit`]. The [module](crate::audit) has an example.
#[derive(Clone, Debug)]
pub struct Audit {
    pub(crate) ledger: Ledger,
    pub(crate) tenant: String,
}

impl Ledger {
    /// One tenant's records.
    pub fn audit(&self, tenant: impl Into<String>) -> Audit {
        Audit {
            ledger: self.clone(),
            tenant: tenant.into(),
        }
    }
}
