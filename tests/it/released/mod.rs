//! A program written against the first release, with its generated code checked in.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::{Json, Router};
use serde_json::json;
use toolroute::{Input, Mcp};
use toolroute_codegen::__private::load_text;

use crate::support::{call, send, with};

toolroute::catalog!(pub mod catalog, file = "catalog.rs", state = ());

impl FromRequestParts<()> for catalog::Scope {
    type Rejection = ();

    async fn from_request_parts(request: &mut Parts, _: &()) -> Result<Self, ()> {
        Ok(match request.headers["authorization"].as_bytes() {
            b"Bearer admin" => Self::Owner,
            _ => Self::Clerk {
                shop_id: "s1".into(),
            },
        })
    }
}

#[toolroute::handler(find::owner, catalog = self::catalog)]
async fn find_anywhere(Input(find): Input<catalog::Find>) -> Json<catalog::Find> {
    Json(find)
}

#[toolroute::handler(find::clerk, catalog = self::catalog)]
async fn find_in_shop(uri: axum::http::Uri) -> String {
    uri.to_string()
}

#[toolroute::handler(store, catalog = self::catalog)]
async fn store(Input(ware): Input<catalog::Store>) -> Json<catalog::Store> {
    Json(ware)
}

#[toolroute::handler(replace, catalog = self::catalog)]
async fn replace() -> &'static str {
    "replaced"
}

#[toolroute::handler(repaint, catalog = self::catalog)]
async fn repaint() -> &'static str {
    "repainted"
}

toolroute::mounted!(remove, catalog = self::catalog);

async fn app() -> Router {
    let api = catalog::router().route("/sign", axum::routing::delete("removed"));
    let tools = catalog::tools(api.clone(), ()).await.unwrap();
    api.route_service("/mcp", Mcp::new(tools))
}

#[test]
fn its_catalog_still_loads() {
    let loaded = load_text("catalog.yaml", include_str!("catalog.yaml"));
    assert!(loaded.catalog.is_some(), "{}", loaded.report.render(false));
}

#[tokio::test]
async fn each_scope_reaches_its_routes() {
    let app = app().await;
    let clerk = |tool| with(call(tool, "{}"), &[("authorization", "Bearer clerk")]);

    for (tool, answer) in [
        ("find", r#"{"order":"newest"}"#),
        ("replace", "replaced"),
        ("repaint", "repainted"),
        ("remove", "removed"),
    ] {
        assert_eq!(send(&app, call(tool, "{}")).await.content(), answer);
    }
    assert_eq!(
        send(&app, clerk("find")).await.content(),
        "/shops/s1/wares?order=newest"
    );
    let denied = send(&app, clerk("remove")).await;
    assert!(
        denied.text.contains("owner_key_required"),
        "{}",
        denied.text
    );
}

#[tokio::test]
async fn each_kind_of_type_makes_the_round_trip() {
    let arguments = json!({
        "operation_key": "k",
        "filter": { "word": null, "not": { "word": "a" } },
        "tree": [[]],
        "target": { "kind": "shelf", "row": 2 },
        "picture": "AQI=",
        "prices": { "eur": 1.5 },
        "rest": [true],
    });

    let answer = send(&app().await, call("store", &arguments.to_string())).await;

    let ware: catalog::Store = serde_json::from_str(answer.content()).unwrap();
    assert_eq!(serde_json::to_value(&ware).unwrap(), arguments);
    assert_eq!(ware.tree.0, [catalog::types::Tree(vec![])]);
    assert!(
        schemars::schema_for!(catalog::Store)
            .get("properties")
            .is_some()
    );
}
