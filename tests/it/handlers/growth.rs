//! The check's time grows in step with a union's size.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::{agreeing, drifts};

/// The least time that the check takes for a union of `size` branches.
fn time(operation: &str, size: usize) -> Duration {
    let mut case = [drifts::cases(), agreeing::cases()]
        .concat()
        .into_iter()
        .find(|case| case.name == operation)
        .unwrap();
    let branch = |index| json!({ "type": "object", "properties": { "kind": { "const": format!("k{index}") }, "to": "string" } });
    case.operation()["input"]["target"] =
        json!({ "oneOf": (0..size).map(branch).collect::<Value>() });
    let once = || {
        let started = Instant::now();
        drop(case.check());
        started.elapsed()
    };
    once().min(once())
}

#[test]
fn four_times_the_branches_take_well_under_sixteen_times_as_long() {
    for operation in ["tagged_branch_refused", "union_read_as_one_struct"] {
        let (small, large) = (time(operation, 150), time(operation, 600));

        assert!(large < 9 * small, "{operation}: {small:?} and {large:?}");
    }
}
