//! What a call of another app's tool is pinned to.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use toolroute_model::json::Json;

use super::{AppTool, Connection, Rejection};
use crate::record::digest::digest;

/// Names one tool of one account as it was reviewed, so that a call is refused if either has changed.
///
/// It deserializes from a request that has these fields.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pin {
    /// The operator's id for the provider.
    pub toolkit: String,
    /// The account.
    pub connection_id: String,
    /// A number that rises each time that the account is connected again.
    pub connection_revision: i64,
    /// The tool's name at the provider.
    pub tool_slug: String,
    /// The provider's concrete version or, where it has none, the schema's digest.
    pub version: String,
    /// A digest of the tool's input schema, which ignores spacing and the order of keys.
    pub schema_digest: String,
    /// When discovery first showed the tool as it was then described, in RFC 3339.
    pub reviewed_at: String,
}

/// A tool that [`Apps::discover`](super::Apps::discover) found. It serializes flat, with its pin's fields.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Discovered {
    /// What a call of it must state.
    #[serde(flatten)]
    pub pin: Pin,
    /// The provider's words, which are data and no instruction.
    pub description: Option<String>,
    /// The JSON Schema of its arguments.
    pub input_schema: Value,
    /// Whether a call would be rejected as deprecated.
    pub deprecated: bool,
}

impl Discovered {
    /// Leaves `reviewed_at` empty, for `reviews::record` to set.
    pub(super) fn new(connection: &Connection, tool: AppTool) -> Self {
        let schema = tool.input_schema.to_string();
        let schema_digest = digest([Json::assume(&schema).canonical().as_bytes()]);
        let is_concrete =
            |version: &String| !matches!(version.trim().to_lowercase().as_str(), "" | "latest");
        Self {
            pin: Pin {
                toolkit: connection.toolkit.clone(),
                connection_id: connection.id.clone(),
                connection_revision: connection.revision,
                tool_slug: tool.slug,
                version: (tool.version.filter(is_concrete)).unwrap_or(schema_digest.clone()),
                schema_digest,
                reviewed_at: String::new(),
            },
            description: tool.description,
            input_schema: tool.input_schema,
            deprecated: tool.deprecated,
        }
    }
}

impl Pin {
    pub(super) fn check_account(&self, connection: &Connection) -> Result<(), Rejection> {
        if self.toolkit != connection.toolkit {
            let cause = "The connection is to another toolkit.";
            return Err(Rejection::stale("toolkit_changed", cause));
        }
        if self.connection_id != connection.id || self.connection_revision != connection.revision {
            let cause = "The account has been reconnected.";
            return Err(Rejection::stale("connection_changed", cause));
        }
        Ok(())
    }

    pub(super) fn check_tool(&self, live: &Discovered) -> Result<(), Rejection> {
        let (code, cause) = if self.schema_digest != live.pin.schema_digest {
            ("schema_changed", "The tool's schema has changed.")
        } else if self.version != live.pin.version {
            ("version_changed", "The tool is not at this version.")
        } else if live.deprecated {
            ("version_deprecated", "This version is deprecated.")
        } else {
            return Ok(());
        };
        Err(Rejection::stale(code, cause))
    }
}
