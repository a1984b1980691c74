//! The layer on the API's router.
//!
//! `service` takes a call through these steps: find its route (`routes`),
//! identify the caller, read the request (`intent`), authorize it, record it
//! (`admit`), and then run the handler (`run`) or answer as before (`replay`).

mod admit;
mod call;
mod choose;
mod describe;
mod intent;
mod refusal_limit;
mod replay;
mod request_digest;
mod routes;
mod run;
mod service;
mod settings;

pub use call::Call;
pub use service::LedgerService;
pub use settings::LedgerLayer;
