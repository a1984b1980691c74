//! A database that the first release stored: one send, and one action that waits for its owner.

use serde_json::{Value, json};
use toolroute_ledger::audit::Query;

use crate::console::Console;
use crate::support::Mailroom;

const WORKSPACE: &str = "wsp_066381ffcc447c320081a9f6d3";
const WORKSPACE_KEY: &str = "mk_76ece0f13bb67618496dbb3f1ed5bbb976efc287584f9ea3";
const OWNER_TOKEN: &str = "mo_03d36aa697a1a84d9ab41b3700694c4b2cd86ca994fa6969";
const ACTION: &str = "act_066381ffccd6d45307678962d64c8b93552ad66fe4f4f8";

async fn open() -> Mailroom {
    Mailroom::restored(include_str!("released.sql")).await
}

async fn messages(mailroom: &Mailroom) -> i64 {
    let query = sqlx::query_scalar("SELECT count(*) FROM messages");
    query.fetch_one(mailroom.state.database()).await.unwrap()
}

#[tokio::test]
async fn its_key_replays_and_its_audit_reads() {
    let mailroom = open().await;
    let mail = json!({
        "operation_key": "lunch-1",
        "inbox_id": "inb_066381ffcc4eca21a3b63a46e2",
        "to": ["demo7943ce75@mailroom.test"],
        "subject": "Lunch",
        "text": "Noon?",
    });

    let replay = mailroom.json(WORKSPACE_KEY, "send_message", mail).await;

    assert_eq!(replay["id"], "msg_066381ffccb55e070e91249a69");
    assert_eq!(messages(&mailroom).await, 1);
    let audit = mailroom.state.ledger().audit(WORKSPACE);
    let page = audit.list(&Query::new()).await.unwrap();
    let record = audit
        .operation(&page.operations[0].id)
        .await
        .unwrap()
        .unwrap();
    assert_eq!(record.attempts.len(), 2);
    assert_eq!(record.arguments.unwrap()["subject"], "Lunch");
}

#[tokio::test]
async fn its_pending_action_is_granted_and_runs() {
    let mailroom = open().await;
    let console = Console::signed_in(&mailroom, OWNER_TOKEN).await;
    let resume = format!("POST /v1/assistant/actions/{ACTION}/resume");

    console
        .submit(&format!("/console/actions/{ACTION}/grant"), "")
        .await;
    let (status, answer) = mailroom.rest(&resume, WORKSPACE_KEY, Value::Null).await;

    assert_eq!(status, 200, "{answer}");
    assert_eq!(messages(&mailroom).await, 2);
}
