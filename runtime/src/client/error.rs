//! Why the client sent no call.

use std::borrow::Cow;
use std::fmt;

use crate::report::Report;

/// Why no call was sent. What happens to a call that is sent is in its [`Report`].
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    message: Cow<'static, str>,
    report: Option<Report>,
}

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The URL, the credential or a certificate cannot be used.
    Configuration,
    /// The credential would travel unencrypted.
    PlainHttp,
    /// The server could not be asked for its tools; see [`Error::report`].
    Connection,
    /// The arguments are not a JSON object, or nest too deeply.
    Arguments,
    /// The action is uncertain, and this could cause a second effect.
    Uncertain,
    /// The action's outcome does not allow this.
    WrongOutcome,
    /// A correction changed the action's effect, and nobody has reviewed it.
    NeedsReview,
}

impl Error {
    pub(super) fn new(kind: ErrorKind, message: impl Into<Cow<'static, str>>) -> Self {
        Self {
            kind,
            message: message.into(),
            report: None,
        }
    }

    pub(super) fn connection(report: Report) -> Self {
        Self {
            kind: ErrorKind::Connection,
            message: report.to_string().into(),
            report: Some(report),
        }
    }

    /// The kind, to `match` on.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The report of the request that failed, for [`ErrorKind::Connection`].
    pub fn report(&self) -> Option<&Report> {
        self.report.as_ref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
