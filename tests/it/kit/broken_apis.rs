//! The test kit catches each fault that it promises to, on deliberately broken APIs.

use std::sync::{Arc, Mutex};

use axum::extract::{FromRequestParts, Query, Request, State};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::routing::{MethodRouter, get, post};
use axum::{Extension, Json, Router};
use serde_json::{Value, json};
use toolroute::testing::{Coverage, Fixture, Parity};
use toolroute::{Input, Invocation, Mcp};

use self::catalog::Scope;

type Items = Arc<Mutex<Vec<String>>>;

toolroute::catalog!(pub mod catalog = "kit", state = Items);
toolroute::mounted!(list_items, add_item, catalog = self::catalog);

impl FromRequestParts<Items> for Scope {
    type Rejection = StatusCode;

    async fn from_request_parts(parts: &mut Parts, _: &Items) -> Result<Self, StatusCode> {
        match parts.headers.get("authorization") {
            Some(token) if token == "Bearer key" => Ok(Self::Any),
            Some(token) if token == "Bearer closed-shop" => Err(StatusCode::NOT_FOUND),
            _ => Err(StatusCode::UNAUTHORIZED),
        }
    }
}

async fn list(_: Scope, _: Input<catalog::ListItems>) {}

async fn add(_: Scope, State(items): State<Items>, Input(item): Input<catalog::AddItem>) {
    items.lock().unwrap().push(item.name);
}

fn coverage(routes: MethodRouter<Items>, items: &Items) -> Coverage {
    Coverage::from_builder(catalog::tools(
        Router::new()
            .route("/items", routes)
            .with_state(items.clone()),
        items.clone(),
    ))
    .bearer("key")
}

async fn finding(coverage: Coverage) -> String {
    let findings = coverage.check().await.unwrap_err();
    assert_eq!(findings.iter().count(), 1, "{findings}");
    findings.to_string()
}

#[tokio::test]
async fn a_write_runs_only_when_the_test_opts_in() {
    let items = Items::default();

    let rehearsed = coverage(get(list).post(add), &items).check().await.unwrap();
    assert_eq!(
        (
            rehearsed.ran,
            rehearsed.stopped_at_guard,
            items.lock().unwrap().len()
        ),
        (1, 1, 0)
    );

    coverage(get(list).post(add), &items)
        .run("add_item")
        .argument("add_item.name", "abc-7")
        .check()
        .await
        .unwrap();
    assert_eq!(*items.lock().unwrap(), ["abc-7", "abc-7"]);
}

#[tokio::test]
async fn coverage_names_a_route_that_is_not_mounted() {
    assert!(
        finding(coverage(get(list), &Items::default()))
            .await
            .contains("`add_item` needs `POST /items`")
    );
}

#[tokio::test]
async fn coverage_names_extractors_that_refuse_the_catalogs_request() {
    #[derive(serde::Deserialize)]
    #[allow(dead_code)]
    struct Tags {
        tag: Option<Vec<String>>,
    }
    let items = Items::default();
    for (routes, operation, cause) in [
        (
            get(async |_: Scope, _: Query<Tags>| ()).post(add),
            "list_items",
            "Failed to deserialize query string",
        ),
        (
            get(list).post(async |_: Scope, _: Json<Vec<u8>>| ()),
            "add_item",
            "422",
        ),
        (
            get(list).post(async |_: Scope, _: axum::Form<Value>| ()),
            "add_item",
            "415",
        ),
        (get(list).post(list), "add_item", "invalid_arguments"),
        (
            get(async |_: Scope, _: Extension<u8>| ()).post(add),
            "list_items",
            "Missing request extension",
        ),
    ] {
        let finding = finding(coverage(routes, &items).run_all()).await;

        assert!(
            finding.contains(&format!("`{operation}`, for scope `any`")) && finding.contains(cause),
            "{finding}"
        );
    }
}

#[tokio::test]
async fn coverage_names_a_route_that_answers_without_a_credential() {
    let items = Items::default();
    for status in [StatusCode::OK, StatusCode::NOT_FOUND] {
        let open = || coverage(get(async move || status).post(add), &items);

        assert!(finding(open()).await.contains(&format!(
            "`list_items`, for scope `any`: it answers {status} without a credential"
        )));
        open().public("list_items").check().await.unwrap();
    }
}

#[tokio::test]
async fn coverage_reports_mistakes_in_the_test_itself() {
    let (items, routes) = (Items::default(), get(list).post(add));
    let tools = catalog::tools(
        Router::new()
            .route("/items", routes.clone())
            .with_state(items.clone()),
        items.clone(),
    )
    .await
    .unwrap();

    assert!(
        finding(Coverage::new(&tools))
            .await
            .contains("no caller has scope `any`")
    );
    assert!(
        finding(coverage(routes.clone(), &items).bearer("wrong"))
            .await
            .contains("`Scope` answers 401")
    );
    assert!(
        finding(coverage(routes.clone(), &items).argument("list_items.name", "a"))
            .await
            .contains("`list_items.name`, which is no argument")
    );
    assert!(
        finding(coverage(routes, &items).run("add_itme"))
            .await
            .contains("`add_itme`, which is no operation")
    );
}

struct Shop(Router, Items);

impl Shop {
    async fn new(routes: MethodRouter<Items>) -> Self {
        let items = Items::default();
        let api = Router::new()
            .route("/items", routes.get(list))
            .route("/other", post(async |_: Scope| ()))
            .with_state(items.clone());
        let tools = catalog::tools(api.clone(), items.clone()).await.unwrap();
        Self(api.route_service("/mcp", Mcp::new(tools)), items)
    }
}

impl Fixture for Shop {
    fn app(&self) -> Router {
        self.0.clone()
    }

    async fn state(&self) -> Value {
        json!({ "items": *self.1.lock().unwrap() })
    }
}

async fn parity(
    routes: MethodRouter<Items>,
    path: &str,
    name: &str,
    masks: &[&str],
) -> Result<u16, String> {
    let arguments = json!({ "name": name });
    let rest = Request::post(path)
        .header("authorization", "Bearer key")
        .header("content-type", "application/json");
    let parity = Parity::new(
        rest.body(arguments.to_string().into()).unwrap(),
        "add_item",
        arguments,
    );
    let parity = masks.iter().copied().fold(parity, Parity::mask);
    let checked = parity
        .check(&Shop::new(routes.clone()).await, &Shop::new(routes).await)
        .await;
    checked
        .map(|agreed| agreed.status().as_u16())
        .map_err(|findings| findings.to_string())
}

#[tokio::test]
async fn parity_shows_where_the_channels_differ() {
    let lets_tools_through = post(async |call: Option<Extension<Invocation>>| match call {
        Some(_) => (StatusCode::OK, Json(json!({ "id": 1 }))),
        None => (
            StatusCode::FORBIDDEN,
            Json(json!({ "code": "missing_permission" })),
        ),
    });

    let expected = r#"`add_item` differs from `POST /items`:
  - /body/code
    REST: "missing_permission"
    MCP:  (absent)
  - /body/id
    REST: (absent)
    MCP:  1
  - /code
    REST: "missing_permission"
    MCP:  null
  - /status
    REST: 403
    MCP:  200"#;
    assert_eq!(
        parity(lets_tools_through, "/items", "abc-1", &["id", "status"])
            .await
            .unwrap_err(),
        expected
    );
}

#[tokio::test]
async fn parity_catches_a_wrong_mapping_and_a_looser_rest_route() {
    assert_eq!(parity(post(add), "/items", "abc-1", &[]).await, Ok(200));
    assert_eq!(parity(post(add), "/items", "invalid", &[]).await, Ok(400));
    assert!(
        parity(post(add), "/other", "abc-1", &[])
            .await
            .unwrap_err()
            .contains("/state/items/0\n    REST: (absent)\n    MCP:  \"abc-1\"")
    );
    assert!(
        parity(post(async || ()), "/items", "invalid", &[])
            .await
            .unwrap_err()
            .contains("must match the pattern")
    );
}

#[tokio::test]
async fn an_empty_error_agrees_and_a_missing_endpoint_does_not() {
    let missing = post(async || StatusCode::NOT_FOUND);
    assert_eq!(parity(missing, "/items", "abc-1", &[]).await, Ok(404));

    let bare = Shop(Router::new(), Items::default());
    let rest = Request::get("/items").body(Default::default()).unwrap();
    let checked = Parity::new(rest, "list_items", json!({})).check(&bare, &bare);
    let findings = checked.await.unwrap_err().to_string();
    assert!(findings.contains("`POST /mcp` answers 404"), "{findings}");
}

#[tokio::test]
async fn a_scope_that_answers_404_is_no_missing_endpoint() {
    let shop = Shop::new(post(add)).await;
    let rest = Request::get("/items").header("authorization", "Bearer closed-shop");
    let parity = Parity::new(
        rest.body(Default::default()).unwrap(),
        "list_items",
        json!({}),
    );
    assert_eq!(parity.check(&shop, &shop).await.unwrap().status(), 404);
}

#[tokio::test]
async fn a_mask_lets_only_its_value_differ() {
    let stamped = post(async |call: Option<Extension<Invocation>>| {
        Json(json!({ "rows": [{ "id": call.is_some() }] }))
    });

    assert_eq!(
        parity(stamped.clone(), "/items", "abc-1", &["id"]).await,
        Ok(200)
    );
    assert_eq!(
        parity(stamped.clone(), "/items", "abc-1", &["/body/rows/*/id"]).await,
        Ok(200)
    );
    assert!(
        parity(stamped, "/items", "abc-1", &["/body/id"])
            .await
            .is_err()
    );
}
