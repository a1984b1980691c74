//! What a tool with `calls` has done so far, in one run of its handler.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

use super::ledger::{Cover, Errand};
use super::tools::Origin;
use crate::random::as_uuid;
use crate::{Operation, Outcome};

/// An extension of the request of a tool with `calls`, behind an `Arc`. No network client can add one.
pub struct Steps {
    pub(super) origin: Origin,
    pub(super) tool: Operation,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Names the outer operation, and is the same in each of its attempts.
    seed: String,
    cover: Option<Cover>,
    /// How often each tool has been called.
    counts: HashMap<&'static str, u64>,
    /// The writes that are running, or that have not ended in a rejection or a definite failure.
    effects: usize,
    has_ended: bool,
}

impl Steps {
    /// `key` is the caller's operation key, or empty.
    pub(super) fn new(origin: Origin, tool: Operation, key: &str) -> Self {
        let seed = format!("{}/{key}", tool.name());
        Self {
            origin,
            tool,
            state: Mutex::new(State {
                seed,
                ..State::default()
            }),
        }
    }

    /// For the ledger, before the handler runs. One operation can have many keys, so its id takes the key's place.
    #[cfg(feature = "agent")]
    pub fn run_as(&self, operation_id: Option<&str>, cover: Option<Cover>) {
        let mut state = self.state();
        operation_id.inspect(|id| (*id).clone_into(&mut state.seed));
        state.cover = cover;
    }

    /// Takes the handler's response. Once a step may have acted, any failure is uncertain, and no step may follow.
    pub fn end(&self, response: &mut Response) {
        let mut state = self.state();
        state.has_ended = true;
        let stated = response
            .extensions()
            .get()
            .copied()
            .unwrap_or(Outcome::Completed);
        if state.effects > 0 && (stated != Outcome::Completed || !response.status().is_success()) {
            response.extensions_mut().insert(Outcome::Uncertain);
        }
    }

    /// The answer to a REST request on the route of such a tool.
    pub fn not_found() -> Response {
        (StatusCode::NOT_FOUND, Outcome::Rejected, ()).into_response()
    }

    /// The operation key of the next call of `inner`.
    pub(super) fn next_key(&self, inner: Operation) -> String {
        let mut state = self.state();
        let count = state.counts.entry(inner.name()).or_default();
        *count += 1;
        let name = format!("{count}/{}/", inner.name());
        // This is FNV-1a. A stored operation may be run again after an upgrade, so it must never change.
        let hash = (name.bytes().chain(state.seed.bytes())).fold(
            0x6c62_272e_07bb_0142_62b8_2175_6295_c58d_u128,
            |hash, byte| (hash ^ u128::from(byte)).wrapping_mul(0x0100_0000_0000_0000_0000_013b),
        );
        as_uuid(hash.to_be_bytes())
    }

    /// Counts a call that is about to be sent. `None` if the handler has already answered.
    pub(super) fn begin(&self, inner: Operation) -> Option<Errand> {
        let mut state = Some(self.state()).filter(|state| !state.has_ended)?;
        state.effects += usize::from(!inner.is_read());
        Some(Errand::Step(state.cover.clone()))
    }

    pub(super) fn finish(&self, inner: Operation, outcome: Outcome) {
        let had_no_effect = matches!(outcome, Outcome::Rejected | Outcome::Failed);
        self.state().effects -= usize::from(!inner.is_read() && had_no_effect);
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
