//! Effects that are written to the ledger's own database.
//!
//! Each attempt can have one row in `toolroute_local_effects`. The handler inserts it in the
//! transaction that has its effect. The ledger, when in doubt, inserts one that says "did not
//! happen". Only one of the two can succeed, so the row is the truth, and stays so.

use axum::http::StatusCode;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Serialize};
use sqlx::{Database, Encode, Executor, IntoArguments, Transaction, Type};
use toolroute::__private::redacted;

use crate::attempt::Commit;
use crate::audit::Conclusion;
use crate::finding::{Found, Verdict};
use crate::store::{Details, StoredResponse};
use crate::{Attempt, Error, ErrorKind, Finding, Inquiry, Ledger};

/// It inserts nothing in a database that lacks the operation, where the ledger would never find the row.
const INSERT: &str =
    "INSERT INTO toolroute_local_effects (operation_id, attempt, conclusion, finding)
    SELECT id, CAST($2 AS BIGINT), $3, $4 FROM toolroute_operations WHERE id = $1
    ON CONFLICT DO NOTHING RETURNING attempt";

/// What is kept of an effect that happened. It is stored as JSON, so fields may only be added.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Happened {
    effect: Option<String>,
    note: Option<String>,
    status: u16,
    headers: String,
    /// In base64.
    body: Option<String>,
}

impl Attempt {
    /// Commits the handler's transaction, so that after any crash the ledger knows whether it was committed.
    ///
    /// Call it in place of `transaction.commit()`. The transaction must be on the ledger's own
    /// database, and the layer must name the operation in [`local_effects`](crate::LedgerLayer::local_effects).
    /// `finding` is what the ledger concludes if the handler's own result is then lost:
    ///
    /// - [`Finding::happened`], if the transaction is the whole effect. Give it the handler's
    ///   [response](Finding::response), so that a retry gets that.
    /// - [`Finding::unknown`], if an effect outside the database follows. Reconciliation then goes on as usual.
    ///
    /// ```
    /// use axum::{Json, extract::State, http::StatusCode};
    /// use serde_json::{Value, json};
    /// use toolroute_ledger::{Attempt, Finding};
    ///
    /// async fn credit(State(pool): State<sqlx::AnyPool>, attempt: Attempt) -> Result<Json<Value>, StatusCode> {
    ///     let (id, failed) = (attempt.operation_id(), StatusCode::INTERNAL_SERVER_ERROR);
    ///     let mut transaction = pool.begin().await.or(Err(failed))?;
    ///     let insert = sqlx::query("INSERT INTO credits (id, cents) VALUES ($1, 500)").bind(id);
    ///     insert.execute(&mut *transaction).await.or(Err(failed))?;
    ///
    ///     let answer = Json(json!({ "id": id }));
    ///     let finding = Finding::happened(id).response(answer.clone());
    ///     attempt.commit(transaction, finding).await.or(Err(failed))?;
    ///     Ok(answer)
    /// }
    /// # let _: axum::Router<sqlx::AnyPool> = axum::Router::new().route("/", axum::routing::post(credit));
    /// ```
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Conflict`] if this attempt stalled and the ledger has given it up: the transaction
    /// is then rolled back. [`ErrorKind::Invalid`] if the operation is not named in `local_effects`,
    /// or if the attempt has already committed. Answer any error with a 5xx.
    pub async fn commit<DB>(
        &self,
        mut transaction: Transaction<'_, DB>,
        finding: Finding,
    ) -> Result<(), Error>
    where
        DB: Database<Arguments: IntoArguments<DB>>,
        for<'c> &'c mut DB::Connection: Executor<'c, Database = DB>,
        for<'q> String: Encode<'q, DB> + Type<DB>,
    {
        let verdict = finding.read(self.operation_id()).await;
        let (conclusion, effect) = (verdict.conclusion, verdict.details.reference.clone());
        let insert = sqlx::query::<DB>(INSERT)
            .bind(self.operation_id().to_owned())
            .bind(self.number().to_string())
            .bind(conclusion.to_string())
            .bind(self.stored(verdict)?);
        let inserted = insert.fetch_all(&mut *transaction).await.map_err(|error| {
            let message = format!("a local effect could not be recorded, in what must be the ledger's database: {error}");
            Error::new(ErrorKind::Database, message)
        })?;
        if inserted.is_empty() {
            self.attached().commit = Commit::Stopped;
            let message = "nothing was committed: the ledger has given this attempt up, or the transaction is on another database";
            return Err(Error::new(ErrorKind::Conflict, message));
        }
        self.attached().commit = Commit::Sent(conclusion);
        transaction.commit().await?;
        let mut attached = self.attached();
        attached.commit = Commit::Done(conclusion);
        attached.reference = attached.reference.take().or(effect);
        Ok(())
    }

    /// The row's `finding`, if this attempt may commit.
    fn stored(&self, verdict: Verdict) -> Result<String, Error> {
        let terms = self.terms();
        if !terms.is_local {
            let name = terms.operation.name();
            let message = format!(
                "`Attempt::commit` needs `.local_effects([\"{name}\"])` on the ledger's layer"
            );
            tracing::error!("{message}");
            return Err(Error::new(ErrorKind::Invalid, message));
        }
        if matches!(self.attached().commit, Commit::Done(_)) {
            return Err(Error::new(
                ErrorKind::Invalid,
                "an attempt can commit only once",
            ));
        }
        let Some((status, StoredResponse { headers, body })) = verdict.result else {
            return Ok(String::new());
        };
        let body = match terms.stores_redacted {
            true => body,
            false => body.and_then(|body| redacted(terms.operation, body)),
        };
        let happened = Happened {
            effect: verdict.details.reference,
            note: verdict.details.note,
            status: status.as_u16(),
            headers,
            body: body.map(|body| STANDARD.encode(body)),
        };
        Ok(serde_json::to_string(&happened).unwrap_or_default())
    }
}

impl Ledger {
    /// Stops a local attempt that has not committed, and says what became of it.
    /// `None` if its effect is not local, or goes on outside the database.
    pub(crate) async fn local_finding(&self, inquiry: &Inquiry) -> Result<Option<Found>, Error> {
        if !inquiry.is_local {
            return Ok(None);
        }
        let (database, id, attempt) = (
            self.database(),
            inquiry.operation_id(),
            inquiry.attempt().cast_signed(),
        );
        let sql = "INSERT INTO toolroute_local_effects (operation_id, attempt, conclusion, finding)
            VALUES ($1, $2, 'did_not_happen', '') ON CONFLICT DO NOTHING";
        // It waits for a handler that is just committing. Its line is not the operation's, so that
        // one which froze there holds up no lease or result.
        let stop = || sqlx::query(sql).bind(id).bind(attempt);
        database
            .write_on_row(&format!("{id}/{attempt}"), stop)
            .await?;
        let row = sqlx::query_as(
            "SELECT conclusion, finding FROM toolroute_local_effects WHERE operation_id = $1 AND attempt = $2",
        );
        let row = row.bind(id).bind(attempt).fetch_one(database.reader());
        let (conclusion, finding): (String, String) = database.limited(row).await?;
        let verdict = match conclusion.parse()? {
            Conclusion::Unknown => return Ok(None),
            Conclusion::Happened => happened(&finding).ok_or_else(Error::damaged_operation)?,
            Conclusion::DidNotHappen => {
                let note = "The handler's transaction was not committed, and now cannot be.";
                Finding::did_not_happen().note(note).read(id).await
            }
        };
        Ok(Some(Found {
            inquiry: inquiry.clone(),
            verdict,
        }))
    }
}

fn happened(stored: &str) -> Option<Verdict> {
    let happened: Happened = serde_json::from_str(stored).ok()?;
    let body = happened
        .body
        .map(|body| STANDARD.decode(body))
        .transpose()
        .ok()?;
    let response = StoredResponse {
        headers: happened.headers,
        body: body.map(Into::into),
    };
    let note = happened
        .note
        .unwrap_or_else(|| "The handler's transaction was committed.".to_owned());
    Some(Verdict {
        conclusion: Conclusion::Happened,
        details: Details {
            reference: happened.effect,
            note: Some(note),
            ..Details::default()
        },
        result: Some((StatusCode::from_u16(happened.status).ok()?, response)),
    })
}
