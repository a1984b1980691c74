//! After one change to a struct or to its catalog entry, the check fails exactly when a real call goes wrong.
//!
//! The build script makes each handler from a seed, and marks it for two catalogs that differ
//! only in `check_handlers`. The one without the key makes the real calls.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use serde_json::Value;
use toolroute::Mcp;
use toolroute_corpus::mutations::{Mutation, mutations};

use crate::support::{call, send};

toolroute::catalog!(pub mod checked = "mutations_checked", state = ());
toolroute::catalog!(pub mod served = "mutations_served", state = ());

include!(concat!(env!("OUT_DIR"), "/mutations.rs"));

impl FromRequestParts<()> for served::Scope {
    type Rejection = ();

    async fn from_request_parts(_: &mut Parts, _: &()) -> Result<Self, ()> {
        Ok(Self::Any)
    }
}

/// The first valid call that the handler refuses, or in which it does not receive a value that was sent.
async fn faulty_call(app: &axum::Router, mutation: &Mutation) -> Option<String> {
    // A query turns each value into text, and a float reads `7` as `7.0`.
    let plain = |value: &Value| match (value.as_str(), value.as_f64()) {
        (Some(text), _) => text.to_owned(),
        (_, Some(number)) => number.to_string(),
        _ => value.to_string(),
    };
    for (arguments, sent) in mutation.calls() {
        let answer = send(app, call(&mutation.name, &arguments.to_string())).await;
        let received: Value = serde_json::from_str(answer.content()).unwrap_or_default();
        let has_arrived = |(field, value): &(usize, Value)| plain(&received[field]) == plain(value);
        if answer.json["result"]["isError"] == true || !sent.iter().all(has_arrived) {
            return Some(format!("{arguments} gave {}", answer.content()));
        }
    }
    None
}

#[tokio::test]
async fn the_check_fails_exactly_when_a_real_call_loses_or_is_refused_a_value() {
    let tools = served::tools(served::router(), ()).await.unwrap();
    let app = axum::Router::new().route_service("/mcp", Mcp::new(tools));
    let mismatches = checked::check_handlers().unwrap_err();
    let (mut failed, mut passed) = (0, 0);

    for mutation in mutations() {
        let fault = faulty_call(&app, &mutation).await;
        let findings: Vec<_> = (mismatches.iter())
            .filter(|finding| finding.operation() == mutation.name)
            .collect();

        assert_eq!(
            !findings.is_empty(),
            fault.is_some(),
            "{mutation:#?}\n{findings:#?}\n{fault:?}"
        );
        *if fault.is_some() {
            &mut failed
        } else {
            &mut passed
        } += 1;
    }
    assert!(
        failed >= 20 && passed >= 20,
        "{failed} failed and {passed} passed"
    );
}
