//! Effects that are written to the ledger's own database.
//!
//! Each attempt can have one row in `toolroute_local_effects`. The handler inserts it in the
//! transaction that has its effect. The ledger, when in doubt, inserts one that says "did not
//! happen". Only one of the two can succeed, so the row is the truth, and stays so.

use axum::http::StatusCode;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Serialize};
use sqlx::{Encode, Executor, IntoArguments, Type};

use super::database::{Database, sql};
use crate::record::audit::Conclusion;
use crate::record::entry::Details;
use crate::record::finding::{Inquiry, Verdict};
use crate::record::response::StoredResponse;
use crate::{Error, ErrorKind};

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

/// Inserts the attempt's row in the handler's transaction. Gives `false` if the ledger came first,
/// or if that database lacks the operation, so that the ledger would never find the row.
pub(crate) async fn insert<DB>(
    connection: &mut DB::Connection,
    (id, attempt): (&str, u64),
    verdict: Verdict,
) -> Result<bool, Error>
where
    DB: sqlx::Database<Arguments: IntoArguments<DB>>,
    for<'c> &'c mut DB::Connection: Executor<'c, Database = DB>,
    for<'q> String: Encode<'q, DB> + Type<DB>,
{
    let happened = verdict
        .result
        .map(|(status, StoredResponse { headers, body })| Happened {
            effect: verdict.details.reference,
            note: verdict.details.note,
            status: status.as_u16(),
            headers,
            body: body.map(|body| STANDARD.encode(body)),
        });
    let insert = sqlx::query::<DB>(
        "INSERT INTO toolroute_local_effects (operation_id, attempt, conclusion, finding)
         SELECT id, CAST($2 AS BIGINT), $3, $4 FROM toolroute_operations WHERE id = $1
         ON CONFLICT DO NOTHING RETURNING attempt",
    )
    .bind(id.to_owned())
    .bind(attempt.to_string())
    .bind(verdict.conclusion.to_string())
    .bind(happened.map_or_else(String::new, |happened| {
        serde_json::json!(happened).to_string()
    }));
    let inserted = insert.fetch_all(connection).await.map_err(|error| {
        let message = format!(
            "a local effect could not be recorded, in what must be the ledger's database: {error}"
        );
        Error::new(ErrorKind::Database, message)
    })?;
    Ok(!inserted.is_empty())
}

/// Makes the handler's commit durable, whatever its own connection's settings are. Both databases
/// flush their whole log for a commit of the ledger's, so it is enough to change the attempt's row.
pub(crate) async fn make_durable(database: &Database, id: &str, attempt: u64) -> Result<(), Error> {
    let touch = || {
        let update = sql(
            "UPDATE toolroute_local_effects SET finding = 'durable' WHERE operation_id = $1 AND attempt = $2 AND conclusion = $3",
        );
        update
            .bind(id)
            .bind(attempt.cast_signed())
            .bind(Conclusion::Unknown.as_str())
    };
    match database.write(&format!("{id}/{attempt}"), touch).await? {
        0 => Err(Error::new(
            ErrorKind::Database,
            "the database lost the transaction that it had just committed",
        )),
        _ => Ok(()),
    }
}

/// Records that a handler of this tool has had an effect without its row. Gives whether that is news.
pub(crate) async fn distrust(database: &Database, tool: &str) -> Result<bool, Error> {
    let insert = || {
        sql("INSERT INTO toolroute_nonlocal_tools (name) VALUES ($1) ON CONFLICT DO NOTHING")
            .bind(tool)
    };
    Ok(database.write(tool, insert).await? == 1)
}

/// Stops a local attempt that has not committed, and says what became of it.
/// `None` if its effect is not local, or may go on outside the database.
pub(crate) async fn verdict(
    database: &Database,
    inquiry: &Inquiry,
) -> Result<Option<Verdict>, Error> {
    if !inquiry.is_local {
        return Ok(None);
    }
    let (id, attempt) = (inquiry.operation_id(), inquiry.attempt);
    let stop = format!(
        "INSERT INTO toolroute_local_effects (operation_id, attempt, conclusion, finding)
         VALUES ($1, $2, CASE WHEN EXISTS (SELECT 1 FROM toolroute_nonlocal_tools WHERE name = $3) THEN '{}' ELSE '{}' END, '')
         ON CONFLICT DO NOTHING",
        Conclusion::Unknown,
        Conclusion::DidNotHappen,
    );
    // This waits for a handler that is just committing. It does not wait in the operation's own
    // line, so a handler that froze there holds up no lease or result.
    let stop = || sql(&stop).bind(id).bind(attempt).bind(inquiry.name());
    database.write(&format!("{id}/{attempt}"), stop).await?;
    let select = sqlx::query_as(
        "SELECT conclusion, finding FROM toolroute_local_effects WHERE operation_id = $1 AND attempt = $2",
    );
    let (conclusion, finding): (String, String) = database
        .limited(select.bind(id).bind(attempt).fetch_one(&database.reader))
        .await?;
    let conclusion = conclusion.parse()?;
    let (note, happened) = match conclusion {
        Conclusion::Unknown => return Ok(None),
        Conclusion::DidNotHappen => (
            "The handler's transaction was not committed, and now cannot be.",
            Happened::default(),
        ),
        Conclusion::Happened => (
            "The handler's transaction was committed.",
            serde_json::from_str(&finding).map_err(|_| Error::damaged())?,
        ),
    };
    let body = happened
        .body
        .map(|body| STANDARD.decode(body))
        .transpose()
        .map_err(|_| Error::damaged())?;
    let response = StoredResponse {
        headers: happened.headers,
        body: body.map(Into::into),
    };
    Ok(Some(Verdict {
        conclusion,
        details: Details {
            reference: happened.effect,
            note: happened.note.or(Some(note.to_owned())),
            ..Details::default()
        },
        result: StatusCode::from_u16(happened.status)
            .ok()
            .map(|status| (status, response)),
    }))
}
