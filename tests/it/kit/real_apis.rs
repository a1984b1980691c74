//! The test kit passes a correct API that has unique fields, errors without codes, or `authenticate`.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use axum::extract::Request;
use axum::http::StatusCode;
use axum::middleware::{Next, from_fn};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get, post};
use axum::{Json, Router};
use serde_json::{Value, json};
use toolroute::Mcp;
use toolroute::testing::{Coverage, Fixture, Parity};

toolroute::catalog!(pub mod catalog = "accounts", state = (), authenticate = "GET /me");
toolroute::mounted!(add_account, catalog = self::catalog);

async fn require_key(request: Request, next: Next) -> Response {
    match request.headers().get("authorization") {
        Some(token) if token == "Bearer key" => next.run(request).await,
        _ => (StatusCode::UNAUTHORIZED, "Who are you?").into_response(),
    }
}

fn api(add: MethodRouter) -> Router {
    let routes = Router::new()
        .route("/me", get(async || ()))
        .route("/teams/{team}/accounts", add);
    routes.layer(from_fn(require_key))
}

fn coverage(api: Router) -> Coverage {
    Coverage::from_builder(catalog::tools(api, ()))
        .bearer("key")
        .run_all()
}

/// Refuses an address that it has seen with a 422, which has a new id each time.
fn with_unique_email(refuses_role: bool) -> MethodRouter {
    let taken = Arc::new(Mutex::new((HashSet::new(), 0)));
    post(async move |Json(account): Json<Value>| {
        let (emails, requests) = &mut *taken.lock().unwrap();
        *requests += 1;
        let error = match account.get("role") {
            Some(_) if refuses_role => "unknown field",
            _ if emails.insert(account["email"].to_string()) => return Ok(()),
            _ => "that address is taken",
        };
        Err((
            StatusCode::UNPROCESSABLE_ENTITY,
            format!("{error} (request r{requests})"),
        ))
    })
}

#[tokio::test]
async fn a_create_with_a_unique_field_passes() {
    let made_up = coverage(api(with_unique_email(false))).bearer("key");
    let given = coverage(api(with_unique_email(false))).argument("email", "ada@example.com");

    assert_eq!(made_up.check().await.unwrap().ran, 2);
    assert_eq!(given.check().await.unwrap().ran, 1);
}

mod invitations {
    toolroute::catalog!(pub mod catalog = "invitations", state = (), authenticate = "GET /me");
    toolroute::mounted!(add, invite, catalog = self::catalog);
}

#[tokio::test]
async fn two_creates_may_share_the_example_of_a_unique_field() {
    let add = with_unique_email(false);
    let api = api(add.clone()).route("/guests", add.layer(from_fn(require_key)));

    let coverage = Coverage::from_builder(invitations::catalog::tools(api, ()));

    assert_eq!(
        coverage.bearer("key").run_all().check().await.unwrap().ran,
        2
    );
}

#[tokio::test]
async fn a_unique_field_does_not_hide_a_refused_argument() {
    let made_up = coverage(api(with_unique_email(true)));
    let given = coverage(api(with_unique_email(true))).argument("email", "ada@example.com");

    for coverage in [made_up, given] {
        let findings = coverage.check().await.unwrap_err().to_string();
        assert!(findings.contains("unknown field"), "{findings}");
    }
}

#[tokio::test]
async fn an_error_without_a_code_is_tolerated_by_its_text_or_its_status() {
    for (body, tolerated, other) in [
        ("no such team: sample", "no such team", "no such user"),
        (r#"{"message":"no such team"}"#, "no such team", ""),
        (
            r#"{"code":400,"message":"no team \"a\""}"#,
            r#"no team "a""#,
            "no user",
        ),
        (
            r#"{"code":"unknown","message":"no team"}"#,
            "unknown",
            "no team",
        ),
        ("", "400", "422"),
    ] {
        let refusing = || coverage(api(post(async move || (StatusCode::BAD_REQUEST, body))));

        refusing().tolerate(tolerated).check().await.unwrap();
        refusing().tolerate(other).check().await.unwrap_err();
    }
}

#[tokio::test]
async fn the_authenticating_route_must_refuse_a_stranger() {
    let takes_any_token =
        get(
            async |request: Request| match request.headers().get("authorization") {
                Some(_) => StatusCode::OK,
                None => StatusCode::UNAUTHORIZED,
            },
        );
    for (me, fault) in [
        (get(async || ()), "admits a caller without a credential"),
        (takes_any_token, "admits a caller with a made-up credential"),
    ] {
        let add = post(async || ()).layer(from_fn(require_key));
        let api = Router::new()
            .route("/me", me)
            .route("/teams/{team}/accounts", add);

        let findings = coverage(api).check().await.unwrap_err();

        assert_eq!(findings.iter().count(), 1, "{findings}");
        assert!(
            findings
                .to_string()
                .contains(&format!("`GET /me`, which {fault}")),
            "{findings}"
        );
    }
}

struct App(Router);

impl Fixture for App {
    fn app(&self) -> Router {
        self.0.clone()
    }

    async fn state(&self) -> Value {
        Value::Null
    }
}

#[tokio::test]
async fn parity_agrees_on_a_401_whatever_its_words() {
    let api = api(post(async || ()));
    let tools = catalog::tools(api.clone(), ()).await.unwrap();
    let app = App(api.route_service("/mcp", Mcp::new(tools)));
    let rest = Request::post("/teams/a/accounts")
        .body(Default::default())
        .unwrap();

    let parity = Parity::new(
        rest,
        "add_account",
        json!({ "team": "a", "email": "ada@example.com" }),
    );

    assert_eq!(parity.check(&app, &app).await.unwrap().status(), 401);
}
