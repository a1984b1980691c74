//! Deletes payloads when their tenant's retention has passed, with the digests of what they held.
//!
//! An operation that is running or uncertain keeps its payloads, and so does its
//! action, because whoever settles it needs to know what was sent.

use std::sync::Weak;
use std::sync::atomic::Ordering;
use std::time::Duration;

use sqlx::AssertSqlSafe;

use crate::ledger::Shared;
use crate::store::{milliseconds, refuses_duplicates};
use crate::{Error, Ledger};

/// The rows that one transaction deletes. They are few, so that no call waits long behind it.
const BATCH: u64 = 500;

impl Ledger {
    /// Sets how long a tenant's payloads are kept, those already stored too.
    /// `None` returns to the ledger's default.
    pub async fn set_retention(
        &self,
        tenant: &str,
        retention: Option<Duration>,
    ) -> Result<(), Error> {
        let query = match retention {
            Some(retention) => sqlx::query(
                "INSERT INTO toolroute_retention (tenant, milliseconds) VALUES ($1, $2)
                 ON CONFLICT (tenant) DO UPDATE SET milliseconds = excluded.milliseconds",
            )
            .bind(tenant)
            .bind(milliseconds(retention)),
            None => sqlx::query("DELETE FROM toolroute_retention WHERE tenant = $1").bind(tenant),
        };
        self.database().write(query).await.map(drop)
    }

    /// The tenants that have a retention of their own, by name.
    pub async fn retentions(&self) -> Result<Vec<(String, Duration)>, Error> {
        let database = self.database();
        let query =
            sqlx::query_as("SELECT tenant, milliseconds FROM toolroute_retention ORDER BY tenant");
        let rows: Vec<(String, i64)> = database.limited(query.fetch_all(database.reader())).await?;
        let retention =
            |(tenant, age): (String, i64)| (tenant, Duration::from_millis(age.unsigned_abs()));
        Ok(rows.into_iter().map(retention).collect())
    }

    /// Deletes the payloads that are past their retention, and says how many.
    /// Those of an operation that is still running or uncertain are kept.
    ///
    /// A ledger that has a [layer](Self::layer) or has stored an action does this
    /// by itself a minute after it opens, and then every hour.
    pub async fn purge(&self) -> Result<u64, Error> {
        let retentions = self.retentions().await?;
        let mut deleted = self
            .purge_older(milliseconds(self.0.settings.retention), None)
            .await?;
        for (tenant, age) in &retentions {
            deleted += self.purge_older(milliseconds(*age), Some(tenant)).await?;
        }
        self.purge_leftovers().await?;
        self.expire_actions().await?;
        self.database().empty_log().await?;
        Ok(deleted)
    }

    /// Deletes the digests that could confirm a guess at what a deleted payload held, and the rows
    /// that have served their purpose.
    async fn purge_leftovers(&self) -> Result<(), Error> {
        let database = self.database();
        let refuses = refuses_duplicates(database.dialect, "e.milliseconds");
        let bindings = format!(
            "DELETE FROM toolroute_bindings WHERE (digest, action_id) IN
             (SELECT digest, action_id FROM toolroute_bindings b
              WHERE NOT EXISTS (SELECT 1 FROM toolroute_payloads WHERE operation_id = b.action_id) LIMIT {BATCH})"
        );
        // An operation that had no effect may be starting again, with a new row, so its row is locked first.
        let effects = format!(
            "DELETE FROM toolroute_effects WHERE operation_id IN
             (SELECT e.operation_id FROM toolroute_effects e JOIN toolroute_states s ON s.operation_id = e.operation_id
              WHERE s.state NOT IN ('running', 'uncertain') AND (NOT {refuses} OR e.is_private = 1 AND NOT EXISTS
                (SELECT 1 FROM toolroute_payloads p WHERE p.operation_id = e.operation_id AND p.headers IS NOT NULL))
              LIMIT {BATCH} {})",
            database.dialect.skipping_locked("s")
        );
        // A row that says "did not happen" stays, since it is what stops a stalled attempt.
        let [local_effects, inquiries] = [
            ("toolroute_local_effects", "conclusion <> 'did_not_happen' AND s.state = 'completed'"),
            ("toolroute_inquiries", "s.state <> 'uncertain'"),
        ]
        .map(|(table, has_served)| {
            format!(
                "DELETE FROM {table} WHERE (operation_id, attempt) IN
                 (SELECT t.operation_id, attempt FROM {table} t
                  WHERE (SELECT {has_served} FROM toolroute_states s WHERE s.operation_id = t.operation_id) LIMIT {BATCH})"
            )
        });
        // An action whose arguments are gone has expired.
        let actions = format!(
            "UPDATE toolroute_open_actions SET expires_at = 0 WHERE id IN
             (SELECT id FROM toolroute_open_actions w WHERE coalesce(expires_at, 1) > 0
                AND NOT EXISTS (SELECT 1 FROM toolroute_payloads WHERE operation_id = w.id AND entry = 0) LIMIT {BATCH})"
        );
        for sql in [bindings, effects, local_effects, inquiries, actions] {
            while database
                .write(sqlx::query(AssertSqlSafe(sql.as_str())))
                .await?
                == BATCH
            {}
        }
        Ok(())
    }

    async fn purge_if_serving(&self) {
        if self.0.is_serving.load(Ordering::Relaxed)
            && let Err(error) = self.purge().await
        {
            tracing::warn!(%error, "expired payloads were not deleted");
        }
    }

    /// Deletes the old payloads of one tenant, or of all that have no retention of their own.
    async fn purge_older(&self, age: i64, tenant: Option<&str>) -> Result<u64, Error> {
        let database = self.database();
        let whose = match tenant {
            Some(_) => "tenant = $2",
            None => "tenant NOT IN (SELECT tenant FROM toolroute_retention)",
        };
        let sql = format!(
            "DELETE FROM toolroute_payloads WHERE (operation_id, entry) IN
             (SELECT operation_id, entry FROM toolroute_payloads p WHERE created_at <= $1 AND {whose}
                AND NOT EXISTS (SELECT 1 FROM toolroute_states s
                    WHERE s.operation_id = p.operation_id AND s.state IN ('running', 'uncertain'))
                AND NOT EXISTS (SELECT 1 FROM toolroute_actions a JOIN toolroute_states s ON s.key_digest = a.key_digest
                    WHERE a.id = p.operation_id AND s.state IN ('running', 'uncertain'))
              LIMIT {BATCH})"
        );
        let (newest, mut deleted) = (database.now().await? - age, 0);
        loop {
            let query = sqlx::query(AssertSqlSafe(sql.as_str())).bind(newest);
            let query = tenant
                .into_iter()
                .fold(query, |query, tenant| query.bind(tenant));
            let rows = database.write(query).await?;
            deleted += rows;
            if rows < BATCH {
                return Ok(deleted);
            }
        }
    }
}

pub(crate) async fn purge_regularly(shared: Weak<Shared>) {
    tokio::time::sleep(Duration::from_secs(60)).await;
    while let Some(ledger) = Ledger::if_open(&shared) {
        ledger.purge_if_serving().await;
        drop(ledger);
        tokio::time::sleep(Duration::from_secs(3600)).await;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn only_a_ledger_that_serves_purges_by_itself() {
        let ledger = Ledger::connect("sqlite::memory:").await.unwrap();
        let old = "INSERT INTO toolroute_payloads (operation_id, entry, tenant, created_at, details) VALUES ('o', 0, 't', 1, '{}')";
        for (is_serving, left) in [(false, 1), (true, 0)] {
            ledger.database().write(sqlx::query(old)).await.unwrap();
            if is_serving {
                ledger.mark_serving();
            }

            ledger.purge_if_serving().await;

            assert_eq!(ledger.purge().await.unwrap(), left);
        }
    }
}
