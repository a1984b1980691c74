//! `authenticate = "GET /me"`: a call is authenticated once, and a stranger learns nothing.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::{Path, Request, State};
use axum::http::StatusCode;
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use futures_util::FutureExt;
use serde_json::json;
use toolroute::rmcp::RmcpTools;
use toolroute::{Mcp, ProtectedResource, ToolsBuilder};

use crate::endpoint::rmcp::{call as call_tool, connect_by_pipe};
use crate::support::{MODERN, call, list, post, rpc, send, with};

toolroute::catalog!(mod catalog = "notes", state = (), authenticate = "GET /me");

#[toolroute::handler(get_note, catalog = self::catalog)]
async fn get_note(Path(id): Path<i64>) -> Result<String, StatusCode> {
    (id > 0)
        .then(|| format!("note {id}"))
        .ok_or(StatusCode::NOT_FOUND)
}

/// Counts each check of a credential, and turns a stranger away with its status, in words that name the route.
#[derive(Clone)]
struct Gate(Arc<AtomicUsize>, StatusCode);

async fn check_key(
    State(Gate(checks, status)): State<Gate>,
    request: Request,
    next: Next,
) -> Response {
    checks.fetch_add(1, Ordering::SeqCst);
    if request
        .headers()
        .get("authorization")
        .is_some_and(|key| key == "Bearer admin")
    {
        return next.run(request).await;
    }
    let path = request.uri().path().to_owned();
    (
        status,
        [("x-route", path.clone()), ("location", "/login".to_owned())],
        path,
    )
        .into_response()
}

struct Api {
    router: Router,
    checks: Arc<AtomicUsize>,
}

impl Api {
    fn refusing_with(status: StatusCode) -> Self {
        let checks = Arc::<AtomicUsize>::default();
        let gate = from_fn_with_state(Gate(checks.clone(), status), check_key);
        let router = catalog::router().route("/me", get(())).layer(gate);
        Self { router, checks }
    }

    fn new() -> Self {
        Self::refusing_with(StatusCode::UNAUTHORIZED)
    }

    fn builder(&self) -> ToolsBuilder {
        catalog::tools(self.router.clone(), ())
    }

    /// How many credentials were checked since this was last asked.
    fn checks(&self) -> usize {
        self.checks.swap(0, Ordering::SeqCst)
    }
}

async fn serve(builder: ToolsBuilder) -> Router {
    Router::new().route_service("/mcp", Mcp::new(builder.await.unwrap()))
}

fn note(id: i64) -> Request {
    call("get_note", &json!({ "id": id }).to_string())
}

fn as_stranger(request: Request) -> Request {
    with(request, &[("authorization", "Bearer stranger")])
}

/// One request for each kind of answer that toolroute itself can give.
fn requests() -> Vec<Request> {
    vec![
        note(1),
        note(0),
        call("get_note", r#"{"id":"x"}"#),
        call("no_such_tool", "{}"),
        list(),
        rpc(MODERN, "server/discover", json!({})),
        rpc("2025-11-25", "initialize", json!({})),
        rpc("1999-01-01", "tools/list", json!({})),
        post(r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#),
        post("not JSON"),
        post(vec![b' '; 5 << 20]),
        with(note(1), &[("content-type", "text/plain")]),
    ]
}

#[tokio::test]
async fn each_request_meets_the_middleware_once() {
    let api = Api::new();
    let app = serve(api.builder()).await;
    assert_eq!(api.checks(), 0);

    assert_eq!(
        (send(&app, note(7)).await.content(), api.checks()),
        ("note 7", 1)
    );
    assert_eq!(
        (send(&app, list()).await.tool_names(), api.checks()),
        (vec!["get_note"], 1)
    );
    for request in requests() {
        assert_ne!(send(&app, request).await.status, 401);
        assert_eq!(api.checks(), 1);
    }
}

#[tokio::test]
async fn a_stranger_gets_one_answer_whatever_it_asks() {
    for (refusal, shown) in [(401, 401), (403, 403), (400, 400), (303, 401)] {
        let api = Api::refusing_with(StatusCode::from_u16(refusal).unwrap());
        let (app, crowded) = (
            serve(api.builder()).await,
            serve(api.builder().max_calls_in_flight(0)).await,
        );
        let batch = post(r#"[{"jsonrpc":"2.0","id":1,"method":"ping"}]"#);
        let first = send(&crowded, as_stranger(note(1))).await;
        assert_eq!(first.status, shown);

        for request in requests().into_iter().chain([batch]) {
            let answer = send(&app, as_stranger(request)).await;

            assert_eq!(
                (answer.status, &answer.headers, &answer.text),
                (first.status, &first.headers, &first.text)
            );
        }
    }
}

#[tokio::test]
async fn a_401_has_a_challenge_that_points_at_the_metadata() {
    let resource = ProtectedResource::new("https://api.test/mcp", "https://login.test").unwrap();
    let mcp = Mcp::new(Api::new().builder().await.unwrap()).protected_resource(&resource);

    let answer = send(
        &Router::new().route_service("/mcp", mcp),
        as_stranger(note(1)),
    )
    .await;

    assert_eq!(
        answer.headers["www-authenticate"],
        r#"Bearer resource_metadata="https://api.test/.well-known/oauth-protected-resource/mcp""#
    );
}

#[tokio::test]
async fn a_tool_on_a_public_route_runs_for_anyone() {
    let api = catalog::router().route("/me", get(StatusCode::UNAUTHORIZED));
    let app = serve(catalog::tools(api, ())).await;

    assert_eq!(send(&app, note(1)).await.content(), "note 1");
    assert_eq!(send(&app, list()).await.status, 401);
}

#[tokio::test]
async fn past_their_limit_strangers_are_refused_unread_and_keep_no_one_out() {
    let api = Api::new();
    let app = serve(api.builder().max_unauthenticated_bytes(4 << 20)).await;
    let stalled = || {
        as_stranger(post(Body::from_stream(futures_util::stream::pending::<
            Result<Bytes, Infallible>,
        >())))
    };

    let mut first = Box::pin(send(&app, stalled()));
    assert!((&mut first).now_or_never().is_none());

    assert_eq!(
        (send(&app, stalled()).await.status.as_u16(), api.checks()),
        (401, 1)
    );
    assert_eq!(
        (send(&app, note(1)).await.content(), api.checks()),
        ("note 1", 2)
    );
    drop(first);
    assert_eq!(
        (send(&app, note(1)).await.content(), api.checks()),
        ("note 1", 1)
    );
}

#[tokio::test]
async fn start_up_fails_unless_the_route_is_mounted() {
    for (api, fault) in [
        (
            catalog::router().fallback(async || "the web app"),
            "no route has this path",
        ),
        (
            catalog::router().route("/me", axum::routing::post(())),
            "`/me` has only POST",
        ),
    ] {
        let error = catalog::tools(api, ()).await.unwrap_err().to_string();

        assert!(
            error.contains("`authenticate` names `GET /me`") && error.contains(fault),
            "{error}"
        );
    }
}

#[tokio::test]
async fn a_searchable_view_tells_a_stranger_nothing() {
    let tools = Api::new().builder().await.unwrap();
    let app = Router::new().route_service("/mcp", Mcp::for_models(tools.searchable()));
    let refusal = send(&app, as_stranger(list())).await;
    assert_eq!(refusal.status, StatusCode::UNAUTHORIZED);
    for (tool, arguments) in [
        ("search_tools", r#"{"query":"note"}"#),
        ("search_tools", "{}"),
        (
            "call_read_tool",
            r#"{"name":"get_note","arguments":{"id":1}}"#,
        ),
        ("call_read_tool", r#"{"name":"get_note"}"#),
        ("call_read_tool", r#"{"name":"no_such_tool"}"#),
        ("get_note", r#"{"id":1}"#),
    ] {
        let stranger = send(&app, as_stranger(call(tool, arguments))).await;

        assert_eq!(
            (stranger.status, &stranger.text),
            (refusal.status, &refusal.text)
        );
        assert_eq!(
            send(&app, call(tool, arguments)).await.status,
            StatusCode::OK
        );
    }
}

#[tokio::test]
async fn over_stdio_a_call_is_authenticated_once_and_a_stranger_learns_nothing() {
    let api = Api::new();
    let refusing = catalog::router().route("/me", get(StatusCode::UNAUTHORIZED));
    let client = connect_by_pipe(RmcpTools::new(api.builder().await.unwrap())).await;
    let stranger =
        connect_by_pipe(RmcpTools::new(catalog::tools(refusing, ()).await.unwrap())).await;

    let note = call_tool(&client, "get_note", json!({ "id": 7 }))
        .await
        .unwrap();
    let invalid = call_tool(&stranger, "get_note", json!({})).await.unwrap();

    assert_eq!(
        (&note["content"][0]["text"], api.checks()),
        (&json!("note 7"), 1)
    );
    assert_eq!(invalid["_meta"]["toolroute/result"]["code"], "unauthorized");
    assert_eq!(
        call_tool(&stranger, "no_such_tool", json!({}))
            .await
            .unwrap(),
        invalid
    );
}
