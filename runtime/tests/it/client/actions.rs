use serde_json::{Value, json};
use toolroute::Outcome::{Completed, Failed, Rejected, Uncertain};
use toolroute::client::{Action, ErrorKind, Evidence};
use toolroute::report::{Fault, NextStep};

use super::mock::{Mock, closed_port, hang, status};

fn restored(action: &Action) -> Action {
    // By way of `Value`, as a JSON column would take it.
    serde_json::from_value(serde_json::to_value(action).unwrap()).unwrap()
}

async fn uncertain(mock: &Mock, tool: &str) -> Action {
    let client = mock.client();
    let mut action = client
        .action(tool, json!({ "to": "a@example.com" }))
        .await
        .unwrap();
    let report = mock.time_out(client.send(&mut action)).await.unwrap();
    assert_eq!(
        (report.outcome(), report.fault()),
        (Uncertain, Some(Fault::Timeout))
    );
    action
}

#[tokio::test]
async fn a_timeout_leaves_the_action_uncertain_and_a_retry_sends_the_same_key() {
    let mock = Mock::modern().await;
    let action = uncertain(&mock, "send").await;
    let key = action.operation_key().unwrap();

    let mut action = restored(&action);
    assert_eq!(
        (action.outcome(), action.operation_key()),
        (Some(Uncertain), Some(key.clone()))
    );
    assert_eq!(mock.calls().len(), 1);

    mock.on_call(|seen| seen.stated(json!({ "outcome": "completed", "replayed": true })));
    assert!(mock.client().send(&mut action).await.unwrap().replayed());
    assert_eq!(action.outcome(), Some(Completed));
    let sent: Vec<_> = mock
        .calls()
        .iter()
        .map(|call| call.body["params"]["arguments"].clone())
        .collect();
    assert_eq!(
        sent,
        vec![json!({ "to": "a@example.com", "operation_key": key }); 2]
    );
}

#[tokio::test]
async fn a_refused_retry_settles_nothing() {
    let mock = Mock::modern().await;
    let mut action = uncertain(&mock, "send").await;
    let (_port, unreachable) = closed_port();
    mock.on_call(status(401));
    mock.on_call(status(422));
    mock.on_call(|seen| {
        seen.stated(json!({ "outcome": "failed", "status": 422, "code": "operation_key_reused" }))
    });
    mock.on_call(|seen| seen.error(-32602, Value::Null));

    let reachable = mock.client();
    for (client, attempt) in [
        (&unreachable, Rejected),
        (&reachable, Rejected),
        (&reachable, Uncertain),
        (&reachable, Failed),
        (&reachable, Rejected),
    ] {
        let report = client.send(&mut action).await.unwrap();
        assert_eq!(
            (report.outcome(), report.next_step()),
            (attempt, Some(NextStep::Reconcile))
        );
        action = restored(&action);
        assert_eq!(action.outcome(), Some(Uncertain));
        let refusal = action
            .correct(json!({ "operation_key": "new" }))
            .unwrap_err();
        assert_eq!(refusal.kind(), ErrorKind::Uncertain);
    }
    assert_eq!(action.history().len(), 6);
}

#[tokio::test]
async fn a_replayed_failure_settles_it() {
    let mock = Mock::modern().await;
    let mut action = uncertain(&mock, "send").await;
    mock.on_call(|seen| {
        seen.stated(json!({ "outcome": "failed", "status": 422, "replayed": true }))
    });
    assert!(
        !mock
            .client()
            .send(&mut action)
            .await
            .unwrap()
            .needs_reconciling()
    );
    assert_eq!(action.outcome(), Some(Failed));
}

#[tokio::test]
async fn a_write_without_a_key_is_sent_again_only_on_evidence() {
    let mock = Mock::modern().await;
    let client = mock.client();
    let mut action = uncertain(&mock, "post").await;
    assert_eq!(
        client.send(&mut action).await.unwrap_err().kind(),
        ErrorKind::Uncertain
    );
    assert_eq!(mock.calls().len(), 1);

    let mut found = action.clone();
    found.settle(Evidence::Happened, "post 12").unwrap();
    assert_eq!(restored(&found).outcome(), Some(Completed));
    assert_eq!(
        client.send(&mut found).await.unwrap_err().kind(),
        ErrorKind::WrongOutcome
    );
    assert!(
        found
            .settle(Evidence::DidNotHappen, "on second thought")
            .is_err()
    );

    action
        .settle(Evidence::DidNotHappen, "not in the list")
        .unwrap();
    assert_eq!(client.send(&mut action).await.unwrap().outcome(), Completed);
    assert_eq!(mock.calls().len(), 2);
}

#[tokio::test]
async fn an_idempotent_write_may_be_sent_again() {
    let mock = Mock::modern().await;
    let mut action = uncertain(&mock, "put").await;
    assert_eq!(
        mock.client().send(&mut action).await.unwrap().outcome(),
        Completed
    );
    assert_eq!(action.outcome(), Some(Completed));
}

#[tokio::test]
async fn a_completed_action_stays_completed() {
    let mock = Mock::modern().await;
    let client = mock.client();
    let mut action = client.action("send", ()).await.unwrap();
    assert_eq!(client.send(&mut action).await.unwrap().outcome(), Completed);
    mock.on_call(status(401));
    assert_eq!(client.send(&mut action).await.unwrap().outcome(), Rejected);
    assert_eq!(action.outcome(), Some(Completed));
}

#[tokio::test]
async fn a_crash_or_a_dropped_future_leaves_it_uncertain() {
    let mock = Mock::modern().await;
    let client = mock.client();
    let mut action = client.action("send", ()).await.unwrap();
    let attempt = client.begin(&mut action).unwrap();
    assert_eq!(restored(attempt.action()).outcome(), Some(Uncertain));

    mock.on_call(hang);
    tokio::select! {
        report = attempt.send() => panic!("{report:?}"),
        () = mock.arrival(0) => {}
    }
    assert_eq!(action.outcome(), Some(Uncertain));
}

#[tokio::test]
async fn a_key_is_made_only_where_one_is_taken_and_lacking() {
    let mock = Mock::modern().await;
    let client = mock.client();
    let key = async |tool, arguments| {
        client
            .action(tool, arguments)
            .await
            .unwrap()
            .operation_key()
    };
    assert_eq!(
        key("send", json!({ "operation_key": "mine" }))
            .await
            .unwrap(),
        "mine"
    );
    assert_ne!(
        key("send", json!({})).await.unwrap(),
        key("send", json!({})).await.unwrap()
    );
    assert!(key("send", json!({ "operation_key": "" })).await.is_some());
    assert_eq!(key("post", json!({})).await, None);

    // A tool that does not declare the argument may well ignore it.
    let undeclared = client
        .action("post", json!({ "operation_key": "mine" }))
        .await
        .unwrap();
    assert!(!undeclared.is_repeatable());
}

#[tokio::test]
async fn version_1_of_the_stored_form_opens_whole() {
    let stored = json!({
        "version": 1,
        "action": {
            "tool": "send",
            "arguments": r#"{"n":123456789012345678901234567890,"operation_key":"k2"}"#,
            "repeat": "key",
            "context": { "task": "t1", "purpose": "reply", "authorization": "Ann" },
            "needs_review": false,
            "history": [
                { "outcome": "uncertain", "code": "operation_failed", "request_id": "r2", "replayed": true },
                { "outcome": "failed", "evidence": "not in the outbox" },
            ],
        },
        "originals": [{
            "tool": "send", "arguments": r#"{"operation_key":"k1"}"#, "repeat": "key", "context": {},
            "needs_review": false, "history": [{ "outcome": "rejected" }],
        }],
    });
    let mut action: Action = serde_json::from_value(stored.clone()).unwrap();
    assert_eq!(serde_json::to_value(&action).unwrap(), stored);
    assert_eq!(action.outcome(), Some(Failed));
    assert!(!format!("{action:?}").contains("12345"));

    let mock = Mock::modern().await;
    assert_eq!(
        mock.client().send(&mut action).await.unwrap().outcome(),
        Completed
    );
    let call = &mock.calls()[0];
    assert!(
        call.text.contains(action.arguments())
            && call.text.contains("123456789012345678901234567890")
    );
    assert_eq!(
        call.body["params"]["_meta"]["toolroute/context"],
        stored["action"]["context"]
    );

    let later = serde_json::from_str::<Action>(r#"{"version":2,"action":{}}"#).unwrap_err();
    assert!(later.to_string().contains("stored in version 2"), "{later}");
}
