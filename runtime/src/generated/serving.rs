//! Small items that the code of `serving!` names.

use std::pin::Pin;

use axum::extract::Request;
use axum::handler::Handler;
use axum::response::Response;

pub(crate) type Boxed<T> = Pin<Box<dyn Future<Output = T> + Send>>;

pub type Serving = Boxed<Response>;

/// axum's `Handler`, with an error that speaks of the catalog.
#[diagnostic::on_unimplemented(
    message = "this function cannot serve its route, because it is not an axum handler",
    label = "not an axum handler",
    note = "make it an `async fn` whose arguments are extractors, with the one that reads the body last, and whose result is `IntoResponse`",
    note = "`State<T>` needs the catalog's state, or a part of it through `FromRef`; for a router with a state of its own, use `toolroute::mounted!`",
    note = "`#[axum::debug_handler]` on the function says which part is wrong"
)]
pub trait AxumHandler<T, S> {
    fn serve(self, request: Request, state: S) -> Serving;
}

#[diagnostic::do_not_recommend]
impl<H: Handler<T, S, Future = Serving>, T, S> AxumHandler<T, S> for H {
    fn serve(self, request: Request, state: S) -> Serving {
        self.call(request, state)
    }
}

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
