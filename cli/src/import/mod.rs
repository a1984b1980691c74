//! `toolroute import`: a catalog from the chosen operations of an OpenAPI file.

mod body;
mod command;
mod credentials;
mod draft;
pub mod endpoints;
mod existing;
mod files;
mod keywords;
pub mod media;
mod names;
mod operation;
mod parameters;
pub mod path;
mod render;
pub mod request;
pub mod response;
pub mod source;
mod splice;
mod summary;

pub use command::{Arguments, run};
pub use endpoints::Endpoint;
pub use parameters::may_be;
pub use path::Step;
pub use request::Request;
