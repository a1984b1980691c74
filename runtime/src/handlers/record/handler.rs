//! A route's handler: how to call it, and what it takes.

use axum::Router;
use axum::extract::Request;
use axum::routing::{MethodFilter, on};

use super::parameter::Parameter;
use crate::generated::serving::Serving;

type Serve<S> = fn(Request, S) -> Serving;

pub struct Handler<S> {
    /// `None` where the user mounts the route.
    pub serve: Option<Serve<S>>,
    pub signature: Signature,
}

#[derive(Clone, Copy)]
pub struct Signature {
    /// The function's name, or `mounted!`.
    pub name: &'static str,
    pub file: &'static str,
    pub line: u32,
    /// `None` where `mounted!` names no types. Also `None` without `check_handlers`,
    /// so that such a program compiles no code for the check.
    pub parameters: Option<&'static [Parameter]>,
}

/// The generated `Scope` of a catalog with `check_handlers` hides this constant with its own.
pub trait NotChecked {
    const __CHECKED_CATALOG: Option<&'static str> = None;
}

impl<T> NotChecked for T {}

/// One handler type for all routes, so that axum's routing is compiled once and not for each.
#[derive(Clone)]
struct Erased<S>(Serve<S>);

impl<S: Clone + 'static> axum::handler::Handler<(), S> for Erased<S> {
    type Future = Serving;

    fn call(self, request: Request, state: S) -> Serving {
        (self.0)(request, state)
    }
}

pub fn router<S: Clone + Send + Sync + 'static>(
    routes: &[(MethodFilter, &str, Handler<S>)],
) -> Router<S> {
    let mut router = Router::new();
    for (method, path, handler) in routes {
        if let Some(serve) = handler.serve {
            router = router.route(path, on(*method, Erased(serve)));
        }
    }
    router
}
