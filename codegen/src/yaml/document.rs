//! A file as it was read, and the limits on its size.

use toolroute_model::tree::Node;

use crate::diagnostic::Diagnostic;

/// The most collections that may be open at once, aliases expanded.
pub const MAX_NESTING: usize = 128;
/// The most keys and values that a file may have. Each takes about 70 bytes of
/// memory, however short its text. Minified OpenAPI has one in every 12 bytes.
pub const MAX_NODES: usize = 5_000_000;

/// What reading a file gave.
pub struct Document {
    /// `None` after a fault that ends the reading.
    pub root: Option<Node>,
    pub faults: Vec<Diagnostic>,
}
