//! The audit's filters, pages and exports, and the record of writes without a key.

use std::time::{Duration, SystemTime};

use axum::http::StatusCode;
use futures_util::TryStreamExt;
use futures_util::future::join_all;
use serde_json::json;
use toolroute_ledger::audit::{Page, Query};
use toolroute_ledger::{ErrorKind, Ledger, State};

use crate::support::{ANN, Api, Database, answer};

const ACTIONS: &str = "/accounts/a1/actions";

fn ids(page: &Page) -> Vec<&str> {
    page.operations
        .iter()
        .map(|operation| operation.id.as_str())
        .collect()
}

on_each_database! {
    async fn a_query_takes_a_name_a_channel_a_reference_and_dates(database: Database) {
        let api = Api::new(&database).await;
        api.next(async |attempt| {
            attempt.set_reference("ch_7");
            answer(201, json!({}))
        });
        let charge = api.charge("a").await.id().to_owned();
        tokio::time::sleep(Duration::from_millis(5)).await;
        api.call("freeze", json!({ "account": "a1", "operation_key": "b" }), json!({})).await;
        let freeze = api.story("b").await.summary;
        let other = api.charge_with("other/bob/key-2", "a", r#"{"amount":5}"#).await;
        let (at, far) = (freeze.created_at, SystemTime::now() + Duration::from_secs(1 << 40));

        for (query, expected) in [
            (Query::new().name("charge"), vec![&charge]),
            (Query::new().channel("mcp"), vec![&freeze.id]),
            (Query::new().reference("ch_7"), vec![&charge]),
            (Query::new().reference("ch_7").principal("ann").state(State::Uncertain), vec![]),
            (Query::new().since(at), vec![&freeze.id]),
            (Query::new().until(at), vec![&charge]),
            (Query::new().principal("ann").since(SystemTime::UNIX_EPOCH).until(far), vec![&freeze.id, &charge]),
            (Query::new().since(far), vec![]),
        ] {
            assert_eq!(ids(&api.ledger.audit("acme").list(&query).await.unwrap()), expected, "{query:?}");
        }
        let all = api.ledger.audit_all_tenants();
        assert_eq!(ids(&all.list(&Query::new().name("charge")).await.unwrap()), [other.id(), &charge]);
        assert_eq!(all.list(&Query::new().task("t")).await.unwrap_err().kind(), ErrorKind::Invalid);
    }

    async fn pages_lead_both_ways(database: Database) {
        let api = Api::new(&database).await;
        for key in ["a", "b", "c", "d", "e"] {
            api.charge(key).await;
        }
        let (audit, query) = (api.ledger.audit("acme"), || Query::new().limit(2));
        let older = async |page: &Page| audit.list(&query().cursor(page.next_cursor.clone().unwrap())).await.unwrap();
        let newer = async |page: &Page| audit.list(&query().before(page.previous_cursor.clone().unwrap())).await.unwrap();

        let first = audit.list(&query()).await.unwrap();
        let second = older(&first).await;
        let last = older(&second).await;

        assert_eq!((&first.previous_cursor, last.operations.len(), &last.next_cursor), (&None, 1, &None));
        assert_eq!(json!(newer(&last).await), json!(second));
        assert_eq!(json!(newer(&second).await), json!(first));
    }

    async fn a_row_and_the_csv_have_masked_arguments(database: Database) {
        let api = Api::new(&database).await;
        let headers = [("authorization", ANN), ("idempotency-key", "k"), ("toolroute-purpose", "=HYPERLINK(\"x\")")];
        api.send("/accounts/a1/charges", &headers, r#"{"amount":5,"memo":"a private memo"}"#).await;
        let audit = api.ledger.audit("acme");

        let plain = audit.list(&Query::new()).await.unwrap().operations.remove(0);
        let row = audit.list(&Query::new().with_arguments()).await.unwrap().operations.remove(0);
        let csv: Vec<_> = audit.csv(Query::new()).try_collect().await.unwrap();

        assert_eq!((plain.arguments, plain.purpose), (None, None));
        assert_eq!(row.arguments.unwrap(), json!({ "account": "a1", "amount": 5, "currency": "eur", "memo": "[private]" }));
        let line = format!(r#""{}",{},"acme","ann","charge","rest",completed,201,1,,,"'=HYPERLINK(""x"")","{{"#, row.id, row.created_at);
        let lines = str::from_utf8(&csv[1]).unwrap();
        assert!(lines.starts_with(&line) && lines.contains(r#"""memo"":""[private]"""#), "{lines}");
    }

    async fn the_csv_has_every_page_of_one_tenant(database: Database) {
        let api = Api::with(&database, Ledger::builder().max_wait(Duration::from_secs(120)), |layer| layer).await;
        join_all((0..501).map(async |key: usize| api.charge(&key.to_string()).await)).await;
        api.charge_with("other/bob/key-2", "a", r#"{"amount":5}"#).await;

        let pieces: Vec<_> = api.ledger.audit("acme").csv(Query::new().limit(1)).try_collect().await.unwrap();

        let lines: Vec<_> = pieces.iter().map(|piece| str::from_utf8(piece).unwrap().lines().count()).collect();
        assert_eq!(lines, [1, 500, 1]);
    }

    async fn a_write_without_a_key_is_recorded_if_asked_and_runs_as_before(database: Database) {
        let touch = async |api: &Api| api.send(ACTIONS, &[("authorization", ANN)], r#"{"action":"touch"}"#).await;
        touch(&Api::new(&database).await).await;
        let api = Api::with(&database, Ledger::builder(), |layer| layer.record_all_writes(true)).await;
        api.shop.forbids.store(true, std::sync::atomic::Ordering::SeqCst);

        let replies = [touch(&api).await, touch(&api).await];
        api.call("touch", json!({ "account": "a1" }), json!({})).await;

        assert_eq!((replies.map(|reply| reply.status), api.runs()), ([200; 2], 3));
        let page = api.ledger.audit("acme").list(&Query::new().with_arguments()).await.unwrap();
        let rows: Vec<_> = page.operations.iter().map(|row| json!([row.name, row.channel, row.state, row.arguments])).collect();
        assert_eq!(rows, ["mcp", "rest", "rest"].map(|channel| json!(["touch", channel, "completed", { "account": "a1" }])));
        assert_eq!(database.number("SELECT count(body) FROM toolroute_payloads").await, 0);
    }

    async fn the_backlog_counts_a_tenants_uncertain_operations(database: Database) {
        let api = Api::new(&database).await;
        for (token, key) in [(ANN, "a"), (ANN, "b"), ("other/bob/key-2", "a")] {
            api.next_answer(StatusCode::BAD_GATEWAY);
            api.charge_with(token, key, r#"{"amount":5}"#).await;
        }
        api.charge("done").await;
        let _held = api.hold("running").await;

        let backlog = api.ledger.audit("acme").backlog().await.unwrap();

        let oldest = api.story("a").await.summary.created_at;
        assert_eq!((backlog.uncertain_operations, backlog.oldest_uncertain, backlog.oldest_pending), (2, Some(oldest), None));
        assert_eq!(api.ledger.audit_all_tenants().backlog().await.unwrap().uncertain_operations, 3);
    }
}
