//! The way into one tenant's records, or an operator's into all.

use crate::{Error, ErrorKind, Ledger};

/// Reads operations, to explain what happened.
///
/// One from [`Ledger::audit`] never shows another tenant's. The [module](crate::audit) has an example.
#[derive(Clone, Debug)]
pub struct Audit {
    pub(crate) ledger: Ledger,
    /// `None` stands for every tenant.
    pub(super) tenant: Option<String>,
}

impl Ledger {
    /// One tenant's records.
    pub fn audit(&self, tenant: impl Into<String>) -> Audit {
        Audit {
            ledger: self.clone(),
            tenant: Some(tenant.into()),
        }
    }

    /// Every tenant's records, for the API's operator. A key or a task can be found only within one tenant.
    pub fn audit_all_tenants(&self) -> Audit {
        Audit {
            ledger: self.clone(),
            tenant: None,
        }
    }
}

impl Audit {
    pub(super) fn one_tenant(&self) -> Result<&str, Error> {
        let message = "name a tenant to find an operation by its key or its task";
        (self.tenant.as_deref()).ok_or(Error::new(ErrorKind::Invalid, message))
    }
}
