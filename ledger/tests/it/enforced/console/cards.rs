//! What a card says of other calls like its own, and of what comes next.

use std::sync::atomic::Ordering::SeqCst;

use serde_json::{Value, json};
use toolroute::CallContext;
use toolroute::agent::ActionState;
use toolroute_ledger::Finding;

use super::super::{ANN, Bank, Database, asked, payment, rewind};
use super::{BO, Site, assert_says, console};

const WARNINGS: [&str; 5] = ["before.", "twice", "twin", "duplicate", "allowed repeat"];
const CHANNELS: [&str; 3] = ["REST", "MCP", "the agent"];

/// Sends a payment, and gives its action if it has to wait. `task` is also its key.
async fn pay(bank: &Bank, channel: &str, amount: i64, task: &str) -> Option<String> {
    let mut arguments = json!({ "to": "cy", "amount": amount });
    let answer = match channel {
        "REST" => {
            bank.post(ANN, task, "/payments", payment(amount))
                .await
                .json
        }
        "MCP" => {
            arguments["operation_key"] = task.into();
            let result = bank
                .mcp(
                    "2025-11-25",
                    json!({ "name": "pay", "arguments": arguments }),
                )
                .await;
            result["content"][0]["text"]
                .as_str()
                .unwrap()
                .parse()
                .unwrap()
        }
        _ => {
            let context = CallContext::default()
                .with_task(task)
                .with_purpose("A debt");
            let reply = bank
                .session()
                .await
                .call("pay", &arguments.to_string(), &context)
                .await;
            let waiting = reply
                .action()
                .filter(|action| action.state() == ActionState::Pending);
            json!({ "action_id": waiting.map(|action| action.id()) })
        }
    };
    answer["action_id"].as_str().map(str::to_owned)
}

fn large(reason: &str) -> Value {
    json!({ "amount": 500, "reason": reason })
}

on_each_database! {
    async fn a_call_that_has_run_or_was_refused_says_so_whichever_channels_are_used(database: Database) {
        let bank = Bank::new(&database).await;
        let site = Site::of(console(&bank));
        let pairs = CHANNELS.into_iter().flat_map(|first| CHANNELS.map(|second| (first, second)));
        for (amount, (first, second)) in (1..).zip(pairs) {
            let send = async |channel, task| pay(&bank, channel, amount, &format!("{task}-{amount}")).await;
            let ran = send(first, "a").await.unwrap();
            assert_says(&site.card(&ran).await, &[], &WARNINGS);
            bank.grant(&ran).await;
            assert_eq!(send(first, "a").await, None);

            let again = send(second, "b").await.unwrap();

            let link = format!("[/actions/{ran}]");
            for page in [site.card(&again).await, site.read("").await] {
                assert_says(&page, &["This has happened before.", &link, "Granted by Bo Boss"], &[]);
            }
            site.press("acme/Di", &format!("/actions/{again}/refuse"), "").await;
            rewind(&database, "toolroute_action_events", "recorded_at", 61).await;
            let third = send(first, "c").await.unwrap();
            let said = ["This has happened before.", &link, "This was refused before.", &format!("[/actions/{again}]"), "Refused by Di"];
            assert_says(&site.card(&third).await, &said, &[]);
            site.press(BO, &format!("/actions/{third}/refuse"), "").await;
        }
    }

    async fn a_card_knows_the_same_call_of_another_caller(database: Database) {
        let bank = Bank::new(&database).await;
        let site = Site::of(console(&bank));
        let pay = async |token| bank.post(token, "k", "/payments", payment(5)).await;
        let (ours, theirs) = (asked(&pay(ANN).await), asked(&pay("acme/eve/north").await));
        let strangers = asked(&pay("other/ann/north").await);
        let twin = ["This has a twin that waits.", "proposed by eve", &format!("[/actions/{theirs}]"), "both can run"];
        assert_says(&site.card(&ours).await, &twin, &[&strangers]);
        let stale = site.form(BO, &format!("/actions/{ours}/grant")).await;

        bank.grant(&theirs).await;
        let paid = pay("acme/eve/north").await;

        let ran = ["This has happened before.", &format!("[/operations/{}]", paid.id()), "from eve through REST, and Bo Boss granted it"];
        assert_says(&site.card(&ours).await, &ran, &["twin"]);
        // A page from before that run grants nothing.
        assert_eq!(site.post(BO, &format!("/actions/{ours}/grant"), &stale).await.status, 409);
        assert_eq!(bank.action(&ours).await.state(), ActionState::Pending);
    }

    async fn a_card_knows_a_run_that_needed_no_grant_after_its_window(database: Database) {
        let bank = Bank::new(&database).await;
        let site = Site::of(console(&bank));
        let by_hand = bank.post("acme/eve/web", "k", "/payments/p1/refunds", large("By hand")).await;
        rewind(&database, "toolroute_journal", "recorded_at", 120).await;
        bank.ledger.purge().await.unwrap();

        let action = asked(&bank.refund("k", large("Broken")).await);

        let said = ["This has happened before. A call with the same effect", by_hand.id(), "from eve"];
        assert_says(&site.card(&action).await, &said, &["duplicate"]);
        let other = asked(&bank.refund("l", json!({ "amount": 501 })).await);
        assert_says(&site.card(&other).await, &[], &WARNINGS);
    }

    async fn nothing_confirms_a_private_value_of_a_run_that_needed_no_grant(database: Database) {
        let bank = Bank::new(&database).await;
        let site = Site::of(console(&bank));
        let transfer = async |token, key, card| bank.post(token, key, "/transfers", json!({ "amount": 5, "card": card })).await;
        transfer("acme/ann/web", "a", "4111").await;
        transfer("acme/ann/web", "b", "5500").await;
        assert_eq!(database.number("SELECT count(DISTINCT likeness) FROM toolroute_payloads").await, 1);

        let action = asked(&transfer(ANN, "c", "4111").await);

        assert_says(&site.card(&action).await, &["A call that differs at most in private values ran"], &["The same call ran"]);
    }

    async fn a_reworded_twin_is_named_while_it_waits_and_once_it_is_refused(database: Database) {
        let bank = Bank::new(&database).await;
        let site = Site::of(console(&bank));
        let (first, second) = (asked(&bank.refund("", large("Broken")).await), asked(&bank.refund("", large("Damaged")).await));
        for (card, twin) in [(&first, &second), (&second, &first)] {
            assert_says(&site.card(card).await, &["This has a twin that waits.", &format!("[/actions/{twin}]")], &[]);
        }

        site.press("acme/Di", &format!("/actions/{first}/refuse"), "").await;

        assert_says(&site.card(&second).await, &["This was refused before.", &first, "Refused by Di"], &["twin"]);
    }

    async fn an_allowance_shows_on_each_twin_and_on_the_card_until_it_is_withdrawn(database: Database) {
        let bank = Bank::new(&database).await;
        let site = Site::of(console(&bank));
        let run = async |key| {
            let action = asked(&bank.refund(key, large(key)).await);
            let card = site.card(&action).await;
            bank.grant(&action).await;
            (card, format!("/operations/{}", bank.refund(key, large(key)).await.id()))
        };
        let (_, first) = run("a").await;
        let stale = site.form(BO, &format!("{first}/allow-repeat")).await;
        assert_says(&site.read(&first).await, &["This call has had its effect."], &[]);
        site.press(BO, &format!("{first}/allow-repeat"), "").await;
        let (card, second) = run("b").await;
        assert_says(&card, &["This is an allowed repeat. Bo allowed one repeat of", &format!("[{first}]")], &["duplicate"]);
        assert_says(&site.read(&second).await, &["Repeat allowed by Bo"], &[]);
        let from_twin = site.form(BO, &format!("{first}/allow-repeat")).await;

        site.press(BO, &format!("{second}/allow-repeat"), "").await;

        let waiting = asked(&bank.refund("c", large("c")).await);
        for page in [&first, &second] {
            assert_says(&site.read(page).await, &["can run until", "Withdraw the allowance"], &["Allow one repeat"]);
            assert_says(&super::words(&site.get("acme/Di", page).await.text), &["can run until"], &["Withdraw the allowance"]);
        }
        let withdraw = format!("{second}/withdraw-repeat");
        let form = site.form(BO, &withdraw).await;
        let of_colleague = site.form("acme/Di", &format!("/actions/{waiting}/grant")).await;
        assert_eq!(site.post("acme/Di", &withdraw, &of_colleague).await.status, 403);
        for _ in 0..2 {
            assert_eq!(site.post(BO, &withdraw, &form).await.status, 303);
        }
        assert_says(&site.read(&second).await, &["Bo withdrew that.", "Allow one repeat"], &["can run until"]);
        assert_says(&site.card(&waiting).await, &["This is a duplicate."], &["allowed repeat"]);
        // Neither page knew of the latest allowance, though only one is about its operation.
        for form in [stale, from_twin] {
            assert_eq!(site.post(BO, &format!("{first}/allow-repeat"), &form).await.status, 409);
        }
        assert_eq!((bank.refund("c", large("c")).await.refusal(), bank.runs()), ((409, "duplicate_operation"), 2));
    }

    async fn a_repeat_of_an_uncertain_call_says_who_allowed_it(database: Database) {
        let bank = Bank::new(&database).await;
        let site = Site::of(console(&bank));
        bank.grant(&asked(&bank.pay("a").await)).await;
        bank.counter.status.store(500, SeqCst);
        let page = format!("/operations/{}", bank.pay("a").await.id());
        site.press(BO, &format!("{page}/allow-repeat"), "").await;

        let repeat = asked(&bank.pay("b").await);

        let said = ["This may happen twice.", "This is an allowed repeat. Bo allowed", &format!("[{page}]")];
        assert_says(&site.card(&repeat).await, &said, &[]);
        site.press(BO, &format!("{page}/withdraw-repeat"), "").await;
        assert_says(&site.card(&repeat).await, &["Even with a grant it does not run now"], &["allowed repeat"]);
    }

    async fn a_hosts_repeat_is_no_duplicate_and_an_overtaken_grant_promises_no_run(database: Database) {
        let bank = Bank::new(&database).await;
        let (site, session) = (Site::of(console(&bank)), bank.session().await);
        let lost = pay(&bank, "the agent", 5, "t").await.unwrap();
        bank.grant(&lost).await;
        bank.counter.status.store(500, SeqCst);
        pay(&bank, "the agent", 5, "t").await;
        bank.counter.status.store(0, SeqCst);
        let repeat = session.repeat(&lost).await;
        assert_says(&site.card(repeat.action().unwrap().id()).await, &["This may happen twice."], &["duplicate"]);

        let (first, second) = (asked(&bank.refund("", large("Broken")).await), asked(&bank.refund("", large("Damaged")).await));
        bank.grant(&first).await;
        bank.grant(&second).await;
        bank.refund("", large("Broken")).await;

        assert_says(&site.card(&second).await, &["This grant no longer counts."], &["It runs when"]);
    }

    async fn an_action_says_what_comes_next_at_each_step(database: Database) {
        let bank = Bank::new(&database).await;
        let site = Site::of(console(&bank));
        let action = asked(&bank.pay("k").await);
        assert_says(&site.card(&action).await, &["It runs when its caller repeats it."], &[]);

        site.press(BO, &format!("/actions/{action}/grant"), "").await;
        assert_says(&site.card(&action).await, &["It has not run yet. It runs when its caller repeats the call before 20"], &["again"]);

        bank.counter.status.store(429, SeqCst);
        for _ in 0..5 {
            bank.pay("k").await;
        }
        let said = ["tried and refused", "Status 429", "if its caller tries again", "Attempt started4 more like this"];
        assert_says(&site.card(&action).await, &said, &["not run yet"]);

        bank.counter.status.store(500, SeqCst);
        let uncertain = bank.pay("k").await;
        bank.ledger.decide("acme", uncertain.id(), "Olga", Finding::did_not_happen()).await.unwrap();
        assert_says(&site.card(&action).await, &["found not to have happened", "Settled by Olga"], &["tried and refused"]);

        site.press("acme/Di", &format!("/actions/{action}/refuse"), "").await;
        for page in [site.card(&action).await, site.read("/actions").await] {
            assert_says(&page, &["Grant withdrawn by Di"], &["Refused by"]);
        }
    }
}

#[tokio::test]
async fn a_request_that_is_turned_down_is_no_verdict_on_the_action() {
    let database = Database::sqlite().await;
    let bank = Bank::new(&database).await;
    let site = Site::of(console(&bank));
    let action = pay(&bank, "the agent", 5, "t").await.unwrap();
    bank.grant(&action).await;

    let _ = bank
        .session()
        .await
        .resume_with(&action, r#"{"to":"cy","amount":"many"}"#)
        .await;
    let _ = bank
        .session()
        .await
        .resume_with(&action, r#"{"to":"cy","amount":6}"#)
        .await;

    let said = ["It has not run yet.", "was turned down: arguments_changed"];
    assert_says(&site.card(&action).await, &said, &["tried and refused"]);
}

#[tokio::test]
async fn an_apis_code_may_look_like_one_of_the_ledgers() {
    let database = Database::sqlite().await;
    let bank = Bank::new(&database).await;
    let action = asked(&bank.pay("k").await);
    bank.grant(&action).await;
    bank.counter.status.store(429, SeqCst);
    bank.pay("k").await;
    database
        .execute("DROP TRIGGER toolroute_journal_no_update")
        .await
        .unwrap();

    for code in ["reconciled", "operation_not_allowed"] {
        let recode = format!("UPDATE toolroute_journal SET code = '{code}' WHERE kind = 'result'");
        database.execute(&recode).await.unwrap();

        let card = Site::of(console(&bank)).card(&action).await;
        assert_says(
            &card,
            &["tried and refused", &format!("The reason: {code}")],
            &[],
        );
    }
}

#[tokio::test]
async fn stacked_accents_are_named_and_real_ones_are_not() {
    let database = Database::sqlite().await;
    let bank = Bank::new(&database).await;
    let real = "Vie\u{323}\u{302}t བསྒྲུབས שָּׁלוֹם";
    let body = json!({ "to": format!("{real} e{}", "\u{301}".repeat(60)), "amount": 5, "branch": "north" });
    let action = asked(&bank.post(ANN, "k", "/payments", body).await);

    let card = Site::of(console(&bank)).card(&action).await;

    assert_says(
        &card,
        &[&format!(
            "{real} e{}{}",
            "\u{301}".repeat(4),
            "U+0301".repeat(56)
        )],
        &[],
    );
}
