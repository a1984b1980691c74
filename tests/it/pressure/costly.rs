//! Calls that could mean more than was checked, or grow far past their size. `bench/run limits` times the same shapes.

use axum::extract::DefaultBodyLimit;
use axum::routing::{any, get};
use axum::{Json, Router};
use serde_json::{Value, json};
use toolroute::{Mcp, ToolsBuilder};

use crate::support::{Answer, call, send};

toolroute::catalog!(mod catalog = "costly", state = (), authenticate = "GET /me");
toolroute::mounted!(
    set_role,
    set_share,
    deep_query,
    deep_form,
    many_parts,
    few_lines,
    many_lines,
    unique_lines,
    nested_sets,
    event,
    word,
    report,
    catalog = self::catalog
);

/// Two routes answer with what `Json<Value>` parsed, and the others with their body's length.
fn builder() -> ToolsBuilder {
    let routes = catalog::OPERATIONS
        .iter()
        .flat_map(|operation| operation.routes());
    let api = routes.fold(
        Router::new().route("/me", get(())),
        |api, route| match route.path() {
            "/users/{id}" | "/share" => api.route(
                route.path(),
                any(async |Json(parsed): Json<Value>| Json(parsed)),
            ),
            path => api.route(
                path,
                any(async |body: axum::body::Bytes| body.len().to_string()),
            ),
        },
    );
    catalog::tools(api.layer(DefaultBodyLimit::disable()), ())
}

async fn call_with(builder: ToolsBuilder, tool: &str, arguments: &str) -> Answer {
    let app = Router::new().route_service("/mcp", Mcp::new(builder.await.unwrap()));
    send(&app, call(tool, arguments)).await
}

async fn violations(tool: &str, arguments: &str) -> Vec<String> {
    call_with(builder(), tool, arguments).await.violations()
}

fn repeated(item: &str, count: usize) -> String {
    format!("[{}]", vec![item; count].join(","))
}

#[tokio::test]
async fn serde_jsons_private_keys_are_refused_at_any_depth_and_in_any_spelling() {
    for (tool, arguments) in [
        (
            "set_role",
            r#"{"id":"1","$serde_json::private::RawValue":"{\"role\":\"admin\"}"}"#,
        ),
        (
            "set_role",
            r#"{"\u0024serde_json::private::RawValue":"{\"role\":\"admin\"}","id":"1"}"#,
        ),
        (
            "set_share",
            r#"{"loose":[{"$serde_json::private::Number":"1"}]}"#,
        ),
        (
            "event",
            r#"{"event":{"data":{"$serde_json::private::RawValue":"1"},"kind":"k3"}}"#,
        ),
    ] {
        let found = violations(tool, arguments).await;

        assert!(
            found[0].ends_with("is a key that the server's JSON parser reserves"),
            "{found:?}"
        );
    }
}

#[tokio::test]
async fn a_handler_reads_a_number_inside_its_bounds_or_the_call_is_refused() {
    let below_one = call_with(builder(), "set_share", r#"{"share":0.9999999999999999}"#).await;
    let large = call_with(builder(), "set_share", r#"{"loose":9007199254740993.0}"#).await;

    assert_eq!(below_one.content(), r#"{"share":0.9999999999999999}"#);
    assert_eq!(large.content(), r#"{"loose":9007199254740993}"#);
    assert_eq!(
        violations("set_share", r#"{"share":0.99999999999999999}"#).await,
        ["/share must be less than 1"]
    );
    // As an `f64`, it is the bound itself.
    assert_eq!(
        violations("set_share", r#"{"large":9007199254740993}"#).await,
        ["/large must be greater than 9007199254740992"]
    );
}

#[tokio::test]
async fn defaults_cannot_break_a_keyword() {
    assert_eq!(
        violations("unique_lines", r#"{"lines":[{},{"count":1}]}"#).await,
        ["/lines/1 gets defaults, and then repeats item 0; the items must be unique"]
    );
}

#[tokio::test]
async fn a_query_a_form_and_a_multipart_body_stop_at_their_limit() {
    let filter = format!(
        r#"{{"filter":{{"{}":{}}}}}"#,
        "%".repeat(490),
        repeated("1", 200_000)
    );
    let numbers = format!(r#"{{"numbers":{}}}"#, repeated("1", 200_000));
    let too_large = "makes the request too large once it is encoded; send less";

    assert_eq!(
        violations("deep_query", &filter).await,
        [" makes a URL of more than 65,534 bytes; send less in the path and the query"]
    );
    assert_eq!(
        violations("deep_form", &filter).await,
        [format!("/filter {too_large}")]
    );
    assert_eq!(
        violations("many_parts", &numbers).await,
        [format!("/numbers {too_large}")]
    );
}

#[tokio::test]
async fn defaults_stop_at_the_limit_which_has_a_setter() {
    let lines = format!(r#"{{"lines":{}}}"#, repeated("{}", 20_000));
    let limit = 3 * lines.len() + (1 << 20);

    let roomy = call_with(builder().max_growth_bytes(2 << 20), "many_lines", &lines).await;

    assert_eq!(
        violations("few_lines", &lines).await,
        ["/lines must have at most 100 items"]
    );
    assert_eq!(
        violations("many_lines", &lines).await,
        [format!(
            " grows past {limit} bytes once its defaults are filled in; send fewer items"
        )]
    );
    assert!(roomy.content().parse::<usize>().unwrap() > limit);
}

#[tokio::test]
async fn deep_and_wide_schemas_judge_large_values_rightly() {
    let numbers = Value::from_iter(0..5_000).to_string();
    let nested = |inner: &str| format!("{}{inner}{}", "[".repeat(30), "]".repeat(30));
    let sets = |inner: &str| format!(r#"{{"nest":{}}}"#, nested(inner));
    let event = |kind| {
        format!(
            r#"{{"event":{{"data":{},"kind":"{kind}"}}}}"#,
            nested(&numbers)
        )
    };

    for (tool, arguments) in [("nested_sets", sets(&numbers)), ("event", event("k19"))] {
        assert_eq!(
            call_with(builder(), tool, &arguments).await.content(),
            arguments.len().to_string()
        );
    }
    let twins = violations(
        "nested_sets",
        &sets(&format!("{numbers},{}", numbers.replace(",7,", ",7.0,"))),
    )
    .await;
    assert!(
        twins[0].ends_with("/0/1 repeats item 0; the items must be unique"),
        "{twins:?}"
    );
    assert!(violations("event", &event("k20")).await[0].starts_with("/event/kind must be "));
    // The pattern is not run on a text that is too long.
    assert_eq!(
        violations("word", &json!({ "word": "é".repeat(20_000) }).to_string()).await,
        ["/word must have at most 100 characters"]
    );
}

/// The only blocking thread is held, so a large call cannot be checked until the test lets it go.
#[test]
fn a_large_call_counts_as_in_flight_is_under_the_timeout_and_holds_up_no_small_one() {
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    runtime
        .enable_time()
        .max_blocking_threads(1)
        .build()
        .unwrap()
        .block_on(async {
            let (release, released) = std::sync::mpsc::channel::<()>();
            tokio::task::spawn_blocking(move || released.recv());
            let large = format!(r#"{{"nest":{}}}"#, Value::from_iter(0..10_000));
            let tools = builder().max_calls_in_flight(2).await.unwrap();
            let app = Router::new().route_service("/mcp", Mcp::new(tools));
            let start_large = || {
                let mut waiting = Box::pin(send(&app, call("nested_sets", &large)));
                assert!(futures_util::FutureExt::now_or_never(&mut waiting).is_none());
                waiting
            };
            let small = async || {
                send(&app, call("report", r#"{"bytes":1}"#))
                    .await
                    .facts()
                    .clone()
            };

            let first = start_large();
            assert_eq!(small().await["outcome"], "completed");
            let second = start_large();
            assert_eq!(small().await["code"], "overloaded");
            let hasty = builder().call_timeout(std::time::Duration::from_millis(1));
            let late = call_with(hasty, "nested_sets", &large).await;
            assert_eq!(late.facts()["outcome"], "rejected");

            drop(release);
            let (first, second) = tokio::join!(first, second);
            assert_eq!(
                [&first, &second].map(|answer| &answer.facts()["outcome"]),
                ["completed"; 2]
            );
        });
}
