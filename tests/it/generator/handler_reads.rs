//! What a `Json<Value>` handler parses is valid under the published schema, however a call is spelt.

use axum::routing::post;
use axum::{Json, Router};
use fastrand::Rng;
use serde_json::Value;
use toolroute::Mcp;
use toolroute_corpus::{Values, catalog_with_defaults, count};

use crate::support::{call, list, reference_validator, send};

toolroute::catalog!(mod catalog = "defaults", state = (), authenticate = "GET /me");
include!(concat!(env!("OUT_DIR"), "/defaults.rs"));

const NUMBERS: &[&str] = &[
    "0.9999999999999999",
    "0.99999999999999999",
    "1.0000000000000000001",
    "2.50000000000000001",
    "1e-400",
    "-0",
    "-0.0",
    "5.0",
    "50e-1",
    "9007199254740993.0",
    "9007199254740992",
    "18446744073709551616",
];

/// `value` as JSON text, with odd numbers, escaped keys and serde_json's private keys here and there.
fn spell(rng: &mut Rng, value: &Value) -> String {
    match value {
        Value::Number(_) if rng.u8(..3) == 0 => (*rng.choice(NUMBERS).unwrap()).to_owned(),
        Value::Array(items) => {
            let mut items: Vec<_> = items.iter().map(|item| spell(rng, item)).collect();
            items.extend(
                (rng.u8(..6) == 0).then(|| rng.choice(["{}", "1.0", "1"]).unwrap().to_owned()),
            );
            format!("[{}]", items.join(","))
        }
        Value::Object(_) if rng.u8(..30) == 0 => {
            let key = rng.choice([
                "$serde_json::private::RawValue",
                "\\u0024serde_json::private::RawValue",
            ]);
            format!(
                r#"{{"{}":"{}"}}"#,
                key.unwrap(),
                rng.choice(["[[1]]", "true", "ab"]).unwrap()
            )
        }
        Value::Object(members) => {
            let member = |(key, value): (&String, _)| {
                format!("{}:{}", Value::from(&**key), spell(rng, value))
            };
            format!(
                "{{{}}}",
                Vec::from_iter(members.iter().map(member)).join(",")
            )
        }
        _ => value.to_string(),
    }
}

#[tokio::test]
async fn what_a_value_handler_parses_is_valid_under_the_published_schema() {
    let written = catalog_with_defaults();
    let echo = post(async |Json(parsed): Json<Value>| Json(parsed));
    let api = (catalog::OPERATIONS.iter()).fold(
        Router::new().route("/me", axum::routing::get(())),
        |api, operation| api.route(&format!("/{}", operation.name()), echo.clone()),
    );
    let tools = catalog::tools(api.clone(), ()).await.unwrap();
    let app = api.route_service("/mcp", Mcp::new(tools));
    let (mut rng, mut values) = (Rng::with_seed(6), Values::new(&written, 6));
    let (mut parsed, mut refused) = (0, 0);
    for tool in send(&app, list()).await.json["result"]["tools"]
        .as_array()
        .unwrap()
    {
        let (name, reference) = (
            tool["name"].as_str().unwrap(),
            reference_validator(&tool["inputSchema"]),
        );
        for _ in 0..count(100, 1000) {
            let text = spell(
                &mut rng,
                &values.arguments(&written["operations"][name]["input"]),
            );

            let answer = send(&app, call(name, &text)).await;

            if answer.code() == -32602 {
                refused += 1;
                continue;
            }
            assert_eq!(
                answer.facts()["status"],
                200,
                "{name} {text}: {}",
                answer.text
            );
            let seen: Value = answer.content().parse().unwrap();
            assert!(reference.is_valid(&seen), "{name} {text} arrived as {seen}");
            parsed += 1;
        }
    }
    println!("{parsed} parsed, {refused} refused");
    assert!(
        parsed > refused / 4 && refused > parsed / 4,
        "{parsed} {refused}"
    );
}
