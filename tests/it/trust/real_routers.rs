//! Routers as other people write them: with wildcards, with no authentication, and inside `NormalizePath`.

use std::convert::Infallible;

use axum::body::Body;
use axum::extract::{FromRequestParts, Path, Request};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::middleware::{Next, from_fn};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::{Value, json};
use toolroute::testing::Coverage;
use toolroute::{Input, Invocation, Mcp};
use toolroute_codegen::__private::load_text;
use tower::ServiceExt;
use tower_http::normalize_path::NormalizePath;

use crate::support::{call, send, with};

toolroute::catalog!(pub mod catalog = "files", state = ());

impl FromRequestParts<()> for catalog::Scope {
    type Rejection = Infallible;

    async fn from_request_parts(_: &mut Parts, _: &()) -> Result<Self, Infallible> {
        Ok(Self::Any)
    }
}

#[toolroute::handler(browse, catalog = self::catalog)]
async fn browse(Path(path): Path<String>) -> Json<Value> {
    Json(json!({ "path": path }))
}

#[toolroute::handler(rename, catalog = self::catalog)]
async fn rename(Input(file): Input<catalog::Rename>) -> String {
    format!("{} on {} is now {}", file.path, file.disk, file.name)
}

async fn app(api: Router) -> Router {
    let tools = catalog::tools(api.clone(), ()).await.unwrap();
    Mcp::new(tools).mount("/mcp", api)
}

fn browsing(path: &str) -> Request {
    call("browse", &json!({ "path": path }).to_string())
}

#[tokio::test]
async fn a_wildcard_takes_several_segments_and_each_arrives_unchanged() {
    let app = app(catalog::router()).await;

    for path in [
        "a",
        "music/2031/Zoë & co?#%2F",
        "privateer",
        "home/ann",
        "home/ann/keys/old",
    ] {
        let answer = send(&app, browsing(path)).await;

        assert_eq!(answer.content(), json!({ "path": path }).to_string());
    }
    let renamed = send(
        &app,
        call("rename", r#"{"disk":1,"path":"a/b c","name":"d"}"#),
    )
    .await;
    assert_eq!(renamed.content(), "a/b c on 1 is now d");
}

#[tokio::test]
async fn a_wildcard_cannot_leave_its_route_or_reach_a_ceremony() {
    let reached = || async { StatusCode::IM_A_TEAPOT };
    let api = Router::new()
        .route("/browse/{*path}", get(reached))
        .route("/browse/trash/all", get(reached))
        .route("/disks/{disk}/files/{*path}", post(reached));
    let app = app(api).await;

    for path in [
        "", "/a", "a/", "a//b", ".", "a/./b", "../a", "a/..", "a\\..\\b",
    ] {
        let violations = send(&app, browsing(path)).await.violations();

        assert!(
            violations[0].contains("none of which is empty"),
            "{path}: {violations:?}"
        );
    }
    let fenced = [
        "private",
        "private/a/b",
        "private\\a",
        "home/ann/keys",
        "trash/all",
    ]
    .map(browsing);
    for request in fenced
        .into_iter()
        .chain([call("rename", r#"{"disk":0,"path":"a/b","name":"c"}"#)])
    {
        let violations = send(&app, request).await.violations();

        assert!(violations[0].contains("another route"), "{violations:?}");
    }
}

#[tokio::test]
async fn a_wildcard_needs_one_in_the_router() {
    let api = Router::new()
        .route("/browse/{path}", get(browse))
        .route("/disks/{disk}/files/{*path}", post(rename));

    let error = catalog::tools(api, ()).await.unwrap_err().to_string();

    assert!(
        error.contains("its path would reach `/browse/{path}`"),
        "{error}"
    );
}

#[test]
fn a_wildcard_is_refused_where_each_of_its_calls_would_reach_a_ceremony() {
    for (fence, path, is_covered) in [
        ("ANY /files/**", "string", true),
        ("GET /files/{*rest}", "string", true),
        ("GET /files/a/{name}", "{ fixed: a/b }", true),
        ("GET /files/{name}", "string", false),
        ("GET /files/a/**", "string", false),
    ] {
        let catalog = format!(
            "version: 1\nname: a\nceremonies: {{ a: {{ reason: A., routes: ['{fence}'] }} }}\noperations:\n  \
             a: {{ description: A., sensitivity: read, input: {{ path: {path} }}, rest: 'GET /files/{{*path}}' }}"
        );

        let report = load_text("", &catalog).report.render(false);

        assert_eq!(
            report.contains("can never be a tool"),
            is_covered,
            "{report}"
        );
        assert_eq!(report.is_empty(), !is_covered, "{report}");
    }
}

fn coverage(api: Router) -> Coverage {
    let coverage = Coverage::from_builder(catalog::tools(api, ()));
    let coverage = coverage.caller(Request::new(())).public("browse");
    coverage.public("rename").run_all()
}

#[tokio::test]
async fn coverage_passes_without_authentication_and_counts_the_members_that_never_came() {
    let covered = coverage(catalog::router()).check().await.unwrap();

    assert_eq!((covered.ran, covered.unchecked), (2, 0));
    assert_eq!((covered.unchecked_answers, covered.unseen_members), (1, 1));
}

async fn another_function_is_found() {
    async fn look_alike(Path(path): Path<String>) -> Json<Value> {
        Json(json!({ "path": path }))
    }
    let api = Router::new()
        .route("/browse/{*path}", get(look_alike))
        .route("/disks/{disk}/files/{*path}", post(rename));

    let findings = coverage(api).check().await.unwrap_err();

    let findings = Vec::from_iter(findings.iter());
    assert!(
        matches!(findings[..], [only] if only.contains("succeeded without entering `browse` at")),
        "{findings:?}"
    );
}

#[tokio::test]
async fn coverage_fails_if_another_function_is_on_the_route() {
    another_function_is_found().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn coverage_sees_the_marked_function_in_a_task_on_another_thread() {
    let spawn = async |request: Request, next: Next| tokio::spawn(next.run(request)).await.unwrap();

    coverage(catalog::router().layer(from_fn(spawn)))
        .check()
        .await
        .unwrap();
    another_function_is_found().await;
}

#[tokio::test]
async fn coverage_lets_a_replay_or_a_refusal_come_without_the_function() {
    for (status, replayed, passes) in [
        (200, "true", true),
        (404, "false", true),
        (200, "false", false),
    ] {
        let answer = move |_: Request, _: Next| async move {
            let status = StatusCode::from_u16(status).unwrap();
            (
                status,
                [("idempotent-replayed", replayed)],
                Json(json!({ "path": "a" })),
            )
        };

        let result = coverage(catalog::router().layer(from_fn(answer)))
            .check()
            .await;

        assert_eq!(result.is_ok(), passes, "{result:?}");
    }
}

#[tokio::test]
async fn a_router_inside_normalize_path_is_wrapped_last() {
    let api = catalog::router();
    let tools = catalog::tools(api.clone(), ()).await.unwrap();
    let app = NormalizePath::trim_trailing_slash(Mcp::new(tools).mount("/mcp", api));

    let rest = Request::get("/browse/a/").body(Body::empty()).unwrap();
    let by_rest = app.clone().oneshot(rest).await.unwrap();
    let by_tool = send(&Router::new().fallback_service(app), browsing("a")).await;

    assert_eq!(by_rest.status(), StatusCode::OK);
    assert_eq!(by_tool.content(), r#"{"path":"a"}"#);
}

async fn require_csrf_token(request: Request, next: Next) -> Response {
    let is_tool_call = request.extensions().get::<Invocation>().is_some();
    match is_tool_call || request.headers().contains_key("x-csrf-token") {
        true => next.run(request).await,
        false => StatusCode::FORBIDDEN.into_response(),
    }
}

#[tokio::test]
async fn middleware_can_tell_a_tool_call_from_a_rest_request() {
    let app = app(catalog::router().layer(from_fn(require_csrf_token))).await;
    let rest = || Request::get("/browse/a").body(Body::empty()).unwrap();

    assert_eq!(send(&app, browsing("a")).await.content(), r#"{"path":"a"}"#);
    assert_eq!(send(&app, rest()).await.status, StatusCode::FORBIDDEN);
    assert_eq!(
        send(&app, with(rest(), &[("x-csrf-token", "1")]))
            .await
            .status,
        StatusCode::OK
    );
}
