//! Writes the drafts of any number of operations, with one statement for each table.

use std::collections::HashSet;

use serde_json::json;
use sqlx::Row;

use self::Column::{Bytes, Integer, Now, Text};
use super::database::{Statement, Transaction, sql};
use super::dialect::Dialect;
use super::draft::{Draft, Lease, Unsaved};
use crate::record::time::milliseconds;

pub(super) type Table = (&'static str, &'static [Column]);

#[derive(Clone, Copy)]
pub(super) enum Column {
    Text(&'static str),
    Integer(&'static str),
    /// Sent as hexadecimal digits.
    Bytes(&'static str),
    /// Not sent: it gets the transaction's time, which is `$2`.
    Now(&'static str),
}

#[rustfmt::skip]
const STATES: Table = ("toolroute_states", &[
    Text("operation_id"), Text("key_digest"), Text("tenant"), Text("salt"), Text("name"), Text("state"),
    Text("fingerprint"), Integer("holder"), Integer("local_attempt"), Integer("lease_until"),
    Integer("result_entry"), Integer("status"), Text("reference"), Integer("attempts"), Integer("entries"),
    Text("action_id"),
]);
#[rustfmt::skip]
const OPERATIONS: Table = ("toolroute_operations", &[
    Text("id"), Text("tenant"), Text("principal"), Text("key_digest"), Text("task_digest"), Text("channel"),
    Now("created_at"),
]);
#[rustfmt::skip]
const JOURNAL: Table = ("toolroute_journal", &[
    Text("operation_id"), Integer("attempt"), Integer("entry"), Text("kind"), Text("name"), Text("channel"),
    Text("actor"), Text("approval"), Text("verdict"), Integer("status"), Text("code"), Text("reference"),
    Text("action_id"), Text("approver"), Text("repeat_allowed_by"), Now("recorded_at"),
]);
#[rustfmt::skip]
const PAYLOADS: Table = ("toolroute_payloads", &[
    Text("operation_id"), Integer("entry"), Text("tenant"), Text("details"), Text("headers"), Bytes("body"),
    Text("reference"), Text("likeness"), Now("created_at"),
]);

const REPLACE_STATE: &str = "ON CONFLICT (key_digest) DO UPDATE SET name = excluded.name, state = excluded.state,
    fingerprint = excluded.fingerprint, holder = excluded.holder, local_attempt = excluded.local_attempt,
    lease_until = excluded.lease_until, result_entry = excluded.result_entry, status = excluded.status,
    reference = excluded.reference, attempts = excluded.attempts, entries = excluded.entries,
    action_id = excluded.action_id WHERE toolroute_states.operation_id = excluded.operation_id";

/// What keeps a draft from overwriting another process's change.
#[derive(Clone, Copy)]
pub(super) enum Guard {
    /// The transaction has held the row since it was read, or found that the key has none.
    Lock,
    /// The draft has one new entry. It is saved only if its key is new, or if it follows the
    /// stored row's last entry and the lease is live.
    Compare,
}

/// Gives the ids of the drafts that were saved.
pub(super) async fn save(
    transaction: &mut Transaction,
    guard: Guard,
    drafts: &mut [&mut Draft],
) -> sqlx::Result<HashSet<String>> {
    let now = transaction.now;
    let states: Vec<_> = drafts
        .iter_mut()
        .map(|draft| state_row(draft, now))
        .collect();
    let condition = match guard {
        Guard::Lock => "",
        Guard::Compare => {
            "AND toolroute_states.entries + 1 = excluded.entries AND toolroute_states.lease_until >= $2"
        }
    };
    let rest = format!("{REPLACE_STATE} {condition} RETURNING operation_id");
    let saved = insert(transaction, STATES, &states, &rest)
        .fetch_all(&mut **transaction)
        .await?;
    let saved: HashSet<String> = saved
        .iter()
        .map(|row| row.try_get(0))
        .collect::<Result<_, _>>()?;

    let mut rows = Unsaved::default();
    for draft in drafts.iter_mut().filter(|draft| saved.contains(&draft.id)) {
        rows.operations.append(&mut draft.unsaved.operations);
        rows.journal.append(&mut draft.unsaved.journal);
        rows.payloads.append(&mut draft.unsaved.payloads);
    }
    for (table, rows) in [
        (OPERATIONS, rows.operations),
        (JOURNAL, rows.journal),
        (PAYLOADS, rows.payloads),
    ] {
        if !rows.is_empty() {
            insert(transaction, table, &rows, "")
                .execute(&mut **transaction)
                .await?;
        }
    }
    Ok(saved)
}

fn state_row(draft: &mut Draft, now: i64) -> String {
    let lease_until = match draft.lease {
        Lease::Starting(lease) => now + milliseconds(lease),
        Lease::Until(end) => end,
    };
    draft.lease = Lease::Until(lease_until);
    json!([
        draft.id,
        draft.key_digest,
        draft.tenant,
        draft.salt,
        draft.name,
        draft.state,
        draft.fingerprint,
        draft.holder,
        draft.local_attempt,
        lease_until,
        draft.result_entry,
        draft.status,
        draft.reference,
        draft.attempts,
        draft.entries,
        draft.action_id,
    ])
    .to_string()
}

/// Inserts `rows`, each a JSON array. They are one parameter, so that one prepared statement
/// serves any number of them. `rest` ends the statement.
pub(super) fn insert(
    transaction: &Transaction,
    (table, columns): Table,
    rows: &[String],
    rest: &str,
) -> Statement {
    let mut sent = (0..).map(|index: usize| format!("value ->> {index}"));
    let mut next = || sent.next().unwrap_or_default();
    let (names, values): (Vec<_>, Vec<_>) = (columns.iter())
        .map(|&column| match (column, transaction.dialect) {
            (Text(name), _) => (name, next()),
            (Integer(name), _) => (name, format!("CAST({} AS BIGINT)", next())),
            (Bytes(name), Dialect::Sqlite) => (name, format!("unhex({})", next())),
            (Bytes(name), Dialect::Postgres) => (name, format!("decode({}, 'hex')", next())),
            (Now(name), _) => (name, "$2".to_owned()),
        })
        .unzip();
    // SQLite needs a `WHERE` before `ON CONFLICT`, and each statement must use its parameters.
    let text = format!(
        "INSERT INTO {table} ({}) SELECT {} FROM {} WHERE $2 IS NOT NULL {rest}",
        names.join(", "),
        values.join(", "),
        transaction.dialect.each_row()
    );
    sql(text)
        .bind(format!("[{}]", rows.join(",")))
        .bind(transaction.now)
}
