//! Why a request gets an error page.

use std::borrow::Cow;

use axum::http::StatusCode;

use crate::{Error, ErrorKind};

pub(super) struct Problem {
    pub status: StatusCode,
    pub message: Cow<'static, str>,
}

impl Problem {
    pub(super) fn new(status: StatusCode, message: impl Into<Cow<'static, str>>) -> Self {
        let message = message.into();
        Self { status, message }
    }

    /// Another tenant's record gets this too, so that nobody learns that it exists.
    pub(super) fn not_found() -> Self {
        let message = "There is no such page or record in this account.";
        Self::new(StatusCode::NOT_FOUND, message)
    }

    pub(super) fn unreadable(field: &str, expected: &str) -> Self {
        let message = format!("The value of “{field}” must be {expected}.");
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    pub(super) fn internal(error: &dyn std::fmt::Display) -> Self {
        tracing::error!(%error, "a console request failed");
        let message = "The server could not finish the request. Try again in a moment.";
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, message)
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        match error.kind() {
            ErrorKind::NotFound => Self::not_found(),
            _ => Self::internal(&error),
        }
    }
}
