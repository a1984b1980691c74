//! Small items that the generated `router` and `tools` name.

use std::pin::Pin;

use axum::response::Response;
use axum::routing::MethodFilter;

pub const GET: MethodFilter = MethodFilter::GET;
pub const POST: MethodFilter = MethodFilter::POST;
pub const PUT: MethodFilter = MethodFilter::PUT;
pub const PATCH: MethodFilter = MethodFilter::PATCH;
pub const DELETE: MethodFilter = MethodFilter::DELETE;

pub(crate) type Boxed<T> = Pin<Box<dyn Future<Output = T> + Send>>;

pub type Serving = Boxed<Response>;

/// Implemented for a catalog's `Scope` and its one state type, which lets rustc infer that type.
#[diagnostic::on_unimplemented(
    message = "this catalog was declared with another state type than `{S}`",
    note = "see `state = …` in `toolroute::catalog!`"
)]
pub trait ServedWith<S> {}
