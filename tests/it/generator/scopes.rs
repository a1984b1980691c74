//! REST callers are held to the catalog's scopes, by `catalog::router()` or by one line on a router of one's own.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::Router;
use axum::body::Body;
use axum::extract::{FromRequestParts, Request};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::middleware::from_extractor_with_state;
use axum::routing::{get, post};
use toolroute::{Mcp, Outcome};
use tower::ServiceExt;

use crate::support::{call, send, with};

/// Counts the runs of the extractor.
type Runs = Arc<AtomicUsize>;

toolroute::catalog!(pub mod catalog = "scopes", state = Runs);

// An operation of the catalog has taken this name.
use catalog::__serving::extractors::InScope;

#[toolroute::handler(health, billing, usage::owner, usage::team, usage::member, leave, in_scope, catalog = self::catalog)]
async fn handle(_: Request) {}

impl FromRequestParts<Runs> for catalog::Scope {
    type Rejection = StatusCode;

    async fn from_request_parts(parts: &mut Parts, runs: &Runs) -> Result<Self, StatusCode> {
        runs.fetch_add(1, Ordering::SeqCst);
        let (team_id, member_id) = ("t 1".to_owned(), "m1".to_owned());
        match parts
            .headers
            .get("authorization")
            .map(|key| key.to_str().unwrap())
        {
            Some("owner") => Ok(Self::Owner),
            Some("team") => Ok(Self::Team { team_id }),
            Some("member") => Ok(Self::Member { team_id, member_id }),
            Some("partner") => Ok(Self::Partner {
                partner_id: member_id,
            }),
            _ => Err(StatusCode::IM_A_TEAPOT),
        }
    }
}

fn by_hand(runs: &Runs) -> Router<Runs> {
    let teams = Router::new()
        .route("/{team}/usage", get(handle))
        .route("/{team}/seats/{member}/usage", get(handle));
    Router::new()
        .route("/health", get(handle))
        .route("/billing", get(handle))
        .route("/usage", get(handle))
        .nest("/teams", teams)
        .route("/seats/{member}/leave", post(handle))
        .route("/jobs/{job}", post(handle))
        .route_layer(from_extractor_with_state::<InScope, _>(runs.clone()))
}

fn request(route: &str, prefix: &str, key: &str) -> Request {
    let (method, path) = route.split_once(' ').unwrap();
    let request = Request::builder()
        .method(method)
        .uri(format!("{prefix}{path}"));
    with(
        request.body(Body::empty()).unwrap(),
        &[("authorization", key)],
    )
}

#[tokio::test]
async fn each_key_gets_only_what_the_catalog_gives_its_scope_or_a_narrower_one() {
    let runs = Runs::default();
    for (router, prefix) in [
        (catalog::router(), ""),
        (by_hand(&runs), ""),
        (Router::new().nest("/{region}", by_hand(&runs)), "/eu"),
    ] {
        let app = router.with_state(runs.clone());
        for (route, statuses) in [
            ("GET /health", [200, 200, 200, 200, 200]),
            ("GET /billing", [200, 403, 403, 403, 418]),
            ("HEAD /billing", [200, 403, 403, 403, 418]),
            ("GET /usage", [200, 403, 403, 403, 418]),
            ("GET /teams/t%201/usage", [200, 200, 403, 403, 418]),
            ("GET /teams/t2/usage", [200, 404, 403, 403, 418]),
            ("GET /teams/%ff/usage", [200, 404, 403, 403, 418]),
            ("GET /teams/t%201/seats/m1/usage", [200, 200, 200, 403, 418]),
            ("GET /teams/t%201/seats/m2/usage", [200, 200, 404, 403, 418]),
            ("GET /teams/t2/seats/m1/usage", [200, 404, 404, 403, 418]),
            ("POST /seats/m1/leave", [403, 403, 200, 403, 418]),
            ("POST /jobs/7", [200, 200, 200, 200, 418]),
            ("POST /jobs/7:cancel", [200, 403, 403, 403, 418]),
            ("POST /jobs/7%3Acancel", [200, 403, 403, 403, 418]),
        ] {
            for (key, status) in ["owner", "team", "member", "partner", ""]
                .into_iter()
                .zip(statuses)
            {
                let response = app
                    .clone()
                    .oneshot(request(route, prefix, key))
                    .await
                    .unwrap();

                assert_eq!(response.status(), status, "{key} {route} {prefix}");
                assert_eq!(
                    response.extensions().get(),
                    (status != 200).then_some(&Outcome::Rejected)
                );
            }
        }
    }
}

#[tokio::test]
async fn no_value_gives_a_call_the_suffix_of_another_tool() {
    let runs = Runs::default();
    let api = catalog::router().with_state(runs.clone());
    let app = Mcp::new(catalog::tools(api.clone(), runs).await.unwrap()).mount("/mcp", api);
    for (key, tool, id, runs) in [
        ("partner", "in_scope", "7:cancel", false),
        ("owner", "in_scope", "7:cancel", false),
        ("partner", "in_scope", "7:cancelled", true),
        ("owner", "cancel", "7", true),
    ] {
        let request = call(tool, &format!(r#"{{"id":"{id}"}}"#));

        let answer = send(&app, with(request, &[("authorization", key)])).await;

        assert_eq!(answer.text.contains("completed"), runs, "{}", answer.text);
        assert_eq!(answer.text.contains("the path of another route"), !runs);
    }
}

#[tokio::test]
async fn a_refusal_has_the_tools_code() {
    let app = catalog::router().with_state(Runs::default());
    for (key, route, code) in [
        ("partner", "GET /usage", "no_usage"),
        ("team", "GET /billing", "owner_key_required"),
        ("team", "GET /usage", "missing_permission"),
    ] {
        assert_eq!(send(&app, request(route, "", key)).await.json["code"], code);
    }
}

#[tokio::test]
async fn the_extractor_runs_only_where_there_is_something_to_check_and_once_for_a_tool_call() {
    let runs = Runs::default();
    let api = catalog::router().with_state(runs.clone());
    let app = Mcp::new(catalog::tools(api.clone(), runs.clone()).await.unwrap()).mount("/mcp", api);

    send(&app, request("GET /health", "", "owner")).await;
    assert_eq!(runs.load(Ordering::SeqCst), 0);
    let answer = send(
        &app,
        with(call("billing", "{}"), &[("authorization", "owner")]),
    )
    .await;

    assert_eq!(
        (
            runs.load(Ordering::SeqCst),
            answer.facts()["outcome"].as_str()
        ),
        (1, Some("completed"))
    );
}
