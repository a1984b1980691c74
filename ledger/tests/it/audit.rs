//! What the audit shows, to whom, and for how long.

use std::time::Duration;

use axum::response::IntoResponse;
use serde_json::json;
use toolroute_ledger::audit::{Approval, Query};
use toolroute_ledger::{ErrorKind, Finding, Ledger, State};

use crate::support::{ANN, Api, Database, answer};

const JOURNAL: [&str; 2] = ["toolroute_operations", "toolroute_journal"];
const MEMO: &str = "PRIVATE diagnosis: a \"rare\" condition of the left knee";

on_each_database! {
    async fn secrets_and_private_values_stay_where_they_belong(database: Database) {
        let api = Api::new(&database).await;
        api.next_answer((toolroute::Outcome::Rejected, answer(403, json!({ "code": "consent_required", "url": "https://id.test/authorize?state=SECRET" }))));
        api.next(|attempt| async move {
            attempt.set_reference(format!("ref for {MEMO}"));
            attempt.add_evidence("provider", &json!({ "echo": [format!("<{MEMO}>")] }));
            let body = json!({ "memo": "PRIVATE, reworded", "preview": MEMO[..30], "receipt_token": "SECRET-token", "to": "VISIBLE" });
            ([("set-cookie", "session=SECRET")], answer(201, body)).into_response()
        });
        let purpose = format!("Bill for {MEMO}");
        let headers = [("authorization", "acme/ann/key-1/SECRET-credential"), ("idempotency-key", "SECRET-key"), ("toolroute-purpose", &purpose)];
        let send = async |body: serde_json::Value| api.send("/accounts/VISIBLE/charges", &headers, &body.to_string()).await;

        send(json!({ "amount": 5, "memo": MEMO })).await;
        send(json!({ "amount": 5, "misspelt": MEMO })).await;
        let first = send(json!({ "amount": 5, "memo": MEMO })).await;
        let repeat = send(json!({ "amount": 5, "memo": MEMO })).await;

        assert_eq!((&first.json["receipt_token"], &repeat.json["receipt_token"]), (&json!("SECRET-token"), &json!(null)));
        assert_eq!((&repeat.json["preview"], repeat.headers.get("set-cookie")), (&first.json["preview"], None));
        let tables = database.dump(&["toolroute%"]).await;
        assert!(tables.contains("VISIBLE") && !tables.contains("SECRET"), "{tables}");
        let story = serde_json::to_string(&api.story("SECRET-key").await).unwrap();
        assert!(story.contains("VISIBLE") && story.contains("Bill for [private]") && !story.contains("PRIVATE"), "{story}");
        let journal = database.dump(&JOURNAL).await;
        let export = api.ledger.audit("acme").export(&[first.id()]).await.unwrap().to_string();
        for text in [&journal, &export] {
            assert!(text.contains("consent_required") && !text.contains("PRIVATE") && !text.contains("VISIBLE"), "{text}");
        }
    }

    async fn a_call_outside_the_catalog_is_shown_masked_and_marked(database: Database) {
        let api = Api::new(&database).await;
        let body = json!({ "amount": 1234, "memo": MEMO, "extra": ["PRIVATE-too"], "account": "PRIVATE-misplaced" });
        let headers = [("authorization", ANN), ("idempotency-key", "k"), ("toolroute-purpose", "PRIVATE-too PRIVATE-misplaced PRIVATE-query")];

        api.send("/accounts/a1/charges?q=PRIVATE-query", &headers, &body.to_string()).await;
        api.charge_with(ANN, "unreadable", "PRIVATE {").await;
        api.charge("valid").await;

        let (story, unreadable) = (api.story("k").await, api.story("unreadable").await);
        let shown = json!({ "account": "a1", "amount": 1234, "memo": "[private]", "extra": "[private]", "q": "[private]" });
        assert_eq!((story.arguments, story.outside_catalog, story.attempts[0].outside_catalog), (Some(shown), true, true));
        assert_eq!((unreadable.arguments, unreadable.outside_catalog), (None, true));
        assert!(!api.story("valid").await.outside_catalog);
        assert!(!database.dump(&["toolroute%"]).await.contains("PRIVATE"));
    }

    async fn a_call_outside_the_catalog_is_named_by_its_fixed_values(database: Database) {
        let api = Api::new(&database).await;
        let (path, body) = ("/accounts/a1/actions", |action| json!({ "action": action, "extra": 1 }).to_string());

        for action in ["freeze", "thaw"] {
            api.post(ANN, action, path, &body(action)).await;

            assert!(api.post(ANN, action, path, &body(action)).await.is_replayed());
            assert_eq!(api.story(action).await.summary.name, action);
        }
        let keyless = async |action| api.send(path, &[("authorization", ANN)], &body(action)).await.status;
        assert_eq!([keyless("touch").await, keyless("other").await, keyless("thaw").await], [200, 400, 400]);
        assert_eq!(api.ledger.audit("acme").list(&Query::new()).await.unwrap().operations[0].name, "thaw");
    }

    async fn names_that_serde_json_reserves_neither_forge_nor_break_a_record(database: Database) {
        let api = Api::new(&database).await;
        let (reserved, escaped) = ("$serde_json::private::RawValue", "$$serde_json::private::RawValue");
        let forged = json!({ reserved: r#"{"role":"admin"}"# });
        api.charge_with(ANN, "SECRET-key", &format!(r#"{{"amount":5,"{reserved}":"SECRET"}}"#)).await;
        api.next(|attempt| async move {
            attempt.add_evidence("echo", &forged);
            answer(201, json!({}))
        });
        api.charge("echo").await;

        let (sent, echoed) = (api.story("SECRET-key").await, api.story("echo").await);

        assert_eq!(sent.arguments, Some(json!({ escaped: "[private]", "account": "a1", "amount": 5 })));
        let (result, shown) = (echoed.attempts[0].result.as_ref().unwrap(), json!({ escaped: r#"{"role":"admin"}"# }));
        assert_eq!(result.evidence[0].content, shown);
        assert!(!database.dump(&["toolroute%"]).await.contains("SECRET"));
        // The first release could store such a name as it was.
        database.execute(&format!(r#"UPDATE toolroute_payloads SET details = '{{"arguments":{{"{reserved}":"[private]"}}}}'"#)).await.unwrap();
        assert_eq!(api.story("echo").await.arguments, Some(json!({ escaped: "[private]" })));
    }

    async fn no_private_value_can_disguise_the_key_as_an_argument(database: Database) {
        let api = Api::new(&database).await;

        api.charge_with(ANN, "SECRET-key", r#"{"amount":5,"memo":"operation"}"#).await;

        assert!(!database.dump(&["toolroute%"]).await.contains("SECRET"));
    }

    async fn the_audit_has_the_same_error_code_as_the_tool_result(database: Database) {
        let api = Api::new(&database).await;

        for (code, body) in [
            ("4001", json!({ "code": 4001 })),
            ("card/declined", json!({ "error": { "code": "card/declined" } })),
            ("long", json!({ "code": "long", "trace": "x".repeat(70_000) })),
        ] {
            api.next_answer(answer(402, body));
            let key = code.replace('/', "-");

            let result = api.call("charge", json!({ "account": "a1", "amount": 5, "operation_key": key }), json!({})).await;

            assert_eq!(result["_meta"]["toolroute/result"]["code"], code);
            assert_eq!(api.story(&key).await.attempts[0].code.as_deref(), Some(code));
        }
        assert!(!database.dump(&JOURNAL).await.contains("card/declined"));
    }

    async fn an_unsettled_operation_keeps_its_payloads_until_it_is_settled(database: Database) {
        let api = Api::with(&database, Ledger::builder().retention(Duration::ZERO), |layer| layer).await;
        api.next_answer(answer(502, json!({})));
        let id = api.charge("uncertain").await.id().to_owned();
        api.ledger.decide("acme", &id, "olga", Finding::unknown().note("Asked the bank.")).await.unwrap();
        let _held = api.hold("running").await;

        assert_eq!(api.ledger.purge().await.unwrap(), 0);

        let story = api.story("uncertain").await;
        assert!(story.arguments.is_some() && story.reconciliations[0].note.is_some());
        api.ledger.decide("acme", &id, "olga", Finding::happened("ch_1").note("It answered.")).await.unwrap();
        api.ledger.purge().await.unwrap();
        let story = api.story("uncertain").await;
        let decision = &story.reconciliations[1];
        assert_eq!((story.arguments, &decision.note), (None, &None));
        assert_eq!((decision.operator.as_deref(), decision.effect.as_deref()), (Some("olga"), Some("ch_1")));
        assert!(api.story("running").await.arguments.is_some());
    }

    async fn redacted_members_can_be_stored_for_replays(database: Database) {
        let api = Api::with(&database, Ledger::builder(), |layer| layer.store_redacted(true)).await;
        api.next_answer(answer(201, json!({ "receipt_token": "t", "id": 1 })));
        api.charge("k").await;

        assert_eq!(api.charge("k").await.json["receipt_token"], "t");
        assert_eq!(api.story("k").await.attempts[0].result.as_ref().unwrap().response, Some(json!({ "id": 1 })));
    }

    async fn the_database_refuses_to_change_the_journal(database: Database) {
        let api = Api::new(&database).await;
        api.charge("k").await;
        let before = database.dump(&JOURNAL).await;

        for table in JOURNAL {
            let by_other_means = match database.is_sqlite() {
                true => format!("REPLACE INTO {table} SELECT * FROM {table}"),
                false => format!("TRUNCATE {table} CASCADE"),
            };
            for sql in [format!("UPDATE {table} SET channel = 'mcp'"), format!("DELETE FROM {table}"), by_other_means] {
                let error = database.execute(&sql).await.unwrap_err().to_string();
                assert!(error.contains("append-only"), "{sql}: {error}");
            }
        }

        assert_eq!(database.dump(&JOURNAL).await, before);
        // Even without its state, the journal keeps the key from running again.
        database.execute("DELETE FROM toolroute_states").await.unwrap();
        assert_eq!((api.charge("k").await.status, api.runs()), (503, 1));
    }

    async fn an_expired_response_still_never_runs_twice(database: Database) {
        let api = Api::new(&database).await;
        let others = async || api.charge_with("other/ann/key-2", "k", r#"{"amount":5}"#).await;
        api.charge("k").await;
        others().await;

        api.ledger.set_retention("acme", Some(Duration::ZERO)).await.unwrap();
        assert_eq!(api.ledger.purge().await.unwrap(), 2);

        let repeat = api.charge("k").await;
        assert_eq!((repeat.refusal(), repeat.is_replayed(), &repeat.json["outcome"]), ((201, "response_expired"), true, &json!("completed")));
        assert_eq!(api.charge_with(ANN, "k", r#"{"amount":6}"#).await.refusal(), (422, "operation_key_reused"));
        let story = api.story("k").await;
        assert_eq!((story.summary.state, story.arguments, story.attempts[0].status), (State::Completed, None, Some(201)));
        assert_eq!((&others().await.json["charge"], api.runs()), (&json!(2), 2));
    }

    async fn a_tenant_can_keep_payloads_longer_than_the_default(database: Database) {
        let api = Api::with(&database, Ledger::builder().retention(Duration::ZERO), |layer| layer).await;
        api.ledger.set_retention("acme", Some(Duration::MAX)).await.unwrap();
        api.charge("k").await;

        assert_eq!(api.ledger.purge().await.unwrap(), 0);
        api.ledger.set_retention("acme", None).await.unwrap();
        assert_eq!(api.ledger.purge().await.unwrap(), 2);
    }

    async fn lists_are_paged_filtered_and_confined_to_their_tenant(database: Database) {
        let api = Api::new(&database).await;
        let mut ids = Vec::new();
        for key in ["a", "b", "c", "d", "e"] {
            ids.insert(0, api.charge(key).await.id().to_owned());
        }
        api.charge("a").await;
        api.next_answer(answer(402, json!({})));
        api.charge_with("acme/bob/key-2", "a", r#"{"amount":5}"#).await;
        let (audit, strangers) = (api.ledger.audit("acme"), api.ledger.audit("other"));

        let (mut listed, mut query) = (Vec::new(), Some(Query::new().principal("ann").limit(2)));
        while let Some(this) = query {
            let page = audit.list(&this).await.unwrap();
            listed.push(page.operations.into_iter().map(|summary| summary.id).collect::<Vec<_>>());
            query = page.next_cursor.map(|cursor| this.cursor(cursor));
        }

        assert_eq!(listed, ids.chunks(2).collect::<Vec<_>>());
        let counts = audit.counts(&Query::new()).await.unwrap();
        assert_eq!((counts.operations, counts.attempts, counts.completed, counts.failed), (6, 7, 5, 1));
        assert_eq!(audit.list(&Query::new().state(State::Failed)).await.unwrap().operations[0].principal, "bob");
        assert!(audit.list(&Query::new().principal("' OR 1=1 --\0")).await.unwrap().operations.is_empty());
        assert!(strangers.list(&Query::new()).await.unwrap().operations.is_empty());
        assert!(strangers.operation(&ids[0]).await.unwrap().is_none());
        assert_eq!(strangers.export(&ids).await.unwrap_err().kind(), ErrorKind::NotFound);
    }

    async fn a_long_history_is_paged(database: Database) {
        let api = Api::new(&database).await;
        for _ in 0..201 {
            api.charge("k").await;
        }
        let audit = api.ledger.audit("acme");

        let first = api.story("k").await;
        let second = audit.operation_from(&first.summary.id, first.next_attempt.unwrap()).await.unwrap().unwrap();

        assert_eq!((first.attempts.len(), second.attempts[0].number, second.next_attempt), (200, 201, None));
        assert_eq!(second.arguments.unwrap()["amount"], 5);
        let export = audit.export(&[&first.summary.id]).await.unwrap();
        assert_eq!(export["operations"][0]["attempts"].as_array().unwrap().len(), 201);
    }

    async fn a_clients_statements_are_kept_and_bounded(database: Database) {
        let api = Api::new(&database).await;
        let context = json!({ "task": "t\u{0}1", "authorization": "Ann clicked yes" });
        api.call("charge", json!({ "account": "a1", "amount": 5, "operation_key": "stated" }), context).await;
        let purpose = "é".repeat(50_000);
        let headers = [("authorization", ANN), ("idempotency-key", "bare"), ("toolroute-purpose", &purpose)];
        api.send("/accounts/a1/charges", &headers, r#"{"amount":5}"#).await;

        let (stated, bare) = (api.story("stated").await, api.story("bare").await);

        assert_eq!((stated.approval, bare.approval), (Approval::NotRequired, Approval::NotRequired));
        assert_eq!(stated.attempts[0].stated_authorization.as_deref(), Some("Ann clicked yes"));
        assert_eq!(bare.purpose.unwrap().len(), 4096);
        let of_task = api.ledger.audit("acme").list(&Query::new().task("t\u{0}1")).await.unwrap().operations;
        assert_eq!((of_task.len(), &of_task[0].id), (1, &stated.summary.id));
    }

    async fn an_export_has_synthetic_names(database: Database) {
        let api = Api::new(&database).await;
        api.next_answer(answer(502, json!({ "code": "provider_failed" })));
        let id = api.charge("k").await.id().to_owned();
        api.ledger.decide("acme", &id, "olga", Finding::happened("ch_77").note("Rang the bank.")).await.unwrap();

        let export = api.ledger.audit("acme").export(&[&id]).await.unwrap();

        let (operation, text) = (&export["operations"][0], export.to_string());
        assert_eq!((&operation["operation"], &operation["reconciliations"][0]["operator"]), (&json!("operation-1"), &json!("operator-1")));
        for real in [id.as_str(), "acme", "ann\"", "key-1", "olga", "ch_77", "bank", "a1"] {
            assert!(!text.contains(real), "{real} in {text}");
        }
    }
}
