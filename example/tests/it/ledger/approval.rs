//! Keys whose calls wait for the owner, with real server processes.

use std::collections::BTreeMap;
use std::process::Command;
use std::time::Duration;

use futures_util::future::join_all;
use serde_json::{Value, json};
use toolroute::agent::ActionState;
use toolroute::client::Client;
use toolroute_ledger::approvals::{Actions, Decision};

use super::office::{
    Database, OUTSIDE, Office, Reply, eventually, letter, read_reply, start_request,
};

impl Office {
    fn actions(&self) -> Actions {
        self.state.ledger().actions(&self.workspace_id)
    }

    async fn grant(&self, id: &str) {
        let decision = Decision::new("Demo owner", "test").valid_for(Duration::from_secs(3600));
        self.actions().grant(id, &decision).await.unwrap();
    }

    /// Each call has a new operation key. `None` if the server died first.
    async fn send_as(&self, token: &str, url: &str, letter: &Value) -> Option<Reply> {
        self.send_under(&fastrand::u64(..).to_string(), token, url, letter)
            .await
    }

    async fn send_under(&self, key: &str, token: &str, url: &str, letter: &Value) -> Option<Reply> {
        let bearer = format!("Bearer {token}");
        let headers = [("Authorization", &*bearer), ("Idempotency-Key", key)];
        let route = format!("POST /v1/inboxes/{}/messages", self.seed.inbox_id);
        read_reply(start_request(url, &route, &headers, letter).await).await
    }

    /// The arguments of `send_message`.
    fn letter_to_self(&self) -> Value {
        let mut arguments = letter("Needs the owner", &[&self.seed.inbox_address]);
        arguments["inbox_id"] = self.seed.inbox_id.as_str().into();
        arguments["operation_key"] = "k".into();
        arguments
    }

    async fn sent(&self) -> i64 {
        self.number("SELECT count(*) FROM messages").await
    }
}

#[tokio::test]
async fn a_new_key_waits_for_the_owner_unless_they_say_otherwise() {
    let office = Office::open(Database::sqlite().await).await;
    let server = office.serve_with(&[("MAILROOM_PUBLIC_URL", "https://mail.example/")]);
    let (seed, mail) = (&office.seed, letter("Hello", &[&office.seed.inbox_address]));
    for (settings, status) in [
        (json!({ "scope": "workspace" }), 403),
        (
            json!({ "scope": "workspace", "enforce_approval": false }),
            202,
        ),
    ] {
        let issued = (office.post(&server, &seed.owner_token, "/v1/api-keys", settings)).await;
        let reply = office.send_as(issued["key"].as_str().unwrap(), &server.url, &mail);
        assert_eq!(reply.await.unwrap().status, status);
    }
    let delete = || {
        office.call(
            &server,
            &seed.agent_key,
            "delete_inbox",
            json!({ "inbox_id": seed.inbox_id }),
        )
    };

    let (_, waiting) = delete().await;

    let id = waiting["action_id"].as_str().unwrap();
    assert_eq!(
        waiting["approval_url"],
        format!("https://mail.example/console/actions/{id}")
    );
    assert_eq!(
        (
            office.sent().await,
            office.number("SELECT count(*) FROM inboxes").await
        ),
        (1, 1)
    );
    office.grant(id).await;
    assert_eq!(delete().await.0["outcome"], "completed");
    assert_eq!(office.number("SELECT count(*) FROM inboxes").await, 0);
}

#[tokio::test]
async fn our_client_shows_the_address_once_and_waits() {
    let office = Office::open(Database::sqlite().await).await;
    let server = office.serve();
    let client = Client::builder(format!("{}/mcp", server.url)).bearer(&office.seed.agent_key);
    let (client, mut shown) = (client.build().unwrap(), Vec::new());
    let mut action = (client.action("send_message", office.letter_to_self()).await).unwrap();
    let grant = async {
        let pending = async || office.actions().pending(None).await.unwrap().actions.pop();
        let action = eventually(pending).await;
        office.grant(action.id()).await;
        format!("{}/console/actions/{}", server.url, action.id())
    };

    let wait = Duration::from_secs(120);
    let sending = client.send_and_wait(&mut action, wait, |url| shown.push(url.to_owned()));
    let (report, url) = tokio::join!(sending, grant);

    assert_eq!(report.unwrap().outcome(), toolroute::Outcome::Completed);
    assert_eq!((shown, office.sent().await), (vec![url], 1));
}

/// Runs a script of `tests/interop/clients`, which says how the address reached it.
async fn approve_in_chromium(interpreter_variable: &str, script: &str, major: &str, how: &str) {
    let office = Office::open(Database::sqlite().await).await;
    let server = office.serve();
    let mut seed = json!(office.seed);
    (seed["url"], seed["letter"]) = (
        format!("{}/mcp", server.url).into(),
        office.letter_to_self(),
    );
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/interop/clients");

    let output =
        Command::new(std::env::var(interpreter_variable).expect("run scripts/test-outside.sh"))
            .args([&format!("{folder}/{script}"), major])
            .env("MAILROOM", seed.to_string())
            .output()
            .unwrap();

    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let seen: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(seen, json!({ "asked": [how], "outcome": "completed" }));
    let story = office.story("k").await;
    assert_eq!(
        (&*story.summary.channel, story.approver.as_deref()),
        ("mcp", Some("Demo owner"))
    );
    assert_eq!((office.sent().await, story.attempts.len()), (1, 1));
}

#[tokio::test]
#[ignore = "needs the Python SDK and Chromium"]
async fn python_2_completes_through_url_elicitation() {
    approve_in_chromium("TOOLROUTE_PYTHON_MCP2", "test_approval.py", "2", "url").await;
}

#[tokio::test]
#[ignore = "needs the TypeScript SDK and Chromium"]
async fn typescript_2_completes_through_url_elicitation() {
    approve_in_chromium("TOOLROUTE_NODE", "approval.test.js", "2", "url").await;
}

#[tokio::test]
#[ignore = "needs the TypeScript SDK and Chromium"]
async fn typescript_1_completes_through_the_text() {
    approve_in_chromium("TOOLROUTE_NODE", "approval.test.js", "1", "text").await;
}

on_each_database! {
    async fn no_kill_after_a_grant_repeats_its_effect_or_loses_it(database: Database) {
        let wanted = if std::env::var_os("TOOLROUTE_SOAK").is_some() { 200 } else { 4 };
        let office = Office::open(database).await;
        let serve = || office.serve_with(&[("MAILROOM_LEASE_MS", "300")]);
        let send = async |url: &str, mail: &Value| office.send_as(&office.seed.agent_key, url, mail).await;
        // The call that is killed has a key of its own, and the first key must still lead to it.
        let send_first = async |url: &str, mail: &Value| office.send_under(mail["subject"].as_str().unwrap(), &office.seed.agent_key, url, mail).await;
        let (mut random, mut server, mut granted) = (fastrand::Rng::with_seed(17), serve(), Vec::new());
        let (mut kills, mut window) = (0, Duration::from_millis(100));

        while kills < wanted {
            let (first, url) = (granted.len(), server.url.clone());
            for to in [OUTSIDE, &office.seed.inbox_address] {
                let mail = letter(&format!("m{}", granted.len()), &[to]);
                let id = send_first(&url, &mail).await.unwrap().json["action_id"].as_str().unwrap().to_owned();
                office.grant(&id).await;
                granted.push((id, mail));
            }
            let delay = window.mul_f64(random.f64());
            let kill = async {
                tokio::time::sleep(delay).await;
                drop(server);
            };
            let sends = join_all(granted[first..].iter().map(|(_, mail)| send(&url, mail)));
            let (replies, ()) = tokio::join!(sends, kill);
            // Only a kill that comes before a result counts. The window follows what a send takes now.
            let came_in_time = replies.iter().any(Option::is_none);
            kills += usize::from(came_in_time);
            window = window.mul_f64(if came_in_time { 1.03 } else { 0.8 });
            server = serve();
            for (_, mail) in &granted[first..] {
                let is_final = |reply: &Reply| reply.status == 202 || reply.refusal().1 != "operation_in_progress";
                let reply = eventually(async || send_first(&server.url, mail).await.filter(is_final)).await;
                assert!(reply.status == 202 || reply.refusal().1 == "operation_uncertain", "{}", reply.json);
            }
        }

        let received = office.mail.received().await;
        let mut endings = BTreeMap::<String, usize>::new();
        for (id, mail) in &granted {
            let (subject, is_outside) = (mail["subject"].as_str().unwrap(), mail["to"][0] == OUTSIDE);
            let arrived = received.iter().filter(|message| message.subject == subject).count();
            let stored = office.number(&format!("SELECT count(*) FROM messages WHERE subject = '{subject}'")).await;
            let settled = async || Some(office.actions().get(id).await.unwrap()?.state()).filter(|state| *state != ActionState::Running);
            let (state, story) = (eventually(settled).await, office.actions().operation_of(id).await.unwrap().unwrap());
            match state {
                ActionState::Completed => assert_eq!((stored, arrived), (1, usize::from(is_outside)), "{story:?}"),
                _ => assert!(state == ActionState::Uncertain && is_outside && stored == 1 && arrived <= 1, "{story:?}"),
            }
            assert_eq!(story.approver.as_deref(), Some("Demo owner"));
            let found = story.reconciliations.last().map(|tried| tried.conclusion);
            *endings.entry(format!("{state:?}, found {found:?}")).or_default() += 1;
        }
        println!("{kills} kills, {} grants: {endings:#?}", granted.len());
        assert_eq!(office.number("SELECT count(*) FROM toolroute_actions").await, granted.len() as i64);
        assert_eq!(office.number("SELECT sent FROM workspaces").await, granted.len() as i64);
    }
}
