//! Leads from a client's key to the operation of a granted call.
//!
//! A grant does not bind the key, so the call runs under its action's own key, whichever keys
//! clients send. A link holds its key only while that operation's key is taken too.

use sqlx::AnyConnection;

use super::dialect::Dialect;
use crate::digest::{fingerprint, random};

/// SQL that is true if the state `s` has taken its key.
pub(crate) const HOLDS_KEY: &str = "s.state NOT IN ('rejected', 'did_not_happen')";

pub(crate) struct Link {
    pub target_digest: String,
    salt: String,
    fingerprint: String,
}

impl Link {
    pub(crate) fn new(
        target_digest: &str,
        key: &str,
        request_digest: &str,
    ) -> Result<Self, crate::Error> {
        let salt = random()?;
        Ok(Self {
            target_digest: target_digest.to_owned(),
            fingerprint: fingerprint(&salt, key, request_digest),
            salt,
        })
    }

    /// Whether this is the call that the key came with.
    pub(crate) fn is_for(&self, key: &str, request_digest: &str) -> bool {
        self.fingerprint == fingerprint(&self.salt, key, request_digest)
    }

    /// The link that holds this key, if one does.
    pub(crate) async fn find(
        connection: &mut AnyConnection,
        key_digest: &str,
    ) -> sqlx::Result<Option<Self>> {
        let sql = format!(
            "SELECT l.target_digest, l.salt, l.fingerprint
             FROM toolroute_key_links l JOIN toolroute_states s ON s.key_digest = l.target_digest
             WHERE l.key_digest = $1 AND {HOLDS_KEY}"
        );
        let query = sqlx::query_as(sqlx::AssertSqlSafe(sql)).bind(key_digest);
        let row = query.fetch_optional(connection).await?;
        Ok(row.map(|(target_digest, salt, fingerprint)| Self {
            target_digest,
            salt,
            fingerprint,
        }))
    }

    /// Whether the key already leads to this link's operation, even if that has not started.
    pub(crate) async fn is_stored(
        &self,
        pool: &sqlx::AnyPool,
        key_digest: &str,
    ) -> sqlx::Result<bool> {
        let query = sqlx::query(
            "SELECT 1 FROM toolroute_key_links WHERE key_digest = $1 AND target_digest = $2",
        );
        let row = query
            .bind(key_digest)
            .bind(&self.target_digest)
            .fetch_optional(pool);
        Ok(row.await?.is_some())
    }

    /// Gives `false`, and stores nothing, if another call has taken the key meanwhile.
    pub(crate) async fn store(
        &self,
        connection: &mut AnyConnection,
        dialect: Dialect,
        key_digest: &str,
    ) -> sqlx::Result<bool> {
        dialect.lock_name(connection, key_digest).await?;
        let sql = format!(
            "INSERT INTO toolroute_key_links (key_digest, target_digest, salt, fingerprint)
             SELECT $1, $2, $3, $4
             WHERE NOT EXISTS (SELECT 1 FROM toolroute_states s WHERE s.key_digest = $1 AND {HOLDS_KEY})
             ON CONFLICT (key_digest) DO UPDATE
             SET target_digest = excluded.target_digest, salt = excluded.salt, fingerprint = excluded.fingerprint
             WHERE NOT EXISTS (SELECT 1 FROM toolroute_states s
                WHERE s.key_digest = toolroute_key_links.target_digest AND {HOLDS_KEY})"
        );
        let query = sqlx::query(sqlx::AssertSqlSafe(sql))
            .bind(key_digest)
            .bind(&self.target_digest)
            .bind(&self.salt)
            .bind(&self.fingerprint);
        Ok(query.execute(connection).await?.rows_affected() == 1)
    }
}
