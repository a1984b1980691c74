//! Bounds what one principal can have waiting for a person.
//!
//! A proposal is stored before the API checks any permission, so without a bound any valid
//! credential could fill the database and the approver's page.

use std::time::{Duration, UNIX_EPOCH};

use sqlx::AssertSqlSafe;
use toolroute::agent::Principal;

use super::follow::REQUEST_SCOPE;
use crate::Error;
use crate::backlog::pending_actions;
use crate::digest::first_id_at;
use crate::store::{Dialect, Transaction};

const REPLACED_COUNT_FOR: Duration = Duration::from_secs(3600);

#[derive(Clone, Copy)]
pub(crate) struct PendingLimits {
    pub actions: u64,
    pub bytes: u64,
}

impl Default for PendingLimits {
    fn default() -> Self {
        Self {
            actions: 1000,
            bytes: 16 << 20,
        }
    }
}

impl PendingLimits {
    /// Whether `principal` is over a limit, counting what `transaction` has just inserted.
    pub(super) async fn are_exceeded(
        self,
        transaction: &mut Transaction,
        dialect: Dialect,
        principal: &Principal,
    ) -> Result<bool, Error> {
        // Concurrent proposals must be counted one after another. SQLite has one writer anyway.
        if dialect == Dialect::Postgres {
            sqlx::query("SELECT 1 FROM pg_advisory_xact_lock(hashtext($1), hashtext($2))")
                .bind(principal.tenant())
                .bind(principal.id())
                .execute(&mut **transaction)
                .await?;
        }
        let sql = format!(
            "SELECT count(*), coalesce(sum(
                (SELECT octet_length(details) FROM toolroute_payloads WHERE operation_id = a.id AND entry = 0)), 0)
             FROM ({}) a WHERE a.tenant = $1 AND a.principal = $2",
            pending_actions(dialect)
        );
        let (actions, bytes): (i64, i64) = sqlx::query_as(AssertSqlSafe(sql))
            .bind(principal.tenant())
            .bind(principal.id())
            .fetch_one(&mut **transaction)
            .await?;
        let bytes = bytes + replaced_bytes(transaction, principal).await?;
        Ok(actions.unsigned_abs() > self.actions || bytes.unsigned_abs() > self.bytes)
    }
}

/// The size of the principal's recent actions that it replaced before a person decided them.
/// They stay stored, so replacing one again and again would otherwise have no bound.
async fn replaced_bytes(
    transaction: &mut Transaction,
    principal: &Principal,
) -> Result<i64, Error> {
    let now = UNIX_EPOCH.elapsed().unwrap_or_default();
    let query = sqlx::query_scalar(
        "SELECT coalesce(sum(
            (SELECT octet_length(details) FROM toolroute_payloads WHERE operation_id = a.id AND entry = 0)), 0)
         FROM toolroute_actions a
         WHERE tenant = $1 AND principal = $2 AND id > $3 AND needs_approval = 1 AND scope <> $4
            AND (SELECT kind FROM toolroute_action_events WHERE action_id = a.id AND kind <> 'blocked'
                 ORDER BY entry LIMIT 1) = 'replaced'",
    )
    .bind(principal.tenant())
    .bind(principal.id())
    .bind(first_id_at("act", now.saturating_sub(REPLACED_COUNT_FOR)))
    .bind(REQUEST_SCOPE);
    Ok(query.fetch_one(&mut **transaction).await?)
}
