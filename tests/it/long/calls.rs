//! `calls`: a tool does through others only what its entry admits to, and reports truly how far it came.

use axum::body::Body;
use axum::http::Request;
use toolroute::CallContext;
use toolroute::agent::Agent;
use toolroute_ledger::approvals::Decision;
use toolroute_ledger::audit::{Approval, Query};
use toolroute_ledger::{Finding, State as OperationState};

use super::*;
use crate::support::list;

async fn ledger() -> Ledger {
    Ledger::connect("sqlite::memory:").await.unwrap()
}

fn closing(name: &str) -> Value {
    json!({ "name": name, "operation_key": name })
}

#[tokio::test]
async fn a_tool_calls_others_with_its_callers_credential_and_a_repeat_runs_none() {
    let api = Api::default();
    let app = api.app(Some(&ledger().await)).await;

    let first = call_as(&app, "ann", "close_issue", closing("LIF-7")).await;
    let again = call_as(&app, "ann", "close_issue", closing("LIF-7")).await;

    assert_eq!(
        [first.content(), again.content()],
        [r#"{"closed":"parent"}"#; 2]
    );
    assert_eq!(
        (first.note(), &again.facts()["replayed"]),
        (Value::Null, &json!(true))
    );
    assert_eq!(api.data().effects, ["ann closed 7", "ann closed parent"]);
}

#[tokio::test]
async fn an_answer_or_a_refusal_that_is_passed_on_shows_what_the_inner_tool_would() {
    let app = Api::default().app(None).await;

    let shown = call_as(&app, "ann", "show_issue", json!({ "name": "LIF-7" })).await;
    let refused = call_as(&app, "ann", "close_issue", closing("OTHER-1")).await;

    assert_eq!(shown.content(), r#"{"title":"Leak"}"#);
    assert_eq!(refused.content(), r#"{"code":"not_found"}"#);
    assert_eq!(
        refused.facts(),
        &json!({ "outcome": "failed", "status": 404, "code": "not_found" })
    );
}

#[tokio::test]
async fn it_reaches_no_ceremony_no_denied_operation_and_none_outside_its_calls() {
    let api = Api::default();
    let tools = api.tools(None).await;
    let app = Mcp::for_models(tools.clone()).mount("/mcp", Router::new());
    let read_only = Mcp::for_models(tools.read_only()).mount("/mcp", Router::new());

    let refused = [
        call_as(&app, "ann", "close_issue", closing("LIF-rotate")).await,
        call_as(&app, "guest", "close_issue", closing("LIF-7")).await,
        call_as(&read_only, "ann", "show_issue", json!({ "name": "write" })).await,
    ];
    let outside_view = call_as(&read_only, "ann", "close_issue", closing("LIF-7")).await;

    let facts = refused
        .each_ref()
        .map(|answer| [&answer.facts()["outcome"], &answer.facts()["code"]]);
    assert_eq!(
        facts,
        [
            ["rejected", "invalid_arguments"],
            ["rejected", "member_key_required"],
            ["rejected", "call_not_allowed"]
        ]
    );
    assert_eq!(outside_view.code(), -32601);
    assert_eq!(api.data().effects, [""; 0]);
}

#[tokio::test]
async fn an_operation_that_is_not_listed_is_no_tool() {
    let tools = Api::default().tools(None).await;
    let app = Mcp::for_models(tools.clone()).mount("/mcp", Router::new());
    let searchable = Mcp::for_models(tools.searchable()).mount("/mcp", Router::new());
    let arguments = json!({ "id": "7", "state": "closed", "operation_key": "k" });

    let found = call_as(
        &searchable,
        "ann",
        "search_tools",
        json!({ "query": "update issue row id" }),
    )
    .await;
    let by_call_tool = call_as(
        &searchable,
        "ann",
        "call_write_tool",
        json!({ "name": "update_issue", "arguments": arguments }),
    )
    .await;

    assert!(
        !send(&app, list())
            .await
            .tool_names()
            .contains(&"update_issue")
    );
    assert!(found.text.contains("close_issue") && !found.text.contains("update_issue"));
    assert_eq!(
        call_as(&app, "ann", "update_issue", arguments).await.code(),
        -32601
    );
    assert_ne!(by_call_tool.facts()["outcome"], "completed");
}

#[tokio::test]
async fn after_a_write_any_failure_is_uncertain_for_the_caller_and_in_the_ledger() {
    for (between, has_ledger) in [
        (Between::Refuse, true),
        (Between::Refuse, false),
        (Between::Pay, true),
    ] {
        let (api, ledger) = (Api::default(), ledger().await);
        let app = api.app(has_ledger.then_some(&ledger)).await;
        api.data().between_steps = Some(between);

        let answer = call_as(&app, "ann", "close_issue", closing("LIF-7")).await;

        assert_eq!(answer.facts()["outcome"], "uncertain");
        let uncertain = ledger.uncertain(None).await.unwrap().operations;
        assert_eq!(
            Vec::from_iter(uncertain.iter().map(|own| &*own.name)),
            ["close_issue"][..usize::from(has_ledger)]
        );
        if has_ledger {
            call_as(&app, "ann", "close_issue", closing("LIF-7")).await;
        }
        assert_eq!(api.data().effects, ["ann closed 7"]);
    }
}

#[tokio::test]
async fn after_a_kill_between_its_steps_no_keyed_step_happens_twice() {
    let (api, folder) = (Api::default(), tempfile::tempdir().unwrap());
    let database = format!("sqlite:{}/ledger.db", folder.path().display());
    let first = Replica::start(&api, &database).await;
    let client = first.client();
    let mut action = client
        .action("close_issue", &json!({ "name": "LIF-7" }))
        .await
        .unwrap();
    api.data().between_steps = Some(Between::Hang);
    let ledger = Ledger::connect(&database).await.unwrap();
    let kill = async {
        let query = Query::default().state(OperationState::Completed);
        while ledger
            .audit("acme")
            .list(&query)
            .await
            .unwrap()
            .operations
            .is_empty()
        {
            sleep(Duration::from_millis(10)).await;
        }
        drop(first);
    };

    let (lost, ()) = tokio::join!(client.send(&mut action), kill);

    assert_eq!(lost.unwrap().outcome(), Outcome::Uncertain);
    api.data().between_steps = None;
    let second = Replica::start(&api, &database).await;
    let id = loop {
        assert_eq!(
            second.client().send(&mut action).await.unwrap().outcome(),
            Outcome::Uncertain
        );
        match ledger.uncertain(None).await.unwrap().operations.pop() {
            Some(operation) => break operation.id,
            None => sleep(Duration::from_millis(100)).await,
        }
    };
    ledger
        .decide("acme", &id, "olga", Finding::did_not_happen())
        .await
        .unwrap();
    assert_eq!(
        second.client().send(&mut action).await.unwrap().outcome(),
        Outcome::Completed
    );
    assert_eq!(api.data().effects, ["ann closed 7", "ann closed parent"]);
}

#[tokio::test]
async fn one_grant_covers_the_inner_call_whose_own_route_still_waits() {
    let (api, ledger) = (Api::default(), ledger().await);
    let app = api.app(Some(&ledger)).await;
    let waiting: Value = call_as(&app, "ann", "reward", json!({}))
        .await
        .content()
        .parse()
        .unwrap();
    let id = waiting["action_id"].as_str().unwrap();
    ledger
        .actions("acme")
        .grant(id, &Decision::new("olga", "test"))
        .await
        .unwrap();

    let direct = call_as(&app, "ann", "pay", json!({ "cents": 5000 })).await;
    let granted = call_as(&app, "ann", "reward", json!({})).await;

    assert_eq!(
        [&direct.facts()["code"], &granted.facts()["outcome"]],
        ["approval_required", "completed"]
    );
    assert_eq!(api.data().effects, ["paid 5000"]);
    let listed = ledger
        .audit("acme")
        .list(&Query::default().name("pay"))
        .await
        .unwrap()
        .operations;
    let paid = ledger
        .audit("acme")
        .operation(&listed[0].id)
        .await
        .unwrap()
        .unwrap();
    let attempt = &paid.attempts[0];
    assert_eq!(
        (
            attempt.approval,
            attempt.approver.as_deref(),
            attempt.action_id.as_deref()
        ),
        (Approval::Verified, Some("olga"), Some(id))
    );
}

#[tokio::test]
async fn the_agent_runs_such_a_tool_and_follows_a_job() {
    let (api, ledger) = (Api::default(), ledger().await);
    let agent = Agent::builder(api.tools(Some(&ledger)).await)
        .approvals(ledger)
        .build()
        .unwrap();
    let (customer, ()) = Request::get("/")
        .header("authorization", "Bearer ann")
        .body(())
        .unwrap()
        .into_parts();
    let (session, context) = (
        agent.session(&customer).await.unwrap(),
        CallContext::default(),
    );

    let closed = session
        .call("close_issue", r#"{"name":"LIF-7"}"#, &context)
        .await;
    let exported = session
        .call(
            "start_export",
            r#"{"project":"p","milliseconds":100}"#,
            &context,
        )
        .await;

    assert_eq!(closed.report().unwrap().outcome(), Outcome::Completed);
    assert_eq!(api.data().effects.len(), 2);
    assert!(
        exported.for_model().contains("finished"),
        "{}",
        exported.for_model()
    );
}

#[tokio::test]
async fn over_rest_its_route_is_not_found_and_raises_no_action() {
    let (api, ledger) = (Api::default(), ledger().await);
    for app in [api.app(Some(&ledger)).await, api.app(None).await] {
        for path in ["/tools/close-issue", "/tools/reward"] {
            let request = Request::post(path)
                .body(Body::from(r#"{"name":"LIF-7"}"#))
                .unwrap();
            let posing = [
                ("authorization", "Bearer ann"),
                ("content-type", "application/json"),
                ("idempotency-key", "k"),
                ("toolroute-task", "t"),
                ("mcp-name", "reward"),
            ];

            assert_eq!(
                send(&app, with(request, &posing)).await.status,
                StatusCode::NOT_FOUND
            );
        }
    }
    assert!(
        api.data().effects.is_empty()
            && ledger
                .actions("acme")
                .pending(None)
                .await
                .unwrap()
                .actions
                .is_empty()
    );
}
