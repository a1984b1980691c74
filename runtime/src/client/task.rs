//! Asks about a task until it has ended.

use std::time::Duration;

use axum::http::HeaderMap;
use tokio::time::Instant;
use toolroute_model::json::Json;

use super::http::{Endpoint, ProgressUpdate};
use super::mirror;
use super::reply::Reply;
use super::session::Session;
use crate::protocol::client::incoming::Response;
use crate::protocol::client::outgoing::Request;
use crate::protocol::headers;
use crate::report::Fault;

/// The shortest, the usual and the longest pause between two questions, in milliseconds.
const PAUSES: [u64; 3] = [100, 1000, 60_000];

/// The id of the task that `reply` gives in place of a result, if it does.
pub(super) fn task_in(reply: &Reply) -> Option<String> {
    let task = result_of(reply).filter(|result| {
        result
            .get("resultType")
            .is_some_and(|kind| kind.is_text("task"))
    })?;
    Some(task.get("taskId")?.as_str()?.into_owned())
}

/// Gives the reply that the call would have had without a task. `reply` is the one that made the task.
pub(super) async fn follow(
    endpoint: &Endpoint,
    session: &Session,
    (tool, id): (&str, &str),
    mut reply: Reply,
) -> Reply {
    let (call_id, began, mut mirrored) = (reply.id, Instant::now(), HeaderMap::new());
    mirror::insert(&mut mirrored, headers::NAME, id);
    for questions in 1_u32.. {
        let task = result_of(&reply);
        let member = |name| task?.get(name);
        let ending = match member("status").and_then(Json::as_str).as_deref() {
            Some("completed") => member("result").map(|result| ("result", result)),
            Some("failed") => member("error").map(|error| ("error", error)),
            Some("input_required") => return Reply::lost(call_id, Fault::InputRequired),
            Some("working") => None,
            None if may_pass(&reply) => None,
            _ => break,
        };
        if let Some((name, json)) = ending {
            let body = format!(
                r#"{{"jsonrpc":"2.0","id":{call_id},"{name}":{}}}"#,
                json.text()
            );
            return Reply {
                id: call_id,
                body: Ok(body.into()),
                ..reply
            };
        }
        let message = member("statusMessage").and_then(Json::as_str);
        let pause = member("pollIntervalMs").and_then(|pause| pause.text().parse().ok());
        let pause = Duration::from_millis(pause.unwrap_or(PAUSES[1]).clamp(PAUSES[0], PAUSES[2]));
        if began.elapsed() + pause > endpoint.task_time {
            break;
        }
        endpoint.show(&ProgressUpdate {
            tool,
            done: questions.into(),
            total: None,
            message: message.as_deref(),
        });
        tokio::time::sleep(pause).await;
        reply = session
            .request(endpoint, Request::GetTask { id }, mirrored.clone())
            .await;
    }
    Reply::lost(call_id, Fault::UnfinishedTask)
}

/// A replica may be restarting, and the next question may reach another.
fn may_pass(reply: &Reply) -> bool {
    let is_busy = |status: axum::http::StatusCode| {
        status.is_server_error() || [408, 429].contains(&status.as_u16())
    };
    reply.body.is_err() || reply.status.is_some_and(is_busy)
}

fn result_of(reply: &Reply) -> Option<Json<'_>> {
    match reply.response()? {
        Response::Result(result) => Some(result.into()),
        Response::Error(_) => None,
    }
}
