//! Another spelling of a request is no way around a safeguard.

use serde_json::json;

use super::{ANN, Bank, Database, asked};

#[tokio::test]
async fn neither_a_numbers_nor_a_keys_spelling_avoids_approval() {
    let database = Database::sqlite().await;
    let bank = Bank::new(&database).await;
    let set = async |level: &str, key: &str| {
        let body = format!(r#"{{"level":{level}}}"#);
        bank.send("POST /volume", &[("idempotency-key", key)], body)
            .await
    };

    let id = asked(&set("11", "k").await);
    for (level, key) in [("11.0", "k"), ("1.1e1", "k"), ("11", "a b")] {
        let reply = set(level, key).await;
        assert_eq!(bank.runs(), 0, "{level} {key}: {reply:?}");
    }
    bank.grant(&id).await;

    assert_eq!(set("11", "k").await.status, 200);
}

#[tokio::test]
async fn a_deeply_nested_supplied_value_overflows_nothing() {
    let database = Database::sqlite().await;
    let bank = Bank::new(&database).await;
    let deep = "[".repeat(200_000) + &"]".repeat(200_000);

    let body = format!(r#"{{"step":{deep}}}"#);
    let reply = bank.send("POST /branches/north/steps", &[], body).await;
    assert_eq!(reply.status, 400);

    let body = format!(r#"{{"to":"cy","amount":1,"branch":{deep}}}"#);
    let reply = bank.send("POST /payments", &[], body).await;
    assert!(matches!(reply.status, 400 | 403), "{}", reply.status);
    assert_eq!(bank.runs(), 0);
}

#[tokio::test]
async fn another_spelling_of_a_formatted_value_is_the_same_effect() {
    let database = Database::sqlite().await;
    let bank = Bank::new(&database).await;
    let id = "123e4567-e89b-42d3-a456-426614174abc";
    let settle = async |bill: &str, due: &str, payer: &str| {
        let body = json!({ "bill": bill, "due": due, "payers": [payer] });
        bank.post(ANN, "", "/settlements", body).await
    };
    let (due, payer) = ("2030-01-01T00:30:00Z", "ada@bank.test");
    assert_eq!(settle(id, due, payer).await.status, 200);

    for (bill, due, payer) in [
        (&*id.to_uppercase(), due, payer),
        (id, "2030-01-01t00:30:00.000z", payer),
        (id, "2029-12-31T19:30:00-05:00", payer),
        (id, due, "Ada@BANK.test"),
    ] {
        let again = settle(bill, due, payer).await;
        assert_eq!(
            again.refusal(),
            (409, "duplicate_operation"),
            "{bill} {due} {payer}"
        );
    }
    settle(id, "2030-01-01T00:30:00+01:00", payer).await;
    settle(id, due, "bo@bank.test").await;

    assert_eq!(bank.runs(), 3);
}
