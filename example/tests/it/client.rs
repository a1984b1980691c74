//! toolroute's client against the mailroom, over a real socket.

use mailroom::catalog::{self, types::Attachment};
use mailroom::{AppState, Seed};
use serde_json::{Value, json};
use toolroute::Outcome::{Completed, Rejected};
use toolroute::client::{Action, Change, Client};
use toolroute::report::{NextStep, Report};

struct Served {
    url: String,
    seed: Seed,
    _folder: tempfile::TempDir,
}

impl Served {
    async fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let database = format!("sqlite:{}", folder.path().join("mailroom.db").display());
        let state = AppState::open(&database).await.unwrap();
        let seed = mailroom::seed(&state).await.unwrap();
        let (app, _) = mailroom::app(state).await.unwrap();
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/mcp", listener.local_addr().unwrap());
        tokio::spawn(async { axum::serve(listener, app).await });
        Self {
            url,
            seed,
            _folder: folder,
        }
    }

    fn client(&self, key: &str) -> Client {
        Client::builder(&self.url).bearer(key).build().unwrap()
    }
}

fn value(report: Report) -> Value {
    report.into_output().unwrap().json().unwrap()
}

#[tokio::test]
async fn it_lists_the_tools_of_its_scope_with_their_facts() {
    let served = Served::start().await;
    let tools = served.client(&served.seed.inbox_key).tools().await.unwrap();
    let facts = |name| {
        let tool = tools.iter().find(|tool| tool.name() == name)?;
        Some((
            tool.is_read_only(),
            tool.takes_operation_key(),
            tool.needs_approval(),
        ))
    };
    assert_eq!(facts("list_messages"), Some((true, false, false)));
    assert_eq!(facts("send_message"), Some((false, true, true)));
    assert_eq!(facts("list_projects"), None);
}

#[tokio::test]
async fn each_refusal_names_its_next_step() {
    use NextStep::*;
    let served = Served::start().await;
    let key = &*served.seed.inbox_key;
    for (key, tool, arguments, step) in [
        ("wrong", "list_inboxes", json!({}), ObtainPermission),
        (key, "list_projects", json!({}), ObtainPermission),
        (
            key,
            "create_inbox",
            json!({ "username": "a" }),
            ObtainPermission,
        ),
        (key, "list_letters", json!({}), RefreshTools),
        (key, "get_inbox", json!({ "inbox": "a" }), RepairArguments),
        (key, "get_inbox", json!({ "inbox_id": "missing" }), Stop),
    ] {
        let report = served.client(key).call(tool, arguments).await.unwrap();
        assert_eq!(
            (report.outcome(), report.next_step()),
            (Rejected, Some(step)),
            "{tool}: {report:?}"
        );
    }
}

#[tokio::test]
async fn a_rejected_send_is_corrected_and_completes_under_its_key() {
    let served = Served::start().await;
    let Seed {
        inbox_key,
        inbox_id,
        inbox_address,
        ..
    } = &served.seed;
    let client = served.client(inbox_key);
    let mail = |to| json!({ "inbox_id": inbox_id, "to": to, "subject": "Hi", "text": "Hello" });
    let mut action = client
        .action("send_message", mail(json!(inbox_address)))
        .await
        .unwrap()
        .with_purpose("Greet");

    let refused = client.send(&mut action).await.unwrap();
    assert_eq!(refused.violations()[0].pointer(), "/to");
    assert_eq!(
        action.correct(mail(json!([inbox_address]))).unwrap(),
        Change::Representation
    );

    assert_eq!(client.send(&mut action).await.unwrap().outcome(), Completed);
    assert_eq!(
        action.operation_key(),
        action.originals()[0].operation_key()
    );
}

#[tokio::test]
async fn typed_calls_send_an_image_and_fetch_it_as_bytes() {
    let served = Served::start().await;
    let inbox_id = mailroom::InboxId(served.seed.inbox_id.clone());
    let client = served.client(&served.seed.workspace_key);
    let mut action = Action::from_request(&catalog::SendMessage {
        inbox_id: inbox_id.clone(),
        to: vec![served.seed.inbox_address.clone()],
        subject: "A picture".into(),
        text: "Attached.".into(),
        attachments: Some(vec![serde_json::from_value::<Attachment>(
            json!({ "filename": "a.png", "content_type": "image/png", "content": "iVBORw0KGgo=" }),
        ).unwrap()]),
        operation_key: String::new(),
    })
    .unwrap();
    let sent = value(client.send(&mut action).await.unwrap());
    let message_id = mailroom::MessageId(sent["id"].as_str().unwrap().into());

    let get = catalog::GetMessage {
        inbox_id: inbox_id.clone(),
        message_id: message_id.clone(),
    };
    let message = value(client.request(&get).await.unwrap());
    let fetch = catalog::GetAttachment {
        inbox_id: inbox_id.clone(),
        message_id,
        attachment_id: mailroom::AttachmentId(
            message["attachments"][0]["id"].as_str().unwrap().into(),
        ),
    };
    let output = client.request(&fetch).await.unwrap().into_output().unwrap();

    let image = output.media().next().unwrap();
    assert_eq!(
        (image.mime_type(), image.bytes()),
        ("image/png", &b"\x89PNG\r\n\x1a\n"[..])
    );
    assert_eq!(
        image.metadata().unwrap().parse::<Value>().unwrap()["size"],
        8
    );
    assert_eq!(output.content().len(), 1);
}
