//! The mailroom's side of the ledger: who calls, what they may repeat, and what became of a call.

use axum::extract::{Path, State};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use sqlx::AnyPool;
use toolroute::Input;
use toolroute_ledger::audit::OperationRecord;
use toolroute_ledger::{Call, Caller, Finding, Inquiry, LedgerLayer};

use crate::auth::{Key, Permission};
use crate::catalog::{self, Scope};
use crate::error::{Error, Result};
use crate::{AppState, InboxId, connections, inboxes, send, sends, settled_mail};

/// The ledger's layer. It must lie inside `auth::require_key`, whose key it reads.
pub fn layer(state: &AppState) -> LedgerLayer {
    let (for_checks, public_url) = (state.clone(), state.public_url.clone());
    state
        .ledger
        .layer(catalog::OPERATIONS, identify, move |call| {
            authorize(for_checks.clone(), call)
        })
        .record_all_writes(true)
        .local_effects(["send_message"])
        .enforce_approval(move |action| format!("{public_url}/console/actions/{}", action.id()))
}

/// All API keys of one scope share their operation keys, so a retry may use a rotated one.
pub fn caller(key: &Key) -> Caller {
    let principal = match &key.scope {
        Scope::Workspace => "workspace".to_owned(),
        Scope::Project { project_id } => format!("project:{project_id}"),
        Scope::Inbox {
            project_id,
            inbox_id,
        } => format!("inbox:{project_id}:{inbox_id}"),
    };
    Caller::new(&key.workspace_id, principal)
        .with_credential_id(&key.id)
        .exempt_from_approval(!key.enforce_approval)
}

async fn identify(request: Parts) -> Result<Caller> {
    request
        .extensions
        .get()
        .map(caller)
        .ok_or_else(Error::unauthorized)
}

async fn authorize(state: AppState, call: Call) -> std::result::Result<(), Response> {
    // The router checks the scope after the ledger, and a key that it will refuse must raise no action.
    let catalog::InScope = call.extract(&state).await?;
    let Extension(key): Extension<Key> = call.extract(&state).await?;
    let checked = match call.operation().name() {
        "send_message" => {
            let Path(inbox_id): Path<InboxId> = call.extract(&state).await?;
            send::authorize(&state, &key, &inbox_id).await.map(drop)
        }
        "run_app_tool" => {
            let Path(id): Path<String> = call.extract(&state).await?;
            connections::authorize(&state, &key, &id).await.map(drop)
        }
        "delete_inbox" => {
            let Path(id): Path<InboxId> = call.extract(&state).await?;
            inboxes::authorize_deletion(&state, &key, &id).await
        }
        // A new operation with a key or with approval is refused until its check is added here.
        name => Err(Error::missing_permission(format!(
            "No key may call {name}."
        ))),
    };
    checked.map_err(IntoResponse::into_response)
}

pub async fn reconcile(database: AnyPool, inquiry: Inquiry) -> Finding {
    let found = match inquiry.name() {
        "send_message" => sends::reconcile(&database, &inquiry).await,
        _ => Ok(Finding::unknown()),
    };
    found.unwrap_or_else(|error| {
        tracing::error!(%error, "an operation could not be reconciled");
        Finding::unknown().note("The database could not be read.")
    })
}

/// Records an operator's decision on an uncertain operation, and makes the stored mail agree with it.
///
/// `effect` is the provider's id for what happened, or `None` if nothing did.
pub async fn decide(
    state: &AppState,
    workspace_id: &str,
    id: &str,
    operator: &str,
    effect: Option<&str>,
    note: &str,
) -> Result<toolroute_ledger::State> {
    let finding = match (effect, sends::message_of(&state.database, id).await?) {
        (None, _) => Finding::did_not_happen(),
        (Some(effect), None) => Finding::happened(effect),
        (Some(effect), Some(message_id)) => {
            Finding::happened(effect).response(sends::accepted(id, &message_id))
        }
    };
    let settled = state
        .ledger
        .decide(workspace_id, id, operator, finding.note(note))
        .await?;
    settled_mail::tidy(state, workspace_id, id).await?;
    Ok(settled)
}

#[toolroute::handler(get_operation)]
async fn get(
    State(state): State<AppState>,
    Extension(key): Extension<Key>,
    Input(wanted): Input<catalog::GetOperation>,
) -> Result<Json<OperationRecord>> {
    let caller = caller(&key);
    let audit = state.ledger.audit(caller.tenant());
    let record = audit
        .operation_by_key(caller.principal(), &wanted.key)
        .await?;
    // The record holds responses, so reading it needs the same permissions as replaying its attempts.
    let permission = |name: &str| match name {
        "run_app_tool" => Permission::RunAppTools,
        _ => Permission::SendMessages,
    };
    let Some(record) = record else {
        (key.require(Permission::SendMessages)).or(key.require(Permission::RunAppTools))?;
        return Err(Error::not_found("operation"));
    };
    key.require(permission(&record.summary.name))?;
    for attempt in &record.attempts {
        key.require(permission(&attempt.name))?;
    }
    Ok(Json(record))
}
