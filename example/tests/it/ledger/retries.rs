//! A retry, from anywhere, sends nothing more.

use futures_util::future::join_all;
use serde_json::json;
use toolroute_ledger::State;
use toolroute_ledger::audit::Query;

use super::office::{Database, OUTSIDE, Office, eventually, letter, read_reply, start_request};
use crate::support::{Server, command};

on_each_database! {
    async fn a_lost_response_is_recovered_through_another_channel(database: Database) {
        let office = Office::open(database).await;
        let (server, seed) = (office.serve(), &office.seed);
        let mut mail = letter("refund", &[OUTSIDE]);
        let context = [("Toolroute-Task", "ticket-7"), ("Toolroute-Purpose", "Confirm the refund")];
        let unread = office.start_send(&server.url, "refund", &context, &mail).await;
        eventually(async || office.audit().list(&Query::new().state(State::Completed)).await.unwrap().operations.pop()).await;
        drop(unread);

        let rotated = office.post(&server, &seed.owner_token, "/v1/api-keys", json!({ "scope": "workspace", "enforce_approval": false })).await;
        let token = rotated["key"].as_str().unwrap();
        (mail["inbox_id"], mail["operation_key"]) = (json!(seed.inbox_id), json!("refund"));
        let (stated, sent) = office.call(&server, token, "send_message", mail).await;

        assert_eq!(stated, json!({ "outcome": "completed", "status": 202, "replayed": true }));
        assert_eq!((&sent["status"], office.effects().await), (&json!("accepted"), [1, 1, 0, 1]));
        let counts = office.audit().counts(&Query::new().task("ticket-7")).await.unwrap();
        assert_eq!((counts.operations, counts.attempts), (1, 2));

        let (_, story) = office.call(&server, token, "get_operation", json!({ "key": "refund" })).await;
        let (id, [first, second]) = (story["id"].as_str().unwrap(), [0, 1].map(|index| &story["attempts"][index]));
        assert_eq!(
            json!([story["task"], story["purpose"], story["principal"], story["state"], story["arguments"]["text"]]),
            json!(["ticket-7", "Confirm the refund", "workspace", "completed", "[private]"])
        );
        assert_eq!(json!([first["channel"], first["handling"], first["result"]["response"]]), json!(["rest", "ran", sent]));
        assert_eq!(json!([second["channel"], second["handling"], second["credential"]]), json!(["mcp", "replayed", rotated["id"]]));
        assert!(first["credential"].as_str().unwrap().starts_with("key_") && first["credential"] != second["credential"]);
        let smtp_reply = first["result"]["evidence"][1]["content"].as_str().unwrap();
        assert!(smtp_reply.ends_with(&format!("queued as {}", story["reference"].as_str().unwrap())), "{story}");
        assert_eq!(office.mail.received().await[0].message_id, format!("<{id}@mailroom.test>"));
        assert_eq!(office.number(&format!("SELECT count(*) FROM messages WHERE operation_id = '{id}'")).await, 1);

        let (stated, _) = office.call(&server, &seed.inbox_key, "get_operation", json!({ "key": "refund" })).await;
        assert_eq!(stated["code"], "not_found");
    }

    async fn two_hundred_calls_across_two_processes_send_once(database: Database) {
        let office = Office::open(database).await;
        let servers = [office.serve(), office.serve()];

        let replies = join_all((0..200).map(|index| office.send(&servers[index % 2], "once"))).await;

        assert_eq!(office.effects().await, [1, 1, 1, 1]);
        let (accepted, others): (Vec<_>, Vec<_>) = replies.iter().partition(|reply| reply.status == 202);
        assert_eq!(accepted.iter().filter(|reply| !reply.is_replayed).count(), 1);
        assert!(accepted.iter().all(|reply| reply.json == accepted[0].json));
        assert!(others.iter().all(|reply| reply.refusal() == (409, "operation_in_progress")), "{others:?}");
        let counts = office.audit().counts(&Query::new()).await.unwrap();
        assert_eq!((counts.operations, counts.completed, counts.attempts), (1, 1, 200));
    }

    async fn processes_can_start_together_on_an_empty_database(database: Database) {
        let start = || Server::start(command(&database.url));

        let servers = std::thread::scope(|scope| [(); 3].map(|()| scope.spawn(start)).map(|thread| thread.join().unwrap()));

        let office = Office::open(database).await;
        let mail = letter("k", &[&office.seed.inbox_address]);
        for server in &servers {
            assert_eq!(office.try_send(&server.url, "k", &mail).await.unwrap().status, 202);
        }
        assert_eq!(office.number("SELECT count(*) FROM messages").await, 1);
    }

    async fn a_key_repeated_without_its_permission_gets_no_stored_body(database: Database) {
        let office = Office::open(database).await;
        let server = office.serve();
        let first = office.send(&server, "k").await;
        office.database.execute(r#"UPDATE api_keys SET permissions = '["read_messages"]'"#).await.unwrap();

        let repeat = office.send(&server, "k").await;
        let (stated, _) = office.call(&server, &office.seed.workspace_key, "get_operation", json!({ "key": "k" })).await;

        assert_eq!((repeat.refusal(), repeat.is_replayed), ((403, "missing_permission"), false));
        assert!(!repeat.json.to_string().contains(first.json["id"].as_str().unwrap()));
        assert_eq!(stated["code"], "missing_permission");
    }

    async fn many_large_refused_calls_leave_a_small_history_that_can_be_read(database: Database) {
        let office = Office::open(database).await;
        let (server, seed) = (office.serve(), &office.seed);
        let reader = json!({ "scope": "workspace", "permissions": ["read_messages"] });
        let reader = office.post(&server, &seed.owner_token, "/v1/api-keys", reader).await;
        let bearer = format!("Bearer {}", reader["key"].as_str().unwrap());
        let route = format!("POST /v1/inboxes/{}/messages", seed.inbox_id);
        let (headers, mail) = ([("Authorization", bearer.as_str()), ("Idempotency-Key", "k")], letter(&"s".repeat(62_000), &[OUTSIDE]));

        for _ in 0..80 {
            assert_eq!(read_reply(start_request(&server.url, &route, &headers, &mail).await).await.unwrap().status, 403);
        }

        let (_, story) = office.call(&server, &seed.workspace_key, "get_operation", json!({ "key": "k" })).await;
        assert_eq!((story["attempts"].as_array().unwrap().len(), &story["arguments"]["to"]), (80, &json!([OUTSIDE])));
        assert!(office.database.dump(&["toolroute%"]).await.len() < 80 * 1024);
    }

    async fn a_key_repeated_after_the_quota_was_raised_runs(database: Database) {
        let office = Office::open(database).await;
        let server = office.serve();
        office.database.execute("UPDATE workspaces SET quota = 0").await.unwrap();
        assert_eq!(office.send(&server, "k").await.refusal(), (429, "quota_exceeded"));
        assert_eq!(office.effects().await, [0; 4]);

        office.database.execute("UPDATE workspaces SET quota = 1").await.unwrap();

        // The second finds the quota used up again, by itself.
        for is_replayed in [false, true] {
            let reply = office.send(&server, "k").await;
            assert_eq!((reply.status, reply.is_replayed), (202, is_replayed));
        }
        assert_eq!(office.effects().await, [1; 4]);
    }

    async fn no_secret_or_private_value_reaches_the_ledger(database: Database) {
        let office = Office::open(database).await;
        let (server, token) = (office.serve(), &office.seed.workspace_key);
        let mut mail = letter("Hello", &[OUTSIDE]);
        mail["text"] = json!("MARKED-private-text");
        mail["attachments"] = json!([{ "filename": "a.txt", "content_type": "text/plain", "content": "MARKEDbytes0" }]);
        let purpose = format!("Send MARKED-private-text with {token}");
        let headers = [("Cookie", "session=MARKED-cookie"), ("Toolroute-Purpose", &purpose)];

        let reply = read_reply(office.start_send(&server.url, "MARKED-key", &headers, &mail).await).await.unwrap();

        let tables = office.database.dump(&["toolroute%"]).await;
        assert!(reply.status == 202 && tables.contains(OUTSIDE));
        assert!(!tables.contains("MARKED") && !tables.contains(token), "{tables}");
        let export = office.operator(&["export", &office.workspace_id, reply.json["operation_id"].as_str().unwrap()]);
        assert_eq!(export["operations"][0]["attempts"][0]["credential"], "credential-1");
    }
}
