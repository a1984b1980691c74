//! What a call inherits from its caller, and how a caller is refused.

use std::net::SocketAddr;

use axum::body::Body;
use axum::extract::{ConnectInfo, Request};
use axum::http::StatusCode;
use serde_json::{Value, json};
use toolroute::{CallContext, Invocation, Mcp, ProtectedResource};

use crate::support::scripted::{Scripted, mount};
use crate::support::{MODERN, call, list, post, rpc, send, with};

const PARENT: &str = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";

#[derive(Clone)]
struct Region(&'static str);

/// Answers with what it can see of its request.
fn mirror() -> Scripted {
    Scripted::new(async |request: Request| {
        let (head, _) = request.into_parts();
        let context = CallContext::of(&head);
        axum::Json(json!({
            "headers": head.headers.iter().map(|(name, value)| (name.as_str(), value.to_str().unwrap())).collect::<Value>(),
            "peer": head.extensions.get::<ConnectInfo<SocketAddr>>().map(|peer| peer.0),
            "region": head.extensions.get::<Region>().map(|region| region.0),
            "invocation": head.extensions.get::<Invocation>().map(|call| [call.operation().name(), call.channel().as_str()]),
            "context": [context.task(), context.purpose(), context.authorization()],
        }))
    })
}

fn laden(request: Request) -> Request {
    let headers = [
        ("host", "api.test"),
        ("traceparent", PARENT),
        ("x-request-id", "r"),
        ("cookie", "s=1"),
        ("x-forwarded-for", "a"),
        ("toolroute-task", "t"),
    ];
    let mut request = with(request, &headers);
    request
        .extensions_mut()
        .insert(ConnectInfo::<SocketAddr>("127.0.0.1:9".parse().unwrap()));
    request.extensions_mut().insert(Region("eu"));
    request
}

#[tokio::test]
async fn a_call_is_a_fresh_request_with_the_callers_credential() {
    let seen: Value = send(&mirror().app().await, laden(call("read", "{}")))
        .await
        .content()
        .parse()
        .unwrap();

    let headers = json!({ "authorization": "Bearer admin", "host": "api.test", "traceparent": PARENT, "x-request-id": "r" });
    assert_eq!(
        seen,
        json!({ "headers": headers, "peer": "127.0.0.1:9", "region": null, "invocation": ["read", "mcp"], "context": [null, null, null] })
    );
}

#[tokio::test]
async fn the_builder_forwards_more_but_never_a_cookie() {
    let api = mirror();
    let request = || {
        with(
            laden(call("read", "{}")),
            &[("authorization", ""), ("x-api-key", "admin")],
        )
    };
    let tools = api
        .builder()
        .forward_header("X-Api-Key")
        .forward_extension::<Region>()
        .await
        .unwrap();

    let seen: Value = send(&mount(Mcp::new(tools)), request())
        .await
        .content()
        .parse()
        .unwrap();

    assert_eq!(
        (&seen["headers"]["x-api-key"], &seen["region"]),
        (&json!("admin"), &json!("eu"))
    );
    assert_eq!(
        send(&api.app().await, request()).await.status,
        401,
        "`Scope` sees only what is forwarded"
    );
    for (name, cause) in [
        ("Cookie", "no cookie"),
        ("idempotency-key", "`keyed` cannot set it"),
        ("a b", "not a header's name"),
    ] {
        assert!(
            api.builder()
                .forward_header(name)
                .await
                .unwrap_err()
                .to_string()
                .contains(cause)
        );
    }
}

#[tokio::test]
async fn stated_context_and_trace_arrive_from_meta() {
    let (api, own_parent) = (mirror(), PARENT.replace("b7ad", "0000"));
    let meta = json!({ "toolroute/context": { "task": "T", "purpose": "P", "authorization": "A" }, "traceparent": own_parent, "tracestate": "a=b" });
    let app = api.app().await;

    let seen: Value = send(
        &app,
        laden(rpc(
            MODERN,
            "tools/call",
            json!({ "name": "read", "_meta": meta }),
        )),
    )
    .await
    .content()
    .parse()
    .unwrap();
    let malformed = send(
        &app,
        laden(rpc(
            MODERN,
            "tools/call",
            json!({ "name": "read", "_meta": { "traceparent": "x" } }),
        )),
    )
    .await;
    let over_rest = send(
        &api.api,
        laden(with(
            Request::get("/thing").body(Body::empty()).unwrap(),
            &[("authorization", "Bearer admin")],
        )),
    )
    .await
    .json;

    assert_eq!(
        (
            &seen["context"],
            &seen["headers"]["traceparent"],
            &seen["headers"]["tracestate"]
        ),
        (&json!(["T", "P", "A"]), &json!(own_parent), &json!("a=b"))
    );
    assert!(malformed.content().contains(PARENT));
    assert_eq!(
        (&over_rest["context"], &over_rest["invocation"]),
        (&json!(["t", null, null]), &Value::Null)
    );
}

#[tokio::test]
async fn a_refusal_by_scope_is_the_http_answer_to_every_method() {
    let app = Scripted::ok().app().await;
    for (token, status, challenge, body) in [
        ("", 401, Some("Bearer"), "who?"),
        (
            "Bearer expired",
            401,
            Some(r#"Bearer error="invalid_token""#),
            "expired",
        ),
        ("Bearer answers-200", 401, Some("Bearer"), "no"),
        ("Bearer panics", 500, None, ""),
    ] {
        for request in [list(), call("read", "{}"), post("not json")] {
            let answer = send(&app, with(request, &[("authorization", token)])).await;

            assert_eq!(
                (
                    answer.status.as_u16(),
                    answer
                        .headers
                        .get("www-authenticate")
                        .map(|value| value.to_str().unwrap()),
                    &*answer.text
                ),
                (status, challenge, body)
            );
            assert!(!answer.headers.contains_key("set-cookie"));
        }
    }
}

#[tokio::test]
async fn the_routers_own_challenge_is_the_http_answer() {
    let needs_scope = r#"Bearer error="insufficient_scope", scope="write""#;

    let forbidden = Scripted::answering(move || {
        (
            StatusCode::FORBIDDEN,
            [("www-authenticate", needs_scope)],
            "more",
        )
    })
    .call("write")
    .await;
    let unauthorized = Scripted::answering(|| StatusCode::UNAUTHORIZED)
        .call("write")
        .await;

    assert_eq!(
        (
            forbidden.status.as_u16(),
            forbidden.headers["www-authenticate"].to_str().unwrap(),
            &*forbidden.text
        ),
        (403, needs_scope, "more")
    );
    assert_eq!(
        (
            unauthorized.status.as_u16(),
            unauthorized.headers["www-authenticate"].to_str().unwrap()
        ),
        (401, "Bearer")
    );
}

#[tokio::test]
async fn a_challenge_points_at_metadata_that_needs_no_credential() {
    let resource = ProtectedResource::new("https://api.test/mcp", "https://login.test")
        .unwrap()
        .scopes(["a", "b"])
        .name("API");
    let app = mount(Mcp::new(Scripted::ok().tools().await).protected_resource(&resource))
        .merge(resource.router());

    let refused = send(&app, with(list(), &[("authorization", "Bearer expired")])).await;
    let document = send(
        &app,
        Request::get("/.well-known/oauth-protected-resource/mcp")
            .body(Body::empty())
            .unwrap(),
    )
    .await;

    let challenge = r#"Bearer error="invalid_token", resource_metadata="https://api.test/.well-known/oauth-protected-resource/mcp", scope="a b""#;
    assert_eq!(refused.headers["www-authenticate"], challenge);
    let expected = json!({ "resource": "https://api.test/mcp", "authorization_servers": ["https://login.test"], "scopes_supported": ["a", "b"], "bearer_methods_supported": ["header"], "resource_name": "API" });
    assert_eq!(document.json, expected);
    assert!(
        ["/mcp", "https://api.test/mcp#a", "ftp://api.test"]
            .iter()
            .all(|url| ProtectedResource::new(url, "https://login.test").is_err())
    );
}

#[tokio::test]
async fn only_listed_origins_pass() {
    let tools = Scripted::ok().tools().await;
    let (closed, open) = (
        mount(Mcp::new(tools.clone())),
        mount(Mcp::new(tools).allow_origin("https://app.test/")),
    );
    for (app, origin, status) in [
        (&closed, "", 200),
        (&closed, "http://api.test", 403),
        (&open, "https://app.test", 200),
        (&open, "https://app.test.evil", 403),
        (&open, "null", 403),
    ] {
        assert_eq!(
            send(
                app,
                with(list(), &[("origin", origin), ("host", "api.test")])
            )
            .await
            .status,
            status,
            "{origin}"
        );
    }
}
