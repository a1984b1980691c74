//! The layer on the API's router.
//!
//! `service` takes a request through four steps:
//!
//! 1. Read it once: `routes` finds its tools, `reading` its arguments, and `intent` what the catalog asks of it.
//! 2. Decide, and record that: `admit` holds the transaction, `rule` has the rule for repeats, and
//!    `case` and `propose` carry it out. `host` says what the agent's host may ask.
//! 3. Run the handler (`run`), or give an answer in its place (`answer`).
//! 4. Record how it ended (`ending`), and only then tell the caller (`outlet`).

mod admit;
mod answer;
mod attempt;
mod binding;
mod call;
mod case;
mod describe;
mod ending;
mod host;
mod intent;
mod limits;
mod outlet;
mod propose;
mod reading;
mod routes;
mod rule;
mod run;
mod service;
mod settings;

pub use attempt::Attempt;
pub use call::Call;
pub use service::LedgerService;
pub use settings::LedgerLayer;
