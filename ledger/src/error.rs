//! Why the ledger could not do what it was asked.

use std::borrow::Cow;
use std::fmt;

/// An error of the ledger. It never shows a server's URL or a payload.
///
/// `Debug` shows it as `Display` does, so an error from `main` reads well.
pub struct Error {
    kind: ErrorKind,
    message: Cow<'static, str>,
    /// Another transaction was in the way, so the same work may succeed in a new one.
    pub(crate) is_contended: bool,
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
            is_contended: false,
        }
    }

    pub(crate) fn contended() -> Self {
        Self {
            is_contended: true,
            ..Self::new(
                ErrorKind::Conflict,
                "another call has just changed the record",
            )
        }
    }

    pub(crate) fn damaged() -> Self {
        Self::new(ErrorKind::Database, "a record in the ledger is damaged")
    }

    pub(crate) fn no_such(record: &str) -> Self {
        Self::new(ErrorKind::NotFound, format!("there is no such {record}"))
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
        let code = error.as_database_error().and_then(|error| error.code());
        Self {
            // PostgreSQL gave up waiting for a lock.
            is_contended: code.is_some_and(|code| code == "55P03"),
            ..Self::new(
                ErrorKind::Database,
                format!("the ledger's database failed: {error}"),
            )
        }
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
