use serde_json::{Value, json};
use toolroute::Outcome::{Completed, Rejected};
use toolroute::client::{Action, Change, ErrorKind};

use super::mock::Mock;

async fn rejected(mock: &Mock, arguments: Value) -> Action {
    let client = mock.client();
    let mut action = client
        .action("send", arguments)
        .await
        .unwrap()
        .with_authorization("Ann");
    mock.on_call(|seen| seen.error(-32602, Value::Null));
    assert_eq!(client.send(&mut action).await.unwrap().outcome(), Rejected);
    action
}

#[tokio::test]
async fn a_new_spelling_is_told_from_a_new_effect() {
    use Change::{Effect, Representation};
    let mock = Mock::modern().await;
    for (before, after, change) in [
        (json!("20"), json!(20), Representation),
        (json!(20.0), json!("20"), Representation),
        (json!("true"), json!(true), Representation),
        (json!("a@x.io"), json!(["a@x.io"]), Representation),
        (json!("[\"a@x.io\"]"), json!(["a@x.io"]), Representation),
        (
            json!({ "n": ["1"], "m": 2 }),
            json!({ "m": 2, "n": 1 }),
            Representation,
        ),
        (json!("20"), json!(21), Effect),
        (json!("007"), json!(7), Effect),
        (json!("1.0"), json!("1"), Effect),
        (
            json!("9007199254740993"),
            json!(9007199254740992_u64),
            Effect,
        ),
        (json!("a@x.io"), json!(["b@x.io"]), Effect),
        (json!("a@x.io"), json!(["a@x.io", "b@x.io"]), Effect),
        (json!(["a", "b"]), json!(["b", "a"]), Effect),
        (json!("null"), Value::Null, Effect),
        (json!({}), json!({ "name": null }), Effect),
        (json!({ "cc": "a" }), json!({ "bcc": "a" }), Effect),
    ] {
        let mut action = rejected(&mock, json!({ "value": before })).await;
        assert_eq!(
            action.correct(json!({ "value": after })).unwrap(),
            change,
            "{before} to {after}"
        );
        assert_eq!(action.needs_review(), change == Effect);
    }
}

#[tokio::test]
async fn a_new_spelling_keeps_the_key_and_the_original() {
    let mock = Mock::modern().await;
    let mut action = rejected(&mock, json!({ "limit": "20" })).await;
    let original = action.clone();

    assert_eq!(
        action.correct(json!({ "limit": 20 })).unwrap(),
        Change::Representation
    );

    assert_eq!(action.operation_key(), original.operation_key());
    assert_eq!(action.originals(), [original]);
    assert_eq!(
        mock.client().send(&mut action).await.unwrap().outcome(),
        Completed
    );
    assert_eq!(
        action.correct(json!({})).unwrap_err().kind(),
        ErrorKind::WrongOutcome
    );
}

#[tokio::test]
async fn a_new_effect_waits_for_review_under_a_new_key() {
    let mock = Mock::modern().await;
    let client = mock.client();
    let mut action = rejected(&mock, json!({ "to": "a@x.io", "operation_key": "first" })).await;

    let change = action.correct(json!({ "to": "b@x.io", "operation_key": "first" }));
    assert_eq!(change.unwrap(), Change::Effect);
    let mut action: Action =
        serde_json::from_str(&serde_json::to_string(&action).unwrap()).unwrap();
    assert_eq!(
        client.send(&mut action).await.unwrap_err().kind(),
        ErrorKind::NeedsReview
    );
    assert_eq!(mock.calls().len(), 1);

    action.mark_reviewed();
    assert_eq!(client.send(&mut action).await.unwrap().outcome(), Completed);
    let params = &mock.calls()[1].body["params"];
    assert!(
        params["arguments"]["operation_key"]
            .as_str()
            .unwrap()
            .starts_with("op_")
    );
    assert_eq!(
        params["_meta"]["toolroute/context"],
        Value::Null,
        "Ann allowed another effect"
    );
}
