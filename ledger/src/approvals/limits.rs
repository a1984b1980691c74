//! Bounds what one principal can have waiting for a person.
//!
//! A proposal is stored before the API checks any permission, so without a bound any valid
//! credential could fill the database and the approver's page.

use sqlx::AssertSqlSafe;
use toolroute::agent::Principal;

use crate::Error;
use crate::backlog::pending_actions;
use crate::store::{Dialect, Transaction};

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
        Ok(actions.unsigned_abs() > self.actions || bytes.unsigned_abs() > self.bytes)
    }
}
