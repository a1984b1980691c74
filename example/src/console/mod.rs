//! The owner's console: the ledger's pages, behind the mailroom's own sign-in.
//!
//! It is the only place in the mailroom where an action is granted, and it takes
//! only the owner's session, never an API key.

mod browser;
mod claim;
mod names;
mod page;
mod sessions;
mod sign_in;

use axum::Router;
use axum::response::Redirect;
use axum::routing::{get, post};
use toolroute_ledger::console::Console;

use crate::{AppState, catalog};

pub fn router(state: &AppState) -> Router<AppState> {
    let (for_people, for_names) = (state.database.clone(), state.clone());
    let identify = move |request| sessions::identify(for_people.clone(), request);
    let console = Console::new(state.ledger.clone(), catalog::OPERATIONS, identify)
        .title("Mailroom")
        .sign_in_at("/console/sign-in")
        .sign_out_at("/console/sign-out")
        .name_with(move |subject| names::of(for_names.clone(), subject))
        // Only a workspace's owner can sign in.
        .may_settle(|_| async { true });
    Router::new()
        .route("/console/", get(Redirect::to("/console")))
        .route("/console/sign-in", get(sign_in::show).post(sign_in::submit))
        .route(
            "/console/sign-out",
            post(sign_in::sign_out).get(Redirect::to("/console")),
        )
        .route("/console/claim", get(claim::show).post(claim::submit))
        .nest("/console", console.router())
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/console.md")]
struct ConsolePage;
