//! Decides the outcome.
//!
//! A report starts as the answer that establishes nothing: uncertain for a
//! write, failed for a read. Each layer may then move it, on evidence. Only
//! `read_result` can reach `Completed`, and an edit must keep it so.

use std::time::Duration;

use axum::http::{HeaderMap, StatusCode, header};
use serde_json::value::RawValue;
use toolroute_model::json::Json;

use super::answer::Delivery;
use super::envelope::{
    INVALID_PARAMS, INVALID_REQUEST, METHOD_NOT_FOUND, Message, PARSE_ERROR, Response,
};
use super::result::{Stated, ToolResult};
use super::{
    Answer, Content, Facts, Fault, JsonText, Output, ProtocolError, Report, Sent, Stage, Violation,
};
use crate::Outcome;

/// Codes by which a tool says that it does not know what happened.
const INDEFINITE: [&str; 3] = [
    "operation_failed",
    "operation_in_progress",
    "operation_uncertain",
];

/// Reads the answer to a `tools/call`. Pure, and total: any bytes give a report.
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
    // Only the operation's own statement outranks a refusal at the door.
    if facts.stage != Stage::Operation && matches!(facts.http_code(), 401 | 403 | 429) {
        facts.outcome = Outcome::Rejected;
        facts.stage = Stage::Http;
    }
    Report(Box::new(facts))
}

impl Facts {
    fn unestablished(sent: Sent, answer: &Answer<'_>) -> Self {
        let header = |name| answer.headers?.get(name)?.to_str().ok();
        Self {
            sent,
            outcome: if sent.read_only {
                Outcome::Failed
            } else {
                Outcome::Uncertain
            },
            stage: Stage::Http,
            fault: None,
            cause: answer.cause.map(str::to_owned),
            http_status: answer.status,
            protocol_error: None,
            status: None,
            code: None,
            request_id: header("x-request-id").and_then(identifier),
            retry_after: answer.headers.and_then(retry_after),
            replayed: false,
            violations: Vec::new(),
            output: Output {
                content: Vec::new(),
                structured: None,
            },
        }
    }

    pub(super) fn http_code(&self) -> u16 {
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
            Ok(Response::Error(error)) => self.read_protocol_error(error),
            Ok(Response::Result(result)) => self.fault = self.read_result(result).err(),
            Err(fault) => self.fault = Some(fault),
        }
    }

    fn read_protocol_error(&mut self, error: ProtocolError) {
        // Beside a 5xx, even these codes do not show that nothing ran.
        if matches!(self.http_code() / 100, 2 | 4) {
            self.stage = Stage::Protocol;
            if let PARSE_ERROR | INVALID_REQUEST | METHOD_NOT_FOUND | INVALID_PARAMS = error.code()
            {
                self.outcome = Outcome::Rejected;
            }
        }
        if let Some(data) = error.data() {
            self.code = code(data);
            self.violations = violations(data);
        }
        self.protocol_error = Some(error);
    }

    fn read_result(&mut self, result: &RawValue) -> Result<(), Fault> {
        let mut result = ToolResult::parse(result)?;
        let delivered = self.http_code() / 100 == 2;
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
        if outcome != Outcome::Completed {
            self.read_error_body();
        }
        let indefinite = (self.code.as_deref()).is_some_and(|code| INDEFINITE.contains(&code));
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

    fn read_error_body(&mut self) {
        for json in self.output.json_texts() {
            self.code = self.code.take().or_else(|| code(json));
            if self.violations.is_empty() {
                self.violations = violations(json);
            }
        }
    }
}

fn code(body: &JsonText) -> Option<String> {
    let body = Json::assume(body.as_str().trim_ascii());
    let of = |object: Json| identifier(&object.get("code")?.as_str()?);
    of(body).or_else(|| of(body.get("error")?))
}

fn violations(body: &JsonText) -> Vec<Violation> {
    let violation = |item: Json| {
        Some(Violation {
            pointer: item.get("pointer")?.as_str()?.into_owned(),
            message: item.get("message")?.as_str()?.into_owned(),
        })
    };
    let list = Json::assume(body.as_str().trim_ascii()).get("violations");
    list.into_iter()
        .flat_map(Json::items)
        .filter_map(violation)
        .collect()
}

/// Codes and ids reach logs, so prose does not count as one.
fn identifier(text: &str) -> Option<String> {
    let plain = (1..=128).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_graphic());
    plain.then(|| text.to_owned())
}

/// A date counts from the answer's own `Date`, so the decoder needs no clock.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = |name| headers.get(name)?.to_str().ok();
    let value = text(header::RETRY_AFTER)?;
    value.parse().ok().map(Duration::from_secs).or_else(|| {
        let then = httpdate::parse_http_date(value).ok()?;
        let now = httpdate::parse_http_date(text(header::DATE)?).ok()?;
        Some(then.duration_since(now).unwrap_or_default())
    })
}
