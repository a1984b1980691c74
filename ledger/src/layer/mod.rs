//! The layer on the API's router.
//!
//! `service` takes a call through these steps: find its route (`routes`),
//! identify the caller, read the request (`intent`), authorize it, find its key or
//! its grant (`decide`), record it (`admit`), and then
//! run the handler (`run`, `ending`) or answer as before (`replay`).

mod admit;
mod binding;
mod call;
mod choose;
mod decide;
mod describe;
mod ending;
mod fit;
mod intent;
mod need;
mod refusal_limit;
mod replay;
mod request_digest;
mod routes;
mod run;
mod service;
mod settings;
mod turn_away;

pub use call::Call;
pub use service::LedgerService;
pub use settings::LedgerLayer;
