//! Routes such as `/jobs/{id}` and `/jobs/{id}:cancel` are one to the router, so it cannot keep a
//! call of the first from acting as the second. Each is therefore fenced off from the other.

use std::collections::HashMap;

use toolroute_model::route::{Fence, Route};

use crate::checked::Operation;

pub(super) fn fence_off(operations: &mut [Operation]) {
    let mut with_suffixes = HashMap::<_, Vec<_>>::new();
    for route in operations.iter().flat_map(|own| &own.definition.rest) {
        if route.segments.iter().any(|own| !own.suffix.is_empty()) {
            let alike = with_suffixes.entry((route.method, route.shape()));
            alike.or_default().push(route.clone());
        }
    }
    for own in operations.iter_mut().map(|own| &mut own.definition) {
        let rivals = |route: &Route| -> Vec<_> {
            let alike = with_suffixes.get(&(route.method, route.shape()));
            (alike.into_iter().flatten())
                .filter(|other| can_pose_as(route, other))
                .filter_map(|other| Fence::parse(other.as_str()).ok())
                .collect()
        };
        let found: Vec<_> = own.rest.iter().map(rivals).collect();
        if found.iter().any(|rivals| !rivals.is_empty()) {
            own.rivals = found;
        }
    }
}

/// Whether some values, and not all, give `route` the suffixes of `other`, which has its shape.
fn can_pose_as(route: &Route, other: &Route) -> bool {
    let suffixes =
        || (route.segments.iter().zip(&other.segments)).map(|(a, b)| (&a.suffix, &b.suffix));
    suffixes().all(|(own, theirs)| own.ends_with(theirs) || theirs.ends_with(own))
        && suffixes().any(|(own, theirs)| theirs.len() > own.len())
}
