//! Records the changes that only time makes: the end of a lease, of a grant, and of a wait for a decision.

use std::time::Duration;

use sqlx::AssertSqlSafe;

use crate::store::{IS_UNSETTLED, Locked};
use crate::{Error, Ledger};

/// The most that one look records. The next look takes the rest.
const BATCH: usize = 200;
/// A row that another process holds for longer is left for the next look.
const ROW_WAIT: Duration = Duration::from_secs(1);

impl Ledger {
    /// Makes each operation uncertain whose lease has run out.
    pub(crate) async fn expire_leases(&self) -> Result<(), Error> {
        let database = self.database();
        let sql = format!(
            "SELECT s.operation_id FROM {} WHERE {IS_UNSETTLED} AND s.state = 'running' AND s.lease_until < {} LIMIT {BATCH}",
            database.dialect.unsettled_states(),
            database.dialect.now(),
        );
        let query = sqlx::query_scalar(AssertSqlSafe(sql)).fetch_all(database.reader());
        let ids: Vec<String> = database.limited(query).await?;
        for id in ids {
            // Taking the lock records the expiry.
            if let Ok(operation) =
                tokio::time::timeout(ROW_WAIT, Locked::by_id(database, &id)).await
            {
                operation?.commit().await?;
            }
        }
        Ok(())
    }

    /// Takes each action that has expired out of the open ones, and tells the feed.
    pub(crate) async fn expire_actions(&self) -> Result<(), Error> {
        let database = self.database();
        loop {
            let now = database.now().await?;
            let query = sqlx::query_scalar(
                "SELECT id FROM toolroute_open_actions WHERE expires_at <= $1 LIMIT $2",
            );
            let query = query
                .bind(now)
                .bind(BATCH as i64)
                .fetch_all(database.reader());
            let ids: Vec<String> = database.limited(query).await?;
            for id in &ids {
                database.limited(self.expire_action(id, now)).await?;
            }
            if ids.len() < BATCH {
                return Ok(());
            }
        }
    }

    async fn expire_action(&self, id: &str, now: i64) -> Result<(), Error> {
        let mut transaction = self.database().begin().await?;
        let close = sqlx::query_scalar(
            "DELETE FROM toolroute_open_actions WHERE id = $1 AND expires_at <= $2 RETURNING stage",
        );
        let stages: Vec<String> = close
            .bind(id)
            .bind(now)
            .fetch_all(&mut *transaction)
            .await?;
        // An attempt that has started outlasts its grant.
        if stages
            .iter()
            .any(|stage| stage == "pending" || stage == "granted")
        {
            let tell = sqlx::query(
                "INSERT INTO toolroute_changes (recorded_at, tenant, id, name, kind)
                 SELECT $2, tenant, id, name, 'action_expired' FROM toolroute_actions WHERE id = $1",
            );
            tell.bind(id).bind(now).execute(&mut *transaction).await?;
        }
        Ok(transaction.commit().await?)
    }
}
