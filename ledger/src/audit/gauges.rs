//! What waits for a person, as metrics.

use metrics::{Unit, describe_gauge, gauge};

use crate::record::audit::Backlog;
use crate::record::time::Timestamp;

/// `now` is the database's time.
pub(crate) fn set(backlog: &Backlog, now: i64) {
    let age =
        |time: Option<Timestamp>| time.map_or(0, |time| (now - time.0).max(0)) as f64 / 1000.0;
    let set = |name: &'static str, unit: Unit, value: f64, meaning: &'static str| {
        describe_gauge!(name, unit, meaning);
        gauge!(name).set(value);
    };
    set(
        "toolroute_pending_actions",
        Unit::Count,
        backlog.pending_actions as f64,
        "Actions that wait for a decision.",
    );
    set(
        "toolroute_oldest_pending_action_seconds",
        Unit::Seconds,
        age(backlog.oldest_pending),
        "The age of the oldest pending action.",
    );
    set(
        "toolroute_uncertain_operations",
        Unit::Count,
        backlog.uncertain_operations as f64,
        "Operations that may have had their effect.",
    );
    set(
        "toolroute_oldest_uncertain_operation_seconds",
        Unit::Seconds,
        age(backlog.oldest_uncertain),
        "The age of the oldest uncertain operation.",
    );
}
