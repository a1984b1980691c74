//! A call from a tool's name to a typed result. Every channel shares it, and it knows none of them.

mod answer;
pub(crate) mod audience;
// This is public only through `__private`.
pub(crate) mod authentication;
mod budget;
mod builder;
mod calls;
mod contain;
mod content;
mod entry;
#[allow(missing_docs)]
pub(crate) mod from_catalog;
mod gaps;
pub(crate) mod guard;
mod identify;
pub(crate) mod identity;
mod in_flight;
pub(crate) mod include;
pub(crate) mod invocation;
pub(crate) mod job;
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
mod progress;
#[cfg(any(feature = "agent", feature = "search"))]
pub(crate) mod published;
pub(crate) mod redact;
mod refusal;
mod repair;
mod response;
mod route_check;
mod run;
pub(crate) mod safeguards;
#[allow(missing_docs)]
pub(crate) mod scope_check;
#[cfg(feature = "search")]
mod search;
mod setup_error;
mod span;
mod start_up;
pub(crate) mod steps;
mod stream;
mod tools;

#[cfg(feature = "testing")]
pub(crate) use answer::Structure;
pub(crate) use answer::{Answer, Content, Media, ToolResult};
pub use builder::ToolsBuilder;
pub use calls::{CallAnswer, CallError, Calls};
pub(crate) use contain::{Interruption, contain};
pub(crate) use entry::call;
pub(crate) use identify::{identify, presume};
pub(crate) use identity::Identity;
pub(crate) use invocation::Role;
pub(crate) use limits::Budget;
pub(crate) use prepare::{Call, Tool};
pub use progress::Progress;
#[cfg(feature = "testing")]
pub(crate) use refusal::{ScopeRefusal, uniform_unauthorized};
pub use setup_error::SetupError;
pub(crate) use tools::Origin;
pub use tools::Tools;
