//! Counts what waits for a person.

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

impl Audit {
    /// Counts what waits for a person. It reads only those rows, however large the ledger is.
    pub async fn backlog(&self) -> Result<Backlog, Error> {
        let database = self.ledger.database();
        let tally = async |rows: String| {
            let whose = if self.tenant.is_some() {
                "WHERE tenant = $1"
            } else {
                ""
            };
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
