//! A call from a tool's name to a typed result. Every channel shares it, and it knows none of them.

mod answer;
pub(crate) mod audience;
// This is public only through `__private`.
pub(crate) mod authentication;
mod budget;
mod builder;
mod contain;
mod content;
#[allow(missing_docs)]
pub(crate) mod from_catalog;
mod gaps;
pub(crate) mod guard;
mod identify;
pub(crate) mod identity;
mod in_flight;
pub(crate) mod include;
pub(crate) mod invocation;
pub(crate) mod ledger;
mod limits;
mod map;
mod media;
pub(crate) mod metadata;
#[cfg(feature = "metrics")]
mod meter;
pub(crate) mod note;
pub(crate) mod noted_headers;
mod prepare;
pub(crate) mod presence;
#[cfg(any(feature = "agent", feature = "search"))]
pub(crate) mod published;
pub(crate) mod redact;
mod refusal;
mod repair;
mod response;
mod route_check;
mod run;
pub(crate) mod safeguards;
#[cfg(feature = "search")]
mod search;
mod setup_error;
mod span;
mod start_up;
mod tools;

#[cfg(feature = "testing")]
pub(crate) use answer::Structure;
pub(crate) use answer::{Answer, Content, Media, ToolResult};
pub use builder::ToolsBuilder;
pub(crate) use contain::{Interruption, contain};
pub(crate) use identify::{identify, presume};
pub(crate) use identity::Identity;
pub(crate) use limits::Budget;
pub(crate) use prepare::{Call, Tool};
#[cfg(feature = "testing")]
pub(crate) use refusal::{ScopeRefusal, uniform_unauthorized};
pub(crate) use run::call;
pub use setup_error::SetupError;
pub use tools::Tools;
