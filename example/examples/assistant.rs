//! Propose, approve, resume and audit: `cargo run --example assistant`.

use axum::http::Request;
use mailroom::{AppState, OpenError};
use serde_json::json;
use toolroute::CallContext;
use toolroute::agent::Format;
use toolroute_ledger::approvals::Decision;

#[tokio::main]
async fn main() -> Result<(), OpenError> {
    let folder = tempfile::tempdir()?;
    let url = format!("sqlite:{}", folder.path().join("demo.db").display());
    let state = AppState::open(&url).await?;
    let demo = mailroom::seed(&state).await?;
    let (_, tools) = mailroom::app(state.clone()).await?;
    let agent = mailroom::agent(state.clone(), tools)?;

    // The customer's request to the assistant carries their own API key.
    let request = Request::builder().header("authorization", format!("Bearer {}", demo.inbox_key));
    let session = agent.session(&request.body(())?.into_parts().0).await?;
    let definitions = session.definitions(Format::Anthropic);
    println!(
        "The model is shown {} tools.",
        definitions.as_array().map_or(0, Vec::len)
    );

    // 1. Propose. A model would write these arguments.
    let mail = json!({
        "inbox_id": demo.inbox_id,
        "to": [demo.inbox_address],
        "subject": "Lunch",
        "text": "Noon, at the usual place?",
    });
    let context = CallContext::default()
        .with_task("chat-1")
        .with_purpose("Arrange lunch");
    let reply = session
        .call("send_message", &mail.to_string(), &context)
        .await;
    println!("\n{}", reply.for_model());
    let proposal = reply.action().ok_or("the call was refused")?.proposal();

    // 2. Approve. A real host does this only for a person who has signed in, as the console does.
    println!(
        "\nThe owner sees {}",
        proposal.arguments.as_deref().unwrap_or_default()
    );
    let actions = state.ledger().actions(proposal.principal.tenant());
    actions
        .grant(&proposal.id, &Decision::new("Demo owner", "example"))
        .await?;

    // 3. Resume. The second is a retry, and sends nothing.
    for _ in 0..2 {
        println!("\n{}", session.resume(&proposal.id).await.for_model());
    }

    // 4. Audit.
    let story = actions
        .operation_of(&proposal.id)
        .await?
        .ok_or("nothing ran")?;
    println!(
        "\n{} is {} after {} attempts. Approval: {}. Arguments: {}",
        story.summary.name,
        story.summary.state,
        story.attempts.len(),
        story.approval,
        json!(story.arguments),
    );
    Ok(())
}

#[test]
fn it_runs_to_the_audit() {
    main().unwrap();
}
