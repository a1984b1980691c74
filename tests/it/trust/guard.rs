//! A call reaches the route that the catalog meant, or nothing runs.

use axum::Router;
use axum::extract::Request;
use axum::routing::{any, get, post};
use serde_json::{Value, json};

use crate::support::scripted::Scripted;
use crate::support::{call, list, send, with};

fn showing_the_route() -> Scripted {
    Scripted::new(async |request: Request| format!("{} {}", request.method(), request.uri()))
}

#[tokio::test]
async fn an_argument_cannot_select_another_route_or_a_ceremony() {
    let api = showing_the_route();
    let app = api.app().await;
    for (tool, arguments) in [
        ("update_lock", json!({ "id": "rotate" })),
        // A route that the catalog omits, and a ceremony that the router does not have.
        ("update_lock", json!({ "id": "omitted" })),
        ("update_lock", json!({ "id": "unmounted" })),
        ("file", json!({ "path": "private" })),
        ("file", json!({ "path": "private/key.pem" })),
    ] {
        let violations = send(&app, call(tool, &arguments.to_string()))
            .await
            .violations();

        assert!(violations[0].contains("another route"), "{violations:?}");
    }
    assert_eq!(api.runs(), 0);
    assert_eq!(
        send(&app, call("update_lock", r#"{"id":"rotat%65"}"#))
            .await
            .content(),
        "POST /locks/rotat%2565"
    );
    assert_eq!(
        send(&app, call("file", r#"{"path":"public/a"}"#))
            .await
            .content(),
        "GET /files/public%2Fa"
    );
}

#[tokio::test]
async fn each_scope_takes_its_own_route() {
    let app = showing_the_route().app().await;
    for (token, route) in [
        ("Bearer admin", "GET /usage"),
        ("Bearer tenant-a/b", "GET /tenants/a%2Fb/usage"),
    ] {
        assert_eq!(
            send(&app, with(call("usage", "{}"), &[("authorization", token)]))
                .await
                .content(),
            route
        );
    }
    send(
        &app,
        with(
            call("usage", "{}"),
            &[("authorization", "Bearer tenant-..")],
        ),
    )
    .await
    .violations();
}

#[tokio::test]
async fn a_denied_or_invalid_call_runs_no_handler() {
    let api = Scripted::ok();
    let app = api.app().await;
    let tenant = [("authorization", "Bearer tenant-1")];

    let denied = send(&app, with(call("erase", "{}"), &tenant)).await;
    send(&app, call("write", r#"{"note":1}"#))
        .await
        .violations();

    assert_eq!(
        denied.facts(),
        &json!({ "outcome": "rejected", "code": "admin_key_required" })
    );
    assert_eq!(
        (
            &denied.json["result"]["isError"],
            &denied.content().parse::<Value>().unwrap()["code"]
        ),
        (&json!(true), &json!("admin_key_required"))
    );
    assert!(
        !send(&app, with(list(), &tenant))
            .await
            .tool_names()
            .contains(&"erase")
    );
    assert!(send(&app, list()).await.tool_names().contains(&"erase"));
    assert_eq!(api.runs(), 0);
}

#[tokio::test]
async fn a_route_that_is_not_mounted_fails_at_start_up_by_name() {
    let api = Scripted::ok();
    let router = Router::new()
        .route("/thing", get("").post(""))
        .route("/keyed", any(""))
        .nest_service("/locks", Router::new().route("/{id}", post("")))
        .route("/{anything}", get(""))
        .nest(
            "/tenants/{other_name}",
            Router::new().route("/usage", get("")),
        )
        .route("/files/{path}", get(""))
        .route("/usage", get(""));

    let error = api.builder_on(router).await.unwrap_err();

    let expected = "toolroute cannot start:
  - `erase` needs `DELETE /thing`, which the router given to `tools` does not have: `/thing` has only GET,HEAD,POST
  - `redacted` needs `GET /redacted`, which the router given to `tools` does not have: its path would reach `/{anything}`
  - `update_lock` needs `POST /locks/{id}`, which the router given to `tools` does not have: no route has this path. Write it whole, with any prefix of `nest`; no call can be guarded under `nest_service` or a fallback";
    assert_eq!(format!("{error:?}"), expected);
}

#[tokio::test]
async fn the_start_up_check_runs_no_middleware() {
    let api = Scripted::ok();
    let router = api.api.clone().layer(axum::middleware::map_request(
        async |_: Request| -> Request { panic!("middleware ran") },
    ));

    api.builder_on(router).await.unwrap();

    assert_eq!(api.runs(), 0);
}
