//! The `code` of a JSON-RPC error.

pub(crate) const PARSE_ERROR: i64 = -32700;
pub(crate) const INVALID_REQUEST: i64 = -32600;
pub(crate) const METHOD_NOT_FOUND: i64 = -32601;
pub(crate) const INVALID_PARAMS: i64 = -32602;

/// In revision 2025-11-25: the user must visit a page first, such as one at which to consent.
pub(crate) const VISIT_REQUIRED: i64 = -32042;
/// From revision 2026-07-28: a header is missing, or does not mirror the body.
pub(crate) const HEADER_MISMATCH: i64 = -32020;
/// From revision 2026-07-28: the request needs a capability that the client did not declare.
pub(crate) const MISSING_CAPABILITY: i64 = -32021;
/// From revision 2026-07-28: the server does not speak the requested revision.
pub(crate) const UNSUPPORTED_VERSION: i64 = -32022;
