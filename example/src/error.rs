//! The API's errors, each with a stable code.

use std::fmt;

use axum::Json;
use axum::extract::rejection::JsonRejection;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::json;
use toolroute::Outcome;

pub type Result<T> = std::result::Result<T, Error>;

/// Why a request was not served.
#[derive(Debug)]
pub enum Error {
    /// The request was refused before anything changed.
    Refused {
        /// The HTTP status.
        status: StatusCode,
        /// What a client acts on.
        code: &'static str,
        /// What a person reads.
        message: String,
    },
    /// The database failed, perhaps after a commit.
    Database(sqlx::Error),
    /// The ledger could not be read or changed.
    Ledger(toolroute_ledger::Error),
}

impl Error {
    pub(crate) fn refused(
        status: StatusCode,
        code: &'static str,
        message: impl Into<String>,
    ) -> Self {
        Self::Refused {
            status,
            code,
            message: message.into(),
        }
    }

    pub(crate) fn unauthorized() -> Self {
        Self::refused(
            StatusCode::UNAUTHORIZED,
            "unauthorized",
            "Send a valid credential as `Authorization: Bearer …`.",
        )
    }

    /// Also for another tenant's resource, so that no one learns that it exists.
    pub(crate) fn not_found(resource: &str) -> Self {
        Self::refused(
            StatusCode::NOT_FOUND,
            "not_found",
            format!("There is no such {resource}."),
        )
    }

    pub(crate) fn missing_permission(message: impl Into<String>) -> Self {
        Self::refused(StatusCode::FORBIDDEN, "missing_permission", message)
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::refused(StatusCode::BAD_REQUEST, "invalid_arguments", message)
    }
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        match error
            .as_database_error()
            .and_then(|error| error.code())
            .as_deref()
        {
            // PostgreSQL's `character_not_in_repertoire`.
            Some("22021") => Self::invalid("Text cannot hold the character U+0000."),
            _ => Self::Database(error),
        }
    }
}

impl From<toolroute_ledger::Error> for Error {
    fn from(error: toolroute_ledger::Error) -> Self {
        Self::Ledger(error)
    }
}

impl From<JsonRejection> for Error {
    fn from(rejection: JsonRejection) -> Self {
        Self::invalid(rejection.body_text())
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        match self {
            Self::Refused {
                status,
                code,
                message,
            } => {
                let challenge = (status == StatusCode::UNAUTHORIZED)
                    .then_some([(header::WWW_AUTHENTICATE, "Bearer")]);
                (
                    status,
                    challenge,
                    Outcome::Rejected,
                    Json(json!({ "code": code, "message": message })),
                )
                    .into_response()
            }
            error @ (Self::Database(_) | Self::Ledger(_)) => {
                tracing::error!(%error, "a query failed");
                let body = json!({ "code": "operation_failed", "message": "The server could not finish the request." });
                (StatusCode::INTERNAL_SERVER_ERROR, Json(body)).into_response()
            }
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused { message, .. } => formatter.write_str(message),
            Self::Database(error) => error.fmt(formatter),
            Self::Ledger(error) => error.fmt(formatter),
        }
    }
}

impl std::error::Error for Error {}
