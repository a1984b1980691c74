//! Shows at start-up whether a ledger's layer lies on a route, without running any middleware or handler.
//!
//! tower clones a service together with everything inside it. So the guard clones the rest of a
//! route, and each [`Presence`] that is cloned on the way says so.

use std::cell::RefCell;
use std::sync::Arc;

use crate::Operation;

thread_local! {
    /// `Some` only while [`Presence::within`] is cloning.
    static CLONED: RefCell<Option<Vec<Arc<[Operation]>>>> = const { RefCell::new(None) };
}

/// The ledger's service holds one, with the operations that its layer was built from.
#[derive(Debug)]
pub struct Presence(Arc<[Operation]>);

impl Presence {
    /// For a layer that watches `operations`.
    #[cfg(feature = "agent")]
    pub fn new(operations: Arc<[Operation]>) -> Self {
        Self(operations)
    }

    /// The operations of each ledger's layer inside `service`.
    pub(super) fn within(service: &impl Clone) -> Vec<Arc<[Operation]>> {
        CLONED.set(Some(Vec::new()));
        drop(service.clone());
        CLONED.take().unwrap_or_default()
    }
}

impl Clone for Presence {
    fn clone(&self) -> Self {
        CLONED.with_borrow_mut(|cloned| {
            if let Some(cloned) = cloned {
                cloned.push(Arc::clone(&self.0));
            }
        });
        Self(Arc::clone(&self.0))
    }
}
