//! How far a slow call has come.

use std::convert::Infallible;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::extract::FromRequestParts;
use axum::http::request::Parts;

const MAX_MESSAGE_BYTES: usize = 1000;

/// An extractor through which a slow handler tells an MCP client how far it has come.
///
/// It does nothing over REST, or if the client has not asked for progress. Report as often as you
/// like: the client is sent the latest report a few times a second, once the call has taken two seconds.
///
/// ```
/// use toolroute::Progress;
///
/// # async fn scan(_: u64) {}
/// async fn rescan(progress: Progress) {
///     for folder in 1..=40 {
///         scan(folder).await;
///         progress.report(folder, 40);
///     }
/// }
/// ```
#[derive(Clone, Default)]
pub struct Progress(Option<Arc<Mutex<Latest>>>);

#[derive(Default)]
struct Latest {
    done: Option<u64>,
    unsent: Option<Update>,
}

pub(crate) struct Update {
    pub done: u64,
    pub total: Option<u64>,
    pub message: Option<String>,
}

impl Progress {
    /// Says that `done` steps are done, of `total` or of `None`. It is ignored unless `done` has risen.
    pub fn report(&self, done: u64, total: impl Into<Option<u64>>) {
        self.report_with_message(done, total, "");
    }

    /// The same, with a few words for the user. They pass by `output` and `redact`.
    pub fn report_with_message(&self, done: u64, total: impl Into<Option<u64>>, message: &str) {
        let Some(mut latest) = self.latest().filter(|latest| latest.done < Some(done)) else {
            return;
        };
        let message = &message[..message.floor_char_boundary(MAX_MESSAGE_BYTES)];
        latest.done = Some(done);
        latest.unsent = Some(Update {
            done,
            total: total.into(),
            message: (!message.is_empty()).then(|| message.to_owned()),
        });
    }

    /// For a client that has asked for progress.
    pub(crate) fn wanted() -> Self {
        Self(Some(Arc::default()))
    }

    /// Reports one more step of an unknown number.
    pub(super) fn advance(&self, message: &str) {
        let done = self.latest().and_then(|latest| latest.done).unwrap_or(0);
        self.report_with_message(done.saturating_add(1), None, message);
    }

    pub(crate) fn take_update(&self) -> Option<Update> {
        self.latest()?.unsent.take()
    }

    fn latest(&self) -> Option<MutexGuard<'_, Latest>> {
        Some(
            self.0
                .as_ref()?
                .lock()
                .unwrap_or_else(PoisonError::into_inner),
        )
    }
}

impl crate::handlers::ReadsLike for Progress {
    type Extractor = ();
}

impl<S: Sync> FromRequestParts<S> for Progress {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Infallible> {
        Ok(parts.extensions.get().cloned().unwrap_or_default())
    }
}

impl fmt::Debug for Progress {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Progress").finish_non_exhaustive()
    }
}
