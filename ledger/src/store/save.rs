//! Writes the drafts of any number of operations, with one statement for each table.

use std::collections::HashSet;

use serde_json::json;
use sqlx::{AnyConnection, Row};

use super::database::milliseconds;
use super::dialect::Dialect;
use super::draft::{Draft, Lease, Unsaved};
use super::rows::Column::{self, Bytes, Integer, Now, Text};
use super::rows::{array, insert};

type Table = (&'static str, &'static [Column]);

#[rustfmt::skip]
const STATES: Table = ("toolroute_states", &[
    Text("operation_id"), Text("key_digest"), Text("tenant"), Text("salt"), Text("name"), Text("state"),
    Text("fingerprint"), Integer("holder"), Integer("local_attempt"), Integer("lease_until"),
    Integer("result_entry"), Integer("status"), Text("reference"), Integer("attempts"), Integer("entries"),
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
    Now("created_at"),
]);

const REPLACE_STATE: &str = "ON CONFLICT (key_digest) DO UPDATE SET name = excluded.name, state = excluded.state,
    fingerprint = excluded.fingerprint, holder = excluded.holder, local_attempt = excluded.local_attempt,
    lease_until = excluded.lease_until, result_entry = excluded.result_entry, status = excluded.status,
    reference = excluded.reference, attempts = excluded.attempts, entries = excluded.entries";

/// What keeps a draft from overwriting another process's change.
#[derive(Clone, Copy)]
pub(super) enum Guard {
    /// The transaction has held the row since it was read.
    Lock,
    /// The draft has one new entry. It is saved only if its key is new, or if it follows the
    /// stored row's last entry and the lease is live.
    Compare,
}

/// Gives the ids of the drafts that were saved.
pub(super) async fn save(
    connection: &mut AnyConnection,
    (dialect, now): (Dialect, i64),
    guard: Guard,
    drafts: &mut [&mut Draft],
) -> sqlx::Result<HashSet<String>> {
    let states: Vec<_> = drafts
        .iter_mut()
        .map(|draft| state_row(draft, now))
        .collect();
    let condition = match guard {
        Guard::Lock => "",
        Guard::Compare => {
            "WHERE toolroute_states.operation_id = excluded.operation_id
                AND toolroute_states.entries + 1 = excluded.entries AND toolroute_states.lease_until >= $2"
        }
    };
    let rest = format!("{REPLACE_STATE} {condition} RETURNING operation_id");
    let saved = insert(dialect, STATES, &rest, (array(&states), now));
    let saved = saved.fetch_all(&mut *connection).await?;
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
            let insert = insert(dialect, table, "", (array(&rows), now));
            insert.execute(&mut *connection).await?;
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
    ])
    .to_string()
}
