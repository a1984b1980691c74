//! One of the server's tools.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use serde::{Serialize, Serializer};
use serde_json::value::RawValue;
use toolroute_model::json::Json;
use toolroute_model::publish::FACTS_KEY;

use super::arguments::KEY;
use super::mirror::Mirrors;
use crate::report::JsonText;

/// No catalog can give a tool more than 25 hours.
const MAX_OWN_SECONDS: u64 = 25 * 3600;

/// A tool as its server lists it. `Serialize` gives the definition unchanged.
#[derive(Clone)]
pub struct Tool(Arc<Listed>);

struct Listed {
    definition: JsonText,
    name: String,
    description: Option<String>,
    input_schema: JsonText,
    read_only: bool,
    destructive: bool,
    idempotent: bool,
    takes_key: bool,
    needs_approval: bool,
    own_time: Duration,
    mirrors: Mirrors,
}

impl Tool {
    /// `None` for a definition that the protocol tells a client to drop.
    pub(super) fn parse(raw: &RawValue, modern: bool, trust_hints: bool) -> Option<Self> {
        let tool = Json::from(raw);
        let at = |path: &[&str]| path.iter().try_fold(tool, |json, name| json.get(name));
        let is = |path: &[&str], text: &str| at(path).map(|json| json.text() == text);
        let ours = |key, text| is(&["_meta", FACTS_KEY, key], text);
        let hint = |key| is(&["annotations", key], "true");

        let schema = tool.get("inputSchema").unwrap_or(Json::EMPTY_OBJECT);
        let read_only =
            trust_hints && ours("sensitivity", "\"read\"").or(hint("readOnlyHint")) == Some(true);
        let destructive = ours("sensitivity", "\"destructive\"").or(hint("destructiveHint"));
        let seconds =
            at(&["_meta", FACTS_KEY, "maxSeconds"]).and_then(|json| json.text().parse().ok());
        Some(Self(Arc::new(Listed {
            definition: JsonText::from_raw(raw),
            name: tool.get("name")?.as_str()?.into_owned(),
            description: (tool.get("description").and_then(Json::as_str)).map(String::from),
            input_schema: JsonText::from_raw(serde_json::from_str(schema.text()).ok()?),
            read_only,
            destructive: !read_only && (!trust_hints || destructive.unwrap_or(true)),
            idempotent: trust_hints && hint("idempotentHint") == Some(true),
            takes_key: ours("operationKey", "true")
                .unwrap_or_else(|| at(&["inputSchema", "properties", KEY]).is_some()),
            needs_approval: ours("approval", "\"required\"") == Some(true),
            own_time: Duration::from_secs(
                seconds
                    .filter(|_| trust_hints)
                    .unwrap_or(0)
                    .min(MAX_OWN_SECONDS),
            ),
            mirrors: match modern {
                true => Mirrors::of_schema(schema.text())?,
                false => Mirrors::default(),
            },
        })))
    }

    /// The `timeout` and the job's `wait` that its catalog gives it.
    pub(super) fn own_time(&self) -> Duration {
        self.0.own_time
    }

    /// The name by which it is called.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The server's description, which is untrusted text.
    pub fn description(&self) -> Option<&str> {
        self.0.description.as_deref()
    }

    /// The JSON Schema of its arguments.
    pub fn input_schema(&self) -> &JsonText {
        &self.0.input_schema
    }

    /// The whole definition, as listed.
    pub fn definition(&self) -> &JsonText {
        &self.0.definition
    }

    /// Whether it is known to change nothing.
    pub fn is_read_only(&self) -> bool {
        self.0.read_only
    }

    /// Whether it may lose data. As in MCP, a write may unless it says otherwise.
    pub fn is_destructive(&self) -> bool {
        self.0.destructive
    }

    /// Whether it takes the argument `operation_key`, under which a repeat has no second effect.
    pub fn takes_operation_key(&self) -> bool {
        self.0.takes_key
    }

    /// Whether its catalog wants a person to approve each call. Obtaining that is the caller's job.
    pub fn needs_approval(&self) -> bool {
        self.0.needs_approval
    }

    pub(super) fn is_idempotent(&self) -> bool {
        self.0.idempotent
    }

    pub(super) fn mirrors(&self) -> &Mirrors {
        &self.0.mirrors
    }
}

impl Serialize for Tool {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.definition.serialize(serializer)
    }
}

impl fmt::Debug for Tool {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Tool")
            .field("name", &self.0.name)
            .finish_non_exhaustive()
    }
}
