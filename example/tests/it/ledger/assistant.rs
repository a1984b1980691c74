//! The assistant and the console, from a proposal to a settled send.

use mailroom::{AppState, Settings};
use serde_json::json;

use super::database::Database;
use super::mail_server::{Fault, MailServer};
use super::office::OUTSIDE;
use crate::agent::Customer;
use crate::support::Mailroom;

async fn open(database: &Database) -> (Customer, MailServer) {
    let mail = MailServer::start(database.folder.path(), !database.is_sqlite()).await;
    let settings = Settings {
        smtp_url: Some(mail.url.clone()),
        ..Settings::default()
    };
    let state = AppState::open_with(&database.url, settings).await.unwrap();
    (Customer::of(Mailroom::of(state).await).await, mail)
}

on_each_database! {
    async fn a_send_is_proposed_revised_granted_and_sent_once(database: Database) {
        let (customer, mail) = open(&database).await;
        let mut letter = customer.mail("Noon?");
        assert_eq!(customer.call("list_inboxes", &json!({})).await.0, 200);
        let first = customer.propose("send_message", &letter).await;
        letter["to"] = json!([OUTSIDE]);
        let (_, revision) = customer.post(&format!("actions/{first}/revise"), json!({ "arguments": letter })).await;
        assert!(customer.console.get("/console").await.text.contains(OUTSIDE));

        let action = customer.granted("send_message", &letter).await;
        let answers = [customer.resume(&action).await, customer.resume(&action).await];

        assert_eq!(revision["action_id"], action);
        assert_eq!(answers.map(|(status, answer)| (status, answer["replayed"] == true)), [(200, false), (200, true)]);
        assert_eq!(customer.resume(&first).await.1["code"], "action_replaced");
        assert_eq!(mail.received().await.len(), 1);
        let story = customer.console.get(&format!("/console/actions/{action}")).await.text;
        assert!(story.contains("Granted by") && story.contains("Verified"), "{story}");
    }

    async fn a_send_that_is_found_to_have_happened_is_not_proposed_again(database: Database) {
        let (customer, mail) = open(&database).await;
        let mut letter = customer.mail("Noon?");
        letter["to"] = json!([OUTSIDE]);
        let action = customer.granted("send_message", &letter).await;
        mail.set(Fault::CutAfterMessage);
        assert_eq!(customer.resume(&action).await.1["outcome"], "uncertain");
        mail.set(Fault::None);

        let operation = customer.actions.operation_of(&action).await.unwrap().unwrap().summary;
        let state = &customer.mailroom.state;
        mailroom::decide(state, &operation.tenant, &operation.id, "oscar", Some("250 OK"), "In the log.").await.unwrap();
        let (status, repeat) = customer.call("send_message", &letter).await;

        assert_eq!((status, &repeat["action_id"], &repeat["state"]), (200, &json!(action), &json!("completed")));
        assert_eq!(mail.received().await.len(), 1);
        let story = customer.console.get(&format!("/console/actions/{action}")).await.text;
        assert!(story.contains("later found to be"), "{story}");
    }
}
