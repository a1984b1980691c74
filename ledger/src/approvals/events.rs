//! An action's events as rows. The words are stored, so none may ever change.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use sqlx::any::{AnyArguments, AnyRow};
use sqlx::query::Query;
use sqlx::{Any, Row};
use toolroute::agent::{Action, Event, EventKind};

use crate::digest::is_identifier;
use crate::store::milliseconds;
use crate::{Error, ErrorKind, Ledger};

pub(super) fn to_column(time: SystemTime) -> i64 {
    milliseconds(time.duration_since(UNIX_EPOCH).unwrap_or_default())
}

pub(super) fn time(row: &AnyRow, column: &str) -> Result<SystemTime, Error> {
    let since = Duration::from_millis(row.try_get::<i64, _>(column)?.unsigned_abs());
    UNIX_EPOCH.checked_add(since).ok_or_else(damaged)
}

pub(super) fn damaged() -> Error {
    let message = "an action's record in the ledger is damaged";
    Error::new(ErrorKind::Database, message)
}

/// Gives `false` if another event has been appended since `action` was read.
pub(super) async fn append(ledger: &Ledger, action: &Action, event: &Event) -> Result<bool, Error> {
    Ok(ledger.database().write(insert(action, event)?).await? == 1)
}

/// Like [`append`], and keeps what the person saw as the action's payload number 1.
///
/// That row takes the age of the proposal's, so that retention deletes both together.
pub(super) async fn append_as_seen(
    ledger: &Ledger,
    action: &Action,
    event: &Event,
    seen: &str,
) -> Result<bool, Error> {
    let keep = sqlx::query(
        "INSERT INTO toolroute_payloads (operation_id, entry, tenant, created_at, details)
         SELECT operation_id, 1, tenant, created_at, $2 FROM toolroute_payloads WHERE operation_id = $1 AND entry = 0
         ON CONFLICT DO NOTHING",
    );
    let (append, keep) = (insert(action, event)?, keep.bind(action.id()).bind(seen));
    let mut transaction = ledger.database().begin().await?;
    let writing = async {
        if append.execute(&mut *transaction).await?.rows_affected() == 0 {
            return Ok(false);
        }
        keep.execute(&mut *transaction).await?;
        transaction.commit().await.map(|()| true)
    };
    ledger.database().limited(writing).await
}

/// A statement that adds one row, or none if another event has been appended since `action` was read.
pub(super) fn insert(
    action: &Action,
    event: &Event,
) -> Result<Query<'static, Any, AnyArguments>, Error> {
    let (mut decider, mut until, mut ending, mut reason) = (None, None, None, None);
    let kind = match &event.kind {
        EventKind::Granted {
            person,
            interface,
            expires,
        } => {
            (decider, until) = (Some((person, interface)), Some(*expires));
            "granted"
        }
        EventKind::Refused { person, interface } => {
            decider = Some((person, interface));
            "refused"
        }
        EventKind::Replaced => "replaced",
        EventKind::Blocked { code } => {
            reason = Some(code);
            "blocked"
        }
        EventKind::Started { deadline } => {
            until = Some(*deadline);
            "started"
        }
        EventKind::Ended {
            outcome,
            code,
            replayed,
        } => {
            (ending, reason) = (Some(outcome.as_str()), code.as_ref());
            if *replayed { "replayed" } else { "ended" }
        }
        _ => return Err(damaged()),
    };
    let insert = sqlx::query(
        "INSERT INTO toolroute_action_events (action_id, entry, kind, recorded_at, person, interface, until, outcome, code)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) ON CONFLICT DO NOTHING",
    )
    .bind(action.id())
    .bind(action.events().len() as i64)
    .bind(kind)
    .bind(to_column(event.at))
    .bind(decider.map(|(person, _)| person.replace('\0', "\u{fffd}")))
    .bind(decider.map(|(_, interface)| interface.clone()))
    .bind(until.map(to_column))
    .bind(ending.map(str::to_owned))
    .bind(reason.filter(|code| is_identifier(code)).cloned());
    Ok(insert)
}

pub(super) async fn read(ledger: &Ledger, action_id: &str) -> Result<Vec<Event>, Error> {
    let rows = sqlx::query(
        "SELECT entry, kind, recorded_at, person, interface, until, outcome, code
         FROM toolroute_action_events WHERE action_id = $1 ORDER BY entry",
    )
    .bind(action_id)
    .fetch_all(ledger.database().reader())
    .await?;
    (0..).zip(&rows).map(event).collect()
}

fn event((entry, row): (i64, &AnyRow)) -> Result<Event, Error> {
    // After a gap, no append could ever succeed.
    if row.try_get::<i64, _>("entry")? != entry {
        return Err(damaged());
    }
    let text = |column: &str| row.try_get::<String, _>(column);
    let kind = match text("kind")?.as_str() {
        "granted" => EventKind::Granted {
            person: text("person")?,
            interface: text("interface")?,
            expires: time(row, "until")?,
        },
        "refused" => EventKind::Refused {
            person: text("person")?,
            interface: text("interface")?,
        },
        "replaced" => EventKind::Replaced,
        "blocked" => EventKind::Blocked {
            code: text("code")?,
        },
        "started" => EventKind::Started {
            deadline: time(row, "until")?,
        },
        word @ ("ended" | "replayed") => EventKind::Ended {
            outcome: serde_json::from_value(text("outcome")?.into()).map_err(|_| damaged())?,
            code: row.try_get("code")?,
            replayed: word == "replayed",
        },
        _ => return Err(damaged()),
    };
    Ok(Event::new(time(row, "recorded_at")?, kind))
}
