//! How the test kit asks the ledger's layer whether it protects a route, without running a handler.

use axum::extract::Request;
use axum::http::Method;

/// An extension that asks: would the ledger protect this request, if it had this method?
///
/// The test kit puts it on a request, whose own method may be one that no handler takes. A ledger's
/// layer that would protect the request runs nothing, and puts the probe on its response.
#[derive(Clone)]
pub struct KeyProbe(pub Method);

impl KeyProbe {
    /// The method that `request` has or, for a probe, stands for.
    pub fn method_of(request: &Request) -> &Method {
        let probe = request.extensions().get::<Self>();
        probe.map_or(request.method(), |probe| &probe.0)
    }
}
