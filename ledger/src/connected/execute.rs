//! Sends a checked call once.

use std::fmt;
use std::sync::Arc;

use axum::http::StatusCode;
use axum::response::Response;
use serde_json::{Value, json};
use toolroute::Outcome;
use toolroute_model::validate::MAX_VIOLATIONS;

use super::rejection::json_response;
use super::{AppTool, Connection, Pin, Provider, Rejection};
use crate::Attempt;

/// A call that has passed [`Apps::check`](super::Apps::check), and is ready to be sent with [`execute`](Self::execute).
#[must_use = "nothing is sent until `execute`"]
pub struct Checked {
    pub(super) provider: Arc<dyn Provider>,
    pub(super) connection: Connection,
    pub(super) pin: Pin,
    pub(super) tool: AppTool,
    pub(super) reviewed_description: Value,
    pub(super) arguments: Value,
}

pub(super) fn validate(schema: &Value, arguments: &Value) -> Result<(), Rejection> {
    // Offline, so that a `$ref` cannot make this server fetch a URL or read a file.
    let options = jsonschema::options().offline();
    let validator = (options.should_validate_formats(true).build(schema)).map_err(|_| {
        let message = "The tool's schema is not valid, or refers to another document.";
        Rejection::new(StatusCode::BAD_GATEWAY, "schema_unusable", message)
    })?;
    let violations: Vec<_> = (validator.iter_errors(arguments).take(MAX_VIOLATIONS))
        .map(|error| {
            let pointer = format!("/arguments{}", error.instance_path());
            json!({ "pointer": pointer, "message": error.masked().to_string() })
        })
        .collect();
    match violations.is_empty() {
        true => Ok(()),
        false => Err(Rejection::invalid(violations)),
    }
}

impl Checked {
    /// Sends the call, and answers `{operation_id, successful, data, log_id}`.
    ///
    /// Read `connection` afresh: the account may have been reconnected while the
    /// provider was asked. An unsuccessful call is a 502 `provider_failed`, and
    /// uncertain. The account and the reviewed description become the attempt's evidence.
    ///
    /// # Errors
    ///
    /// If the connection has changed, or the call could not be sent.
    pub async fn execute(
        self,
        connection: &Connection,
        attempt: &Attempt,
    ) -> Result<Response, Rejection> {
        self.pin.check_account(connection)?;
        if *connection != self.connection || connection.tenant != attempt.caller().tenant() {
            let cause = "This is not the caller's account that was checked.";
            return Err(Rejection::stale("connection_changed", cause));
        }
        let account = json!({
            "toolkit": connection.toolkit,
            "connection_id": connection.id,
            "connection_revision": connection.revision,
            "user": connection.user(),
        });
        attempt.add_evidence("account", &account);
        let reviewed = json!({
            "tool_slug": self.pin.tool_slug,
            "version": self.pin.version,
            "reviewed_at": self.pin.reviewed_at,
            "description": self.reviewed_description,
            "input_schema": self.tool.input_schema,
        });
        attempt.add_evidence("reviewed_tool", &reviewed);

        let id = attempt.operation_id();
        let execution = (self.provider)
            .execute(connection, &self.tool, &self.arguments, id)
            .await?;
        let mut body = json!({
            "operation_id": id,
            "successful": execution.successful,
            "data": execution.data,
            "log_id": execution.log_id,
        });
        if let Some(secret) = connection.credential() {
            hide(&mut body, secret);
        }
        if let Some(log_id) = body["log_id"].as_str() {
            attempt.set_reference(log_id);
        }
        if execution.successful {
            return Ok(json_response(StatusCode::OK, Outcome::Completed, &body));
        }
        body["code"] = "provider_failed".into();
        let status = StatusCode::BAD_GATEWAY;
        Ok(json_response(status, Outcome::Uncertain, &body))
    }
}

/// A shorter secret occurs in data by chance, and its masks would give it away.
const MIN_HIDDEN_BYTES: usize = 8;

/// A provider's error may quote the credential, which neither the caller nor the ledger may get.
fn hide(value: &mut Value, secret: &str) {
    match value {
        Value::String(text) if secret.len() >= MIN_HIDDEN_BYTES && text.contains(secret) => {
            *text = text.replace(secret, toolroute_model::mask::MASK);
        }
        Value::Array(items) => items.iter_mut().for_each(|item| hide(item, secret)),
        Value::Object(members) => members.values_mut().for_each(|item| hide(item, secret)),
        _ => {}
    }
}

impl fmt::Debug for Checked {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (formatter.debug_struct("Checked").field("pin", &self.pin)).finish_non_exhaustive()
    }
}
