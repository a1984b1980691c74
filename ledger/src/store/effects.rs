//! Finds an earlier operation with the same effect, and records each new one.
//!
//! The digest could confirm a guess at an argument, so it is not in the journal, and is deleted.

use sqlx::{AnyConnection, AssertSqlSafe};

use super::dialect::Dialect;
use super::links::HOLDS_KEY;
use crate::{Error, State};

/// What a call does, by its operation's `same_effect`.
#[derive(Clone)]
pub(crate) struct Effect {
    pub digest: String,
    /// How long a completed operation refuses its duplicates.
    pub milliseconds: i64,
    /// Whether a private value went into the digest.
    pub is_private: bool,
}

/// The operation that a call would duplicate.
pub(crate) struct Original {
    pub id: String,
    pub principal: String,
    pub state: State,
}

pub(crate) enum Precedent {
    None,
    Original(Original),
    /// `person` has allowed one repeat of the operation `id`.
    Allowed {
        id: String,
        person: String,
    },
}

/// SQL that is true if the effect `e`, whose operation has the state `s`, refuses a duplicate.
pub(crate) fn refuses_duplicates(dialect: Dialect, milliseconds: &str) -> String {
    format!(
        "(s.state IN ('running', 'uncertain') OR s.state = 'completed' AND EXISTS (
            SELECT 1 FROM toolroute_journal j
            WHERE j.operation_id = e.operation_id AND j.kind IN ('result', 'late_result', 'reconciliation', 'decision')
                AND j.recorded_at > {} - {milliseconds}))",
        dialect.now()
    )
}

impl Effect {
    /// What stands in the way of this effect, besides the operation that is to have it.
    /// It stays true only under the lock that [`Self::claim`] takes.
    pub(crate) async fn precedent(
        &self,
        connection: &mut AnyConnection,
        dialect: Dialect,
        operation_id: Option<&str>,
    ) -> Result<Precedent, Error> {
        // A repeat that had no effect gives its allowance back.
        let (now, refuses) = (dialect.now(), refuses_duplicates(dialect, "$2"));
        let state = dialect.current_state();
        let sql = format!(
            "SELECT e.operation_id, o.principal, {state},
                CASE WHEN e.allowed_until > {now} AND NOT EXISTS (
                    SELECT 1 FROM toolroute_states s WHERE s.operation_id = e.repeated_by
                        AND s.operation_id <> $3 AND {HOLDS_KEY}
                ) THEN e.allowed_by ELSE '' END
             FROM toolroute_effects e
             JOIN toolroute_states s ON s.operation_id = e.operation_id
             JOIN toolroute_operations o ON o.id = e.operation_id
             WHERE e.digest = $1 AND e.operation_id <> $3 AND {refuses} ORDER BY e.operation_id"
        );
        let query = sqlx::query_as(AssertSqlSafe(sql))
            .bind(&self.digest)
            .bind(self.milliseconds)
            .bind(operation_id.unwrap_or_default());
        let rows: Vec<(String, String, String, String)> = query.fetch_all(connection).await?;
        if let Some((id, .., person)) = rows.iter().find(|(.., person)| !person.is_empty()) {
            let (id, person) = (id.clone(), person.clone());
            return Ok(Precedent::Allowed { id, person });
        }
        Ok(match rows.into_iter().next() {
            None => Precedent::None,
            Some((id, principal, state, _)) => Precedent::Original(Original {
                id,
                principal,
                state: state.parse()?,
            }),
        })
    }

    /// Records this as the effect of an operation that is about to start, unless it has an original.
    pub(crate) async fn claim(
        &self,
        connection: &mut AnyConnection,
        dialect: Dialect,
        operation_id: &str,
    ) -> Result<Precedent, Error> {
        dialect.lock_name(connection, &self.digest).await?;
        let precedent = self
            .precedent(connection, dialect, Some(operation_id))
            .await?;
        match &precedent {
            Precedent::Original(_) => return Ok(precedent),
            Precedent::None => {}
            Precedent::Allowed { id, .. } => {
                sqlx::query(
                    "UPDATE toolroute_effects SET repeated_by = $2 WHERE operation_id = $1",
                )
                .bind(id)
                .bind(operation_id)
                .execute(&mut *connection)
                .await?;
            }
        }
        sqlx::query(
            "INSERT INTO toolroute_effects (operation_id, digest, milliseconds, is_private) VALUES ($1, $2, $3, $4)
             ON CONFLICT (operation_id) DO UPDATE SET digest = excluded.digest, milliseconds = excluded.milliseconds,
                is_private = excluded.is_private, allowed_by = NULL, allowed_until = NULL, repeated_by = NULL",
        )
        .bind(operation_id)
        .bind(&self.digest)
        .bind(self.milliseconds)
        .bind(i64::from(self.is_private))
        .execute(connection)
        .await?;
        Ok(precedent)
    }
}
