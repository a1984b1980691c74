//! How a catalog's callers are authenticated, as generated code states it.

use std::sync::Arc;

use axum::Router;
use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};

use crate::generated::catalog::{Caller, Catalog};
use crate::generated::serving::Boxed;
use crate::{Operation, ToolsBuilder};

#[diagnostic::on_unimplemented(
    message = "toolroute cannot tell which scope a caller has",
    label = "`{Self}` is not an extractor",
    note = "write `impl FromRequestParts<{S}> for {Self}`, and authenticate there as the API's middleware does"
)]
pub trait Authenticates<S>: Sized {
    fn authenticate(
        parts: &mut Parts,
        state: &S,
    ) -> impl Future<Output = Result<Self, Response>> + Send;
}

#[diagnostic::do_not_recommend]
impl<S: Sync, T: FromRequestParts<S>> Authenticates<S> for T {
    async fn authenticate(parts: &mut Parts, state: &S) -> Result<Self, Response> {
        T::from_request_parts(parts, state)
            .await
            .map_err(IntoResponse::into_response)
    }
}

pub fn tools<Scope, S>(
    catalog: &'static Catalog,
    operations: &'static [Operation],
    api: Router,
    state: S,
) -> ToolsBuilder
where
    Scope: Caller + Authenticates<S>,
    S: Clone + Send + Sync + 'static,
{
    let state = Arc::new(state);
    let authenticate = move |mut parts: Parts| -> Boxed<Result<Arc<dyn Caller>, Response>> {
        let state = Arc::clone(&state);
        Box::pin(async move {
            Ok(Arc::new(Scope::authenticate(&mut parts, &state).await?) as Arc<dyn Caller>)
        })
    };
    ToolsBuilder::new(catalog, operations, api, Box::new(authenticate))
}
