//! Calls made from a catalog's generated request structs.

use super::action::{Action, Repeat};
use super::arguments::Arguments;
use super::call::Call;
use super::error::Error;
use super::handle::Client;
use crate::report::Report;
use crate::{Request, Sensitivity};

impl Client {
    /// As [`call`](Self::call), for a generated request. The catalog, not the
    /// server, says whether it only reads.
    ///
    /// # Errors
    ///
    /// If the request cannot be written as JSON. All else is in the report.
    pub async fn request<R: Request>(&self, request: &R) -> Result<Report, Error> {
        let operation = R::operation();
        let arguments = Arguments::new(request)?;
        let read_only = operation.sensitivity() == Sensitivity::Read;
        let call = Call::new(operation.name(), &arguments, read_only);
        Ok(call.send(&self.0).await)
    }
}

impl Action {
    /// An action for a generated request. If its `operation_key` is empty, one is made.
    ///
    /// # Errors
    ///
    /// If the request cannot be written as JSON.
    pub fn from_request<R: Request>(request: &R) -> Result<Self, Error> {
        let operation = R::operation();
        let repeat = Repeat::of(
            operation.takes_key(),
            operation.sensitivity() == Sensitivity::Read,
            operation
                .0
                .definition()
                .idempotency
                .handler_tolerates_repeat(),
        );
        Self::create(operation.name(), Arguments::new(request)?, repeat)
    }
}
