//! Start-up runs the check against the real router, and the dispatch gives typed routes.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::Router;
use axum::extract::{FromRequestParts, Request};
use axum::http::request::Parts;
use axum::middleware::map_request;
use axum::routing::{get, post};
use toolroute::ToolsBuilder;
use toolroute::testing::Coverage;

use self::catalog::{Call, Scope, routes};
use super::extractors::*;
use crate::trust::logs::logs_of;

toolroute::catalog!(pub mod catalog = "start_up", state = ());

impl FromRequestParts<()> for Scope {
    type Rejection = ();

    async fn from_request_parts(parts: &mut Parts, _: &()) -> Result<Self, ()> {
        let team_id = uuid::Uuid::nil().to_string();
        Ok(match parts.headers.get("authorization") {
            Some(token) if token == "Bearer member" => Self::Member { team_id },
            _ => Self::Owner,
        })
    }
}

#[derive(Deserialize)]
struct Location {
    folder_name: String,
    file: String,
}

#[toolroute::handler(get_file, catalog = self::catalog)]
async fn get_file(Path(location): Path<Location>) -> String {
    location.folder_name + &location.file
}

#[toolroute::handler(add_note::member, catalog = self::catalog)]
async fn add_note(_: Scope, _: Path<uuid::Uuid>, _: Json<Value>) {}

fn api(file_route: &str) -> Router {
    Router::new()
        .route(file_route, get(get_file))
        .route("/teams/{team}/notes", post(add_note))
}

fn tools(file_route: &str) -> ToolsBuilder {
    catalog::tools(api(file_route), ())
}

#[tokio::test]
async fn start_up_goes_by_the_routers_names_and_runs_no_middleware() {
    let requests = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&requests);
    let count = map_request(move |request: Request| {
        counter.fetch_add(1, Ordering::Relaxed);
        std::future::ready(request)
    });

    catalog::tools(api("/files/{folder_name}/{file}").layer(count), ())
        .await
        .unwrap();

    assert_eq!(requests.load(Ordering::Relaxed), 0);
}

#[tokio::test]
async fn start_up_fails_with_every_mismatch() {
    let error = tools("/files/{directory}/{file}")
        .await
        .unwrap_err()
        .to_string();

    assert!(
        error.contains(
            "requires the path parameter `folder_name`, and the route has `directory` and `file`"
        ),
        "{error}"
    );
    assert!(error.contains("the handler ignores `folder`"), "{error}");
}

#[tokio::test]
async fn start_up_finds_parameters_in_another_order() {
    let error = tools("/files/{file}/{folder}")
        .await
        .unwrap_err()
        .to_string();

    assert!(
        error.contains("rest: GET /files/{file}/{folder}"),
        "{error}"
    );
}

#[tokio::test]
async fn the_advice_on_the_routers_names_mends_start_up() {
    use toolroute::__private::v1::{self as runtime, Authenticates};

    let error = tools("/files/{directory}/{file}").await.unwrap_err();
    assert!(
        error
            .to_string()
            .contains("give the field and the router's parameter the same name")
    );
    tools("/files/{folder_name}/{file}").await.unwrap();

    let catalog = include_str!("../../catalogs/start_up.yaml").replace("folder", "folder_name");
    let signatures = <Scope as catalog::__serving::Handlers>::SIGNATURES;
    let start = async |catalog: &str| {
        let table = super::recheck::table(catalog, signatures, || "");
        let router = api("/files/{file}/{folder_name}");
        runtime::tools(&table, signatures, router, Scope::authentication(())).await
    };
    let error = start(&catalog).await.unwrap_err().to_string();
    let line = error.lines().find(|line| line.contains("rest: ")).unwrap();
    start(&catalog.replace("rest: GET /files/{folder_name}/{file}", line.trim()))
        .await
        .unwrap();
}

#[tokio::test]
async fn start_up_logs_what_is_unchecked() {
    let log = logs_of(async { drop(tools("/files/{folder_name}/{file}").await.unwrap()) }).await;

    let warnings: Vec<_> = log.lines().filter(|line| line.contains("WARN")).collect();
    assert_eq!(warnings.len(), 1, "{log}");
    assert!(
        warnings[0].contains("unchecked in `add_note`: the handler keeps `text`"),
        "{log}"
    );
}

#[tokio::test]
async fn coverage_includes_the_check() {
    let cover = |route| {
        Coverage::from_builder(tools(route))
            .bearer("owner")
            .bearer("member")
            .public("get_file")
            .check()
    };

    let findings = cover("/files/{directory}/{file}").await.unwrap_err();
    let covered = cover("/files/{folder_name}/{file}").await.unwrap();

    assert!(
        findings
            .to_string()
            .contains("the handler ignores `folder`"),
        "{findings}"
    );
    assert_eq!(covered.unchecked, 1);
}

#[test]
fn the_dispatch_gives_a_route_constant_or_a_denial() {
    let call = Call::from_json("add_note", r#"{"text":"Hello"}"#).unwrap();
    let member = Scope::Member {
        team_id: "7".to_owned(),
    };

    let (route, denial) = (
        catalog::dispatch(&call, &member),
        catalog::dispatch(&call, &Scope::Owner),
    );

    assert_eq!(route, Ok(routes::ADD_NOTE_MEMBER));
    assert_ne!(route, Ok(routes::GET_FILE));
    assert_eq!(
        routes::ADD_NOTE_MEMBER.to_string(),
        "POST /teams/{key.team_id}/notes"
    );
    assert_eq!(denial.unwrap_err().code(), "members_only");
}
