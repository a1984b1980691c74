//! Seeded properties of random catalogs, through compiled generated code.

use std::time::{Duration, Instant};

use axum::http::Request;
use fastrand::Rng;
use toolroute::testing::Coverage;
use toolroute_corpus::{Values, compiled_random_catalog, count};
use toolroute_model::json::Json;

use crate::support::{call, post, send};

include!(concat!(env!("OUT_DIR"), "/random.rs"));

/// What JSON Schema cannot say: 64-bit range, and what a place cannot carry.
fn is_beyond_json_schema(violation: &str) -> bool {
    [
        "must be an integer from",
        "is part of a path",
        "travels in a header",
        "no item may hold one",
    ]
    .iter()
    .any(|text| violation.contains(text))
}

#[tokio::test]
async fn json_schema_impls_give_the_published_schema() {
    let api = api().await;
    for (tool, published) in api.published().await {
        let mut derived = (api.typed(&tool).schema)();
        derived
            .as_object_mut()
            .unwrap()
            .retain(|key, _| !["$schema", "title"].contains(&key.as_str()));

        assert_eq!(derived, published["inputSchema"]);
    }
}

#[tokio::test]
async fn the_kit_builds_arguments_that_input_accepts() {
    let coverage = Coverage::new(&api().await.tools).bearer("any").run_all();
    let coverage = catalog::OPERATIONS
        .iter()
        .fold(coverage, |coverage, operation| {
            coverage.public(operation.name())
        });

    let findings = coverage.check().await.err();

    // A random `oneOf` may have two equal branches, which no value fits, and a
    // random `enum` may list text that its place cannot carry.
    let unexpected: Vec<_> = findings
        .iter()
        .flat_map(|findings| findings.iter())
        .filter(|finding| !finding.contains("no valid value") && !is_beyond_json_schema(finding))
        .collect();
    assert_eq!(unexpected, [""; 0]);
    assert!(
        findings.iter().flat_map(|findings| findings.iter()).count()
            < catalog::OPERATIONS.len() / 5
    );
}

fn mutate(rng: &mut Rng, bytes: &[u8]) -> Vec<u8> {
    const PIECES: &[&str] = &[
        "{",
        "}",
        "[",
        "]",
        ",",
        ":",
        "\"",
        "\\",
        "\\u0000",
        "\\ud800",
        "null",
        "-",
        "-0",
        ".0",
        "e400",
        "E-400",
        "e9999999999999999999",
        "0",
        " ",
        "99999999999999999999999999999999999999999",
        "é",
        "%",
        "%FF",
        "%5B",
        "%5D",
        "%2C",
        "&",
        "=",
        "+",
        "[]",
        "{}",
        "\"a\":1,",
        "&q[a][b]=1",
    ];
    let mut bytes = bytes.to_vec();
    for _ in 0..rng.usize(1..4) {
        let start = rng.usize(..=bytes.len());
        let end = (start + rng.usize(..6)).min(bytes.len());
        match rng.u8(..4) {
            0 => drop(bytes.drain(start..end)),
            1 => drop(bytes.splice(
                start..start,
                bytes[start..(start + rng.usize(..20)).min(bytes.len())].to_vec(),
            )),
            _ => drop(bytes.splice(start..start, rng.choice(PIECES).unwrap().bytes())),
        }
    }
    bytes
}

/// A panic in `Input` or in the validator fails this test, or shows as an uncertain call.
#[tokio::test]
async fn no_mutation_of_a_call_or_a_request_panics() {
    let (api, catalog) = (api().await, compiled_random_catalog());
    let operations: Vec<_> = catalog["operations"].as_object().unwrap().iter().collect();
    let (mut rng, mut values) = (Rng::with_seed(3), Values::new(&catalog, 3));
    let (started, time, mut rounds) =
        (Instant::now(), Duration::from_secs(count(0, 600) as u64), 0);
    while rounds < 1_500 || started.elapsed() < time {
        rounds += 1;
        let (tool, written) = rng.choice(&operations).unwrap();
        let arguments = values.arguments(&written["input"]).to_string();
        let mutated = String::from_utf8_lossy(&mutate(&mut rng, arguments.as_bytes())).into_owned();

        let (answer, _) = api.call(tool, &mutated).await;
        let _ = (api.typed(tool).round_trip)(&mutated);
        assert!(
            answer.code().is_i64()
                || ["completed", "rejected"].contains(&answer.facts()["outcome"].as_str().unwrap()),
            "{tool} {mutated}"
        );

        let envelope = axum::body::to_bytes(call(tool, &arguments).into_body(), usize::MAX)
            .await
            .unwrap();
        let answer = send(&api.app, post(mutate(&mut rng, &envelope))).await;
        assert!(
            answer.status == 202
                || answer.text.starts_with(r#"{"jsonrpc":"2.0""#)
                    && Json::parse(&answer.text).is_ok(),
            "{}",
            answer.text
        );

        let Some(seen) = api.call(tool, &arguments).await.1 else {
            continue;
        };
        let (uri, body) = (seen.line.trim_start_matches("POST ").as_bytes(), &seen.body);
        let (uri, body) = if rng.bool() {
            (mutate(&mut rng, uri), body.clone())
        } else {
            (uri.to_vec(), mutate(&mut rng, body))
        };
        let Ok(mut request) = Request::post(uri).body(body.into()) else {
            continue;
        };
        *request.headers_mut() = seen.headers;
        assert!(!send(&api.app, request).await.status.is_server_error());
    }
    println!("{rounds} rounds");
}
