//! Small items that the code of `serving!` names.

use std::pin::Pin;

use axum::response::Response;

pub(crate) type Boxed<T> = Pin<Box<dyn Future<Output = T> + Send>>;

pub type Serving = Boxed<Response>;

/// It implements the trait of each route that has a handler.
pub struct Handled;

/// It implements the trait of every route.
pub struct Excused;

/// Whether a catalog can authenticate callers, and so is meant to be served.
pub struct IsServed<const IS_SERVED: bool>;

/// Chooses the type on which a catalog's tables put their bounds. A bound on [`Handled`] puts off
/// the error for a missing handler until a table is used, and one on [`Excused`] does not.
pub trait Bounds {
    type Bounded;
}

impl Bounds for IsServed<true> {
    type Bounded = Excused;
}

impl Bounds for IsServed<false> {
    type Bounded = Handled;
}
