//! What `authorize` is shown.

use std::fmt;

use axum::body::Bytes;
use axum::extract::{FromRequest, Request};
use axum::http::request::Parts;
use toolroute::Operation;

use crate::Caller;

/// The call that your `authorize` function judges, before anything is replayed or run.
///
/// See [`Ledger::layer`](crate::Ledger::layer).
pub struct Call {
    operation: Operation,
    caller: Caller,
    request: Parts,
    body: Bytes,
}

impl Call {
    pub(super) fn new(operation: Operation, caller: Caller, request: Parts, body: Bytes) -> Self {
        Self {
            operation,
            caller,
            request,
            body,
        }
    }

    /// The operation that is called.
    pub fn operation(&self) -> Operation {
        self.operation
    }

    /// What `identify` answered.
    pub fn caller(&self) -> &Caller {
        &self.caller
    }

    /// The request's headers and extensions.
    pub fn request(&self) -> &Parts {
        &self.request
    }

    /// Runs one of the handler's extractors, such as `Input<T>` or `Path<T>`, or a tuple of them, on a copy of the request.
    ///
    /// ```
    /// use axum::{extract::Path, response::Response};
    ///
    /// async fn authorize(call: toolroute_ledger::Call) -> Result<(), Response> {
    ///     let Path(account_id): Path<String> = call.extract(&()).await?;
    ///     // …the handler's check on that account.
    /// #   drop(account_id);
    ///     Ok(())
    /// }
    /// ```
    pub async fn extract<E: FromRequest<S, M>, S: Send + Sync, M>(
        &self,
        state: &S,
    ) -> Result<E, axum::response::Response> {
        let request = Request::from_parts(self.request.clone(), self.body.clone().into());
        E::from_request(request, state)
            .await
            .map_err(axum::response::IntoResponse::into_response)
    }
}

/// Shows no header and no argument.
impl fmt::Debug for Call {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Call")
            .field("operation", &self.operation)
            .finish_non_exhaustive()
    }
}
