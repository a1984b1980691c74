//! MCP itself, for the endpoint, the client and the rmcp adapter: its revisions, error codes,
//! headers and messages.

// Some of these names are used only by the client.
#![cfg_attr(not(feature = "client"), allow(dead_code))]

pub(crate) mod client;
mod context;
pub(crate) mod error;
pub(crate) mod headers;
pub(crate) mod meta_keys;
pub(crate) mod progress;
pub(crate) mod request;
pub(crate) mod request_headers;
pub(crate) mod response;
pub(crate) mod revision;
pub(crate) mod rpc_codes;
pub(crate) mod task;
pub(crate) mod tool_list;
pub(crate) mod writer;
