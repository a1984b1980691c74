//! A person's allowance of one repeat of an effect.

use sqlx::AssertSqlSafe;

use super::actions::Actions;
use super::decision::Decision;
use crate::digest::is_identifier;
use crate::store::{Entry, Kind, Locked, milliseconds, refuses_duplicates};
use crate::{Error, ErrorKind};

impl Actions {
    /// Lets one call run that `same_effect` would refuse as a duplicate of this operation.
    ///
    /// The allowance lasts as long as a grant would. The call needs a new key, and its own
    /// approval if the catalog asks for one. The audit names the person on both operations.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::NotFound`] for another tenant's operation, and [`ErrorKind::Conflict`] for
    /// one that refuses no duplicate.
    pub async fn allow_repeat(&self, operation_id: &str, decision: &Decision) -> Result<(), Error> {
        self.allow_repeat_after(None, operation_id, decision).await
    }

    /// If `earlier` is set and is not the number of allowances so far, another has come first, and this adds none.
    pub(crate) async fn allow_repeat_after(
        &self,
        earlier: Option<i64>,
        operation_id: &str,
        decision: &Decision,
    ) -> Result<(), Error> {
        let (person, valid_for) = decision.allowance()?;
        let database = self.ledger.database();
        let not_found = || Error::new(ErrorKind::NotFound, "there is no such operation");
        if !is_identifier(operation_id) {
            return Err(not_found());
        }
        let mut operation = Locked::by_id(database, operation_id).await?;
        if operation.tenant != self.tenant {
            return Err(not_found());
        }
        let count = sqlx::query_scalar(
            "SELECT count(*) FROM toolroute_journal WHERE operation_id = $1 AND kind = 'repeat_allowed'",
        );
        let count: i64 = database
            .limited(count.bind(operation_id).fetch_one(operation.connection()))
            .await?;
        if earlier.is_some_and(|earlier| earlier != count) {
            return Ok(());
        }
        let sql = format!(
            "UPDATE toolroute_effects AS e SET allowed_by = $2, allowed_until = {} + $3, repeated_by = NULL
             WHERE operation_id = $1
                AND EXISTS (SELECT 1 FROM toolroute_states s WHERE s.operation_id = e.operation_id AND {})",
            database.dialect.now(),
            refuses_duplicates(database.dialect, "e.milliseconds"),
        );
        let update = sqlx::query(AssertSqlSafe(sql))
            .bind(operation_id)
            .bind(&person)
            .bind(milliseconds(valid_for));
        let updated = database
            .limited(update.execute(operation.connection()))
            .await?;
        if updated.rows_affected() == 0 {
            let message = "this operation refuses no duplicate, so a repeat needs no allowance";
            return Err(Error::new(ErrorKind::Conflict, message));
        }
        let entry = Entry {
            actor: Some(&person),
            ..Entry::default()
        };
        operation.append_to_latest(Kind::RepeatAllowed, &entry);
        operation.commit().await.map(drop)
    }
}
