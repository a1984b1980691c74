//! What a provider said of each tool, at the time that a pin names.
//!
//! A review's id is a digest of the pin. A tool that is described as
//! before keeps its time, so that the same call has the same arguments.

use super::{Discovered, Pin};
use crate::audit::Timestamp;
use crate::record::digest::digest;
use crate::store::reviews;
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
    let review = |tool: &Discovered| {
        let details = serde_json::json!({ "description": tool.description });
        (review_id(tenant, &tool.pin), details.to_string())
    };
    let said: Vec<_> = tools.iter().map(review).collect();
    let times = reviews::record(&ledger.0.database, tenant, &said).await?;
    for (tool, time) in tools.iter_mut().zip(times) {
        tool.pin.reviewed_at = Timestamp(time).to_string();
    }
    Ok(())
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
    let details = reviews::find(
        &ledger.0.database,
        &review_id(tenant, pin),
        time.as_millisecond(),
    )
    .await?;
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
