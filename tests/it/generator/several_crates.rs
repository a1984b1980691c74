//! One crate has the generated types, others have handlers, and one more serves them.

use axum::body::Body;
use axum::extract::{Path, Request};
use axum::routing::get;
use toolroute::Mcp;
use toolroute_tests::several_crates::{self as types, folders};

use crate::support::{call, send};

toolroute::catalog!(pub mod catalog = types::catalog, state = String, authenticate = "GET /me");
toolroute::served!(
    browse = folders::browse,
    rename = folders::rename,
    catalog = self::catalog
);

#[tokio::test]
async fn the_serving_crate_mounts_and_checks_each_handler() {
    let state = "/srv".to_owned();
    let api = catalog::router()
        .route("/me", get("me"))
        .with_state(state.clone());
    let tools = catalog::tools(api.clone(), state).await.unwrap();
    let app = Mcp::new(tools).mount("/mcp", api);

    let by_tool = send(&app, call("browse", r#"{"path":"a/b"}"#)).await;
    let by_rest = send(
        &app,
        Request::get("/browse/a/b").body(Body::empty()).unwrap(),
    )
    .await;
    let renamed = send(&app, call("rename", r#"{"disk":1,"path":"a","name":"b"}"#)).await;

    assert_eq!(
        [by_tool.content(), &by_rest.text],
        [r#"{"path":"/srv/a/b"}"#; 2]
    );
    assert_eq!(renamed.content(), "b");
    let checked = catalog::check_handlers().unwrap();
    assert_eq!(
        checked.to_string(),
        "2 operations passed the handler check."
    );
}

mod mounted {
    use super::*;

    toolroute::catalog!(pub mod catalog = types::catalog, state = String);
    toolroute::mounted!(
        browse = folders::browse,
        rename(Path<(i64, String)>),
        catalog = self::catalog
    );

    #[test]
    fn mounted_still_mounts_nothing() {
        assert!(!catalog::router().has_routes());
    }
}
