//! One effect for each key.

use std::sync::atomic::Ordering::SeqCst;

use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde_json::json;
use toolroute::Outcome;
use toolroute_ledger::audit::{Handling, Query};
use toolroute_ledger::{Attempt, Finding, Ledger, State};

use crate::support::{ANN, Api, Database, answer, handlings};

on_each_database! {
    async fn a_repeat_gets_the_stored_response_whatever_its_channel_or_spelling(database: Database) {
        let api = Api::new(&database).await;

        let first = api.charge("k").await;
        let respelt = api.charge_with(ANN, "\"k\"", r#"{ "currency": "eur", "amount": 5.0 }"#).await;
        let tool = api.call("charge", json!({ "amount": 5, "account": "a1", "operation_key": "k" }), json!({})).await;

        assert_eq!((first.status, first.is_replayed()), (201, false));
        assert_eq!((respelt.status, respelt.is_replayed(), &respelt.text), (201, true, &first.text));
        assert_eq!(respelt.headers["content-type"], "application/json");
        assert_eq!(tool["content"][0]["text"], first.text);
        assert_eq!(tool["_meta"]["toolroute/result"]["replayed"], true);
        assert_eq!(api.runs(), 1);
        let story = api.story("k").await;
        assert_eq!((story.summary.id.as_str(), story.summary.state), (first.id(), State::Completed));
        assert_eq!(handlings(&story), [Handling::Ran, Handling::Replayed, Handling::Replayed]);
    }

    async fn a_key_is_bound_to_its_operation_and_arguments(database: Database) {
        let api = Api::new(&database).await;
        api.charge_with(ANN, "k", r#"{"amount":9007199254740993}"#).await;

        for (path, body) in [
            ("/accounts/a1/charges", r#"{"amount":9007199254740992}"#),
            ("/accounts/a1/charges", r#"{"amount":9007199254740993,"memo":""}"#),
            ("/accounts/a2/charges", r#"{"amount":9007199254740993}"#),
            ("/accounts/a1/actions", r#"{"action":"freeze"}"#),
        ] {
            let reply = api.post(ANN, "k", path, body).await;
            assert_eq!(reply.refusal(), (422, "operation_key_reused"), "{path} {body}");
        }
        assert_eq!(api.runs(), 1);
    }

    async fn operations_on_one_route_are_told_apart_by_their_fixed_values(database: Database) {
        let api = Api::new(&database).await;
        let path = "/accounts/a1/actions";

        api.post(ANN, "k", path, r#"{"action":"thaw"}"#).await;
        let same = api.call("thaw", json!({ "account": "a1", "operation_key": "k" }), json!({})).await;
        let other = api.post(ANN, "k", path, r#"{"action":"freeze"}"#).await;
        let keyless = api.send(path, &[("authorization", ANN)], r#"{"action":"freeze"}"#).await;
        let unkeyed = api.send(path, &[("authorization", ANN)], r#"{"action":"touch"}"#).await;

        assert_eq!(api.story("k").await.summary.name, "thaw");
        assert_eq!(same["_meta"]["toolroute/result"]["replayed"], true);
        assert_eq!(other.refusal(), (422, "operation_key_reused"));
        assert_eq!(keyless.refusal(), (400, "operation_key_required"));
        assert_eq!((unkeyed.status, api.runs()), (200, 2));
    }

    async fn a_multipart_body_is_known_by_its_parts_and_not_its_boundary(database: Database) {
        let api = Api::new(&database).await;
        let upload = async |boundary: &str, content: &str| {
            let content_type = format!("multipart/form-data; boundary={boundary}");
            let part = "Content-Disposition: form-data; name=\"statement\"";
            let body = format!("--{boundary}\r\n{part}\r\n\r\n{content}\r\n--{boundary}--\r\n");
            let headers = [("authorization", ANN), ("idempotency-key", "k"), ("content-type", &content_type)];
            api.send("/statements", &headers, &body).await
        };

        upload("one", "March").await;

        assert!(upload("another", "March").await.is_replayed());
        assert_eq!(upload("one", "April").await.refusal(), (422, "operation_key_reused"));
        assert_eq!(api.runs(), 1);
    }

    async fn keys_belong_to_a_principal_and_outlive_its_credential(database: Database) {
        let api = Api::new(&database).await;
        let body = r#"{"amount":5}"#;
        let (release, held) = api.hold("k").await;

        // Neither blocked by Ann's call, nor shown its result.
        assert_eq!(api.charge_with("acme/bob/key-2", "k", body).await.json["charge"], 2);
        assert_eq!(api.charge_with("other/ann/key-3", "k", body).await.json["charge"], 3);
        release.send(answer(201, json!({ "charge": 1 }))).unwrap();
        held.await.unwrap();
        assert_eq!(api.charge_with("acme/ann/key-4", "k", body).await.json["charge"], 1);

        let story = api.story("k").await;
        let credentials: Vec<_> = story.attempts.iter().map(|attempt| attempt.credential.as_deref().unwrap()).collect();
        assert_eq!(credentials, ["key-1", "key-4"]);
    }

    async fn a_call_in_flight_turns_its_repeats_away(database: Database) {
        let api = Api::new(&database).await;
        let _held = api.hold("k").await;

        let repeat = api.charge("k").await;

        assert_eq!(repeat.refusal(), (409, "operation_in_progress"));
        assert_eq!(repeat.headers["retry-after"], "1");
        assert_eq!((api.story("k").await.summary.state, api.runs()), (State::Running, 1));
    }

    async fn a_handler_finishes_when_its_client_leaves_and_close_waits_for_it(database: Database) {
        let api = Api::new(&database).await;
        let (release, call) = api.hold("k").await;

        call.abort();
        call.await.unwrap_err();
        release.send(answer(201, json!({ "charge": "late" }))).unwrap();
        api.ledger.close().await;

        let repeat = Api::new(&database).await.charge("k").await;
        assert_eq!((repeat.is_replayed(), &repeat.json["charge"]), (true, &json!("late")));
    }

    async fn a_missing_or_malformed_key_runs_nothing_and_stays_visible(database: Database) {
        let api = Api::new(&database).await;
        let send = async |keys: &[&str]| {
            let mut headers = vec![("authorization", ANN)];
            headers.extend(keys.iter().map(|key| ("idempotency-key", *key)));
            api.send("/accounts/a1/charges", &headers, r#"{"amount":5}"#).await
        };

        assert_eq!(send(&[]).await.refusal(), (400, "operation_key_required"));
        for keys in [&[""][..], &["\"\""], &["é"], &["a", "b"], &[&"k".repeat(256)]] {
            assert_eq!(send(keys).await.refusal(), (400, "invalid_arguments"), "{keys:?}");
        }

        assert_eq!(api.runs(), 0);
        assert_eq!(api.ledger.audit("acme").counts(&Query::new()).await.unwrap().rejected, 6);
    }

    async fn keyless_clients_can_be_admitted(database: Database) {
        let api = Api::with(&database, Ledger::builder(), |layer| layer.admit_keyless(true)).await;

        for run in 1..=2 {
            let reply = api.send("/accounts/a1/charges", &[("authorization", ANN)], r#"{"amount":5}"#).await;
            assert_eq!(reply.json["charge"], run);
        }

        assert_eq!(api.ledger.audit("acme").counts(&Query::new()).await.unwrap().completed, 2);
    }

    async fn a_rejection_is_recorded_and_leaves_the_key_usable(database: Database) {
        let api = Api::new(&database).await;
        for status in [StatusCode::UNAUTHORIZED, StatusCode::FORBIDDEN, StatusCode::TOO_MANY_REQUESTS] {
            api.next_answer((status, Outcome::Rejected, ()));
        }
        api.next_answer((StatusCode::SERVICE_UNAVAILABLE, Outcome::Rejected, "later"));

        api.charge_with(ANN, "k", r#"{"amount":"5"}"#).await;
        for _ in 0..4 {
            assert!(!api.charge("k").await.is_replayed());
        }
        api.charge_with(ANN, "k", r#"{"amount":6}"#).await;

        let story = api.story("k").await;
        let statuses: Vec<_> = story.attempts.iter().map(|attempt| attempt.status.unwrap()).collect();
        assert_eq!(statuses, [400, 401, 403, 429, 503, 201]);
        assert_eq!(story.attempts[0].code.as_deref(), Some("invalid_arguments"));
        assert_eq!(story.arguments, Some(json!({ "account": "a1", "amount": 6, "currency": "eur" })));
    }

    async fn a_refusal_after_the_provider_was_reached_keeps_the_key(database: Database) {
        let api = Api::new(&database).await;
        let attachments: [fn(&Attempt); 2] = [|attempt| attempt.set_reference("ch_1"), |attempt| attempt.add_evidence("reply", &1)];

        for (index, attach) in attachments.into_iter().enumerate() {
            for status in [401, 403, 429] {
                let (key, runs) = (format!("{index}-{status}"), api.runs());
                api.next(move |attempt| async move {
                    attach(&attempt);
                    answer(status, json!({}))
                });
                api.next_finding(Finding::unknown());

                let (first, retry) = (api.charge(&key).await, api.charge(&key).await);

                assert_eq!(first.headers["toolroute-outcome"], "uncertain");
                assert_eq!((retry.status, retry.is_replayed(), api.runs()), (status, true, runs + 1));
            }
        }
    }

    async fn a_stated_rejection_frees_the_key_whatever_is_attached(database: Database) {
        let api = Api::with(&database, Ledger::builder(), |layer| layer.require_stated_rejection(true)).await;
        api.next(|attempt| async move {
            attempt.set_reference("ch_1");
            (StatusCode::TOO_MANY_REQUESTS, Outcome::Rejected, "later").into_response()
        });

        let statuses = [api.charge("k").await.status, api.charge("k").await.status];

        assert_eq!((statuses, api.runs()), ([429, 201], 2));
    }

    async fn a_bare_refusal_can_be_set_to_keep_the_key(database: Database) {
        let api = Api::with(&database, Ledger::builder(), |layer| layer.require_stated_rejection(true)).await;
        api.next_answer(StatusCode::TOO_MANY_REQUESTS);
        api.next_finding(Finding::unknown());

        let statuses = [api.charge("k").await.status, api.charge("k").await.status];

        assert_eq!((statuses, api.runs(), api.story("k").await.summary.state), ([429, 429], 1, State::Uncertain));
    }

    async fn a_reused_key_is_told_what_became_of_its_first_call(database: Database) {
        let api = Api::new(&database).await;

        for (status, state, advice) in [(201, "completed", "It took effect"), (502, "uncertain", "may have taken effect"), (402, "failed", "needs a new key")] {
            api.next_answer(answer(status, json!({})));
            let first = api.charge(state).await;

            let changed = api.charge_with(ANN, state, r#"{"amount":6}"#).await;
            let tool = api.call("charge", json!({ "account": "a1", "amount": 6, "operation_key": state }), json!({})).await;

            assert_eq!((&changed.json["operation_id"], &changed.json["state"]), (&json!(first.id()), &json!(state)));
            let text = tool["content"].to_string();
            assert!(text.contains(first.id()) && text.contains(&format!("is {state}")) && text.contains(advice), "{text}");
        }
    }

    async fn a_definite_failure_is_replayed(database: Database) {
        let api = Api::new(&database).await;
        api.next_answer(answer(402, json!({ "error": { "code": "declined" } })));

        let (first, repeat) = (api.charge("k").await, api.charge("k").await);

        assert_eq!((repeat.status, repeat.is_replayed(), repeat.text), (402, true, first.text));
        let story = api.story("k").await;
        assert_eq!((story.summary.state, story.attempts[0].code.as_deref()), (State::Failed, Some("declined")));
    }

    async fn authorization_comes_before_replay_conflict_and_reconciliation(database: Database) {
        let api = Api::new(&database).await;
        api.charge("done").await;
        api.next_answer(StatusCode::BAD_GATEWAY);
        api.charge("uncertain").await;
        let _held = api.hold("running").await;

        api.shop.forbids.store(true, SeqCst);

        for (key, amount) in [("done", 5), ("done", 6), ("uncertain", 5), ("running", 5), ("new", 5)] {
            let reply = api.charge_with(ANN, key, &json!({ "amount": amount }).to_string()).await;
            assert_eq!((reply.status, reply.json), (403, json!({ "code": "missing_permission" })));
            assert!(!reply.headers.contains_key("toolroute-operation-id"));
            let story = api.story(key).await;
            let last = story.attempts.last().unwrap();
            assert_eq!((last.handling, last.code.as_deref()), (Handling::Refused, Some("missing_permission")));
            assert!(story.reconciliations.is_empty());
        }
        assert_eq!(api.story("done").await.summary.state, State::Completed);
    }

    async fn a_body_over_the_limit_is_sent_whole_once(database: Database) {
        let api = Api::with(&database, Ledger::builder(), |layer| layer.max_stored_bytes(100)).await;
        api.next_answer("x".repeat(101));

        let (first, repeat) = (api.charge("k").await, api.charge("k").await);

        assert_eq!(first.text.len(), 101);
        assert_eq!((repeat.refusal(), api.runs()), ((200, "response_not_stored"), 1));
    }

    async fn a_nested_router_is_protected(database: Database) {
        let mut api = Api::new(&database).await;
        api.app = axum::Router::new().nest("/{region}/api", api.app);
        let charge = async |region| api.post(ANN, "k", &format!("/{region}/api/accounts/a1/charges"), r#"{"amount":5}"#).await;

        assert_eq!(charge("eu").await.status, 201);
        assert!(charge("eu").await.is_replayed());
        assert_eq!(charge("us").await.refusal(), (422, "operation_key_reused"));
    }

    async fn a_handler_that_needs_the_ledger_does_not_run_without_it(database: Database) {
        let mut api = Api::new(&database).await;
        api.app = crate::catalog::router().with_state(api.shop.clone());

        assert_eq!((api.charge("k").await.refusal(), api.runs()), ((500, "ledger_missing"), 0));
    }
}
