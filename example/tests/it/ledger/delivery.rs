//! What the mail server's behaviour lets the mailroom claim.

use serde_json::json;
use toolroute_ledger::audit::Conclusion;
use toolroute_ledger::{Finding, State};

use super::mail_server::{Fault, LAST_LINE};
use super::office::{Database, OUTSIDE, Office, eventually, letter};
use crate::support::PNG;

on_each_database! {
    async fn a_cut_after_the_last_byte_is_uncertain_until_an_operator_decides(database: Database) {
        let office = Office::open(database).await;
        let server = office.serve();
        office.mail.set(Fault::CutAfterMessage);
        let first = office.send(&server, "k").await;
        office.mail.set(Fault::None);

        let repeat = office.send(&server, "k").await;

        assert_eq!([first.refusal(), repeat.refusal()], [(502, "operation_uncertain"); 2]);
        assert_eq!(office.effects().await, [1, 1, 0, 1]);

        let listed = &office.operator(&["uncertain"])["operations"][0];
        let [tenant, id] = ["tenant", "id"].map(|name| listed[name].as_str().unwrap());
        assert_eq!(office.operator(&["reconcile", tenant, id, "--by=olga"])["state"], "uncertain");
        let note = &office.operator(&["show", tenant, id])["reconciliations"][1]["note"];
        assert!(note.as_str().unwrap().contains(&office.mail.received().await[0].message_id));
        assert_eq!(office.operator(&["show", tenant, id, "--from=2"])["attempts"][0]["number"], 2);
        office.operator(&["decide", tenant, id, "--happened=Q1", "--by=olga", "--note=In the relay's log."]);

        let settled = office.send(&server, "k").await;
        assert_eq!((settled.status, settled.is_replayed, &settled.json["operation_id"]), (202, true, &json!(id)));
        assert_eq!(office.effects().await, [1; 4]);
        let conclusions: Vec<_> = office.story("k").await.reconciliations.iter().map(|tried| tried.conclusion).collect();
        assert_eq!(conclusions, [Conclusion::Unknown, Conclusion::Unknown, Conclusion::Happened]);
    }

    async fn a_message_that_an_operator_finds_lost_is_sent_by_the_next_retry(database: Database) {
        let office = Office::open(database).await;
        let server = office.serve();
        office.mail.set(Fault::CutBefore(LAST_LINE));
        let first = office.send(&server, "k").await;
        office.mail.set(Fault::None);
        let id = first.json["operation_id"].as_str().unwrap();

        office.operator(&["decide", &office.workspace_id, id, "--did-not-happen", "--by=olga", "--note=Not in the log."]);

        assert_eq!(office.effects().await, [0; 4]);
        assert_eq!(office.send(&server, "k").await.status, 202);
        assert_eq!(office.effects().await, [1; 4]);
    }

    async fn the_stored_mail_follows_a_decision_that_is_made_elsewhere(database: Database) {
        let office = Office::open(database).await;
        let server = office.serve();
        office.mail.set(Fault::CutBefore(LAST_LINE));

        for (key, finding, expected) in [("a", Finding::did_not_happen(), [0; 4]), ("b", Finding::happened("Q1"), [0, 1, 1, 1])] {
            let first = office.send(&server, key).await;
            let id = first.json["operation_id"].as_str().unwrap();
            office.state.ledger().decide(&office.workspace_id, id, "olga", finding).await.unwrap();

            eventually(async || (office.effects().await == expected).then_some(())).await;
        }
    }

    async fn a_connection_that_never_opened_is_not_uncertain(database: Database) {
        let office = Office::open(database).await;
        // Bound, so that the port is ours, and not listening.
        let closed = tokio::net::TcpSocket::new_v4().unwrap();
        closed.bind("127.0.0.1:0".parse().unwrap()).unwrap();
        let server = office.serve_with(&[("SMTP_URL", &format!("smtp://{}", closed.local_addr().unwrap()))]);

        assert_eq!(office.send(&server, "k").await.refusal(), (503, "provider_unavailable"));

        assert_eq!((office.story("k").await.summary.state, office.effects().await), (State::Rejected, [0; 4]));
        assert_eq!(office.send(&office.serve(), "k").await.status, 202);
    }

    async fn whatever_proves_that_nothing_was_sent_leaves_the_key_usable(database: Database) {
        let office = Office::open(database).await;
        let server = office.serve();
        let (unavailable, refused) = ((503, "provider_unavailable"), (422, "provider_refused"));

        for (fault, expected) in [
            (Fault::HangUp, unavailable),
            (Fault::CutBefore("RCPT"), unavailable),
            (Fault::CutBefore("DATA"), unavailable),
            (Fault::Answer("RCPT", "550 no such user"), refused),
            (Fault::Answer(LAST_LINE, "451 try again"), unavailable),
            (Fault::Answer(LAST_LINE, "554 spam"), refused),
        ] {
            office.mail.set(fault);
            assert_eq!(office.send(&server, "k").await.refusal(), expected, "{fault:?}");
            assert_eq!(office.effects().await, [0; 4], "{fault:?}");
        }

        office.mail.set(Fault::None);
        assert_eq!((office.send(&server, "k").await.status, office.effects().await), (202, [1; 4]));
    }

    async fn a_callers_text_stays_text_in_the_message(database: Database) {
        let office = Office::open(database).await;
        let mut mail = letter("Hi\r\nX-Injected: 1", &[OUTSIDE]);
        mail["text"] = json!("one\r\n.\r\nQUIT\ntwo");
        mail["attachments"] = json!([{ "filename": "a\r\nX-Injected: 2", "content_type": "image/png", "content": PNG }]);

        let reply = office.try_send(&office.serve().url, "k", &mail).await.unwrap();

        let raw = office.mail.latest().await;
        assert_eq!(reply.status, 202);
        assert!(!raw.contains("\nX-Injected") && raw.contains("QUIT") && raw.contains(&PNG[..40]), "{raw}");
    }
}
