//! The two ways in which a catalog's callers are authenticated.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};

use crate::generated::dispatch::Caller;

/// How a catalog's callers are authenticated.
pub struct Authentication(pub(super) Method);

pub(super) enum Method {
    /// The user's `Scope` extractor judges each request.
    Extractor(Box<dyn for<'a> Fn(&'a mut Parts) -> Extraction<'a> + Send + Sync>),
    /// The router judges each call, and a GET of `path` judges everything else.
    Route {
        path: &'static str,
        only_scope: Arc<dyn Caller>,
    },
}

pub(super) type Extraction<'a> =
    std::pin::Pin<Box<dyn Future<Output = Result<Arc<dyn Caller>, Box<Response>>> + Send + 'a>>;

impl Authentication {
    /// For `authenticate = "GET PATH"` in `catalog!`.
    pub fn by_route(path: &'static str, only_scope: impl OnlyScope) -> Self {
        Self(Method::Route {
            path,
            only_scope: only_scope.into_caller(),
        })
    }
}

/// A generated `Scope` for which the user has chosen one of the two ways.
#[diagnostic::on_unimplemented(
    message = "toolroute cannot tell who is calling",
    label = "nothing authenticates callers for `{Self}`",
    note = "add `authenticate = \"GET /me\"` to `toolroute::catalog!`, with a route of your API that answers 2xx only to a valid credential",
    note = "for a catalog with `scopes`, write `impl FromRequestParts<{S}> for {Self}` instead"
)]
pub trait Authenticates<S>: Sized {
    /// The chosen way.
    fn authentication(state: S) -> Authentication;

    /// Runs the extractor.
    fn extract<'a>(parts: &'a mut Parts, state: &'a S) -> Extraction<'a>;
}

#[diagnostic::do_not_recommend]
impl<S: Send + Sync + 'static, Scope: Caller + FromRequestParts<S>> Authenticates<S> for Scope {
    fn authentication(state: S) -> Authentication {
        let state = Arc::new(state);
        Authentication(Method::Extractor(Box::new(move |parts| {
            let state = Arc::clone(&state);
            Box::pin(async move { Self::extract(parts, &state).await })
        })))
    }

    fn extract<'a>(parts: &'a mut Parts, state: &'a S) -> Extraction<'a> {
        Box::pin(async move {
            match Scope::from_request_parts(parts, state).await {
                Ok(scope) => Ok(Arc::new(scope) as Arc<dyn Caller>),
                Err(rejection) => Err(rejection.into_response().into()),
            }
        })
    }
}

/// The generated `Scope` of a catalog without `scopes`, which `authenticate` needs.
#[diagnostic::on_unimplemented(
    message = "`authenticate` is for a catalog without `scopes`",
    label = "a route cannot say which scope a caller has",
    note = "remove `authenticate`, and implement `FromRequestParts` for the catalog's `Scope`"
)]
pub trait OnlyScope {
    /// The scope, as the call path holds it.
    fn into_caller(self) -> Arc<dyn Caller>;
}

#[diagnostic::do_not_recommend]
impl<Scope: Caller> OnlyScope for Scope {
    fn into_caller(self) -> Arc<dyn Caller> {
        Arc::new(self)
    }
}

/// Gives every type a constant `Any`, which rustc picks only where the enum has no such variant.
/// That turns a missing variant into the message of `OnlyScope`.
pub trait WithoutVariantAny {
    /// No scope.
    #[allow(non_upper_case_globals)]
    const Any: () = ();
}

impl<T> WithoutVariantAny for T {}

impl Method {
    pub fn path(&self) -> Option<&'static str> {
        match self {
            Self::Extractor(_) => None,
            Self::Route { path, .. } => Some(path),
        }
    }
}
