//! Which tools need an id, and which can find one.
//!
//! A user says "Ada's invoices", and the tool wants `customer_id`. A model that is shown only that
//! tool has to search again, so a search also favours a tool that finds customers.

use super::terms::for_each_term;
use crate::definition::{OperationDefinition, Sensitivity};

/// The terms that mark a tool as one that finds things.
pub const FINDING_TERMS: [&str; 3] = ["search", "find", "list"];

/// What the first id in the operation's path is an id of: the term before it, as in `/customers/{id}`.
pub fn subject_of_id(operation: &OperationDefinition) -> Option<String> {
    let mut subject = None;
    for segment in operation.rest.first()?.as_str().split('/').skip(1) {
        match segment
            .strip_prefix('{')
            .map(|rest| rest.trim_end_matches('}'))
        {
            Some(name) if name.starts_with("key.") || operation.supplied.contains_key(name) => {}
            Some(_) => return Some(subject.unwrap_or_default()),
            None => for_each_term(segment, |term| subject = Some(term.to_owned())),
        }
    }
    None
}

/// Whether a model can call the operation before it knows any id, and change nothing.
pub fn can_come_first(operation: &OperationDefinition) -> bool {
    operation.sensitivity == Sensitivity::Read && subject_of_id(operation).is_none()
}
