//! The consumer agent: the assistant that an API's owner hosts for its own customers.
//!
//! It calls the same [`Tools`](crate::Tools) as MCP, in the process and with the
//! customer's own credential. It calls no model and has no loop: the host gives
//! [`Session::definitions`] to its model, passes each tool call to
//! [`Session::call`], and returns [`Reply::for_model`].
//!
//! The ledger's layer records each write as an [`Action`] before it runs. One that needs
//! approval waits for a person, and then for [`Session::resume`].
//!
//! ```
//! # use axum::http::request::Parts;
//! use toolroute::CallContext;
//! use toolroute::agent::{Agent, Format};
//!
//! async fn turn(agent: &Agent, customer: &Parts) -> Result<String, toolroute::report::Report> {
//!     let session = agent.session(customer).await?;
//!     let tools = session.definitions(Format::Anthropic);
//!     // The model is shown `tools`, and calls one.
//!     let context = CallContext::default().with_task("chat-7").with_purpose("Find the note");
//!     let reply = session.call("get_note", r#"{"id": "n1"}"#, &context).await;
//!     Ok(reply.for_model())
//! }
//! ```

mod action;
mod builder;
mod definitions;
mod reply;
pub(crate) mod session;

pub use self::action::{Action, ActionState, Event, EventKind, Grant, Principal, Proposal};
pub use self::builder::{Agent, AgentBuilder};
pub use self::definitions::Format;
pub use self::reply::Reply;
pub use self::session::Session;
