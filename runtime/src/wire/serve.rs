//! Calls a handler for `catalog::router()`.
//!
//! axum compiles its whole `async` block again for each handler, and that was half of what rustc did
//! for a large catalog. For a handler that ends in `Input`, the same steps are compiled here once for
//! each list of other extractors and each answer. Any other handler goes through axum's `Handler`.

use std::marker::PhantomData;

use axum::extract::{FromRequestParts, Request};
use axum::handler::Handler;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};

use super::input::{Input, read_input};
use crate::generated::operation::{self, Operation};
use crate::generated::serving::{Boxed, Serving};
use crate::generated::typed::Cursor;

/// A handler, with its parameters and the state. rustc picks the inherent `serve` where its bound
/// holds, and that of [`AnyHandler`] where it does not.
pub struct Served<F, P, S>(pub F, pub PhantomData<(P, S)>);

impl<F: EndsInInput<P, S>, P, S> Served<F, P, S> {
    pub fn serve(self, request: Request, state: S) -> Serving {
        self.0.call_with_input(request, state)
    }
}

pub trait AnyHandler<F, P, S> {
    fn serve(self, request: Request, state: S) -> Serving
    where
        F: AxumHandler<P, S>;
}

impl<F, P, S> AnyHandler<F, P, S> for Served<F, P, S> {
    fn serve(self, request: Request, state: S) -> Serving
    where
        F: AxumHandler<P, S>,
    {
        self.0.call_as_axum(request, state)
    }
}

/// axum's `Handler`, with an error that speaks of the catalog.
#[diagnostic::on_unimplemented(
    message = "this function cannot serve its route, because it is not an axum handler",
    label = "not an axum handler",
    note = "make it an `async fn` whose arguments are extractors, with the one that reads the body last, and whose result is `IntoResponse`",
    note = "`State<T>` needs the catalog's state, or a part of it through `FromRef`; for a router with a state of its own, use `toolroute::mounted!`",
    note = "`#[axum::debug_handler]` on the function says which part is wrong"
)]
pub trait AxumHandler<T, S> {
    fn call_as_axum(self, request: Request, state: S) -> Serving;
}

#[diagnostic::do_not_recommend]
impl<H: Handler<T, S, Future = Serving>, T, S> AxumHandler<T, S> for H {
    fn call_as_axum(self, request: Request, state: S) -> Serving {
        self.call(request, state)
    }
}

/// Decodes the arguments, and calls a handler with them and with its other extractors.
type Start<Heads, Answer> = Box<dyn FnOnce(Heads, Cursor<'_>) -> Boxed<Answer> + Send>;

/// The extractors before `Input`, as a tuple.
pub trait Heads<S>: Sized + Send + 'static {
    fn extract(parts: &mut Parts, state: &S)
    -> impl Future<Output = Result<Self, Response>> + Send;
}

pub trait EndsInInput<P, S> {
    fn call_with_input(self, request: Request, state: S) -> Serving;
}

fn run<H: Heads<S>, Answer: IntoResponse + 'static, S: Send + Sync + 'static>(
    operation: Operation,
    start: Start<H, Answer>,
    request: Request,
    state: S,
) -> Serving {
    let (mut parts, body) = request.into_parts();
    Box::pin(async move {
        let heads = match H::extract(&mut parts, &state).await {
            Ok(heads) => heads,
            Err(rejection) => return rejection,
        };
        let running = match read_input(operation, Request::from_parts(parts, body)).await {
            Ok(arguments) => start(heads, arguments.cursor()),
            Err(rejection) => return rejection.into_response(),
        };
        running.await.into_response()
    })
}

/// Implements both traits for these extractors, and then for one fewer.
macro_rules! handlers {
    ($($first:ident $first_value:ident $($head:ident $value:ident)*)?) => {
        handlers!(@one $($first $first_value $($head $value)*)?);
        $(handlers!($($head $value)*);)?
    };
    (@one $($head:ident $value:ident)*) => {
        impl<S: Send + Sync, $($head: FromRequestParts<S> + Send + 'static),*> Heads<S> for ($($head,)*) {
            async fn extract(_parts: &mut Parts, _state: &S) -> Result<Self, Response> {
                $(let $value = $head::from_request_parts(_parts, _state).await.map_err(IntoResponse::into_response)?;)*
                Ok(($($value,)*))
            }
        }

        impl<F, Running, T, S, $($head),*> EndsInInput<($($head,)* T,), S> for F
        where
            F: FnOnce($($head,)* Input<T>) -> Running + Send + 'static,
            Running: Future<Output: IntoResponse> + Send + 'static,
            T: operation::Request,
            S: Send + Sync + 'static,
            ($($head,)*): Heads<S>,
        {
            fn call_with_input(self, request: Request, state: S) -> Serving {
                let start: Start<($($head,)*), Running::Output> = Box::new(move |($($value,)*), cursor| {
                    let running: Box<dyn Future<Output = _> + Send> = Box::new(self($($value,)* Input(T::decode(cursor))));
                    Box::into_pin(running)
                });
                run(T::__INPUT_OF.operation, start, request, state)
            }
        }
    };
}

handlers!(A a B b C c D d E e G g);
