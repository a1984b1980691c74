//! Which forms the console accepts, and what each can change.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::http::Request;
use serde_json::json;
use toolroute::agent::{ActionState, EventKind};
use toolroute_ledger::State;
use toolroute_ledger::console::Console;

use super::super::{ANN, Bank, Database, asked, catalog};
use super::{BO, PATH, Site, console, identify};

on_each_database! {
    async fn a_form_works_on_any_replica_and_only_for_its_person(database: Database) {
        let bank = Bank::new(&database).await;
        let other_replica = console(&bank.replica(&database).await).grants_last_for(Duration::from_secs(7200));
        let (site, replica) = (Site::of(console(&bank)), Site::of(other_replica));
        let action = asked(&bank.pay("k").await);
        let grant = format!("/actions/{action}/grant");
        let form = site.form(BO, &grant).await;
        let from_elsewhere = Request::post(format!("{PATH}{grant}")).header("sec-fetch-site", "cross-site");

        for (refusal, status) in [
            (site.post(BO, &grant, "").await, 403),
            (site.post(BO, &grant, &form.replace('.', "0.")).await, 403),
            (site.post("acme/Di", &grant, &form).await, 403),
            (site.post("other/Bo", &grant, &form).await, 403),
            (site.post("", &grant, &form).await, 401),
            (site.send(from_elsewhere, BO, &form).await, 403),
            (site.post(BO, &grant, &format!("{form}&x={}", "x".repeat(70_000))).await, 413),
        ] {
            assert_eq!(refusal.status, status, "{refusal:?}");
        }
        assert_eq!(bank.action(&action).await.state(), ActionState::Pending);
        let granted = replica.post(BO, &grant, &form).await;

        assert_eq!(granted.headers["location"], format!("{PATH}/actions/{action}"));
        let event = bank.action(&action).await.events()[0].clone();
        let EventKind::Granted { expires, .. } = event.kind else { panic!("{event:?}") };
        assert!(expires > event.at + Duration::from_secs(7000));
        assert_eq!(bank.pay("k").await.status, 200);
        assert_eq!(bank.story("k").await.approver.unwrap(), "Bo");
    }

    async fn a_grant_keeps_the_names_on_its_card_until_retention(database: Database) {
        let (bank, payee) = (Bank::new(&database).await, Arc::new(Mutex::new("Cy Young")));
        let shared = payee.clone();
        let site = Site::of(console(&bank).name_with(move |_| std::future::ready([("Payee", *shared.lock().unwrap())])));
        let action = asked(&bank.pay("k").await);
        let (page, grant) = (format!("/actions/{action}"), format!("/actions/{action}/grant"));
        let outdated = site.form(BO, &grant).await;
        *payee.lock().unwrap() = "Cy Old";

        let refusal = site.post(BO, &grant, &outdated).await;
        assert!(refusal.status == 409 && refusal.text.contains("Cy Old"), "{refusal:?}");
        assert_eq!(bank.action(&action).await.state(), ActionState::Pending);
        site.post(BO, &grant, &site.form(BO, &grant).await).await;
        *payee.lock().unwrap() = "Nobody";
        let operation = format!("/operations/{}", bank.pay("k").await.id());

        for path in [&page, &operation] {
            let text = site.get(BO, path).await.text;
            assert!(text.contains("Cy Old") && !text.contains("Nobody"), "{text}");
        }
        bank.ledger.set_retention("acme", Some(Duration::ZERO)).await.unwrap();
        bank.ledger.purge().await.unwrap();
        assert!(!database.dump(&["toolroute_%"]).await.contains("Cy Old"));
        assert!(site.get(BO, &page).await.text.contains("Not kept"));
    }

    async fn only_an_allowed_person_settles_and_only_the_attempt_that_they_saw(database: Database) {
        let bank = Bank::new(&database).await;
        let site = Site::of(console(&bank));
        let by_default = Site::of(Console::new(bank.ledger.clone(), catalog::OPERATIONS, identify));
        bank.counter.status.store(500, SeqCst);
        let refund = async || bank.refund("k", json!({ "amount": 5 })).await;
        let page = format!("/operations/{}", refund().await.id());
        let (decide, reconcile) = (format!("{page}/decide"), format!("{page}/reconcile"));
        let form = site.form(BO, &decide).await + "&note=Not+in+the+books";
        let of_colleague = by_default.form("acme/Di", &format!("{page}/allow-repeat")).await + "&holder=1&finding=did_not_happen&note=x";
        assert!(by_default.get("acme/Di", &page).await.text.contains("a repeat doubles it"));
        assert_eq!(site.post("acme/Di", &format!("{page}/allow-repeat"), &of_colleague).await.status, 403);

        for (site, who, form) in [(&site, "acme/Di", &of_colleague), (&by_default, BO, &form)] {
            assert!(!site.get(who, &page).await.text.contains(&decide));
            assert_eq!([site.post(who, &decide, form).await.status, site.post(who, &reconcile, form).await.status], [403; 2]);
        }
        assert_eq!(site.post(BO, &decide, &form).await.status, 303);
        refund().await;
        let stale = site.post(BO, &decide, &form).await;

        assert_eq!((stale.status, bank.runs()), (409, 2));
        let story = bank.story("k").await;
        assert_eq!((story.summary.state, story.reconciliations.len()), (State::Uncertain, 1));
    }

    async fn a_late_decision_that_names_another_effect_is_told_so(database: Database) {
        let bank = Bank::new(&database).await;
        let site = Site::of(console(&bank));
        bank.counter.status.store(500, SeqCst);
        let page = format!("/operations/{}", bank.refund("k", json!({ "amount": 5 })).await.id());
        let form = site.form(BO, &format!("{page}/allow-repeat")).await + "&holder=1&finding=happened&note=Seen&effect=";
        let decide = async |effect| site.post(BO, &format!("{page}/decide"), &format!("{form}{effect}")).await.status;

        assert_eq!([decide("re_1").await, decide("re_1").await, decide("re_2").await], [303, 303, 409]);
    }

    async fn another_tenants_genuine_form_changes_nothing(database: Database) {
        let bank = Bank::new(&database).await;
        let site = Site::of(console(&bank));
        let own = asked(&bank.post("other/ann/north", "k", "/payments", super::super::payment(5)).await);
        let form = site.form("other/Bo", &format!("/actions/{own}/grant")).await;
        let form = format!("{form}&holder=1&allowances=0&finding=did_not_happen&note=x");
        bank.counter.status.store(500, SeqCst);
        let (action, refund) = (asked(&bank.pay("k").await), bank.refund("r", json!({ "amount": 5 })).await);

        for verb in ["grant", "refuse"] {
            assert_eq!(site.post("other/Bo", &format!("/actions/{action}/{verb}"), &form).await.status, 404);
        }
        for verb in ["reconcile", "decide", "allow-repeat"] {
            assert_eq!(site.post("other/Bo", &format!("/operations/{}/{verb}", refund.id()), &form).await.status, 404);
        }

        for list in ["", "/actions", "/actions?state=pending", "/operations", "/operations.csv"] {
            let text = site.get("other/Bo", list).await.text;
            assert!(!text.contains(&action) && !text.contains(refund.id()), "{text}");
        }
        let story = bank.story("r").await;
        assert!(story.reconciliations.is_empty() && story.repeats_allowed.is_empty());
        assert!(bank.action(&action).await.events().is_empty());
    }

    async fn one_form_allows_one_repeat_however_often_it_is_sent(database: Database) {
        let bank = Bank::new(&database).await;
        let site = Site::of(console(&bank));
        let refund = async |key| bank.refund(key, json!({ "amount": 5 })).await;
        let allow = format!("/operations/{}/allow-repeat", refund("a").await.id());
        let form = site.form(BO, &allow).await;
        let click = async || site.post(BO, &allow, &form).await.status;

        assert_eq!((tokio::join!(click(), click()), click().await), ((303, 303), 303));
        assert_eq!(bank.story("a").await.repeats_allowed.len(), 1);
        assert_eq!(refund("b").await.status, 200);
        assert_eq!(click().await, 409);

        assert_eq!((refund("c").await.refusal(), bank.runs()), ((409, "duplicate_operation"), 2));
        let stamp = bank.post(ANN, "s", "/stamps", json!({})).await;
        assert!(!site.get(BO, &format!("/operations/{}", stamp.id())).await.text.contains("allow-repeat"));
    }
}

#[tokio::test]
async fn a_card_warns_once_a_twin_has_had_its_effect() {
    let database = Database::sqlite().await;
    let bank = Bank::new(&database).await;
    let site = Site::of(console(&bank));
    let large = |reason| bank.refund("", json!({ "amount": 500, "reason": reason }));
    let (first, twin) = (
        asked(&large("Broken").await),
        asked(&large("Damaged").await),
    );
    let card = async || site.get(BO, &format!("/actions/{twin}")).await.text;
    assert!(!card().await.contains("duplicate"));

    bank.grant(&first).await;
    let paid = large("Broken").await;

    let card = card().await;
    assert!(
        card.contains("This is a duplicate.") && card.contains(paid.id()),
        "{card}"
    );
}

#[tokio::test]
async fn the_purpose_that_the_approver_saw_outlasts_the_call_that_runs() {
    for (restated, audited) in [
        (&[("toolroute-purpose", "A gift")][..], "A gift"),
        (&[], "A debt"),
    ] {
        let database = Database::sqlite().await;
        let bank = Bank::new(&database).await;
        let pay = |headers| {
            bank.send(
                "POST /payments",
                headers,
                super::super::payment(5).to_string(),
            )
        };
        let action =
            asked(&pay(&[("toolroute-purpose", "A debt"), ("toolroute-task", "t-7")]).await);
        bank.grant(&action).await;

        pay(restated).await;

        let page = Site::of(console(&bank))
            .get(BO, &format!("/actions/{action}"))
            .await
            .text;
        assert!(page.contains("A debt") && page.contains(audited), "{page}");
        let of_task = toolroute_ledger::audit::Query::new()
            .task("t-7")
            .with_arguments();
        let found = bank.ledger.audit("acme").list(&of_task).await.unwrap();
        assert_eq!(found.operations[0].purpose.as_deref(), Some(audited));
    }
}
