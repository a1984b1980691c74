//! No way in runs an operation without the approval that it needs.

use std::time::Duration;

use serde_json::{Value, json};
use toolroute::{CallContext, Outcome};
use toolroute_ledger::Ledger;
use toolroute_ledger::audit::{Approval, Query};

use super::{ANN, Bank, Counter, Database, asked, count, payment};

const STEPS: &str = "POST /branches/north/steps";

fn outcome(reply: &toolroute::agent::Reply) -> Option<Outcome> {
    reply.report().map(|report| report.outcome())
}

#[tokio::test]
async fn a_grant_holds_across_channels_and_tasks() {
    let database = Database::sqlite().await;
    let bank = Bank::new(&database).await;
    let call = |key: &str| {
        let context = json!({ "task": key, "authorization": "The user said yes." });
        let arguments = json!({ "to": "cy", "amount": 5, "operation_key": key });
        json!({ "name": "pay", "arguments": arguments, "_meta": { "toolroute/context": context } })
    };
    let id = asked(&bank.pay("rest").await);

    for revision in ["2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"] {
        let result = bank.mcp(revision, call(revision)).await;
        let body: Value = result["content"][0]["text"]
            .as_str()
            .unwrap()
            .parse()
            .unwrap();
        assert_eq!(
            (&result["isError"], &body["action_id"]),
            (&json!(true), &json!(id))
        );
        assert_eq!(result["_meta"]["toolroute/result"]["outcome"], "rejected");
    }
    let message =
        |id| json!({ "jsonrpc": "2.0", "id": id, "method": "tools/call", "params": call("batch") });
    let batch = json!([message(1), message(2)]).to_string();
    let batch = bank.send("POST /mcp", &[], batch).await;
    assert_eq!(
        batch.text.matches(r#""code":"approval_required""#).count(),
        2
    );
    assert_eq!(bank.runs(), 0);

    bank.grant(&id).await;
    let result = bank.mcp("2025-11-25", call("new")).await;

    assert_eq!((&result["isError"], bank.runs()), (&json!(false), 1));
    assert_eq!(bank.story("rest").await.summary.channel, "mcp");
}

#[tokio::test]
async fn an_operation_without_a_key_waits_runs_once_and_is_audited() {
    let database = Database::sqlite().await;
    let bank = Bank::new(&database).await;
    for (route, body) in [(STEPS, r#"{"step":"close"}"#), ("GET /vault", "")] {
        let (send, before) = (|| bank.send(route, &[], body.into()), bank.runs());
        let id = asked(&send().await);
        assert_eq!(
            bank.send("HEAD /vault", &[], String::new()).await.status,
            403
        );
        assert_eq!(bank.runs(), before);

        bank.grant(&id).await;

        let (first, again) = (send().await, send().await);
        assert_ne!(asked(&again), id);
        assert_eq!(again.json["earlier_result"], first.json);
        assert_eq!(bank.runs(), before + 1);
        let operation = bank.actions.operation_of(&id).await.unwrap().unwrap();
        assert_eq!(operation.approver.as_deref(), Some("Bo Boss"));
    }
}

#[tokio::test]
async fn a_request_that_fits_no_operation_of_the_route_is_refused() {
    let database = Database::sqlite().await;
    let bank = Bank::new(&database).await;
    for (route, body) in [
        (STEPS, r#"{"step":"close","force":true}"#),
        (STEPS, r#"{"step":"close","room":"hall"}"#),
        (STEPS, r#"{"step":"CLOSE"}"#),
        (STEPS, r#"{"room":"hall"}"#),
        (STEPS, r#"{"step":"dust","step":"close"}"#),
        (STEPS, r#"{"step":"dust","st\u0065p":"close"}"#),
        (STEPS, "close"),
        (
            "POST /branches/north/steps?step=close",
            r#"{"step":"dust"}"#,
        ),
        ("POST /payments/p/refunds", r#"{"amount":1,"amount":5000}"#),
        ("POST /payments/p/refunds", r#"{"amount":"5000"}"#),
        ("POST /payments/p/refunds", r#"{"amount":1,"Amount":5000}"#),
        ("POST /payments/p/refunds?amount=5000", r#"{"amount":1}"#),
    ] {
        let reply = bank.send(route, &[], body.into()).await;

        assert_eq!(
            reply.refusal(),
            (400, "invalid_arguments"),
            "{route} {body}"
        );
        assert_eq!(reply.headers["toolroute-outcome"], "rejected");
    }
    assert_eq!(
        (bank.runs(), count(&database, "toolroute_actions").await),
        (0, 0)
    );
    let harmless = bank.send(STEPS, &[], r#"{"step":"dust"}"#.into()).await;
    assert_eq!((harmless.status, bank.runs()), (200, 1));
}

#[tokio::test]
async fn a_grant_binds_an_opaque_body_but_not_its_boundary() {
    let database = Database::sqlite().await;
    let bank = Bank::new(&database).await;
    let file = async |boundary: &str, text: &str| {
        let content_type = format!("multipart/form-data; boundary={boundary}");
        let disposition = r#"Content-Disposition: form-data; name="document""#;
        let body = format!("--{boundary}\r\n{disposition}\r\n\r\n{text}\r\n--{boundary}--\r\n");
        (bank.send("POST /documents", &[("content-type", &content_type)], body)).await
    };
    let id = asked(&file("a", "deed\n--a").await);
    bank.grant(&id).await;

    assert_ne!(asked(&file("a", "will").await), id);
    assert_ne!(asked(&file("b", "deed\n--b").await), id);
    assert_eq!((file("b", "deed\n--a").await.status, bank.runs()), (200, 1));

    let call = json!({ "name": "file", "arguments": { "document": "ZGVlZA==" } });
    let waiting = bank.mcp("2025-11-25", call.clone()).await;
    let body: Value = waiting["content"][0]["text"]
        .as_str()
        .unwrap()
        .parse()
        .unwrap();
    bank.grant(body["action_id"].as_str().unwrap()).await;
    assert_eq!(bank.mcp("2025-11-25", call).await["isError"], false);
}

#[tokio::test]
async fn a_condition_fails_closed_for_rest_and_the_agent_alike() {
    let database = Database::sqlite().await;
    let bank = Bank::new(&database).await;
    let agent = bank.session().await;
    let cases = [
        (json!({ "amount": 100 }), false),
        (json!({ "amount": 101 }), true),
        (json!({ "amount": 1.01e2 }), true),
        (json!({ "amount": null }), true),
        (json!({}), true),
        (json!({ "amount": 1, "currency": "xau" }), true),
    ];
    for (number, (mut body, waits)) in cases.into_iter().enumerate() {
        let (before, path) = (bank.runs(), format!("/payments/r{number}/refunds"));

        let reply = bank
            .post(ANN, &format!("k{number}"), &path, body.clone())
            .await;
        body["payment"] = format!("a{number}").into();
        let answer = agent
            .call("refund", &body.to_string(), &CallContext::default())
            .await;

        assert_eq!(reply.json["code"] == "approval_required", waits, "{body}");
        assert_eq!(
            outcome(&answer) == Some(Outcome::Completed),
            !waits,
            "{body}"
        );
        assert_eq!(bank.runs() - before, if waits { 0 } else { 2 }, "{body}");
    }
    assert_eq!(bank.story("k0").await.approval, Approval::NotRequired);
}

#[tokio::test]
async fn a_grant_serves_whichever_channel_repeats_the_call() {
    let database = Database::sqlite().await;
    let bank = Bank::new(&database).await;
    let agent = bank.session().await;
    for (tool, arguments) in [("pay", r#"{"to":"cy","amount":5}"#), ("close", "{}")] {
        let before = bank.runs();
        let proposed = agent.call(tool, arguments, &CallContext::default()).await;
        let action = proposed.action().unwrap();
        assert_eq!(
            outcome(&agent.resume(action.id()).await),
            Some(Outcome::Rejected)
        );
        assert_eq!(
            (bank.runs(), action.proposal().expires.is_some()),
            (before, true)
        );

        bank.grant(action.id()).await;

        assert_eq!(
            outcome(&agent.resume(action.id()).await),
            Some(Outcome::Completed)
        );
    }
    assert_eq!(
        (bank.runs(), count(&database, "toolroute_actions").await),
        (2, 2)
    );
    let audit = bank.ledger.audit("acme");
    let operations = audit.list(&Query::new()).await.unwrap().operations;
    assert_eq!(operations.len(), 2);
    for summary in operations {
        let story = audit.operation(&summary.id).await.unwrap().unwrap();
        assert_eq!(
            (&*summary.channel, story.approver.as_deref()),
            ("agent", Some("Bo Boss"))
        );
    }
    let requested = asked(&bank.post(ANN, "", "/payments", payment(6)).await);
    bank.grant(&requested).await;
    assert_eq!(
        outcome(&agent.resume(&requested).await),
        Some(Outcome::Completed)
    );
    let proposed = agent
        .call("pay", r#"{"to":"cy","amount":7}"#, &CallContext::default())
        .await;
    bank.grant(proposed.action().unwrap().id()).await;
    assert_eq!(
        bank.post(ANN, "k", "/payments", payment(7)).await.status,
        200
    );
    assert!(
        agent
            .resume(proposed.action().unwrap().id())
            .await
            .report()
            .unwrap()
            .replayed()
    );
    assert_eq!(bank.runs(), 4);
}

#[tokio::test]
async fn the_agents_actions_expire_like_any_other() {
    let database = Database::sqlite().await;
    let at_once = |layer: toolroute_ledger::LedgerLayer| layer.expire_actions_after(Duration::ZERO);
    let bank = Bank::with(&database, Ledger::builder(), Counter::default(), at_once).await;

    let agent = bank.session().await;
    let proposed = agent.call("close", "{}", &CallContext::default()).await;

    let id = proposed.action().unwrap().id();
    assert!(bank.actions.grant(id, &super::boss()).await.is_err());
    assert_eq!(
        bank.action(id).await.state(),
        toolroute::agent::ActionState::Expired
    );
}

#[tokio::test]
async fn an_exempt_caller_is_not_asked_and_an_unauthorized_one_cannot_ask() {
    let database = Database::sqlite().await;
    let bank = Bank::new(&database).await;

    let exempt = bank
        .post("acme/ann/web", "k", "/payments", payment(5))
        .await;
    let intern = bank
        .post("acme/intern/north", "k", "/payments", payment(5))
        .await;

    assert_eq!((exempt.status, intern.status, bank.runs()), (200, 403, 1));
    assert_eq!(bank.story("k").await.approval, Approval::NotRecorded);
    assert!(bank.pay("k").await.is_replayed());
    assert_eq!(count(&database, "toolroute_actions").await, 0);
}

#[tokio::test]
async fn the_agent_asks_no_one_for_a_duplicate() {
    let database = Database::sqlite().await;
    let bank = Bank::new(&database).await;
    let first = bank
        .post(
            "acme/ann/web",
            "k",
            "/payments/p/refunds",
            json!({ "amount": 500 }),
        )
        .await;
    let (agent, arguments) = (bank.session().await, r#"{"payment":"p","amount":500}"#);

    let again = agent
        .call("refund", arguments, &CallContext::default())
        .await;

    assert_eq!(again.report().unwrap().code(), Some("duplicate_operation"));
    assert!(
        again.for_model().contains(first.id()),
        "{}",
        again.for_model()
    );
    assert_eq!(count(&database, "toolroute_actions").await, 0);
    assert_eq!(bank.story("k").await.attempts[1].channel, "agent");
}

#[tokio::test]
async fn only_the_guarded_tool_of_a_shared_route_waits() {
    let database = Database::sqlite().await;
    let bank = Bank::new(&database).await;

    asked(
        &bank
            .post(ANN, "", "/signals", json!({ "signal": "alarm" }))
            .await,
    );
    bank.mcp(
        "2025-11-25",
        json!({ "name": "signal", "arguments": { "signal": "lunch" } }),
    )
    .await;

    assert_eq!(bank.runs(), 1);
}
