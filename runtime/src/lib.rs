//! MCP tools from your axum API.
//!
//! One YAML catalog lists the operations that an agent may use. A build script
//! turns it into typed requests, tool schemas and a dispatch, and an operation
//! without a handler does not compile. Each call runs through your own router
//! and middleware, with the caller's own credential.
//!
//! ```yaml
#![doc = include_str!("../doc/catalog.yaml")]
//! ```
//!
//! With `toolroute_codegen::build("catalog.yaml")` in `build.rs`, write
//! `catalog = "notes"` in the macro below. This example includes checked-in output instead:
//!
//! ```
//! use axum::extract::{Path, Request};
//! use axum::http::StatusCode;
//! use axum::middleware::{Next, from_fn};
//! use axum::{Router, response::Response, routing::get};
//!
//! // Whoever gets a 2xx from `GET /me` may list the tools.
//! toolroute::catalog!(pub mod catalog, file = "../doc/catalog.rs", state = (), authenticate = "GET /me");
//!
//! #[toolroute::handler(get_note)]
//! async fn get_note(Path(id): Path<i64>) -> String {
//!     format!("This is note {id}.")
//! }
//!
//! // Your own middleware, which each tool call passes through.
//! async fn require_key(request: Request, next: Next) -> Result<Response, StatusCode> {
//!     match request.headers().get("authorization") {
//!         Some(key) if key == "Bearer demo" => Ok(next.run(request).await),
//!         _ => Err(StatusCode::UNAUTHORIZED),
//!     }
//! }
//!
//! #[tokio::main]
//! async fn main() -> Result<(), toolroute::SetupError> {
//!     let api = Router::new()
//!         .route("/me", get("demo"))
//!         .route("/notes/{id}", get(get_note))
//!         .layer(from_fn(require_key));
//!     let tools = catalog::tools(api.clone(), ()).await?;
//!     let app = toolroute::Mcp::for_models(tools).mount("/mcp", api);
//!     // axum::serve(listener, app)
//! #   drop(app);
//!     Ok(())
//! }
//! ```
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `metrics` | counts and times calls through the `metrics` crate |
//! | `agent` | the same tools for your own assistant, with approvals |
//! | `axum-extra` | that crate's `Query` and `Form` in the [handler check](handlers) |
//! | `client` | an MCP client that reports only what the server established |
//! | `report` | the decoder of what an answer establishes, which `agent`, `client` and `testing` include |
//! | `rmcp` | `Tools` as a handler for the official Rust SDK |
//! | `schemars` | `JsonSchema` for the generated structs |
//! | `search` | `Tools::searchable`, a view for catalogs with too many tools to list |
//! | `testing` | parity and coverage checks for your own API |

#[cfg(feature = "agent")]
pub mod agent;
mod call;
#[cfg(feature = "client")]
pub mod client;
mod codes;
mod generated;
pub mod handlers;
mod outcome;
mod protocol;
mod random;
#[cfg(feature = "report")]
pub mod report;
mod server;
#[cfg(feature = "testing")]
pub mod testing;
mod wire;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

pub use call::audience::Audience;
pub use call::invocation::{CallContext, Channel, Invocation};
pub use call::result::metadata::Metadata;
pub use call::{CallAnswer, CallError, Calls, Progress, SetupError, Tools, ToolsBuilder};
pub use generated::dispatch::Denial;
pub use generated::maybe::Maybe;
pub use generated::operation::{Idempotency, Operation, Request, Route, Sensitivity};
pub use outcome::Outcome;
#[cfg(feature = "rmcp")]
pub use server::rmcp;
pub use server::{Mcp, ProtectedResource};
/// Declares the module of a catalog's generated code. Put it at the root of a crate.
///
/// | Form | Includes |
/// |---|---|
/// | `catalog!(pub mod catalog = "NAME", state = AppState)` | what `build.rs` generated for the catalog with that `name` |
/// | `catalog!(pub mod catalog, file = "PATH", state = AppState)` | a `catalog.rs` from `toolroute generate`; the path starts at this source file, as for `include!` |
/// | `catalog!(pub mod catalog = shop::catalog, state = AppState)` | the module of another crate, which declares it `pub` and without `state` |
///
/// Each form may end in `authenticate = "GET /me"`, which names a route of your API that answers
/// 2xx only to a valid credential. A valid call then goes straight to your router, so a tool on a
/// public route runs for anyone. The list of tools, and any refusal of toolroute's own, is shown only
/// to a caller whom that route accepts. A catalog with `scopes` cannot use this, and implements
/// `FromRequestParts` for its `Scope` instead.
///
/// The module has a struct for each operation, `types`, `Scope`, `Call` and
/// `OPERATIONS`. With `state`, it also has `router()` and `tools(api, state)`;
/// without, it suits a client's crate, or one that several crates of handlers share.
/// See the [crate's example](crate).
#[macro_export]
macro_rules! catalog {
    ($($arguments:tt)*) => {
        $crate::__private::v1::catalog! { $crate $($arguments)* }
    };
}
/// Marks an axum handler as the one that serves a route of the catalog. The function does what it did.
///
/// | Form | Serves |
/// |---|---|
/// | `#[handler(send_message)]` | an operation with one route |
/// | `#[handler(create_inbox::project)]` | one scope's route, where `rest` is a map |
/// | `#[handler(get_usage::project, get_usage::inbox)]` | several routes |
/// | `#[handler(send_message, catalog = crate::mail)]` | a catalog whose module is not `crate::catalog` |
/// | `#[handler(create_issue(Path<u64>, Json<NewIssue>))]` | the same, and the [handler check](handlers) takes these extractors for the function's own |
/// | `#[handler(get_issue -> Json<Issue>)]` | the same, and the check takes this answer for the function's own |
///
/// Where several operations or scopes share one route, name any one of them.
/// See the [crate's example](crate).
pub use toolroute_macros::handler;
/// States that you mount a route yourself, as for a handler in another crate or with another state.
///
/// It takes the same names as [`handler`]. `catalog::router()` leaves the route out, and
/// `catalog::tools` checks at start-up that your router has it.
///
/// | Form | The [handler check](handlers) takes |
/// |---|---|
/// | `mounted!(get_invoice = billing::get_invoice)` | the types of that function |
/// | `mounted!(get_invoice(Path<u64>) -> Json<Invoice>)` | these types, for a closure or a private function. The answer may be left out |
/// | `mounted!(get_invoice)` | none, so the operation is unchecked |
pub use toolroute_macros::mounted;
/// Names the functions that `catalog::router()` mounts, where [`handler`] cannot mark them, as in another crate.
///
/// `served!(get_order = orders::show, refund_order = payments::refund);` takes the same names as
/// [`handler`], and the [handler check](handlers) takes the types of each function.
pub use toolroute_macros::served;
pub use wire::input::Input;
pub use wire::rejection::InputRejection;
