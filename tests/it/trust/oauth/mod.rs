//! The recipe of docs/oauth.md, against a real authorization server.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use axum::Extension;
use axum::body::Body;
use axum::middleware::{from_fn, from_fn_with_state};
use axum::routing::get;
use serde_json::{Value, json};

use crate::support::results::api_and_tools;
use crate::support::{REVISIONS, outside, rpc, send};

include!("recipe.rs");

const ORIGIN: &str = "https://api.test";

fn post(path: &str, method: &str, params: Value) -> Request {
    let mut request = rpc(REVISIONS[2], method, params);
    *request.uri_mut() = path.parse().unwrap();
    request
}

/// An API whose one handler tells the audience that it was given.
async fn echoing() -> (Router, Tools) {
    let echo = |request: Request| {
        let audience = request.extensions().get::<Audience>();
        axum::Json(json!({ "issues": [], "next": audience.map(Audience::as_str) }))
    };
    api_and_tools(|api| api.route("/me", get(())), echo).await
}

#[test]
fn the_page_shows_the_tested_recipe() {
    assert!(include_str!("../../../../docs/oauth.md").contains(include_str!("recipe.rs")));
}

#[tokio::test]
async fn each_view_has_its_challenge_and_metadata_when_an_outer_layer_refuses_first() {
    let (mut app, tools) = echoing().await;
    let paths = ["/mcp", "/mcp/read-only"];
    for path in paths {
        app = Mcp::for_models(tools.clone()).mount(path, app);
    }
    app = app.layer(from_fn(async |_: Request, _: Next| {
        StatusCode::UNAUTHORIZED
    }));
    for path in paths {
        let resource = ProtectedResource::new(&format!("{ORIGIN}{path}"), "https://login.test");
        app = resource.unwrap().protect(app);
    }

    for (path, slash) in paths.into_iter().flat_map(|path| [(path, ""), (path, "/")]) {
        let refused = send(
            &app,
            post(&format!("{path}{slash}"), "tools/list", json!({})),
        )
        .await;
        let metadata = format!("{ORIGIN}/.well-known/oauth-protected-resource{path}");
        assert_eq!(refused.status, StatusCode::UNAUTHORIZED);
        assert_eq!(
            refused.headers["www-authenticate"],
            format!(r#"Bearer resource_metadata="{metadata}""#)
        );
        let document = send(&app, Request::get(metadata).body(Body::empty()).unwrap()).await;
        assert_eq!(document.json["resource"], format!("{ORIGIN}{path}"));
    }
    let rest = send(&app, Request::get("/issues").body(Body::empty()).unwrap()).await;
    assert_eq!(
        (rest.status, rest.headers.get("www-authenticate")),
        (StatusCode::UNAUTHORIZED, None)
    );
}

#[tokio::test]
async fn only_a_call_through_a_protected_endpoint_has_an_audience_and_it_is_that_endpoints() {
    let (api, tools) = echoing().await;
    let proxied = ProtectedResource::new("https://public.test/agents", "https://login.test");
    let api = Mcp::new(tools.clone())
        .protected_resource(&proxied.unwrap())
        .mount("/inner", api);
    let api = Mcp::new(tools.clone()).mount("/mcp/keys", api);
    let app = serve(api, tools, ORIGIN, "https://login.test").unwrap();

    for (path, audience) in [
        ("/mcp", json!("https://api.test/mcp")),
        ("/mcp/", json!("https://api.test/mcp")),
        ("/mcp/read-only", json!("https://api.test/mcp/read-only")),
        ("/inner", json!("https://public.test/agents")),
        ("/mcp/keys", Value::Null),
    ] {
        let answer = send(
            &app,
            post(path, "tools/call", json!({ "name": "list_issues" })),
        )
        .await;
        assert_eq!(
            answer.structured(),
            &json!({ "issues": [], "next": audience }),
            "{path}"
        );
    }
    let rest = send(&app, Request::get("/issues").body(Body::empty()).unwrap()).await;
    assert_eq!(rest.json, json!({ "issues": [], "next": null }));
}

async fn signs_in(major: &'static str) {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    let script = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/interop/clients/sign_in.test.js"
    );
    let mut command = Command::new(outside("TOOLROUTE_NODE"));
    command
        .args([script, &origin, major, API])
        .stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    // The authorization server prints notices too.
    let lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut printed = lines.filter_map(|line| line.unwrap().parse::<Value>().ok());
    let server = printed.next().unwrap();
    let url = server["issuer"].as_str().unwrap().to_owned();
    let keys = RwLock::new(serde_json::from_value(server["keys"].clone()).unwrap());
    let issuer = Arc::new(Issuer {
        url: url.clone(),
        keys,
    });
    let (api, tools) = api_and_tools(
        |api| {
            api.route("/me", get(()))
                .route(
                    "/keys",
                    get(async |Extension(user): Extension<User>| user.sub),
                )
                .layer(from_fn_with_state(issuer, require_user))
        },
        |request| {
            let user = request.extensions().get::<User>().unwrap();
            axum::Json(json!({ "issues": [], "next": user.sub }))
        },
    )
    .await;
    tokio::spawn(axum::serve(listener, serve(api, tools, &origin, &url).unwrap()).into_future());

    let finished = tokio::task::spawn_blocking(move || (printed.next(), child.wait().unwrap()));
    let (seen, status) = finished.await.unwrap();

    assert!(status.success());
    let opens = |only: &str| {
        let paths = ["/mcp", "/mcp/read-only", "/issues", "/keys"];
        let is_open = |path: &str| path == only || only.is_empty() && !path.starts_with("/mcp");
        Value::from_iter(paths.map(|path| (path, if is_open(path) { 200 } else { 401 })))
    };
    let view = |path: &str, tools: usize| json!({ "challenge": "S256", "tools": tools, "caller": "ada", "statuses": opens(path) });
    assert_eq!(
        seen.unwrap(),
        json!({ "/mcp": view("/mcp", 9), "/mcp/read-only": view("/mcp/read-only", 4), "rest": opens(""), "valid_since_yesterday": opens(""), "valid_from_tomorrow": opens("none") })
    );
}

#[tokio::test]
#[ignore = "needs the TypeScript SDKs and oidc-provider"]
async fn the_typescript_client_signs_in_and_its_token_opens_one_view_and_no_rest_route() {
    signs_in("1").await;
    signs_in("2").await;
}
