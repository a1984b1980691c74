//! A seeded mailroom with its database and its mail server.

use std::time::Duration;

use mailroom::{AppState, Seed};
use serde_json::{Value, json};
use sqlx::AssertSqlSafe;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use toolroute_ledger::audit::{Audit, OperationRecord};

pub use super::database::Database;
use super::mail_server::MailServer;
use crate::support::{Server, command};

pub const OUTSIDE: &str = "customer@example.com";

pub struct Office {
    pub mail: MailServer,
    pub seed: Seed,
    pub workspace_id: String,
    pub state: AppState,
    pub database: Database,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub is_replayed: bool,
    pub json: Value,
}

impl Reply {
    pub fn refusal(&self) -> (u16, &str) {
        (self.status, self.json["code"].as_str().unwrap_or_default())
    }
}

/// Waits for a condition, for as long as a loaded machine may need.
pub async fn eventually<T>(mut look: impl AsyncFnMut() -> Option<T>) -> T {
    let waiting = async {
        loop {
            match look().await {
                Some(found) => return found,
                None => tokio::time::sleep(Duration::from_millis(20)).await,
            }
        }
    };
    tokio::time::timeout(Duration::from_secs(120), waiting)
        .await
        .expect("the wait ended")
}

/// Sends a request, whose answer the caller may read or lose.
pub async fn start_request(
    url: &str,
    route: &str,
    headers: &[(&str, &str)],
    body: &Value,
) -> Option<TcpStream> {
    let body = body.to_string();
    let headers: String = headers
        .iter()
        .map(|(name, value)| format!("{name}: {value}\r\n"))
        .collect();
    let length = body.len();
    let request = format!(
        "{route} HTTP/1.0\r\n{headers}Content-Type: application/json\r\nContent-Length: {length}\r\n\r\n{body}"
    );
    let mut stream = TcpStream::connect(url.trim_start_matches("http://"))
        .await
        .ok()?;
    stream.write_all(request.as_bytes()).await.ok()?;
    Some(stream)
}

/// `None` if the server died first.
pub async fn read_reply(stream: Option<TcpStream>) -> Option<Reply> {
    let mut text = String::new();
    stream?.read_to_string(&mut text).await.ok()?;
    let (head, body) = text.split_once("\r\n\r\n")?;
    Some(Reply {
        status: head.split(' ').nth(1)?.parse().ok()?,
        is_replayed: head.contains("idempotent-replayed: true"),
        json: body.parse().ok()?,
    })
}

/// Its subject is its key.
pub fn letter(key: &str, to: &[&str]) -> Value {
    json!({ "to": to, "subject": key, "text": "Your refund is on its way." })
}

impl Office {
    pub async fn open(database: Database) -> Self {
        let state = AppState::open(&database.url).await.unwrap();
        let seed = mailroom::seed(&state).await.unwrap();
        let workspace_id = sqlx::query_scalar("SELECT id FROM workspaces")
            .fetch_one(state.database())
            .await
            .unwrap();
        let mail = MailServer::start(database.folder.path(), !database.is_sqlite()).await;
        Self {
            mail,
            seed,
            workspace_id,
            state,
            database,
        }
    }

    pub fn serve(&self) -> Server {
        self.serve_with(&[])
    }

    pub fn serve_with(&self, variables: &[(&str, &str)]) -> Server {
        let mut command = command(&self.database.url);
        command
            .env("SMTP_URL", &self.mail.url)
            .env("RUST_LOG", "error")
            .envs(variables.iter().copied());
        Server::start(command)
    }

    /// What `mailroom operations …` prints.
    pub fn operator(&self, arguments: &[&str]) -> Value {
        let output = command(&self.database.url)
            .arg("operations")
            .args(arguments)
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        serde_json::from_slice(&output.stdout).unwrap()
    }

    pub async fn start_send(
        &self,
        url: &str,
        key: &str,
        headers: &[(&str, &str)],
        letter: &Value,
    ) -> Option<TcpStream> {
        let bearer = format!("Bearer {}", self.seed.workspace_key);
        let headers = [
            &[("Authorization", bearer.as_str()), ("Idempotency-Key", key)],
            headers,
        ]
        .concat();
        start_request(
            url,
            &format!("POST /v1/inboxes/{}/messages", self.seed.inbox_id),
            &headers,
            letter,
        )
        .await
    }

    pub async fn try_send(&self, url: &str, key: &str, letter: &Value) -> Option<Reply> {
        read_reply(self.start_send(url, key, &[], letter).await).await
    }

    /// To an outside address, and to the sender's own inbox.
    pub async fn send(&self, server: &Server, key: &str) -> Reply {
        self.try_send(
            &server.url,
            key,
            &letter(key, &[OUTSIDE, &self.seed.inbox_address]),
        )
        .await
        .unwrap()
    }

    pub async fn post(&self, server: &Server, token: &str, path: &str, body: Value) -> Value {
        let headers = [("Authorization", &*format!("Bearer {token}"))];
        read_reply(start_request(&server.url, &format!("POST {path}"), &headers, &body).await)
            .await
            .unwrap()
            .json
    }

    /// What the result states, and its JSON.
    pub async fn call(
        &self,
        server: &Server,
        token: &str,
        tool: &str,
        arguments: Value,
    ) -> (Value, Value) {
        let params = json!({ "name": tool, "arguments": arguments });
        let call = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params });
        let result = &self.post(server, token, "/mcp", call).await["result"];
        (
            result["_meta"]["toolroute/result"].clone(),
            result["content"][0]["text"]
                .as_str()
                .unwrap()
                .parse()
                .unwrap(),
        )
    }

    pub fn audit(&self) -> Audit {
        self.state.ledger().audit(&self.workspace_id)
    }

    pub async fn story(&self, key: &str) -> OperationRecord {
        self.audit()
            .operation_by_key("workspace", key)
            .await
            .unwrap()
            .unwrap()
    }

    pub async fn number(&self, sql: &str) -> i64 {
        sqlx::query_scalar(AssertSqlSafe(sql))
            .fetch_one(self.state.database())
            .await
            .unwrap()
    }

    /// Messages at the mail server, stored as sent, stored as received, and charged to the quota.
    pub async fn effects(&self) -> [i64; 4] {
        [
            self.mail.received().await.len() as i64,
            self.number("SELECT count(*) FROM messages WHERE is_sent = 1")
                .await,
            self.number("SELECT count(*) FROM messages WHERE is_received = 1")
                .await,
            self.number("SELECT sent FROM workspaces").await,
        ]
    }
}
