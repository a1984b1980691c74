//! Counts and lists what waits for a person.

use serde::Serialize;
use sqlx::AssertSqlSafe;

use super::{Audit, Timestamp};
use crate::Error;
use crate::backlog::{live_grants, pending_actions, uncertain_operations};

/// How much waits for a person, and since when. It comes from [`Audit::backlog`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Backlog {
    /// Actions that wait for a decision.
    pub pending_actions: u64,
    /// Grants that have neither been used nor expired.
    pub live_grants: u64,
    /// Operations that are uncertain.
    pub uncertain_operations: u64,
    /// When the oldest pending action was proposed.
    pub oldest_pending: Option<Timestamp>,
    /// When the oldest uncertain operation began.
    pub oldest_uncertain: Option<Timestamp>,
}

/// An action that waits for a decision, without its arguments. It comes from [`Audit::pending_actions`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PendingAction {
    /// The action's id, which ends the address of its page.
    pub id: String,
    /// Whose people can decide it.
    pub tenant: String,
    /// Who asked.
    pub principal: String,
    /// The operation's name in the catalog.
    pub name: String,
    /// When it was proposed.
    pub created_at: Timestamp,
}

impl Audit {
    /// The 500 actions that have waited longest for a decision, oldest first.
    pub async fn pending_actions(&self) -> Result<Vec<PendingAction>, Error> {
        let database = self.ledger.database();
        let sql = format!(
            "SELECT id, tenant, principal, name, created_at FROM ({}) waiting {} ORDER BY id LIMIT 500",
            pending_actions(database.dialect),
            self.of_tenant(),
        );
        let query = sqlx::query_as(AssertSqlSafe(sql));
        let query = (self.tenant.iter()).fold(query, |query, tenant| query.bind(tenant));
        let rows = database.limited(query.fetch_all(database.reader())).await?;
        let action = |(id, tenant, principal, name, at)| PendingAction {
            id,
            tenant,
            principal,
            name,
            created_at: Timestamp(at),
        };
        Ok(rows.into_iter().map(action).collect())
    }

    fn of_tenant(&self) -> &'static str {
        self.tenant.as_ref().map_or("", |_| "WHERE tenant = $1")
    }

    /// Counts what waits for a person. It reads only those rows, however large the ledger is.
    pub async fn backlog(&self) -> Result<Backlog, Error> {
        let database = self.ledger.database();
        let tally = async |rows: String| {
            let whose = self.of_tenant();
            let sql = format!(
                "SELECT count(*), coalesce(min(created_at), 0) FROM ({rows}) waiting {whose}"
            );
            let query = sqlx::query_as(AssertSqlSafe(sql));
            let query = (self.tenant.iter()).fold(query, |query, tenant| query.bind(tenant));
            let (count, oldest): (i64, i64) =
                database.limited(query.fetch_one(database.reader())).await?;
            Ok::<_, Error>((
                count.unsigned_abs(),
                (count > 0).then_some(Timestamp(oldest)),
            ))
        };
        let (pending_actions, oldest_pending) = tally(pending_actions(database.dialect)).await?;
        let (live_grants, _) = tally(live_grants(database.dialect)).await?;
        let (uncertain_operations, oldest_uncertain) =
            tally(uncertain_operations(database.dialect)).await?;
        Ok(Backlog {
            pending_actions,
            live_grants,
            uncertain_operations,
            oldest_pending,
            oldest_uncertain,
        })
    }
}
