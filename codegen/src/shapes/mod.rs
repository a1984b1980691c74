//! The Rust types that a catalog becomes. The checker measures them, and the emitter writes them.

mod choose;
mod declared;
mod depth;
mod sizes;

pub use choose::Shapes;
pub use declared::{Body, Declaration, Member, Request, Root, Type};
pub use depth::too_deep;
