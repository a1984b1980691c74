//! The Tasks extension. A task's id holds all that is needed to ask about its job, so no server keeps one.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use toolroute_model::job::MAX_STATUS_ARGUMENT_BYTES;
use toolroute_model::json::{Json, quote};

use super::writer::Writer;
use crate::call::result::note::Task;
use crate::random::uuid;

pub(crate) const EXTENSION: &str = "io.modelcontextprotocol/tasks";

const POLL_SECONDS: u64 = 2;
const MAX_ID_BYTES: usize = 2 * MAX_STATUS_ARGUMENT_BYTES;

pub(crate) fn is_declared(capabilities: Option<Json<'_>>) -> bool {
    capabilities
        .and_then(|json| json.get("extensions")?.get(EXTENSION))
        .is_some()
}

pub(crate) struct TaskId {
    text: String,
    created: SystemTime,
    pub task: Task,
}

impl TaskId {
    /// `None` if the system has no randomness, or the arguments are too long for a header.
    pub fn new(task: Task) -> Option<Self> {
        let created = SystemTime::now().duration_since(UNIX_EPOCH).ok()?.as_secs();
        let parts = format!(
            "[{},{},{created},{}]",
            quote(&task.tool),
            task.arguments,
            quote(&uuid().ok()?)
        );
        Self::parse(&BASE64_URL_SAFE_NO_PAD.encode(parts))
    }

    /// Anyone can write an id. It grants nothing, since each question is the asker's own call of the status.
    pub fn parse(text: &str) -> Option<Self> {
        let bytes = BASE64_URL_SAFE_NO_PAD
            .decode(Some(text).filter(|text| text.len() <= MAX_ID_BYTES)?)
            .ok()?;
        let mut parts = Json::parse_bytes(&bytes).ok()?.items();
        let task = Task {
            tool: parts.next()?.as_str()?.into_owned(),
            arguments: parts.next()?.text().to_owned(),
        };
        let created =
            UNIX_EPOCH.checked_add(Duration::from_secs(parts.next()?.text().parse().ok()?))?;
        Some(Self {
            text: text.to_owned(),
            created: created.min(SystemTime::now()),
            task,
        })
    }

    /// The members that every message about a task has.
    pub fn write(&self, status: &'static str, retry_after: Option<u64>, writer: &mut Writer) {
        writer.key("taskId").value(&self.text);
        writer.key("status").word(status);
        writer.key("createdAt").value(timestamp(self.created));
        writer
            .key("lastUpdatedAt")
            .value(timestamp(SystemTime::now()));
        // It lasts as long as the API remembers the job.
        writer.key("ttlMs").json("null");
        writer
            .key("pollIntervalMs")
            .value(retry_after.unwrap_or(0).clamp(POLL_SECONDS, 86_400) * 1000);
    }
}

/// RFC 3339, from the pieces of an HTTP date such as `Sun, 06 Nov 1994 08:49:37 GMT`.
fn timestamp(time: SystemTime) -> String {
    let date = httpdate::fmt_http_date(time);
    let month = "JanFebMarAprMayJunJulAugSepOctNovDec"
        .find(&date[8..11])
        .unwrap_or(0)
        / 3
        + 1;
    format!(
        "{}-{month:02}-{}T{}Z",
        &date[12..16],
        &date[5..7],
        &date[17..25]
    )
}
