//! What a call's `_meta` says about its purpose and its trace.

use axum::http::{HeaderMap, HeaderValue};
use toolroute_model::json::{Json, JsonType};

use super::error::RpcError;
use super::request::Meta;
use super::rpc_codes::INVALID_PARAMS;
use crate::CallContext;

/// The longest `task`, `purpose` or `authorization` of a stated context.
const MAX_CONTEXT_BYTES: usize = 4096;

/// W3C lets a system drop a longer `tracestate`.
const MAX_TRACE_BYTES: usize = 512;

impl Meta<'_> {
    pub fn call_context(&self) -> Result<CallContext, RpcError> {
        let mut context = CallContext::default();
        let Some(stated) = self.context.filter(|json| !json.is_null()) else {
            return Ok(context);
        };
        let malformed = || {
            let message = format!(
                "`toolroute/context` is an object whose `task`, `purpose` and `authorization` have at most {MAX_CONTEXT_BYTES} bytes each."
            );
            RpcError::new(INVALID_PARAMS, message)
        };
        if stated.json_type() != JsonType::Object {
            return Err(malformed());
        }
        for (key, value) in stated.members().filter(|(_, value)| !value.is_null()) {
            let text = value.as_str().unwrap_or(value.text().into());
            context = match key.as_str().as_deref() {
                _ if text.len() > MAX_CONTEXT_BYTES => return Err(malformed()),
                Some("task") => context.with_task(text),
                Some("purpose") => context.with_purpose(text),
                Some("authorization") => context.with_authorization(text),
                _ => context,
            };
        }
        Ok(context)
    }

    /// Puts the call's own trace context in place of the HTTP request's. A malformed one is ignored, as W3C asks.
    pub fn continue_trace(&self, headers: &mut HeaderMap) {
        let header = |member: Json<'_>| {
            let text = member
                .as_str()
                .filter(|text| text.len() <= MAX_TRACE_BYTES)?;
            HeaderValue::from_str(&text).ok()
        };
        let Some(parent) = self.traceparent.and_then(header) else {
            return;
        };
        if !is_traceparent(parent.as_bytes()) {
            return;
        }
        headers.insert("traceparent", parent);
        match self.tracestate.and_then(header) {
            Some(state) => headers.insert("tracestate", state),
            None => headers.remove("tracestate"),
        };
    }
}

fn is_traceparent(text: &[u8]) -> bool {
    let mut fields = text.split(|&byte| byte == b'-');
    [2, 32, 16, 2].into_iter().all(|length| {
        fields
            .next()
            .is_some_and(|field| field.len() == length && field.iter().all(u8::is_ascii_hexdigit))
    })
}
