//! A mailroom in the test's process, and one as a process of its own.

use std::io::{BufRead, BufReader};
use std::process::{Child, ChildStdout, Command, Stdio};

use axum::Router;
use axum::body::Body;
use axum::http::{Request, StatusCode};
use mailroom::AppState;
use serde_json::{Map, Value, json};
use sqlx::{AssertSqlSafe, Column, Row};
use tempfile::TempDir;
use toolroute::Tools;
use toolroute::report::{self, Report, Sent};
use toolroute::testing::Fixture;
use tower::ServiceExt;

pub const PNG: &str = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==";

pub struct Mailroom {
    pub state: AppState,
    pub app: Router,
    pub tools: Tools,
    providers: Vec<String>,
    _folder: TempDir,
}

pub fn database_url(folder: &TempDir) -> String {
    format!("sqlite:{}", folder.path().join("mailroom.db").display())
}

/// A request with a bearer token, and with a JSON body unless `body` is null.
pub fn request(route: &str, token: &str, body: &Value) -> Request<Body> {
    let (method, path) = route.split_once(' ').unwrap();
    let builder = Request::builder()
        .method(method)
        .uri(path)
        .header("authorization", format!("Bearer {token}"));
    match body {
        Value::Null => builder.body(Body::empty()),
        body => builder
            .header("content-type", "application/json")
            .body(body.to_string().into()),
    }
    .unwrap()
}

impl Mailroom {
    pub async fn new() -> Self {
        Self::open(TempDir::new().unwrap()).await
    }

    /// A mailroom on the database that `dump` makes.
    pub async fn restored(dump: &'static str) -> Self {
        let folder = TempDir::new().unwrap();
        sqlx::any::install_default_drivers();
        let url = database_url(&folder) + "?mode=rwc";
        let pool = sqlx::AnyPool::connect(&url).await.unwrap();
        sqlx::raw_sql(dump).execute(&pool).await.unwrap();
        pool.close().await;
        Self::open(folder).await
    }

    async fn open(folder: TempDir) -> Self {
        let state = AppState::open(&database_url(&folder)).await.unwrap();
        Self::with_folder(state, folder).await
    }

    /// A mailroom on a database that the test keeps.
    pub async fn of(state: AppState) -> Self {
        Self::with_folder(state, TempDir::new().unwrap()).await
    }

    async fn with_folder(state: AppState, folder: TempDir) -> Self {
        let (app, tools) = mailroom::app(state.clone()).await.unwrap();
        Self {
            state,
            app,
            tools,
            providers: Vec::new(),
            _folder: folder,
        }
    }

    /// The same mailroom, with these settings of `--provider` too.
    pub async fn with_providers(mut self, providers: &[String]) -> Self {
        for provider in providers {
            self.state = self.state.with_provider(provider).unwrap();
        }
        (self.app, self.tools) = mailroom::app(self.state.clone()).await.unwrap();
        self.providers.extend_from_slice(providers);
        self
    }

    /// Another mailroom with the same data.
    pub async fn duplicate(&self) -> Self {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("mailroom.db").display().to_string();
        sqlx::query("VACUUM INTO $1")
            .bind(path)
            .execute(self.state.database())
            .await
            .unwrap();
        Self::open(folder)
            .await
            .with_providers(&self.providers)
            .await
    }

    pub async fn seed(&self) -> mailroom::Seed {
        mailroom::seed(&self.state).await.unwrap()
    }

    pub async fn execute(&self, sql: &'static str) {
        sqlx::query(sql)
            .execute(self.state.database())
            .await
            .unwrap();
    }

    pub async fn rest(&self, route: &str, token: &str, body: Value) -> (StatusCode, Value) {
        let response = self
            .app
            .clone()
            .oneshot(request(route, token, &body))
            .await
            .unwrap();
        let status = response.status();
        let bytes = axum::body::to_bytes(response.into_body(), usize::MAX)
            .await
            .unwrap();
        (status, serde_json::from_slice(&bytes).unwrap_or_default())
    }

    pub async fn call(&self, token: &str, tool: &str, arguments: Value) -> Report {
        let call = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": tool, "arguments": arguments } });
        let (status, answer) = self.rest("POST /mcp", token, call).await;
        report::decode(
            Sent::write(1),
            report::Answer::http(status, answer.to_string().as_bytes()),
        )
    }

    /// The JSON of a call that must complete.
    pub async fn json(&self, token: &str, tool: &str, arguments: Value) -> Value {
        self.call(token, tool, arguments)
            .await
            .into_output()
            .unwrap()
            .json()
            .unwrap()
    }
}

impl Fixture for Mailroom {
    fn app(&self) -> Router {
        self.app.clone()
    }

    async fn state(&self) -> Value {
        let mut state = Map::new();
        for table in [
            "workspaces",
            "projects",
            "inboxes",
            "api_keys",
            "messages",
            "attachments",
        ] {
            let query = sqlx::query(AssertSqlSafe(format!(
                "SELECT * FROM {table} ORDER BY rowid"
            )));
            let rows = query.fetch_all(self.state.database()).await.unwrap();
            let cell = |row: &sqlx::any::AnyRow, index| {
                (row.try_get::<Option<String>, _>(index).map(Value::from))
                    .or_else(|_| row.try_get::<i64, _>(index).map(Value::from))
                    .unwrap_or_else(|_| hex::encode(row.get::<Vec<u8>, _>(index)).into())
            };
            let object = |row: &sqlx::any::AnyRow| -> Value {
                row.columns()
                    .iter()
                    .map(|column| (column.name().to_owned(), cell(row, column.ordinal())))
                    .collect()
            };
            state.insert(table.to_owned(), rows.iter().map(object).collect());
        }
        state.into()
    }
}

/// The `mailroom` binary, on a database.
pub fn command(database_url: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mailroom"));
    command
        .env("DATABASE_URL", database_url)
        .env("MAILROOM_ADDR", "127.0.0.1:0")
        .env_remove("MAILROOM_PROVIDERS")
        .env_remove("SMTP_URL");
    command
}

/// What `mailroom seed` prints.
pub fn seed_by_command(database_url: &str) -> Value {
    let output = command(database_url).arg("seed").output().unwrap();
    assert!(output.status.success(), "{output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}

/// A running server, which is killed when this is dropped.
pub struct Server {
    /// `http://127.0.0.1:PORT`.
    pub url: String,
    /// What it prints after its address.
    pub output: BufReader<ChildStdout>,
    pub child: Child,
}

impl Server {
    pub fn start(mut command: Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(child.stdout.take().unwrap());
        let mut line = String::new();
        output.read_line(&mut line).unwrap();
        let url = line
            .split([' ', ','])
            .find(|word| word.starts_with("http://"))
            .expect("the server started")
            .to_owned();
        Self { url, output, child }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
