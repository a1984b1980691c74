//! Why the ledger could not do what it was asked.

use std::borrow::Cow;
use std::fmt;

/// An error of the ledger. It never shows a server's URL or a payload.
///
/// `Debug` shows it as `Display` does, so an error from `main` reads well.
pub struct Error {
    kind: ErrorKind,
    message: Cow<'static, str>,
}

/// What kind of [`Error`] it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The database could not be reached, read or written.
    Database,
    /// A setting or an argument is wrong.
    Invalid,
    /// The tenant has no such record.
    NotFound,
    /// The record's state does not allow it.
    Conflict,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<Cow<'static, str>>) -> Self {
        Self {
            kind,
            message: message.into(),
        }
    }

    pub(crate) fn damaged_operation() -> Self {
        Self::new(
            ErrorKind::Database,
            "an operation's record in the ledger is damaged",
        )
    }

    /// What kind of error it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

/// Keeps the message alone: PostgreSQL's details can quote a row.
#[doc(hidden)]
impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        Self::new(
            ErrorKind::Database,
            format!("the ledger's database failed: {error}"),
        )
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl std::error::Error for Error {}
