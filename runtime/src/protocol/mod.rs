//! MCP itself, for the endpoint, the client and the rmcp adapter: its revisions, error codes,
//! headers and messages.

// Some of these names are used only by the client.
#![allow(dead_code)]

pub(crate) mod headers;
pub(crate) mod meta_keys;
pub(crate) mod revision;
pub(crate) mod rpc_codes;
