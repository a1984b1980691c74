//! What one rule leaves with the checker for a later one.

use toolroute_model::json::Literal;
use toolroute_model::schema::Schema;

use crate::diagnostic::Span;

/// Values that must fit a schema. They are checked last, once every type is known.
pub struct Claim {
    pub schema: Schema,
    pub values: Vec<(&'static str, Literal, Span)>,
    pub subject: Option<String>,
}

/// What a catalog, or one operation, says of results.
#[derive(Clone, Default)]
pub struct ResultSettings {
    pub max_result_bytes: Option<u64>,
    pub response_headers: Option<Vec<String>>,
    pub error_output: Option<toolroute_model::schema::Schema>,
}
