//! Decodes a tree as one of the user's types.

use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::de::DeserializeOwned;

use super::node::{Asked, Node, Value};
use super::refusal::{Cause, Refusal, take_raised};

#[derive(Clone, Copy)]
pub(crate) struct Decoder(fn(&Node) -> Result<(), Refusal>);

/// How one decoding went. The rest is noted on the tree.
pub(super) struct Attempt {
    pub refusal: Option<Refusal>,
    /// Every error that was made, including those that an untagged enum discarded.
    pub raised: Vec<Refusal>,
}

impl Decoder {
    pub(crate) const fn of<T: DeserializeOwned>() -> Self {
        Self(|node| T::deserialize(node).map(drop))
    }

    /// Decodes `root`, so that each of its nodes says what was asked of it.
    pub(crate) fn trace(self, root: &Node) {
        self.attempt(root);
    }

    pub(super) fn attempt(self, root: &Node) -> Attempt {
        root.reset();
        take_raised();
        let result = catch_unwind(AssertUnwindSafe(|| root.note((self.0)(root))));
        let refusal = result.map(Result::err).unwrap_or_else(|_| {
            mark_last_reached(root);
            Some(Refusal {
                cause: Cause::Panic,
                message: "its `Deserialize` panicked".to_owned(),
            })
        });
        // A path's only parameter is decoded in the path's stead, so the failure is its own.
        if let (Value::Parameters(_), [(_, only)]) = (&root.value, root.members())
            && root.asked().arity() == Some(1)
        {
            only.has_failed.set(refusal.is_some());
        }
        Attempt {
            refusal,
            raised: take_raised(),
        }
    }
}

/// A panic leaves no note on its way out, so the last node that was reached is taken for its place.
fn mark_last_reached(node: &Node) {
    node.has_failed.set(true);
    let reached = node
        .children()
        .rfind(|(_, child)| child.asked() != Asked::Nothing);
    if let Some((_, child)) = reached {
        mark_last_reached(child);
    }
}
