//! What a key costs in commits and in throughput, and how reading grows with the ledger.
//!
//! `cargo bench -p toolroute-ledger` measures SQLite, or PostgreSQL if `TOOLROUTE_POSTGRES_URL` is
//! set. Name `calls`, `commits`, `throughput` or `scale` to run only that. It fails if a target is missed.

mod api;
mod calls;
mod commits;
#[allow(unused_macros)]
#[path = "../../tests/it/database.rs"]
mod database;
mod scale;
mod throughput;

use std::process::ExitCode;

use database::Database;

toolroute::catalog!(pub mod catalog, file = "../../tests/it/catalog.rs");

async fn new_database() -> Database {
    match std::env::var_os("TOOLROUTE_POSTGRES_URL") {
        Some(_) => Database::postgres().await,
        None => Database::sqlite().await,
    }
}

/// Prints a figure, and says whether it meets its target.
fn report(figure: String, is_met: bool) -> bool {
    println!("{figure}{}", if is_met { "" } else { "   MISSED" });
    is_met
}

#[tokio::main]
async fn main() -> ExitCode {
    let (flags, names): (Vec<_>, Vec<_>) = std::env::args()
        .skip(1)
        .partition(|argument| argument.starts_with('-'));
    // `cargo test --all-targets` runs this too, without the flag.
    let is_wanted = |name: &str| {
        flags.iter().any(|flag| flag == "--bench")
            && (names.is_empty() || names.iter().any(|wanted| wanted == name))
    };
    let results = [
        !is_wanted("calls") || calls::measure().await,
        !is_wanted("commits") || commits::measure().await,
        !is_wanted("throughput") || throughput::measure().await,
        !is_wanted("scale") || scale::measure().await,
    ];
    ExitCode::from(u8::from(results.contains(&false)))
}
