//! What a record says of who decided and why it failed, and how it is found again.

use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, SystemTime};

use serde_json::json;
use sha2::{Digest, Sha256};
use toolroute_ledger::audit::Query;
use toolroute_ledger::{Finding, Ledger, State};

use super::super::{ANN, Bank, Database, asked, boss, payment, rewind};
use super::{BO, PATH, Site, assert_says, console};
use crate::support::expire_leases;

fn encoded(text: &str) -> String {
    form_urlencoded::byte_serialize(text.as_bytes()).collect()
}

impl Site {
    /// Where the search box leads.
    async fn search(&self, who: &str, text: &str) -> String {
        let answer = self.get(who, &format!("/search?q={}", encoded(text))).await;
        answer.headers["location"].to_str().unwrap()[PATH.len()..].to_owned()
    }

    /// The cells of the CSV's newest row that come after its arguments.
    async fn last_cells(&self, filter: &str) -> Vec<String> {
        let csv = self
            .get(BO, &format!("/operations.csv?{filter}"))
            .await
            .text;
        let lines: Vec<_> = csv.lines().collect();
        assert!(lines[0].ends_with(
            "purpose,arguments,attempted_at,code,settled_by,repeat_allowed_by,duplicate_allowed_by"
        ));
        let cells: Vec<_> = lines[1]
            .split(',')
            .map(|cell| cell.trim_matches('"').to_owned())
            .collect();
        cells[cells.len() - 5..].to_vec()
    }
}

on_each_database! {
    async fn one_box_finds_any_reference_and_any_id(database: Database) {
        let bank = Bank::new(&database).await;
        let site = Site::of(console(&bank));
        let action = asked(&bank.pay("k").await);
        bank.counter.status.store(500, SeqCst);
        let long: String = (0..4000).map(|_| fastrand::alphanumeric()).collect();
        let mut ids = Vec::new();
        for reference in ["re_1", "<op_1@mailroom.test>", "OK id=1tQx4B-00", "100% \u{0} 'é'", &long, &format!("{long}+")] {
            let id = bank.post(ANN, &format!("s{}", ids.len()), "/stamps", json!({})).await.id().to_owned();
            bank.ledger.decide("acme", &id, "Olga", Finding::happened(reference)).await.unwrap();

            let list = site.search(BO, &format!(" {reference} ")).await;

            let start: String = reference.chars().take(100).take_while(|&character| character != '\0').collect();
            assert_says(&site.read(&list).await, &[&id, &format!("Reference {start}")], &Vec::from_iter(ids.iter().map(String::as_str)));
            assert_says(&site.read(&format!("/operations/{id}")).await, &[&format!("Reference {start}")], &[]);
            assert_says(&site.get("other/Bo", &list).await.text, &["No operation matches"], &[&id]);
            ids.push(id);
        }

        assert!(site.get(BO, "/operations.csv").await.text.contains("\"OK id=1tQx4B-00\""));
        let (operation, card) = (format!("/operations/{}", ids[0]), format!("/actions/{action}"));
        for (text, page) in [
            (ids[0].clone(), &operation),
            (format!("<{}@mailroom.test>", ids[0]), &operation),
            (action.clone(), &card),
            (format!("https://bank.test/approve/{action}"), &card),
        ] {
            assert_eq!(site.search(BO, &text).await, *page);
            assert_eq!(site.search("other/Bo", &text).await, format!("/operations?reference={}", encoded(&text)));
        }
        bank.ledger.set_retention("acme", Some(Duration::ZERO)).await.unwrap();
        bank.ledger.purge().await.unwrap();
        assert!(!database.dump(&["toolroute_%"]).await.contains("mailroom.test"));
        assert_says(&site.read(&site.search(BO, "re_1").await).await, &[&ids[0]], &[]);
    }

    async fn who_decided_stands_at_the_top_after_210_retries(database: Database) {
        let bank = Bank::new(&database).await;
        let site = Site::of(console(&bank));
        bank.counter.status.store(500, SeqCst);
        let refund = async |key| bank.refund(key, json!({ "amount": 5 })).await;
        let page = format!("/operations/{}", refund("k").await.id());
        for _ in 0..105 {
            refund("k").await;
            bank.mcp("2025-11-25", json!({ "name": "refund", "arguments": { "payment": "p1", "amount": 5, "operation_key": "k" } })).await;
        }
        bank.ledger.reconcile("acme", &page["/operations/".len()..], "Bo").await.unwrap();
        assert_says(&site.read(&page).await, &["The API could not tell"], &[]);
        let decide = format!("{page}/decide");
        let form = site.form(BO, &decide).await.replace("did_not_happen", "happened") + "&effect=re_1&note=In+the+books";

        for _ in 0..2 {
            assert_eq!(site.post(BO, &decide, &form).await.status, 303);
        }
        bank.actions.allow_repeat(&page["/operations/".len()..], &boss()).await.unwrap();

        let whole = site.read(&page).await;
        let (top, attempts) = whole.split_once("Arguments").unwrap();
        assert_says(top, &["Settled by Bo at", "In the books", "allowed by Bo Boss"], &[]);
        assert_says(attempts, &["Bo Boss allowed one repeat", "99 more like this", "98 more like this", "Later attempts"], &["Attempt 4"]);
        assert_eq!(site.last_cells("").await[1..], ["", "Bo", "", "Bo Boss"]);
        bank.counter.status.store(0, SeqCst);
        refund("again").await;
        assert_eq!(site.last_cells("").await[1..], ["", "", "Bo Boss", ""]);
        assert_says(&site.read("/operations").await, &["Settled by Bo", "Repeat allowed by Bo Boss"], &[]);
    }

    async fn an_operation_is_listed_under_the_attempt_that_ran(database: Database) {
        let bank = Bank::new(&database).await;
        let (site, audit) = (Site::of(console(&bank)), bank.ledger.audit("acme"));
        let stamp = async |key| bank.send("POST /stamps", &[("idempotency-key", key), ("toolroute-task", "monday")], String::new()).await;
        bank.counter.status.store(429, SeqCst);
        let retried = stamp("k").await.id().to_owned();
        bank.counter.status.store(0, SeqCst);
        let between = stamp("l").await.id().to_owned();
        for (table, column) in [("toolroute_operations", "created_at"), ("toolroute_journal", "recorded_at")] {
            rewind(&database, table, column, 24 * 60).await;
        }
        let context = json!({ "toolroute/context": { "task": "tuesday" } });

        bank.mcp("2025-11-25", json!({ "name": "stamp", "arguments": { "operation_key": "k" }, "_meta": context })).await;

        let night = SystemTime::now() - Duration::from_secs(3600);
        for (query, expected) in [
            (Query::new(), vec![&retried, &between]),
            (Query::new().principal("ann").state(State::Completed), vec![&retried, &between]),
            (Query::new().channel("mcp"), vec![&retried]),
            (Query::new().channel("rest"), vec![&between]),
            (Query::new().since(night), vec![&retried]),
            (Query::new().until(night), vec![&between]),
            (Query::new().task("tuesday"), vec![&retried]),
            (Query::new().task("tues"), vec![]),
        ] {
            let found = audit.list(&query).await.unwrap().operations;
            assert_eq!(Vec::from_iter(found.iter().map(|row| &row.id)), expected, "{query:?}");
            assert_eq!(audit.counts(&query).await.unwrap().operations, expected.len() as u64);
        }
        let first = audit.list(&Query::new().limit(1)).await.unwrap();
        let second = audit.list(&Query::new().cursor(first.next_cursor.clone().unwrap())).await.unwrap();
        let back = audit.list(&Query::new().before(second.previous_cursor.unwrap())).await.unwrap();
        assert_eq!(json!([second.operations.len(), second.operations[0].id, back]), json!([1, between, first]));
        let (row, list) = (&first.operations[0], site.read("/operations?channel=mcp").await);
        let day = |time: toolroute_ledger::audit::Timestamp| time.to_string()[..10].to_owned();
        assert_says(&list, &[&day(row.attempted_at), "through MCP"], &[&day(row.created_at), "through REST"]);
        assert_eq!(site.last_cells("channel=mcp").await[0], row.attempted_at.to_string());
    }

    async fn a_row_has_its_names_and_its_caller_is_a_filter(database: Database) {
        let bank = Bank::new(&database).await;
        let site = Site::of(console(&bank));
        let (long, mut actions) = ("x".repeat(300), Vec::new());
        let principals = ["ann", " ann ", "a&b=c+d <e>", &long];
        for principal in principals {
            let pay = async || bank.post(&format!("acme/{principal}/north"), "k", "/payments", payment(5)).await;
            actions.push(asked(&pay().await));
            bank.grant(actions.last().unwrap()).await;
            pay().await;
        }
        asked(&bank.post("acme/eve/north", "", "/branches/north/steps", json!({ "step": "close" })).await);

        assert_says(&site.read("/actions?principal=eve").await, &["Destroys data"], &[]);
        for (list, principal) in ["/actions", "/operations"].into_iter().flat_map(|list| principals.map(|principal| (list, principal))) {
            let filter = format!("{list}?principal={}", encoded(principal));
            assert_says(&site.read(list).await, &[&format!("[{filter}]{principal}")], &[]);
            let page = site.read(&filter).await;
            assert_eq!((page.matches("Payee Cy Young").count(), page.contains("Destroys")), (1, false), "{page}");
        }
    }

    async fn a_call_that_never_ran_or_never_ended_says_why(database: Database) {
        let bank = Bank::new(&database).await;
        let site = Site::of(console(&bank));
        bank.post(ANN, "", "/stamps", json!({})).await;
        assert_says(&site.read("/operations?state=rejected").await, &["Status 400 operation_key_required"], &[]);
        assert_eq!(site.last_cells("").await[1], "operation_key_required");

        let action = asked(&bank.pay("k").await);
        bank.grant(&action).await;
        let gate = bank.counter.gate.write().await;
        let meanwhile = async {
            crate::support::eventually(async || bank.runs() == 1).await;
            expire_leases(&database).await;
            bank.ledger.changes(0).await.unwrap();
            assert_says(&site.card(&action).await, &["No answer was recorded.", "stopped answering"], &["stored answer"]);
            drop(gate);
        };
        tokio::join!(bank.pay("k"), meanwhile);
    }

    async fn what_the_last_release_stored_reads_well_and_is_found(database: Database) {
        crate::upgrade::load(&database, 5).await;
        let (oldest, uncertain) = ("op_06640f2c347c0bf95c5538b49a580c57", "op_06640f2c353bc398ab5d3edcbc422db8");
        let rows = format!(
            r#"INSERT INTO toolroute_journal (operation_id, attempt, entry, kind, recorded_at, name, channel, verdict)
                VALUES ('{oldest}', 2, 3, 'attempt', 1799866189188, 'order', 'mcp', 'ran');
            UPDATE toolroute_states SET holder = 2, attempts = 2, entries = 3 WHERE operation_id = '{oldest}';
            UPDATE toolroute_payloads SET details = '{{"response":"\u0000","reference":"OK id=1"}}' WHERE operation_id = '{uncertain}' AND entry = 2"#
        );
        database.execute(&rows).await.unwrap();
        let bank = Bank::with(&database, Ledger::builder(), Default::default(), |layer| layer).await;
        let site = Site::of(console(&bank));

        let newest = bank.ledger.audit("acme").list(&Query::new()).await.unwrap().operations.remove(0);

        assert_eq!((&*newest.id, &*newest.channel), (oldest, "mcp"));
        assert_says(&site.read(&site.search(BO, "OK id=1").await).await, &[uncertain], &[oldest]);
        for action in bank.actions.list(None).await.unwrap().actions {
            assert_says(&site.card(action.id()).await, &["History of the action"], &["turned down", "does not know"]);
        }
        let deferred = site.card("act_06640f2c3514516dd2065827a849dca9b54629d523f394").await;
        assert_says(&deferred, &["The agent's call got no final outcome"], &[]);
    }
}

#[tokio::test]
async fn a_last_page_that_is_all_decided_leads_back() {
    let database = Database::sqlite().await;
    let bank = Bank::new(&database).await;
    let site = Site::of(console(&bank));
    let mut actions = Vec::new();
    for amount in 0..26 {
        actions.push(asked(
            &bank.post(ANN, "", "/payments", payment(amount)).await,
        ));
    }
    let last = format!("/actions?state=pending&after={}", actions[1]);
    assert_says(
        &site.read("/actions?state=pending").await,
        &[&format!("[{last}]Older")],
        &[],
    );

    bank.grant(&actions[0]).await;

    assert_says(
        &site.read(&last).await,
        &["[/actions?state=pending]Newest"],
        &[&actions[0]],
    );
}

/// The last release stored an agent's purpose as it came, and a revision took it over.
#[tokio::test]
async fn a_stored_revision_masks_what_its_purpose_quotes_of_the_action_before_it() {
    let database = Database::sqlite().await;
    crate::upgrade::load(&database, 5).await;
    for (id, replaces, card) in [
        ("act_1", "NULL", "4111-1111"),
        ("act_2", "'act_1'", "5500-0004"),
    ] {
        let arguments = json!({ "amount": 5, "card": card }).to_string();
        let subject = format!(r#"["acme","ann","any","","transfer",{arguments}]"#);
        let parts = ["subject", "4096db5b88198aa7f93f8d73502545a8", &subject];
        let parts =
            parts.map(|part| [&(part.len() as u64).to_be_bytes(), part.as_bytes()].concat());
        let seal: String = Sha256::digest(parts.concat())
            .iter()
            .map(|byte| format!("{byte:02x}"))
            .collect();
        let payload = json!({ "exact_arguments": arguments, "purpose": "Pay 4111-1111 today" });
        let rows = format!(
            "INSERT INTO toolroute_actions VALUES ('{id}', 'acme', 'ann', 'any', 'transfer', '{seal}', 0, NULL, 1, {replaces}, 1, NULL);
             INSERT INTO toolroute_payloads VALUES ('{id}', 0, 'acme', 9000000000000, '{payload}', NULL, NULL)"
        );
        database.execute(&rows).await.unwrap();
    }

    let list = Site::of(console(&Bank::new(&database).await))
        .read("/actions")
        .await;

    assert_eq!(
        (
            list.matches("Pay [private] today").count(),
            list.contains("4111")
        ),
        (2, false),
        "{list}"
    );
}
