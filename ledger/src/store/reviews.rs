//! What a provider said of a tool, and when. It is a payload, so its tenant's retention deletes it.

use super::database::{Database, Transaction, sql};
use crate::Error;

/// Records each review, which is an id with its details, and gives each one's time. A review that
/// says the same as the latest with its id keeps that one's time.
pub(crate) async fn record(
    database: &Database,
    tenant: &str,
    reviews: &[(String, String)],
) -> Result<Vec<i64>, Error> {
    let record = |mut transaction: Transaction| async move {
        transaction.lock(&[]).await?;
        let (now, mut times) = (transaction.now, Vec::new());
        for (id, details) in reviews {
            let select = sqlx::query_as(
                "SELECT entry, details FROM toolroute_payloads WHERE operation_id = $1 ORDER BY entry DESC LIMIT 1",
            );
            let latest: Option<(i64, String)> =
                select.bind(id).fetch_optional(&mut *transaction).await?;
            let time = match latest {
                Some((time, said)) if said == *details => time,
                Some((time, _)) => now.max(time + 1),
                None => now,
            };
            // Retention counts from the last time that it was shown.
            let insert = sql(
                "INSERT INTO toolroute_payloads (operation_id, entry, tenant, created_at, details) VALUES ($1, $2, $3, $4, $5)
                 ON CONFLICT (operation_id, entry) DO UPDATE SET created_at = excluded.created_at",
            );
            insert
                .bind(id)
                .bind(time)
                .bind(tenant)
                .bind(now)
                .bind(details)
                .execute(&mut *transaction)
                .await?;
            times.push(time);
        }
        transaction.commit().await.map(|()| times)
    };
    database.in_turn(tenant, None, record).await
}

/// The details of the review with this id and time.
pub(crate) async fn find(
    database: &Database,
    id: &str,
    time: i64,
) -> Result<Option<String>, Error> {
    let select = sqlx::query_scalar(
        "SELECT details FROM toolroute_payloads WHERE operation_id = $1 AND entry = $2",
    );
    database
        .limited(select.bind(id).bind(time).fetch_optional(&database.reader))
        .await
}
