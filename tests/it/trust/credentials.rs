//! APIs that authenticate in their own ways: with a cookie, or with their own OAuth challenge and metadata.

use axum::Router;
use axum::body::Body;
use axum::extract::Request;
use axum::http::StatusCode;
use axum::middleware::{Next, from_fn};
use axum::response::IntoResponse;
use axum::routing::get;
use toolroute::{Mcp, ProtectedResource};
use toolroute_ledger::{Caller, Ledger};

use crate::support::results::api_and_tools;
use crate::support::scripted::{Scripted, mount};
use crate::support::{call, list, send, with};

#[tokio::test]
async fn a_bearer_token_becomes_the_one_cookie_and_a_browsers_own_stay_out() {
    let (api, _) = api_and_tools(|api| api.route("/me", get(())), |_| ()).await;
    let echo = async |request: Request, _: Next| {
        format!(
            "{:?}",
            ["cookie", "authorization"].map(|name| request
                .headers()
                .get(name)
                .map(|value| value.to_str().unwrap()))
        )
    };
    let tools =
        crate::support::results::builder(api.layer(from_fn(echo))).credential_cookie("session");
    let app = mount(Mcp::new(tools.await.unwrap()));

    for (authorization, seen) in [
        ("Bearer a+/=%", r#"[Some("session=a+/=%"), None]"#),
        ("Bearer a; admin=1", "[None, None]"),
        ("Basic YTpi", "[None, None]"),
        ("", "[None, None]"),
    ] {
        let request = with(
            call("export", "{}"),
            &[
                ("authorization", authorization),
                ("cookie", "session=browser"),
            ],
        );

        assert_eq!(send(&app, request).await.content(), seen);
    }
    let forwarded = Scripted::ok()
        .builder()
        .credential_header("cookie")
        .await
        .unwrap_err();
    assert!(
        forwarded
            .to_string()
            .contains("use `credential_cookie(NAME)`")
    );
}

#[tokio::test]
async fn no_exemption_from_approval_covers_a_call_with_a_persons_session() {
    use crate::endpoint::approval::{Payments, catalog};

    let ledger = Ledger::connect("sqlite::memory:").await.unwrap();
    let identify =
        async |_| Ok::<_, StatusCode>(Caller::new("acme", "ann").exempt_from_approval(true));
    let layer = ledger.layer(catalog::OPERATIONS, identify, async |_| {
        Ok::<_, StatusCode>(())
    });
    let api = catalog::router()
        .layer(layer)
        .with_state(Payments::default());
    let builder = || catalog::tools(api.clone(), Payments::default());
    let pay = || call("pay", r#"{"amount":5000}"#);

    let by_key = send(&mount(Mcp::new(builder().await.unwrap())), pay()).await;
    let by_session = send(
        &mount(Mcp::new(
            builder().credential_cookie("session").await.unwrap(),
        )),
        pay(),
    )
    .await;

    assert_eq!(
        [&by_key.facts()["outcome"], &by_session.facts()["code"]],
        ["completed", "approval_required"]
    );
}

#[tokio::test]
async fn the_apis_own_challenge_and_metadata_are_kept() {
    const METADATA: &str = "/.well-known/oauth-protected-resource/mcp";
    let refuse = async |request: Request, _: Next| {
        let challenge = format!(
            r#"Bearer resource_metadata="https://api.test/own", realm="{}""#,
            request.uri().path()
        );
        (StatusCode::UNAUTHORIZED, [("www-authenticate", challenge)]).into_response()
    };
    let (api, tools) = api_and_tools(
        |api| api.route("/me", get(())).layer(from_fn(refuse)),
        |_| (),
    )
    .await;
    let app: Router = Mcp::new(tools)
        .mount("/mcp", api)
        .route(METADATA, get("its own"));
    let protected = ProtectedResource::new("https://api.test/mcp", "https://login.test")
        .unwrap()
        .protect(app.clone());

    for app in [app, protected] {
        for request in [list(), call("export", "{}")] {
            let challenge = r#"Bearer resource_metadata="https://api.test/own", realm="/me""#;
            assert_eq!(
                send(&app, request).await.headers["www-authenticate"],
                challenge
            );
        }
        assert_eq!(
            send(&app, Request::get(METADATA).body(Body::empty()).unwrap())
                .await
                .text,
            "its own"
        );
    }
}
