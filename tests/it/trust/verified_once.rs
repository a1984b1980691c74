//! The guide's recipe for a catalog with scopes verifies a credential once for each call.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::Router;
use axum::extract::{FromRequestParts, Request, State};
use axum::http::{HeaderMap, StatusCode, request::Parts};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::Response;
use axum::routing::{get, post};
use serde_json::json;
use toolroute::agent::Agent;
use toolroute::rmcp::RmcpTools;
use toolroute::testing::Coverage;
use toolroute::{Mcp, Tools};

use crate::endpoint::rmcp::{call as call_tool, connect_by_pipe};
use crate::support::{call, send};

toolroute::catalog!(pub mod catalog = "start_up", state = Keys);
toolroute::mounted!(get_file, add_note::member, catalog = self::catalog);

#[derive(Clone)]
struct User {
    team_id: Option<String>,
}

/// Counts how often it verifies a credential.
#[derive(Clone, Default)]
pub struct Keys(Arc<AtomicUsize>);

impl Keys {
    fn verify(&self, headers: &HeaderMap) -> Result<User, StatusCode> {
        self.0.fetch_add(1, Ordering::Relaxed);
        let team_id = match headers.get("authorization") {
            Some(token) if token == "Bearer admin" => None,
            Some(token) if token == "Bearer member" => Some("7".to_owned()),
            _ => return Err(StatusCode::UNAUTHORIZED),
        };
        Ok(User { team_id })
    }
}

impl FromRequestParts<Keys> for catalog::Scope {
    type Rejection = StatusCode;

    async fn from_request_parts(parts: &mut Parts, keys: &Keys) -> Result<Self, StatusCode> {
        let user = keys.verify(&parts.headers)?;
        parts.extensions.insert(user.clone());
        Ok(match user.team_id {
            Some(team_id) => Self::Member { team_id },
            None => Self::Owner,
        })
    }
}

async fn require_user(
    State(keys): State<Keys>,
    mut request: Request,
    next: Next,
) -> Result<Response, StatusCode> {
    if request.extensions().get::<User>().is_none() {
        let user = keys.verify(request.headers())?;
        request.extensions_mut().insert(user);
    }
    Ok(next.run(request).await)
}

async fn tools(keys: &Keys) -> Tools {
    let api = Router::new()
        .route("/files/{folder}/{file}", get(async || "A file."))
        .route("/teams/{team_id}/notes", post(async || ()))
        .layer(from_fn_with_state(keys.clone(), require_user));
    let tools = catalog::tools(api, keys.clone()).keep_from_scope::<User>();
    tools.await.unwrap()
}

#[tokio::test]
async fn a_call_verifies_its_credential_once() {
    let keys = Keys::default();
    let app = Router::new().route_service("/mcp", Mcp::new(tools(&keys).await));

    let answer = send(&app, call("get_file", r#"{"folder":"a","file":"b"}"#)).await;

    assert_eq!(answer.content(), "A file.");
    assert_eq!(keys.0.load(Ordering::Relaxed), 1);
}

#[tokio::test]
async fn the_recipe_passes_coverage() {
    let tools = tools(&Keys::default()).await;

    let coverage = Coverage::new(&tools).bearer("admin").bearer("member");
    let covered = coverage.run_all().check().await.unwrap();

    assert_eq!((covered.ran, covered.denied), (3, 1));
}

#[tokio::test]
async fn the_recipe_verifies_once_for_the_agent() {
    let keys = Keys::default();
    let agent = Agent::builder(tools(&keys).await.read_only())
        .build()
        .unwrap();
    let (customer, _) = call("get_file", "{}").into_parts();

    let session = agent.session(&customer).await.unwrap();
    let reply = session
        .call(
            "get_file",
            r#"{"folder":"a","file":"b"}"#,
            &Default::default(),
        )
        .await;

    assert!(reply.for_model().contains("A file."));
    assert_eq!(keys.0.load(Ordering::Relaxed), 1);
}

#[tokio::test]
async fn the_recipe_verifies_once_over_stdio() {
    let keys = Keys::default();
    let client = connect_by_pipe(RmcpTools::new(tools(&keys).await)).await;

    let result = call_tool(&client, "get_file", json!({ "folder": "a", "file": "b" })).await;

    assert_eq!(result.unwrap()["content"][0]["text"], "A file.");
    assert_eq!(keys.0.load(Ordering::Relaxed), 1);
}
