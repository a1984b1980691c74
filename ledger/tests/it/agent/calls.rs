//! What a model is shown, and what becomes of its calls.

use serde_json::json;
use toolroute::Outcome::{Completed, Rejected, Uncertain};
use toolroute::agent::{ActionState, Agent, Format};

use super::{Database, Office, ending, head, id, task};

#[tokio::test]
async fn each_provider_gets_its_form_and_no_operation_key() {
    let database = Database::sqlite().await;
    let office = Office::new(&database).await;
    let schema = json!({ "type": "object", "properties": {}, "additionalProperties": false });
    let (name, description) = ("order", "Order paper.");

    let all = [
        Format::Anthropic,
        Format::OpenAiChat,
        Format::OpenAiResponses,
        Format::Gemini,
    ]
    .map(|format| office.ann.definitions(format));

    let function =
        json!({ "name": name, "description": description, "parameters": schema, "strict": false });
    assert_eq!(
        all[0][4],
        json!({ "name": name, "description": description, "input_schema": schema })
    );
    assert_eq!(
        all[1][4],
        json!({ "type": "function", "function": function })
    );
    assert_eq!(
        all[2][4],
        json!({ "type": "function", "name": name, "description": description, "parameters": schema, "strict": false })
    );
    assert_eq!(
        all[3][0]["functionDeclarations"][4],
        json!({ "name": name, "description": description, "parametersJsonSchema": schema })
    );
    assert!(!json!(all).to_string().contains("operation_key"));
}

#[tokio::test]
async fn an_agent_needs_a_store_for_approvals_and_keys() {
    let database = Database::sqlite().await;
    let office = Office::new(&database).await;

    let whole = Agent::builder(office.tools.clone()).build().unwrap_err();
    let reading = Agent::builder(office.tools.read_only())
        .build()
        .unwrap_err();

    assert!(
        whole
            .to_string()
            .contains("`peek`, `print`, `shred`, `order`, `pay`,"),
        "{whole}"
    );
    assert!(
        reading.to_string().contains("of `peek`, `browse`;"),
        "{reading}"
    );
}

#[tokio::test]
async fn a_faulty_call_is_rejected_and_asks_no_one() {
    let database = Database::sqlite().await;
    let office = Office::new(&database).await;
    let deep = format!(r#"{{"amount":{}{}}}"#, "[".repeat(5000), "]".repeat(5000));

    for (tool, arguments, code) in [
        (
            "pay",
            r#"{"amount":1,"operation_key":"mine"}"#,
            "invalid_arguments",
        ),
        (
            "pay",
            r#"{"amount":1,"operation\u005fkey":"mine"}"#,
            "invalid_arguments",
        ),
        (
            "pay",
            r#"{"amount":1,"approved":true}"#,
            "invalid_arguments",
        ),
        ("pay", r#"{"amount":1,"amount":2}"#, "invalid_arguments"),
        ("pay", r#"{"amount":"#, "invalid_arguments"),
        ("pay", "[1]", "invalid_arguments"),
        ("pay", &deep, "invalid_arguments"),
        ("shred", r#"{"id":".."}"#, "invalid_arguments"),
        ("grant", "{}", "unknown_tool"),
    ] {
        assert_eq!(
            ending(&office.call(tool, arguments).await),
            (Rejected, code),
            "{tool} {arguments:.60}"
        );
    }
    let wordy = office.ann.call("order", "", &task(&"t".repeat(5000))).await;
    assert_eq!(ending(&wordy), (Rejected, "invalid_context"));
    let stranger = office.agent.session(&head("nobody")).await.unwrap_err();
    assert_eq!(stranger.code(), Some("unauthorized"));
    assert!(office.actions.list(None).await.unwrap().actions.is_empty());
    assert_eq!(office.runs(), 0);
}

on_each_database! {
    async fn what_needs_no_approval_runs_at_once(database: Database) {
        let office = Office::new(&database).await;

        let read = office.call("look", r#"{"id":"a"}"#).await;
        let (first, second) = (office.call("order", "").await, office.call("order", "null").await);

        assert!(read.action().is_none() && read.for_model().ends_with(r#"json: {"run":1}"#));
        assert_eq!([ending(&first), ending(&second)], [(Completed, ""); 2]);
        assert_eq!(office.runs(), 3);
        let operation = office.actions.operation_of(&id(&first)).await.unwrap().unwrap();
        assert_eq!((&*operation.summary.channel, operation.approval.as_str()), ("agent", "not_required"));
    }

    async fn the_same_call_is_the_same_action(database: Database) {
        let office = Office::new(&database).await;
        let spellings = [r#"{"amount":5}"#, r#" { "currency":"eur", "amount": 5.0 } "#].repeat(4);

        let calls = spellings.iter().map(|arguments| office.propose("pay", arguments));
        let ids = futures_util::future::join_all(calls).await;

        assert!(ids.iter().all(|id| *id == ids[0]));
        let bob = office.agent.session(&head("acme/bob")).await.unwrap();
        for other in [
            office.call("pay", r#"{"amount":6}"#).await,
            bob.call("pay", r#"{"amount":5}"#, &task("t")).await,
        ] {
            assert_ne!(id(&other), ids[0]);
        }
        assert_eq!(id(&office.ann.call("pay", r#"{"amount":5}"#, &task("u")).await), ids[0]);
        assert_eq!(office.actions.pending(None).await.unwrap().actions.len(), 3);
    }

    async fn only_the_host_can_repeat_an_uncertain_call(database: Database) {
        let office = Office::new(&database).await;
        for (tool, runs) in [("order", 1), ("print", 3)] {
            office.answer(500);
            let first = office.call(tool, "{}").await;
            office.answer(200);

            let again = office.call(tool, "{}").await;

            assert_eq!((id(&again), ending(&again).0), (id(&first), Uncertain));
            assert!(again.for_model().contains("Do not send it again as a new operation"));
            assert_eq!(ending(&office.ann.revise(&id(&first), "{}").await).0, Uncertain);
            assert_eq!(office.runs(), runs);

            let repeated = office.ann.repeat(&id(&first)).await;
            assert_eq!((ending(&repeated).0, office.runs()), (Completed, runs + 1));
            assert_eq!(repeated.action().unwrap().proposal().replaces, Some(id(&first)));
            assert_eq!(office.action(&id(&first)).await.state(), ActionState::Uncertain);
        }
    }

    async fn nothing_runs_unless_its_key_is_stored(database: Database) {
        let office = Office::new(&database).await;
        database.execute("ALTER TABLE toolroute_calls RENAME TO gone").await.unwrap();

        let reply = office.call("order", "{}").await;

        assert_eq!((ending(&reply), office.runs()), ((Rejected, "ledger_unavailable"), 0));
    }

    async fn an_uncertain_write_holds_up_the_same_call_in_another_task(database: Database) {
        let office = Office::new(&database).await;
        office.answer(500);
        let first = id(&office.call("print", "{}").await);
        office.answer(200);
        let elsewhere = async || office.ann.call("print", "{}", &task("u")).await;

        assert_eq!(ending(&elsewhere().await), (Uncertain, "operation_uncertain"));
        office.decide(&first, toolroute_ledger::Finding::happened("page-1")).await;

        let (told, second) = (elsewhere().await, elsewhere().await);
        assert_eq!((ending(&told).0, told.report().unwrap().replayed()), (Completed, true));
        assert_eq!((second.report().unwrap().replayed(), office.runs()), (false, 2));
    }

    async fn a_write_that_is_safe_to_repeat_is_sent_again_and_only_a_success_ends_the_doubt(database: Database) {
        let office = Office::new(&database).await;
        office.answer(500);
        let first = id(&office.call("dim", "{}").await);

        for (status, state) in [(422, ActionState::Uncertain), (429, ActionState::Uncertain), (200, ActionState::Completed)] {
            office.answer(status);
            assert_eq!(id(&office.call("dim", "{}").await), first);
            assert_eq!(office.state(&first).await, state);
        }

        assert_eq!(office.runs(), 4);
    }

    async fn the_apis_function_is_not_asked_about_a_write_that_it_cannot_know(database: Database) {
        let hasty_verdict = toolroute_ledger::Ledger::builder().reconcile_with(async |_| toolroute_ledger::Finding::did_not_happen());
        let office = Office::with(&database, hasty_verdict).await;
        office.answer(500);

        let replies = [office.call("print", "{}").await, office.call("print", "{}").await];

        assert_eq!((replies.each_ref().map(|reply| ending(reply).0), office.runs()), ([Uncertain; 2], 1));
    }

    async fn the_agent_waits_where_other_clients_ask_for_themselves(database: Database) {
        let office = Office::new(&database).await;
        let action = office.granted("post", "{}").await;

        assert_eq!(ending(&office.call("post", "{}").await).0, Completed);

        let key = office.action(&action).await.proposal().operation_key.clone().unwrap();
        assert!(office.desk.body.lock().unwrap().contains(&key));
    }

    async fn the_approver_sees_the_file_that_the_agent_would_send(database: Database) {
        let office = Office::new(&database).await;
        let action = office.granted("scan", r#"{"page":"ZGVlZA=="}"#).await;
        assert_eq!(office.action(&action).await.proposal().arguments.as_deref(), Some(r#"{"page":"ZGVlZA=="}"#));

        let other = office.ann.resume_with(&action, r#"{"page":"d2lsbA=="}"#).await;

        assert_eq!((ending(&other), ending(&office.ann.resume(&action).await).0), ((Rejected, "arguments_changed"), Completed));
        assert!(office.desk.body.lock().unwrap().contains("deed"));
    }
}
