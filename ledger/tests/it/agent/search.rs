//! The agent on a searchable view: a call tool changes nothing about what is recorded.

use serde_json::{Value, json};
use toolroute::Outcome::{Completed, Rejected};
use toolroute::agent::{Agent, Format, Reply};

use super::{Database, Office, head, task};

#[tokio::test]
async fn the_agent_finds_a_tool_and_records_the_real_operation() {
    let database = Database::sqlite().await;
    let office = Office::new(&database).await;
    let agent = Agent::builder(office.tools.searchable()).approvals(office.ledger.clone());
    let session = agent
        .build()
        .unwrap()
        .session(&head("acme/ann"))
        .await
        .unwrap();
    let call = async |tool: &str, arguments: Value| {
        session.call(tool, &arguments.to_string(), &task("t")).await
    };
    let outcome = |reply: &Reply| reply.report().map(|report| report.outcome());

    let listed = session.definitions(Format::Anthropic);
    let names = listed.as_array().unwrap().iter().map(|tool| &tool["name"]);
    assert_eq!(
        names.collect::<Vec<_>>(),
        [
            "search_tools",
            "call_read_tool",
            "call_write_tool",
            "peek",
            "shred",
            "pay",
            "lock",
            "post",
            "scan",
            "browse",
        ]
    );

    let found = call("search_tools", json!({ "query": "buy paper" }))
        .await
        .for_model();
    assert!(
        found.contains(r#""name":"order""#) && !found.contains("operation_key"),
        "{found}"
    );

    let ordered = call("call_write_tool", json!({ "name": "order" })).await;
    assert_eq!((outcome(&ordered), office.runs()), (Some(Completed), 1));
    let proposal = ordered.action().unwrap().proposal();
    assert!(proposal.operation == "order" && proposal.operation_key.is_some());

    let evaded = call(
        "call_write_tool",
        json!({ "name": "pay", "arguments": { "amount": 1 } }),
    )
    .await;
    assert!(outcome(&evaded) == Some(Rejected) && evaded.action().is_none());
    let waiting = call("pay", json!({ "amount": 1 })).await;
    assert_eq!((outcome(&waiting), office.runs()), (None, 1));
}
