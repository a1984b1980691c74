//! A value on its way into a request.

use toolroute_model::json::Json;
use toolroute_model::schema::{Place, Schema};
use toolroute_model::validate::Violation;

/// The message for a value that takes the request past its limit.
pub(super) const TOO_LARGE: &str = "makes the request too large once it is encoded; send less";

/// An argument, a supplied value, or a member of an open input.
#[derive(Clone, Copy)]
pub(super) struct Sent<'a> {
    pub name: &'a str,
    pub schema: &'a Schema,
    pub json: Json<'a>,
    pub place: Place,
    pub is_declared: bool,
}

impl Sent<'_> {
    pub fn wire_name(&self) -> &str {
        self.schema.wire_name(self.name)
    }

    pub fn refuse(&self, message: impl Into<String>) -> Violation {
        Violation::of_argument(self.name, message)
    }
}
