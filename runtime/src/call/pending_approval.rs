//! How the ledger tells a channel that a call waits for a person.

use std::pin::Pin;
use std::sync::Arc;

type Decision = Pin<Box<dyn Future<Output = ()> + Send>>;

/// An extension of the ledger's 403. A channel trusts this and never the body, which a handler
/// could have relayed from a stranger.
#[derive(Clone)]
pub struct PendingApproval {
    pub(crate) action_id: String,
    pub(crate) url: Option<String>,
    /// Waits until a person has decided.
    pub(crate) decision: Arc<dyn Fn() -> Decision + Send + Sync>,
}

impl PendingApproval {
    /// `decision` waits until a person has granted or refused the action, and writes nothing.
    pub fn new<F: Future<Output = ()> + Send + 'static>(
        action_id: &str,
        url: Option<String>,
        decision: impl Fn() -> F + Send + Sync + 'static,
    ) -> Self {
        Self {
            action_id: action_id.to_owned(),
            url,
            decision: Arc::new(move || Box::pin(decision())),
        }
    }
}

impl PartialEq for PendingApproval {
    fn eq(&self, other: &Self) -> bool {
        self.action_id == other.action_id
    }
}
