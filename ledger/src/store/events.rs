//! An action's history: its own events, and its attempts, which are in its operation's journal.

use std::time::{SystemTime, UNIX_EPOCH};

use sqlx::Row;
use sqlx::any::AnyRow;
use toolroute::__private::codes::{LATE_RESULT, RECONCILED};
use toolroute::Outcome;
use toolroute::agent::{Event, EventKind};

use super::database::{Transaction, sql};
use crate::Error;
use crate::record::audit::{Conclusion, Handling};
use crate::record::entry::Kind;
use crate::record::time::{Timestamp, milliseconds};
use crate::record::words::words;

/// A caller can add to a history by retrying, so only this many of its attempts' events are read.
const MAX_ATTEMPT_EVENTS: usize = 200;

words! {
    pub(super) enum EventWord {
        Granted = "granted",
        Refused = "refused",
        Replaced = "replaced",
        Blocked = "blocked",
        /// Only release 0.1 wrote this and the next two.
        Started = "started",
        Ended = "ended",
        Replayed = "replayed",
    }
}

pub(super) fn to_column(time: SystemTime) -> i64 {
    milliseconds(time.duration_since(UNIX_EPOCH).unwrap_or_default())
}

pub(super) fn time(row: &AnyRow, column: &str) -> Result<SystemTime, Error> {
    Ok(Timestamp(row.try_get(column)?).into())
}

pub(super) async fn insert(
    transaction: &mut Transaction,
    action_id: &str,
    entry: usize,
    event: &Event,
) -> Result<(), Error> {
    let (word, decider, until, code) = match &event.kind {
        EventKind::Granted {
            person,
            interface,
            expires,
        } => (
            EventWord::Granted,
            Some((person, interface)),
            Some(*expires),
            None,
        ),
        EventKind::Refused { person, interface } => {
            (EventWord::Refused, Some((person, interface)), None, None)
        }
        EventKind::Replaced => (EventWord::Replaced, None, None, None),
        EventKind::Blocked { code } => (EventWord::Blocked, None, None, Some(code.as_str())),
        _ => return Err(Error::damaged()),
    };
    let (person, interface) = decider
        .map(|(person, interface)| (person.as_str(), interface.as_str()))
        .unzip();
    let insert = sql(
        "INSERT INTO toolroute_action_events (action_id, entry, kind, recorded_at, person, interface, until, code)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT DO NOTHING",
    );
    let insert = insert
        .bind(action_id)
        .bind(entry as i64)
        .bind(word.as_str())
        .bind(to_column(event.at));
    let insert = insert
        .bind(person)
        .bind(interface)
        .bind(until.map(to_column))
        .bind(code);
    match insert.execute(&mut **transaction).await?.rows_affected() {
        0 => Err(Error::contended()),
        _ => Ok(()),
    }
}

pub(super) async fn read(
    transaction: &mut Transaction,
    action_id: &str,
) -> Result<Vec<Event>, Error> {
    let select = sql(
        "SELECT entry, kind, recorded_at, person, interface, until, outcome, code
         FROM toolroute_action_events WHERE action_id = $1 ORDER BY entry",
    );
    let rows = select.bind(action_id).fetch_all(&mut **transaction).await?;
    (0..).zip(&rows).map(event).collect()
}

fn event((entry, row): (i64, &AnyRow)) -> Result<Event, Error> {
    // After a gap, no append could ever succeed.
    if row.try_get::<i64, _>("entry")? != entry {
        return Err(Error::damaged());
    }
    let text = |column: &str| row.try_get::<String, _>(column);
    let kind = match text("kind")?.parse()? {
        EventWord::Granted => EventKind::Granted {
            person: text("person")?,
            interface: text("interface")?,
            expires: time(row, "until")?,
        },
        EventWord::Refused => EventKind::Refused {
            person: text("person")?,
            interface: text("interface")?,
        },
        EventWord::Replaced => EventKind::Replaced,
        EventWord::Blocked => EventKind::Blocked {
            code: text("code")?,
        },
        EventWord::Started => EventKind::Started {
            deadline: time(row, "until")?,
        },
        word @ (EventWord::Ended | EventWord::Replayed) => EventKind::Ended {
            outcome: outcome(text("outcome")?)?,
            code: row.try_get("code")?,
            replayed: word == EventWord::Replayed,
        },
    };
    Ok(Event::new(time(row, "recorded_at")?, kind))
}

pub(super) fn outcome(word: String) -> Result<Outcome, Error> {
    serde_json::from_value(word.into()).map_err(|_| Error::damaged())
}

/// The start and the end of each attempt of this operation that ran, oldest first.
pub(super) async fn of_operation(
    transaction: &mut Transaction,
    id: &str,
) -> Result<Vec<Event>, Error> {
    let select = format!(
        "SELECT j.kind, j.verdict, j.code, j.recorded_at,
            CASE WHEN j.attempt = s.holder THEN s.lease_until ELSE j.recorded_at END AS deadline
         FROM toolroute_journal j JOIN toolroute_states s ON s.operation_id = j.operation_id
         WHERE j.operation_id = $1 AND (j.kind <> '{}' AND coalesce(j.verdict, '') <> '{}' OR j.verdict = '{}')
         ORDER BY j.entry DESC LIMIT {MAX_ATTEMPT_EVENTS}",
        Kind::Attempt,
        Conclusion::Unknown,
        Handling::Ran,
    );
    let mut events = Vec::new();
    for row in sql(select)
        .bind(id)
        .fetch_all(&mut **transaction)
        .await?
        .iter()
        .rev()
    {
        let verdict = || row.try_get::<String, _>("verdict");
        let learnt_later = |outcome, code: &str| EventKind::Ended {
            outcome,
            code: Some(code.to_owned()),
            replayed: true,
        };
        let kind = match row.try_get::<String, _>("kind")?.parse()? {
            Kind::Attempt => EventKind::Started {
                deadline: time(row, "deadline")?,
            },
            Kind::Result => EventKind::Ended {
                outcome: outcome(verdict()?)?,
                code: row.try_get("code")?,
                replayed: false,
            },
            Kind::LateResult => learnt_later(outcome(verdict()?)?, LATE_RESULT),
            Kind::LeaseExpired => learnt_later(Outcome::Uncertain, Kind::LeaseExpired.as_str()),
            Kind::Reconciliation | Kind::Decision => match verdict()?.parse()? {
                Conclusion::Happened => learnt_later(Outcome::Completed, RECONCILED),
                Conclusion::DidNotHappen => learnt_later(Outcome::Rejected, RECONCILED),
                Conclusion::Unknown => continue,
            },
            Kind::RepeatAllowed | Kind::RepeatWithdrawn => continue,
        };
        events.push(Event::new(time(row, "recorded_at")?, kind));
    }
    Ok(events)
}
