//! `notifications/progress`, for a call that has a `progressToken`.

use std::time::Duration;

use toolroute_model::json::{Json, JsonType, ObjectWriter, quote};

use crate::Progress;

/// The least time between two notifications.
pub(crate) const PROGRESS_PAUSE: Duration = Duration::from_millis(200);

/// Each notification repeats the token.
const MAX_TOKEN_BYTES: usize = 1024;

#[derive(Clone)]
pub(crate) struct ProgressRequest {
    /// As JSON text.
    token: String,
    pub reports: Progress,
}

impl ProgressRequest {
    pub fn new(token: Json<'_>) -> Option<Self> {
        let is_valid = matches!(token.json_type(), JsonType::String | JsonType::Number);
        (is_valid && token.text().len() <= MAX_TOKEN_BYTES).then(|| Self {
            token: token.text().to_owned(),
            reports: Progress::wanted(),
        })
    }

    /// The message for the latest report, unless that has been sent.
    pub fn next_notification(&self) -> Option<String> {
        let (update, mut params) = (self.reports.take_update()?, ObjectWriter::default());
        params.member("progressToken", &self.token);
        params.member("progress", &update.done.to_string());
        (update.total.iter()).for_each(|total| params.member("total", &total.to_string()));
        (update.message.iter()).for_each(|message| params.member("message", &quote(message)));
        let params = params.finish();
        Some(format!(
            r#"{{"jsonrpc":"2.0","method":"notifications/progress","params":{params}}}"#
        ))
    }
}
