//! Calls that wait for a person, on a server that enforces approval.

use std::time::Duration;

use serde::Deserialize;
use tokio::time::Instant;

use super::action::Action;
use super::error::Error;
use super::handle::Client;
use crate::codes::APPROVAL_REQUIRED;
use crate::report::{Content, Report, Verdict};

const PAUSE: Duration = Duration::from_secs(2);

#[derive(Deserialize)]
struct Waiting {
    approval_url: String,
}

impl Report {
    /// The page on which a person can approve this call, if it waits for one.
    ///
    /// The address is the server's word. Show it to the user, and do not open it unasked.
    pub fn approval_url(&self) -> Option<String> {
        let Verdict::Rejected([Content::Json(body), ..]) = self.verdict() else {
            return None;
        };
        let url = body.parse::<Waiting>().ok()?.approval_url;
        let is_address = (url.starts_with("https://") || url.starts_with("http://"))
            && url.bytes().all(|byte| byte.is_ascii_graphic());
        (is_address && self.code() == Some(APPROVAL_REQUIRED)).then_some(url)
    }
}

impl Client {
    /// As [`send`](Self::send), but if the call needs approval, this gives the page's address to
    /// `show` and repeats the call every two seconds, for up to `wait`.
    ///
    /// It repeats only a call that the server rejected for want of approval. The report is the last attempt's.
    ///
    /// # Errors
    ///
    /// As [`send`](Self::send).
    pub async fn send_and_wait(
        &self,
        action: &mut Action,
        wait: Duration,
        mut show: impl FnMut(&str),
    ) -> Result<Report, Error> {
        let (started, mut shown) = (Instant::now(), None);
        loop {
            let report = self.send(action).await?;
            let left = wait.saturating_sub(started.elapsed());
            let Some(url) = report.approval_url() else {
                return Ok(report);
            };
            if shown.as_ref() != Some(&url) {
                show(shown.insert(url).as_str());
            }
            if left.is_zero() {
                return Ok(report);
            }
            tokio::time::sleep(PAUSE.min(left)).await;
        }
    }
}
