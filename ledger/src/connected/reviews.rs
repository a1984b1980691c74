//! What a provider said of each tool, at the time that a pin names.
//!
//! A review is a payload, so its tenant's retention deletes it. Its id is a
//! digest of the pin, and its entry is the time. A tool that is described as
//! before keeps its time, so that the same call has the same arguments.

use super::{Discovered, Pin};
use crate::audit::Timestamp;
use crate::digest::digest;
use crate::{Error, Ledger};

fn review_id(tenant: &str, pin: &Pin) -> String {
    let parts = [
        tenant,
        &pin.toolkit,
        &pin.connection_id,
        &pin.connection_revision.to_string(),
        &pin.tool_slug,
        &pin.version,
        &pin.schema_digest,
    ];
    format!("review_{}", digest(parts.map(str::as_bytes)))
}

/// Sets each tool's `reviewed_at`.
pub(super) async fn record(
    ledger: &Ledger,
    tenant: &str,
    tools: &mut [Discovered],
) -> Result<(), Error> {
    let now = ledger.database().now().await?;
    let mut transaction = ledger.database().begin().await?;
    for tool in tools {
        let id = review_id(tenant, &tool.pin);
        let details = serde_json::json!({ "description": tool.description }).to_string();
        let latest: Option<(i64, String)> = sqlx::query_as(
            "SELECT entry, details FROM toolroute_payloads WHERE operation_id = $1 ORDER BY entry DESC LIMIT 1",
        )
        .bind(&id)
        .fetch_optional(&mut *transaction)
        .await?;
        let time = match latest {
            Some((time, said)) if said == details => time,
            Some((time, _)) => now.max(time + 1),
            None => now,
        };
        // Retention counts from the last time that it was shown.
        sqlx::query(
            "INSERT INTO toolroute_payloads (operation_id, entry, tenant, created_at, details) VALUES ($1, $2, $3, $4, $5)
             ON CONFLICT (operation_id, entry) DO UPDATE SET created_at = excluded.created_at",
        )
        .bind(&id)
        .bind(time)
        .bind(tenant)
        .bind(now)
        .bind(details)
        .execute(&mut *transaction)
        .await?;
        tool.pin.reviewed_at = Timestamp(time).to_string();
    }
    Ok(transaction.commit().await?)
}

/// The description that came with this pin: `None` if discovery never gave the pin out.
pub(super) async fn description(
    ledger: &Ledger,
    tenant: &str,
    pin: &Pin,
) -> Result<Option<serde_json::Value>, Error> {
    let Ok(time) = pin.reviewed_at.parse::<jiff::Timestamp>() else {
        return Ok(None);
    };
    let database = ledger.database();
    let query = sqlx::query_scalar(
        "SELECT details FROM toolroute_payloads WHERE operation_id = $1 AND entry = $2",
    )
    .bind(review_id(tenant, pin))
    .bind(time.as_millisecond())
    .fetch_optional(database.reader());
    let details: Option<String> = database.limited(query).await?;
    let details = details.and_then(|json| serde_json::from_str::<serde_json::Value>(&json).ok());
    Ok(details.and_then(|details| details.get("description").cloned()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::connected::{AppTool, Connection};

    /// If one changed, each pin that a client holds would go stale.
    #[test]
    fn the_stored_formulas_stay_as_they_are() {
        let schema = serde_json::json!({ "type": "integer", "maximum": 1.0 });
        let pin = Discovered::new(
            &Connection::new("t", "c", 1, "kit"),
            AppTool::new("tool", schema),
        )
        .pin;

        assert_eq!(
            review_id("t", &pin),
            "review_096ec11f08c90375d2aed53f8aad3f49a38b5e11ef49dcacdddb7e398577802a"
        );
    }
}
