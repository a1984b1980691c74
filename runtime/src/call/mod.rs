//! A call from a tool's name to a typed result. Every channel shares it, and it knows none of them.

pub(crate) mod audience;
// This is public only through `__private`.
pub(crate) mod authentication;
mod calls;
mod contain;
mod entry;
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
#[cfg(feature = "metrics")]
mod meter;
mod prepare;
pub(crate) mod presence;
mod progress;
#[cfg(any(feature = "agent", feature = "search"))]
pub(crate) mod published;
mod repair;
#[cfg(feature = "search")]
mod resolve;
pub(crate) mod result;
mod run;
#[cfg(feature = "search")]
mod search;
pub(crate) mod setup;
mod setup_error;
mod span;
pub(crate) mod steps;
mod tools;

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
pub(crate) use result::answer::Structure;
pub(crate) use result::answer::{Answer, Content, Media, ToolResult};
#[cfg(feature = "testing")]
pub(crate) use result::refusal::{ScopeRefusal, uniform_unauthorized};
pub use setup::builder::ToolsBuilder;
pub use setup_error::SetupError;
pub(crate) use tools::Origin;
pub use tools::Tools;
