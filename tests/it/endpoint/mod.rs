//! The MCP endpoint and the rmcp adapter, as clients meet them.

pub mod approval;
pub mod conformance;
pub mod json_parser;
pub mod model_clients;
pub mod official_schemas;
pub mod protocol;
pub mod rmcp;
pub mod search;
pub mod views;
