//! Leads from a client's key to an operation that runs under another key.
//!
//! A granted call runs under its action's key, whichever keys clients send. A call that is held up
//! by an earlier one gets that one's outcome. A link counts only while its operation holds a key.

use sqlx::Row;

use super::database::{Transaction, sql};
use super::dialect::holds_key;
use crate::Error;
use crate::record::digest::{fingerprint, random};

pub(crate) struct Link {
    pub target_digest: String,
    /// Set if the key's call was only held up by its target. That target's key may be used for
    /// another call once it is free, and the link then no longer counts.
    pub target_fingerprint: Option<String>,
    salt: String,
    fingerprint: String,
}

impl Link {
    pub(crate) fn new(
        target: (&str, Option<&str>),
        key: &str,
        request_digest: &str,
    ) -> Result<Self, Error> {
        let salt = random()?;
        Ok(Self {
            target_digest: target.0.to_owned(),
            target_fingerprint: target.1.map(str::to_owned),
            fingerprint: fingerprint(&salt, key, request_digest),
            salt,
        })
    }

    /// Whether this is the call that the key came with.
    pub(crate) fn is_for(&self, key: &str, request_digest: &str) -> bool {
        self.fingerprint == fingerprint(&self.salt, key, request_digest)
    }
}

/// The key's link, and whether it counts.
pub(crate) async fn find(
    transaction: &mut Transaction,
    key_digest: &str,
) -> Result<Option<(Link, bool)>, Error> {
    let select = format!(
        "SELECT l.target_digest, l.target_fingerprint, l.salt, l.fingerprint,
            (SELECT count(*) FROM toolroute_states s WHERE s.key_digest = l.target_digest AND {}
                AND s.fingerprint = coalesce(l.target_fingerprint, s.fingerprint))
         FROM toolroute_key_links l WHERE l.key_digest = $1",
        holds_key()
    );
    let Some(row) = sql(select)
        .bind(key_digest)
        .fetch_optional(&mut **transaction)
        .await?
    else {
        return Ok(None);
    };
    let link = Link {
        target_digest: row.try_get(0)?,
        target_fingerprint: row.try_get(1)?,
        salt: row.try_get(2)?,
        fingerprint: row.try_get(3)?,
    };
    Ok(Some((link, row.try_get::<i64, _>(4)? > 0)))
}

/// Replaces any link that the key has. Lock the key's name first.
pub(crate) async fn store(
    transaction: &mut Transaction,
    key_digest: &str,
    link: Link,
) -> Result<(), Error> {
    let insert = sql(
        "INSERT INTO toolroute_key_links (key_digest, target_digest, target_fingerprint, salt, fingerprint)
         VALUES ($1, $2, $3, $4, $5) ON CONFLICT (key_digest) DO UPDATE SET target_digest = excluded.target_digest,
            target_fingerprint = excluded.target_fingerprint, salt = excluded.salt, fingerprint = excluded.fingerprint",
    );
    let insert = insert
        .bind(key_digest)
        .bind(link.target_digest)
        .bind(link.target_fingerprint);
    insert
        .bind(link.salt)
        .bind(link.fingerprint)
        .execute(&mut **transaction)
        .await?;
    Ok(())
}
