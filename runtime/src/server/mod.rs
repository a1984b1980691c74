//! The MCP endpoint, which is Streamable HTTP, stateless and for tools only, and the rmcp adapter.

mod approval;
mod batch;
mod endpoint;
mod http;
mod mcp;
mod methods;
mod resource;
#[cfg(feature = "rmcp")]
pub mod rmcp;
mod serve;
mod slow;
mod tasks;
mod tool_call;

pub use mcp::Mcp;
pub use resource::ProtectedResource;
