//! Learns what a `Deserialize` type does with a value, by experiment.
//!
//! A real extractor only accepts or refuses. To learn why, the check decodes the same value again
//! through a deserializer of its own, which notes what the type asks of each part.

mod decoder;
mod describe;
mod deserializer;
mod node;
mod problems;
mod reading;
mod refusal;
mod text;

pub(crate) use decoder::Decoder;
pub(super) use describe::Wanted;
pub(super) use node::{Asked, Node, Step};
pub(super) use problems::Problem;
pub(super) use reading::Reading;
pub(super) use refusal::Cause;
