//! Decides the outcome.
//!
//! A report starts as the answer that establishes nothing: uncertain for a
//! write, failed for a read. Each layer may then move it, on evidence. Only
//! `read_result` can reach `Completed`, and an edit must keep it so.

use std::time::Duration;

use axum::http::StatusCode;
use serde_json::value::RawValue;

use super::after_handler::{lacks_structured_content, may_follow_handler, reports_invalid_result};
use super::answer::{Answer, Delivery, Fault, Sent};
use super::content::Content;
use super::facts::{Facts, Stage, identifier, violations};
use super::handle::Report;
use super::protocol_error::ProtocolError;
use super::result::ReceivedResult;
use crate::Outcome;
use crate::codes::{OPERATION_FAILED, OPERATION_IN_PROGRESS, OPERATION_UNCERTAIN, error_code};
use crate::outcome::is_refusal;
use crate::protocol::client::incoming::{Message, Response};
use crate::protocol::client::results::Stated;
use crate::protocol::rpc_codes::{
    HEADER_MISMATCH, INVALID_PARAMS, INVALID_REQUEST, METHOD_NOT_FOUND, PARSE_ERROR,
    UNSUPPORTED_VERSION, VISIT_REQUIRED,
};

/// Codes by which a tool says that it does not know what happened.
const INDEFINITE: [&str; 3] = [OPERATION_FAILED, OPERATION_IN_PROGRESS, OPERATION_UNCERTAIN];

/// Reads the answer to a `tools/call`. It does no I/O, and any bytes give a report.
pub fn decode(sent: Sent, answer: Answer<'_>) -> Report {
    let mut facts = Facts::unestablished(sent, &answer);
    match answer.delivery {
        Delivery::NotSent(fault) => {
            facts.outcome = Outcome::Rejected;
            facts.stage = Stage::Connection;
            facts.fault = Some(fault);
        }
        Delivery::Lost(fault) => facts.fault = Some(fault),
        Delivery::Body(body) => facts.read_body(body),
    }
    // A 401, 403 or 429 from the endpoint means that nothing ran, unless the tool says otherwise.
    if facts.stage != Stage::Operation && facts.http_status.is_some_and(is_refusal) {
        facts.outcome = Outcome::Rejected;
        facts.stage = Stage::Http;
    }
    Report(Box::new(facts))
}

impl Facts {
    fn http_code(&self) -> u16 {
        self.http_status.map_or(0, |status| status.as_u16())
    }

    fn read_body(&mut self, body: &[u8]) {
        let class = self.http_code() / 100;
        match class {
            2 => self.stage = Stage::Protocol,
            3 => return self.fault = Some(Fault::Redirect),
            _ => {}
        }
        let Some(message) = Message::parse(body) else {
            // An API's own refusal, or a proxy's page.
            self.fault = (class == 2).then_some(Fault::Malformed);
            if !body.is_empty() {
                let text = String::from_utf8_lossy(body).into_owned();
                self.output.content.push(Content::from_text(text));
            }
            if class != 2 {
                self.read_error_body();
            }
            return;
        };
        match message.response_to(self.sent.id, class == 4) {
            Ok(Response::Error(error)) => self.read_protocol_error(ProtocolError::new(error)),
            Ok(Response::Result(result)) => self.fault = self.read_result(result).err(),
            Err(reason) => self.fault = Some(reason.into()),
        }
    }

    fn read_protocol_error(&mut self, error: ProtocolError) {
        // Beside a 5xx, no code shows that nothing ran.
        let class = self.http_code() / 100;
        if matches!(class, 2 | 4) {
            self.stage = Stage::Protocol;
            let nothing_ran = match error.code() {
                PARSE_ERROR | METHOD_NOT_FOUND => true,
                INVALID_REQUEST => !lacks_structured_content(error.message()),
                INVALID_PARAMS => !may_follow_handler(&error),
                // A server's own come with a 400. With a 200, a handler is relaying another server's.
                HEADER_MISMATCH | UNSUPPORTED_VERSION => class == 4,
                // The SDKs raise this inside a handler, so a write may have begun.
                VISIT_REQUIRED => self.sent.outcome_without_evidence() != Outcome::Uncertain,
                _ => false,
            };
            if nothing_ran {
                self.outcome = Outcome::Rejected;
            }
        }
        if let Some(data) = error.data() {
            self.code = error_code(data.as_str().as_bytes());
            self.violations = violations(data);
        }
        self.protocol_error = Some(error);
    }

    fn read_result(&mut self, result: &RawValue) -> Result<(), Fault> {
        let mut result = ReceivedResult::parse(result)?;
        let delivered = self.http_code() / 100 == 2;
        let is_from_toolroute = result.stated.is_some();
        let outcome = match result.stated.take() {
            Some(stated) if stated.outcome != Outcome::Completed => {
                let outcome = self.adopt(stated);
                self.stage = Stage::Operation;
                self.outcome = outcome;
                outcome
            }
            _ if !delivered => return Err(Fault::Malformed),
            Some(stated) => {
                let bad_status = stated.status.is_some_and(|status| status / 100 != 2);
                if result.is_error || bad_status {
                    return Err(Fault::Malformed);
                }
                self.adopt(stated)
            }
            None if result.is_error => Outcome::Failed,
            None => Outcome::Completed,
        };

        self.output = result.output().ok_or(Fault::Malformed)?;
        if is_from_toolroute {
            self.output.separate_note();
        }
        if outcome != Outcome::Completed {
            self.read_error_body();
        }
        let indefinite = (self.code.as_deref()).is_some_and(|code| INDEFINITE.contains(&code))
            || self.output.text().is_some_and(reports_invalid_result);
        if outcome == Outcome::Completed || self.stage != Stage::Operation && !indefinite {
            self.outcome = outcome;
        }
        self.stage = Stage::Operation;
        Ok(())
    }

    /// Takes the server's own account, and gives the outcome that it states.
    fn adopt(&mut self, stated: Stated) -> Outcome {
        self.status = (stated.status).and_then(|status| StatusCode::from_u16(status).ok());
        self.code = stated.code.as_deref().and_then(identifier);
        let request_id = stated.request_id.as_deref().and_then(identifier);
        self.request_id = request_id.or(self.request_id.take());
        self.retry_after = (stated.retry_after.map(Duration::from_secs)).or(self.retry_after);
        self.replayed = stated.replayed.unwrap_or(false);
        stated.outcome
    }
}
