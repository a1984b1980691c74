//! The results that a client reads. Each has only the members that the client uses.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::incoming::object;
use crate::Outcome;

/// The result of `server/discover`, or the data of an error about the revision.
#[derive(Deserialize)]
pub(crate) struct Versions {
    #[serde(alias = "supportedVersions")]
    pub supported: Vec<String>,
}

/// The result of `initialize`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Initialized {
    pub protocol_version: String,
}

/// The result of `tools/list`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ToolsPage<'a> {
    #[serde(borrow)]
    pub tools: Vec<&'a RawValue>,
    pub next_cursor: Option<String>,
    /// For how many milliseconds the list may be trusted.
    pub ttl_ms: Option<f64>,
}

/// The state to send a call again with, if `result` asks for that and for no input.
pub(crate) fn continuation(result: &RawValue) -> Option<String> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct InputRequired {
        result_type: String,
        request_state: String,
        input_requests: Option<std::collections::BTreeMap<String, IgnoredAny>>,
    }

    let result: InputRequired = object(result.get())?;
    let asks_nothing = result.input_requests.is_none_or(|asked| asked.is_empty());
    (result.result_type == "input_required" && asks_nothing).then_some(result.request_state)
}

/// The result of `tools/call`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct CallResult<'a> {
    pub result_type: Option<String>,
    pub is_error: Option<bool>,
    #[serde(borrow)]
    pub content: Option<&'a RawValue>,
    pub structured_content: Option<&'a RawValue>,
    #[serde(rename = "_meta")]
    pub meta: Option<&'a RawValue>,
}

/// The `_meta` of a call's result.
#[derive(Deserialize)]
pub(crate) struct CallMeta<'a> {
    #[serde(borrow, rename = "toolroute/result")]
    pub stated: Option<&'a RawValue>,
}

/// `_meta["toolroute/result"]`: how a toolroute server says that the call ended.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Stated {
    pub outcome: Outcome,
    pub status: Option<u16>,
    pub code: Option<String>,
    pub request_id: Option<String>,
    pub retry_after: Option<u64>,
    pub replayed: Option<bool>,
}
