//! Works out which of a route's operations a request calls, and with which arguments.
//!
//! An existing API may accept more than its catalog does. So a request that
//! breaks the catalog's rules still goes to the handler, and is still recorded.

use axum::http::request::Parts;
use toolroute::__private::{RestArguments, read_as_sent};
use toolroute::Operation;

use super::routes::{Matched, key_header};

/// A request, read as a call of one operation.
pub(super) struct Reading {
    pub operation: Operation,
    /// `None` if nothing could be read, as from a body that is not JSON.
    pub arguments: Option<RestArguments>,
    violations: usize,
}

impl Reading {
    pub(super) async fn new(operation: Operation, parts: &mut Parts, body: &[u8]) -> Self {
        let (arguments, violations) = read_as_sent(operation, parts, body).await.unzip();
        Self {
            operation,
            arguments,
            violations: violations.unwrap_or(usize::MAX),
        }
    }

    /// The arguments, if they keep the catalog's rules.
    pub(super) fn valid(&self) -> Option<&RestArguments> {
        self.arguments.as_ref().filter(|_| self.violations == 0)
    }

    fn has_fixed_values(&self) -> bool {
        (self.arguments.as_ref()).is_some_and(RestArguments::has_fixed_values)
    }
}

pub(super) struct Choice {
    pub reading: Reading,
    /// Set if the request fits no operation. It is then compared byte for byte, under this
    /// operation's name. That is always the route's first, because stored fingerprints have it so.
    pub compared_as: Option<Operation>,
}

/// The operation that the request is a valid call of, or else the one that it comes nearest to.
pub(super) async fn choose(matched: &Matched, parts: &mut Parts, body: &[u8]) -> Option<Choice> {
    let mut operations = matched.operations.clone();
    operations.sort_by_key(|operation| key_header(*operation).is_none());
    let is_shared = operations.len() > 1;
    let has_key = |operation: &Operation| {
        key_header(*operation).is_some_and(|name| parts.headers.contains_key(name))
    };
    // A caller that sends a key counts on it.
    if operations.iter().any(has_key) {
        operations.retain(has_key);
    }
    let mut readings = Vec::new();
    for &operation in &operations {
        let reading = Reading::new(operation, parts, body).await;
        if reading.valid().is_some() && (!is_shared || reading.has_fixed_values()) {
            return Some(Choice {
                reading,
                compared_as: None,
            });
        }
        readings.push(reading);
    }
    // An operation without a key is chosen only if the fixed values rule out each one with a key.
    let distance = |reading: &Reading| {
        let is_keyed = key_header(reading.operation).is_some();
        (!reading.has_fixed_values(), !is_keyed, reading.violations)
    };
    Some(Choice {
        reading: readings.into_iter().min_by_key(distance)?,
        compared_as: operations.first().copied(),
    })
}
