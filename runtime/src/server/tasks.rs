//! `tasks/get`, `tasks/update` and `tasks/cancel`. Each is the asker's own call of the job's status.

use axum::http::StatusCode;
use serde_json::json;
use toolroute_model::json::Json;

use super::endpoint::Reply;
use crate::call::job::{Status, ask_about};
use crate::call::{Identity, Origin};
use crate::protocol::error::RpcError;
use crate::protocol::request::Params;
use crate::protocol::response::{RpcResponse, RpcResult};
use crate::protocol::revision::Revision;
use crate::protocol::rpc_codes::{INVALID_PARAMS, MISSING_CAPABILITY};
use crate::protocol::task::{EXTENSION, TaskId, is_declared};
use crate::{CallContext, Channel, Tools};

pub(super) struct TaskRequest {
    id: String,
    revision: Revision,
    task: TaskId,
    /// A job takes no input, and only its API can stop it. So the other two methods change nothing.
    wants_state: bool,
}

/// The same for a task that never was, and for another tenant's.
fn unknown() -> RpcError {
    RpcError::new(INVALID_PARAMS, "There is no such task.")
}

impl TaskRequest {
    pub fn read(
        id: &str,
        revision: Revision,
        method: &str,
        params: &Params<'_>,
    ) -> Result<Self, RpcError> {
        if !is_declared(params.meta.client_capabilities) {
            let mut error = RpcError::new(
                MISSING_CAPABILITY,
                format!("Declare the extension `{EXTENSION}`."),
            );
            error.data =
                Some(json!({ "requiredCapabilities": { "extensions": { EXTENSION: {} } } }).into());
            return Err(error.with_status(StatusCode::BAD_REQUEST));
        }
        let task = (params.task_id.and_then(Json::as_str)).and_then(|text| TaskId::parse(&text));
        Ok(Self {
            id: id.to_owned(),
            revision,
            task: task.ok_or_else(unknown)?,
            wants_state: method == "tasks/get",
        })
    }

    /// `identity` must be authenticated.
    pub async fn answer(self, tools: &Tools, identity: &Identity) -> Reply {
        let origin = Origin::of(tools, identity, Channel::Mcp, &CallContext::default());
        let (retry_after, result) = match ask_about(origin, &self.task.task).await {
            Status::Denied(Some(refusal)) => return Reply::Refused(refusal),
            Status::Denied(None) | Status::NotFound => {
                return Reply::One(RpcResponse::error(Some(&self.id), unknown()));
            }
            Status::Unreadable(retry_after) => (retry_after, None),
            Status::Running(status) => (status.retry_after, None),
            Status::Ended(result) => (None, Some(Box::new(result))),
        };
        let result = match self.wants_state {
            true => RpcResult::Task {
                id: self.task.into(),
                is_new: false,
                retry_after,
                result,
            },
            false => RpcResult::Ping,
        };
        Reply::One(RpcResponse {
            id: Some(self.id),
            payload: Ok((self.revision, result)),
        })
    }
}
