//! Calls that wait for a person, on a server that enforces approval.

use std::time::Duration;

use tokio::time::Instant;

use super::action::Action;
use super::error::Error;
use super::handle::Client;
use crate::report::Report;

const PAUSE: Duration = Duration::from_secs(2);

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
