//! SQL for what waits for a person. Each query reads only the rows that wait.
//!
//! Each gives the columns `id`, `tenant`, `principal` and `created_at`. Actions also have `name`.

use crate::store::{Dialect, IS_UNSETTLED};

/// The actions that wait for a decision.
pub(crate) fn pending_actions(dialect: Dialect) -> String {
    open_actions(dialect, "pending")
}

/// The actions whose grant has neither been used nor expired.
pub(crate) fn live_grants(dialect: Dialect) -> String {
    open_actions(dialect, "granted")
}

// An action whose payload is deleted can no longer run. The subqueries are scalar, so that
// PostgreSQL looks each row up, and never joins the whole of the larger table. It can use an index
// for the time only if that is a subquery too, which matters once a flood has left the table mostly empty.
fn open_actions(dialect: Dialect, stage: &str) -> String {
    format!(
        "SELECT id, tenant, principal, name, created_at FROM toolroute_open_actions w
         WHERE stage = '{stage}' AND (expires_at IS NULL OR expires_at > (SELECT {}))
            AND (SELECT entry FROM toolroute_payloads WHERE operation_id = w.id AND entry = 0) IS NOT NULL",
        dialect.now()
    )
}

/// The operations that are uncertain.
pub(crate) fn uncertain_operations(dialect: Dialect) -> String {
    let of_operation = |column| {
        format!("(SELECT {column} FROM toolroute_operations WHERE id = s.operation_id) AS {column}")
    };
    format!(
        "SELECT s.operation_id AS id, s.tenant, {}, {} FROM {} WHERE {IS_UNSETTLED} AND {} = 'uncertain'",
        of_operation("principal"),
        of_operation("created_at"),
        dialect.unsettled_states(),
        dialect.current_state(),
    )
}
