//! Judges a value by its schema, and fills in defaults.
//!
//! One walk serves two purposes. With a [`Pointer`] it reports every violation and writes the
//! normalised value. Without one it only tries a union's branch, and stops at the first fault.
//!
//! The text comes from a stranger, so the walk's time and memory must stay in proportion to its
//! size, however deep it is and however many branches a union has.

mod containers;
mod explain;
mod fingerprint;
mod scalars;
mod series;
mod union;
mod validator;
mod violation;
mod walk;

pub use series::Series;
pub use validator::{DEFAULT_GROWTH_BYTES, MAX_NESTING, Validator, size_limit};
pub use violation::{MAX_VIOLATIONS, Pointer, Violation};
pub(crate) use walk::is_among;
pub use walk::{validate, validate_untrusted, validate_within};
