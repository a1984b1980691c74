//! Counts how often each marked function is entered, so that `Coverage` can tell whether a call ran it.
//!
//! A function cannot know which call it serves, since middleware may have spawned a task for it.
//! But `#[tokio::test]` runs all of a test's tasks on one thread, so there the counts are the
//! thread's own, and a test that runs beside it cannot add to them.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use tokio::runtime::{Handle, RuntimeFlavor};

use super::signature::Signature;

/// By a function's module and name.
type Counts = BTreeMap<(&'static str, &'static str), u64>;

/// A program that has the feature and never runs `Coverage` counts nothing.
static IS_WATCHED: AtomicBool = AtomicBool::new(false);

fn with_counts<T>(work: impl FnOnce(&mut Counts) -> T) -> T {
    thread_local!(static OF_THREAD: RefCell<Counts> = const { RefCell::new(Counts::new()) });
    static OF_PROCESS: Mutex<Counts> = Mutex::new(Counts::new());
    match Handle::try_current().map(|runtime| runtime.runtime_flavor()) {
        Ok(RuntimeFlavor::CurrentThread) => OF_THREAD.with_borrow_mut(work),
        _ => work(&mut OF_PROCESS.lock().unwrap_or_else(PoisonError::into_inner)),
    }
}

/// The first statement of each marked function.
pub fn note_entry(module: &'static str, function: &'static str) {
    if IS_WATCHED.load(Ordering::Relaxed) {
        with_counts(|counts| *counts.entry((module, function)).or_default() += 1);
    }
}

/// How often the function has been entered since the first time that anyone asked.
pub(crate) fn entries(signature: &Signature) -> u64 {
    IS_WATCHED.store(true, Ordering::Relaxed);
    let key = (signature.module, signature.name);
    with_counts(|counts| counts.get(&key).copied().unwrap_or_default())
}
