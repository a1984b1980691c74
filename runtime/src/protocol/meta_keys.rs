//! The keys of `_meta`.

pub(crate) const PROTOCOL_VERSION: &str = "io.modelcontextprotocol/protocolVersion";
pub(crate) const CLIENT_CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";
pub(crate) const CLIENT_INFO: &str = "io.modelcontextprotocol/clientInfo";
pub(crate) const SERVER_INFO: &str = "io.modelcontextprotocol/serverInfo";

/// On a result: its outcome, and what else the server established.
pub(crate) const RESULT: &str = "toolroute/result";

/// On a call: what the caller says that it is for.
pub(crate) const CONTEXT: &str = "toolroute/context";
