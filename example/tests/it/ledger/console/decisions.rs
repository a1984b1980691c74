//! Granting, refusing and settling, with double clicks and stale pages.

use serde_json::json;
use toolroute::agent::EventKind;
use toolroute_ledger::approvals::Decision;

use super::{Database, assert_shows, open, read, uncertain_send};

on_each_database! {
    async fn a_double_click_decides_once_and_ends_on_the_action(database: Database) {
        let (customer, _mail) = open(&database).await;
        for (verb, badge) in [("grant", ">granted<"), ("refuse", ">refused<")] {
            let action = customer.propose("send_message", &customer.mail(verb)).await;
            let page = format!("/console/actions/{action}");
            let click = async || customer.console.submit(&format!("{page}/{verb}"), "").await;

            let (first, second) = tokio::join!(click(), click());

            for answer in [first, second, click().await] {
                assert_eq!((answer.status, answer.headers["location"].to_str().unwrap()), (303, &*page));
            }
            assert_eq!(customer.actions.get(&action).await.unwrap().unwrap().events().len(), 1);
            assert_shows(&customer.console.get(&page).await.text, &[badge], &["not recorded"]);
        }
    }

    async fn a_stale_page_changes_nothing_and_shows_the_present_state(database: Database) {
        let (customer, _mail) = open(&database).await;
        let refused = customer.propose("send_message", &customer.mail("One")).await;
        customer.actions.refuse(&refused, &Decision::new("Bo", "desk")).await.unwrap();
        let sent = customer.granted("send_message", &customer.mail("Two")).await;
        customer.resume(&sent).await;

        let late_grant = customer.console.submit(&format!("/console/actions/{refused}/grant"), "").await;
        let late_refusal = customer.console.submit(&format!("/console/actions/{sent}/refuse"), "").await;

        assert_eq!((late_grant.status, late_refusal.status), (409, 409));
        assert_shows(&late_grant.text, &["was not recorded", ">refused<", "Refused by", "Bo"], &[]);
        assert_shows(&late_refusal.text, &["was not recorded", ">completed<"], &["Refused by"]);
        let events = customer.actions.get(&refused).await.unwrap().unwrap().events().to_vec();
        assert!(matches!(events[..], [ref only] if matches!(only.kind, EventKind::Refused { .. })));
    }

    async fn a_click_after_the_session_has_ended_says_that_nothing_was_recorded(database: Database) {
        let (customer, _mail) = open(&database).await;
        let action = customer.propose("send_message", &customer.mail("Noon?")).await;
        database.execute("DELETE FROM console_sessions").await.unwrap();

        let click = customer.console.submit(&format!("/console/actions/{action}/grant"), "").await;

        let sign_in = customer.console.get(click.headers["location"].to_str().unwrap()).await;
        let browser = crate::console::Console::signed_in(&customer.mailroom, &customer.seed.owner_token).await;
        let card = browser.get(&sign_in.between(r#"name="next" value=""#, '"')).await;
        assert_shows(&sign_in.text, &["nothing was recorded"], &[]);
        assert_shows(&card.text, &["nothing was recorded", ">pending<", &format!("{action}/grant")], &[]);
    }

    async fn a_granted_send_that_the_api_refuses_says_so_with_the_reason(database: Database) {
        let (customer, _mail) = open(&database).await;
        let action = customer.granted("send_message", &customer.mail("Noon?")).await;
        database.execute("UPDATE workspaces SET quota = 0").await.unwrap();

        assert_eq!(customer.resume(&action).await.1["code"], "quota_exceeded");

        for path in [&format!("/actions/{action}"), "/actions", ""] {
            let shown = ["tried and refused", "<code>quota_exceeded</code>"];
            assert_shows(&read(&customer, path).await, &shown, &[">ready<", ">granted<"]);
        }
        database.execute("UPDATE workspaces SET quota = 5").await.unwrap();
        customer.resume(&action).await;
        assert_shows(&read(&customer, &format!("/actions/{action}")).await, &[">completed<"], &["tried and refused"]);
    }

    async fn only_a_repeat_of_an_uncertain_send_may_happen_twice(database: Database) {
        let (customer, mail) = open(&database).await;
        let follow = async |action: &str, verb: &str, body| {
            let (_, answer) = customer.post(&format!("actions/{action}/{verb}"), body).await;
            answer["action_id"].as_str().unwrap().to_owned()
        };
        let page = async |action: &str| read(&customer, &format!("/actions/{action}")).await;
        let link = |action: &str| format!(r#"href="/console/actions/{action}""#);
        let draft = customer.propose("send_message", &customer.mail("Draft")).await;
        let (uncertain, _) = uncertain_send(&customer, &mail).await;

        let revision = follow(&draft, "revise", json!({ "arguments": customer.mail("Final") })).await;
        let repeat = follow(&uncertain, "repeat", json!(null)).await;

        assert_shows(&page(&revision).await, &[&link(&draft), "had no effect"], &["may happen twice"]);
        assert_shows(&page(&draft).await, &[&link(&revision)], &["may happen twice"]);
        assert_shows(&page(&repeat).await, &[&link(&uncertain), "may happen twice"], &[]);
        assert_shows(&page(&uncertain).await, &[&link(&repeat), "Repeated by"], &[]);
        let reworded = follow(&repeat, "revise", json!({ "arguments": customer.mail("Again") })).await;
        assert_shows(&page(&reworded).await, &[&link(&uncertain), "may happen twice"], &[]);
    }

    async fn the_owner_reconciles_and_then_decides_an_uncertain_send(database: Database) {
        let (customer, mail) = open(&database).await;
        let (action, operation) = uncertain_send(&customer, &mail).await;
        let path = format!("/operations/{operation}");
        let send = async |verb: &str, fields: &str| customer.console.submit(&format!("/console{path}/{verb}"), fields).await.status;

        assert_eq!(send("reconcile", "").await, 303);
        assert_shows(&read(&customer, &path).await, &["The API could not tell", "SMTP cannot be asked"], &[]);
        assert_eq!(send("decide", "holder=1&finding=happened&note=In+the+log").await, 400);
        assert_eq!(send("decide", "holder=1&finding=happened&effect=Q1").await, 400);
        for _ in 0..2 {
            assert_eq!(send("decide", "holder=1&finding=happened&effect=Q1&note=In+the+log").await, 303);
        }
        assert_eq!(send("decide", "holder=1&finding=did_not_happen&note=No").await, 409);

        let page = read(&customer, &path).await;
        assert_shows(&page, &["In the log", "Q1"], &["Did it happen?"]);
        assert_eq!(page.matches("Demo owner</bdi> decided").count(), 1);
        assert_eq!(customer.resume(&action).await.1["outcome"], "completed");
        assert_eq!(mail.received().await.len(), 1);
    }
}
