//! Where two JSON values differ, apart from what is masked.

use std::collections::BTreeSet;

use serde_json::Value;

use super::findings::excerpt;

/// Adds a finding for each place under `pointer` at which the two sides differ.
pub(super) fn compare(
    pointer: &str,
    rest: Option<&Value>,
    mcp: Option<&Value>,
    masks: &[String],
    findings: &mut Vec<String>,
) {
    let mut inner =
        |step: &str, rest, mcp| compare(&format!("{pointer}/{step}"), rest, mcp, masks, findings);
    match (rest, mcp) {
        _ if rest == mcp => {}
        // A mask hides a value, but not that one side lacks it.
        (Some(rest), Some(mcp))
            if rest.is_null() == mcp.is_null()
                && masks.iter().any(|mask| covers(mask, pointer)) => {}
        (Some(Value::Object(rest)), Some(Value::Object(mcp))) => {
            for name in rest.keys().chain(mcp.keys()).collect::<BTreeSet<_>>() {
                inner(
                    &name.replace('~', "~0").replace('/', "~1"),
                    rest.get(name),
                    mcp.get(name),
                );
            }
        }
        (Some(Value::Array(rest)), Some(Value::Array(mcp))) => {
            (0..rest.len().max(mcp.len()))
                .for_each(|index| inner(&index.to_string(), rest.get(index), mcp.get(index)));
        }
        _ => {
            let show = |value: Option<&Value>| {
                value.map_or("(absent)".to_owned(), |value| {
                    excerpt(&value.to_string()).to_owned()
                })
            };
            findings.push(format!(
                "{pointer}\nREST: {}\nMCP:  {}",
                show(rest),
                show(mcp)
            ));
        }
    }
}

/// A mask is a member's name at any depth, or a pointer with `*` for any step.
fn covers(mask: &str, pointer: &str) -> bool {
    if !mask.starts_with('/') {
        return pointer.split('/').skip(2).last() == Some(mask);
    }
    mask.split('/').count() == pointer.split('/').count()
        && mask
            .split('/')
            .zip(pointer.split('/'))
            .all(|(own, step)| own == "*" || own == step)
}
