//! Actions: their proposals in the journal, and their texts as payloads.

use serde::{Deserialize, Serialize};
use sqlx::Row;
use toolroute::__private::codes::OPERATION_KEY_REUSED;
use toolroute::Operation;
use toolroute::agent::{Action, Event, EventKind, Principal, Proposal};

use super::database::{Database, Transaction, sql};
use super::events::{self, EventWord, time, to_column};
use crate::record::action::{Origin, StoredAction, key_digest_of, seal};
use crate::record::digest::is_identifier;
use crate::record::effect::KeyIds;
use crate::record::time::Timestamp;
use crate::{Error, ErrorKind};

/// Past this many events, requests that are turned down are no longer recorded.
const MAX_EVENTS_WITH_BLOCKS: usize = 200;

/// The texts of a proposal. It is stored as JSON, so fields may only be added.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Payload {
    /// JSON within a string, so that it is kept byte for byte.
    exact_arguments: Option<String>,
    request: Option<String>,
    operation_key: Option<String>,
    task: Option<String>,
    purpose: Option<String>,
    #[serde(skip_serializing_if = "KeyIds::is_empty")]
    key_ids: KeyIds,
}

pub(crate) async fn insert(
    transaction: &mut Transaction,
    action: &StoredAction,
    likeness: Option<&str>,
) -> Result<(), Error> {
    let (proposal, at) = (&action.proposal, to_column(action.proposal.at));
    let insert = sql(
        "INSERT INTO toolroute_actions
            (id, tenant, principal, name, subject_digest, ordinal, key_digest, needs_approval, replaces, created_at, scope, expires_at)
         VALUES ($1, $2, $3, $4, $5, 0, $6, $7, $8, $9, $10, $11) ON CONFLICT DO NOTHING",
    )
    .bind(&proposal.id)
    .bind(proposal.principal.tenant())
    .bind(proposal.principal.id())
    .bind(&proposal.operation)
    .bind(seal(&transaction.salt, proposal, &action.origin))
    .bind(&action.key_digest)
    .bind(i64::from(proposal.needs_approval))
    .bind(proposal.replaces.as_deref())
    .bind(at)
    .bind(action.origin.as_str())
    .bind(proposal.expires.map(to_column));
    if insert.execute(&mut **transaction).await?.rows_affected() == 0 {
        return Err(Error::new(
            ErrorKind::Conflict,
            "another action has this operation key",
        ));
    }
    let payload = Payload {
        exact_arguments: proposal.arguments.clone(),
        request: proposal.request.clone(),
        operation_key: proposal.operation_key.clone(),
        task: proposal.context.task().map(str::to_owned),
        purpose: proposal.context.purpose().map(str::to_owned),
        key_ids: action.key_ids.clone(),
    };
    let insert = sql(
        "INSERT INTO toolroute_payloads (operation_id, entry, tenant, created_at, details, likeness) VALUES ($1, 0, $2, $3, $4, $5)",
    );
    let insert = insert
        .bind(&proposal.id)
        .bind(proposal.principal.tenant())
        .bind(at);
    insert
        .bind(serde_json::json!(payload).to_string())
        .bind(likeness)
        .execute(&mut **transaction)
        .await?;
    Ok(())
}

/// Reads an action for a change, so that a decision and a start cannot cross.
pub(crate) async fn lock(
    transaction: &mut Transaction,
    id: &str,
) -> Result<Option<StoredAction>, Error> {
    if is_identifier(id) {
        transaction.lock(&[id]).await?;
    }
    find(transaction, id).await
}

pub(crate) async fn find(
    transaction: &mut Transaction,
    id: &str,
) -> Result<Option<StoredAction>, Error> {
    if !is_identifier(id) {
        return Ok(None);
    }
    let select = format!(
        "SELECT a.tenant, a.principal, a.name, a.subject_digest, a.key_digest, a.needs_approval, a.scope, a.replaces,
            a.created_at, a.expires_at, p.details, {} AS now
         FROM toolroute_actions a LEFT JOIN toolroute_payloads p ON p.operation_id = a.id AND p.entry = 0 WHERE a.id = $1",
        transaction.dialect.now()
    );
    let Some(row) = sql(select)
        .bind(id)
        .fetch_optional(&mut **transaction)
        .await?
    else {
        return Ok(None);
    };
    let text = |column: &str| row.try_get::<String, _>(column);
    let optional = |column: &str| row.try_get::<Option<String>, _>(column);
    let payload: Payload = match optional("details")? {
        Some(json) => serde_json::from_str(&json).map_err(|_| Error::damaged())?,
        None => Payload::default(),
    };
    let principal = Principal::new(text("tenant")?, text("principal")?);
    let mut proposal = Proposal::new(
        id.to_owned(),
        principal,
        text("name")?,
        time(&row, "created_at")?,
    );
    proposal.needs_approval = row.try_get::<i64, _>("needs_approval")? != 0;
    proposal.replaces = optional("replaces")?;
    proposal.expires = row
        .try_get::<Option<i64>, _>("expires_at")?
        .map(|at| Timestamp(at).into());
    (proposal.arguments, proposal.request) = (payload.exact_arguments, payload.request);
    proposal.operation_key = payload.operation_key;
    proposal.context = payload
        .task
        .into_iter()
        .fold(proposal.context, |context, task| context.with_task(task));
    proposal.context = payload
        .purpose
        .into_iter()
        .fold(proposal.context, |context, purpose| {
            context.with_purpose(purpose)
        });
    let origin = Origin::read(text("scope")?);
    let key_digest = optional("key_digest")?.unwrap_or_else(|| key_digest_of(&proposal));
    // A payload can be edited, and the journal cannot. A payload that disagrees counts as deleted.
    if seal(&transaction.salt, &proposal, &origin) != text("subject_digest")?
        || key_digest_of(&proposal) != key_digest
    {
        (proposal.arguments, proposal.request, proposal.operation_key) = (None, None, None);
    }
    let mut action = StoredAction {
        proposal,
        origin,
        key_ids: payload.key_ids,
        key_digest,
        events: events::read(transaction, id).await?,
        operation: None,
        now: time(&row, "now")?,
    };
    let state = transaction.dialect.current_state();
    let select = sql(format!(
        "SELECT s.operation_id, {state}, s.action_id FROM toolroute_states s WHERE s.key_digest = $1"
    ));
    if let Some(row) = select
        .bind(&action.key_digest)
        .fetch_optional(&mut **transaction)
        .await?
        && (row.try_get::<Option<String>, _>(2)?.as_deref() == Some(id)
            || was_sent_by_old_release(&action.events))
    {
        action.operation = Some((row.try_get(0)?, row.try_get::<String, _>(1)?.parse()?));
    }
    Ok(Some(action))
}

/// Release 0.1 did not name the action in its operation. If the key was taken for other arguments,
/// the operation under that key is someone else's call.
fn was_sent_by_old_release(events: &[Event]) -> bool {
    let has = |is_wanted: fn(&EventKind) -> bool| events.iter().any(|event| is_wanted(&event.kind));
    has(|kind| matches!(kind, EventKind::Started { .. }))
        && !has(
            |kind| matches!(kind, EventKind::Ended { code: Some(code), .. } if code == OPERATION_KEY_REUSED),
        )
}

/// The action as users see it, with its attempts.
pub(crate) async fn with_history(
    transaction: &mut Transaction,
    action: StoredAction,
    tools: &[Operation],
) -> Result<Action, Error> {
    let attempts = match &action.operation {
        Some((id, _)) => events::of_operation(transaction, id).await?,
        None => Vec::new(),
    };
    Ok(action.into_action(attempts, tools))
}

pub(crate) async fn append(
    transaction: &mut Transaction,
    action: &mut StoredAction,
    kind: EventKind,
) -> Result<(), Error> {
    let event = Event::new(action.now, kind);
    events::insert(transaction, action.id(), action.events.len(), &event).await?;
    action.events.push(event);
    Ok(())
}

/// Records why a request to run the action was turned down. A host that polls adds one event, and not one for each try.
pub(crate) async fn block(
    transaction: &mut Transaction,
    action: &mut StoredAction,
    code: &str,
) -> Result<(), Error> {
    let kind = EventKind::Blocked {
        code: code.to_owned(),
    };
    let is_repeat = action.events.last().is_some_and(|last| last.kind == kind);
    if is_repeat || action.events.len() >= MAX_EVENTS_WITH_BLOCKS || !is_identifier(code) {
        return Ok(());
    }
    append(transaction, action, kind).await
}

/// Whether anything but a refused request has happened to the action.
pub(crate) async fn is_decided(database: &Database, id: &str) -> Result<bool, Error> {
    let select = sql(format!(
        "SELECT 1 FROM toolroute_action_events WHERE action_id = $1 AND kind <> '{}'",
        EventWord::Blocked
    ));
    Ok(database
        .limited(select.bind(id).fetch_optional(&database.reader))
        .await?
        .is_some())
}

/// The id of the action that made this operation's key.
pub(crate) async fn id_for_operation(
    transaction: &mut Transaction,
    operation_id: &str,
) -> Result<Option<String>, Error> {
    let select = sqlx::query_scalar(
        "SELECT coalesce(s.action_id, (SELECT id FROM toolroute_actions a WHERE a.key_digest = s.key_digest), '')
         FROM toolroute_states s WHERE s.operation_id = $1",
    );
    Ok(select
        .bind(operation_id.replace('\0', ""))
        .fetch_optional(&mut **transaction)
        .await?)
}

/// Keeps what the person saw as the action's payload number 1. That row takes the age of the
/// proposal's, so that retention deletes both together.
pub(crate) async fn keep_seen(
    transaction: &mut Transaction,
    id: &str,
    seen: &str,
) -> Result<(), Error> {
    let keep = sql(
        "INSERT INTO toolroute_payloads (operation_id, entry, tenant, created_at, details)
         SELECT operation_id, 1, tenant, created_at, $2 FROM toolroute_payloads WHERE operation_id = $1 AND entry = 0
         ON CONFLICT DO NOTHING",
    );
    keep.bind(id).bind(seen).execute(&mut **transaction).await?;
    Ok(())
}

#[cfg(feature = "console")]
pub(crate) async fn seen(database: &Database, id: &str) -> Result<Option<String>, Error> {
    let select = sqlx::query_scalar(
        "SELECT details FROM toolroute_payloads WHERE operation_id = $1 AND entry = 1",
    );
    database
        .limited(select.bind(id).fetch_optional(&database.reader))
        .await
}

/// An action of an earlier release has none.
#[cfg(feature = "console")]
pub(crate) async fn likeness(database: &Database, id: &str) -> Result<Option<String>, Error> {
    let select = sqlx::query_scalar(
        "SELECT likeness FROM toolroute_payloads WHERE operation_id = $1 AND entry = 0 AND likeness IS NOT NULL",
    );
    database
        .limited(select.bind(id).fetch_optional(&database.reader))
        .await
}
