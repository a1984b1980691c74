//! Generated requests, included as a client's crate does: with no state and no handlers.

use serde_json::json;
use toolroute::Maybe;
use toolroute::Outcome::{Completed, Failed, Uncertain};
use toolroute::client::Action;

use super::mock::{Mock, status};

toolroute::catalog!(mod catalog, file = "../../../../generated/catalog.rs");

fn rename(display_name: Maybe<String>) -> catalog::UpdateInbox {
    catalog::UpdateInbox {
        inbox_id: "i".into(),
        display_name,
    }
}

#[tokio::test]
async fn a_request_is_sent_under_its_name_with_absent_apart_from_null() {
    let mock = Mock::modern().await;
    for name in [Maybe::Absent, Maybe::Null] {
        assert_eq!(
            mock.client()
                .request(&rename(name))
                .await
                .unwrap()
                .outcome(),
            Completed
        );
    }
    let [absent, null] = &mock.calls()[..] else {
        panic!()
    };
    assert_eq!(absent.body["params"]["name"], "update_inbox");
    assert_eq!(
        absent.body["params"]["arguments"],
        json!({ "inbox_id": "i" })
    );
    assert_eq!(
        null.body["params"]["arguments"],
        json!({ "inbox_id": "i", "display_name": null })
    );
}

#[tokio::test]
async fn the_catalog_says_what_only_reads_and_what_may_be_repeated() {
    let mock = Mock::modern().await;
    let client = mock.client();
    mock.on_call(status(502));
    mock.on_call(status(502));
    assert_eq!(
        client
            .request(&catalog::ListInboxes {})
            .await
            .unwrap()
            .outcome(),
        Failed
    );
    assert_eq!(
        client
            .request(&rename(Maybe::Null))
            .await
            .unwrap()
            .outcome(),
        Uncertain
    );

    assert!(
        Action::from_request(&rename(Maybe::Null))
            .unwrap()
            .is_repeatable()
    );
    let create = catalog::CreateProject { name: "p".into() };
    assert!(!Action::from_request(&create).unwrap().is_repeatable());
}

#[test]
fn an_empty_key_is_made_and_a_given_one_kept() {
    let key = |operation_key: &str| {
        let mail = catalog::SendMessage {
            inbox_id: "i".into(),
            to: vec!["ann@example.com".into()],
            subject: "Hi".into(),
            text: "Hello".into(),
            attachments: None,
            operation_key: operation_key.into(),
        };
        Action::from_request(&mail)
            .unwrap()
            .operation_key()
            .unwrap()
    };
    assert_eq!(key("mine"), "mine");
    assert!(key("").starts_with("op_"));
}
