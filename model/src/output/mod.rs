//! An operation's `output`: what an agent may see of an answer, and how much of it.

mod branch;
mod compare;
mod cut;
mod errors;
mod on_request;
mod publish;
mod shape;

pub use branch::{Criteria, nearest_branch};
pub use compare::{Disagreement, compare};
pub use cut::{Cut, Keep, Unit, cut_to};
pub use errors::{error_schema, shape_error};
pub use on_request::{INCLUDE, OnRequest, include_schema, on_request_members};
pub use publish::{NOTE, WRAPPER, is_wrapped, output_schema};
pub use shape::{Gap, Loss, Shaped, shape};
