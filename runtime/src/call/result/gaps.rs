//! Tells the model and the operator where a result shows less than the catalog declares.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use toolroute_model::output::{Gap, Loss};
use toolroute_model::words;

use super::answer::ToolResult;
use crate::Operation;

/// The most places that a note names for one cause.
pub(in crate::call) const MAX_NAMED: usize = 10;
/// A recursive type has endless places. Past this many, a process counts further ones and logs none.
const MAX_LOGGED: usize = 4096;

pub(in crate::call) fn note_gaps(
    result: &mut ToolResult,
    operation: Operation,
    gaps: &[Gap],
    unfit_count: usize,
) {
    let redact = &operation.0.definition().redact;
    let gaps: Vec<_> = gaps
        .iter()
        .filter(|gap| !redact.iter().any(|pointer| explains(pointer, gap)))
        .collect();
    for (loss, cause) in [
        (Loss::Emptied, "emptied"),
        (Loss::Missing, "missing"),
        (Loss::Unfit, "unfit"),
    ] {
        let found = || gaps.iter().filter(|gap| gap.loss == loss);
        let Some(first) = found().next() else {
            continue;
        };
        count(operation, cause);
        found().for_each(|gap| log_once(operation, cause, &gap.place));
        let note = result.note_mut();
        match loss {
            Loss::Emptied if first.place.is_empty() => note.advise(
                "Nothing of the API's answer is shown, because it has none of the members that this tool declares. Do not take it for empty.",
            ),
            Loss::Emptied => note.advise(&format!(
                "Nothing is shown of `{}`, because it has none of the members that this tool declares.",
                words::clip(&first.pointer)
            )),
            Loss::Missing => {
                note.advise("The API's answer lacks members that this tool declares as required.");
                note.missing = found().take(MAX_NAMED).map(|gap| gap.place.clone()).collect();
            }
            Loss::Unfit => {
                let values = words::count(unfit_count as u64, "value", "values");
                note.advise(&format!("The API's answer had {values} of another type than this tool declares, which you are not shown."));
                note.left_out = found().take(MAX_NAMED).map(|gap| gap.pointer.clone()).collect();
            }
        }
    }
}

/// Whether the gap is there because `redact` removes what `pointer` names.
fn explains(pointer: &str, gap: &Gap) -> bool {
    let (parent, last) = pointer.rsplit_once('/').unwrap_or_default();
    let is_removed = |name: &String| last == "*" || words::pointer_token(name) == last;
    let removed = match gap.loss {
        Loss::Missing => pointer,
        Loss::Emptied if gap.declared.iter().any(is_removed) => parent,
        Loss::Emptied | Loss::Unfit => return false,
    };
    let (removed, place) = (removed.split('/'), gap.place.split('/'));
    removed.clone().count() == place.clone().count()
        && removed
            .zip(place)
            .all(|(own, other)| own == "*" || own == other)
}

/// `detail` must hold nothing of the API's answer.
pub(in crate::call) fn tell_operator(operation: Operation, cause: &'static str, detail: &str) {
    count(operation, cause);
    log_once(operation, cause, detail);
}

#[cfg_attr(not(feature = "metrics"), expect(unused_variables))]
pub(in crate::call) fn count(operation: Operation, cause: &'static str) {
    #[cfg(feature = "metrics")]
    crate::call::meter::count_incomplete(operation.name(), cause);
}

fn log_once(operation: Operation, cause: &'static str, place: &str) {
    static LOGGED: Mutex<BTreeSet<(usize, &str, String)>> = Mutex::new(BTreeSet::new());
    let mut logged = LOGGED.lock().unwrap_or_else(PoisonError::into_inner);
    let key = (
        std::ptr::from_ref(operation.0).addr(),
        cause,
        place.to_owned(),
    );
    if logged.len() < MAX_LOGGED && logged.insert(key) {
        tracing::warn!(
            tool = operation.name(),
            cause,
            place,
            "a model was shown less of the API's answer than the catalog declares; check the tool's `output` and its limits"
        );
    }
}
