//! Servers with the same six-field operations: two on toolroute, and one on rmcp's macros.

use std::io::Result;
use std::path::{Path, PathBuf};

const REPOSITORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

#[derive(Clone, Copy, PartialEq)]
pub enum Project {
    /// Its handlers take `Input<T>`.
    Toolroute,
    /// Its handlers take `Json<T>` of hand-written structs, which the handler check has to try.
    OwnStructs,
    Rmcp,
}

/// What varies between builds.
#[derive(Clone, Copy)]
pub struct Edit {
    pub operations: usize,
    pub check_handlers: bool,
    /// Whether the last operation has a seventh field.
    pub extra_field: bool,
    /// Text in the first handler's body.
    pub greeting: &'static str,
}

/// Leaves an equal file alone, as an editor would.
fn write(path: &Path, text: &str) -> Result<()> {
    if std::fs::read_to_string(path).is_ok_and(|old| old == text) {
        Ok(())
    } else {
        std::fs::write(path, text)
    }
}

impl Project {
    pub fn name(self) -> &'static str {
        match self {
            Self::Toolroute => "on-toolroute",
            Self::OwnStructs => "on-own-structs",
            Self::Rmcp => "on-rmcp",
        }
    }

    pub fn folder(self) -> PathBuf {
        Path::new(REPOSITORY)
            .join("bench/target/projects")
            .join(self.name())
    }

    pub fn write(self, edit: Edit) -> Result<()> {
        let folder = self.folder();
        std::fs::create_dir_all(folder.join("src"))?;
        let toolroute = format!(
            "toolroute = {{ path = '{REPOSITORY}/runtime' }}\n[build-dependencies]\ntoolroute-codegen = {{ path = '{REPOSITORY}/codegen' }}"
        );
        let dependencies = match self {
            Self::Toolroute => toolroute,
            Self::OwnStructs => format!("serde = {{ version = '1', features = ['derive'] }}\n{toolroute}"),
            Self::Rmcp => "rmcp = { version = '3.16', features = ['transport-streamable-http-server'] }\nschemars = '1'\nserde = { version = '1', features = ['derive'] }".to_owned(),
        };
        let common =
            "axum = '0.8.9'\ntokio = { version = '1', features = ['macros', 'rt-multi-thread'] }";
        write(
            &folder.join("Cargo.toml"),
            &format!(
                "[package]\nname = '{}'\nedition = '2024'\n[workspace]\n[dependencies]\n{common}\n{dependencies}\n",
                self.name()
            ),
        )?;
        if self == Self::Rmcp {
            return write(&folder.join("src/main.rs"), &rmcp_source(edit));
        }
        let extra = if edit.extra_field {
            "      extra: string\n"
        } else {
            ""
        };
        write(
            &folder.join("catalog.yaml"),
            &format!(
                "version: 1\nname: api\ncheck_handlers: {}\noperations:\n{}{extra}",
                edit.check_handlers,
                shapes::operations(edit.operations)
            ),
        )?;
        write(
            &folder.join("build.rs"),
            r#"fn main() { toolroute_codegen::build("catalog.yaml"); }"#,
        )?;
        write(&folder.join("src/main.rs"), &toolroute_source(self, edit))
    }
}

fn body(index: usize, edit: Edit) -> String {
    format!(
        r#"{{ input.name + "{}" }}"#,
        if index == 0 { edit.greeting } else { "" }
    )
}

const SERVE: &str = r#"axum::serve(tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap(), app).await.unwrap();"#;

/// The struct that a user would write for an operation's arguments.
fn request_struct(index: usize, edit: Edit, derives: &str) -> String {
    let extra = if edit.extra_field && index + 1 == edit.operations {
        "extra: String,"
    } else {
        ""
    };
    format!(
        "#[derive({derives})]\nstruct Op{index} {{ name: String, owner: String, quantity: i64, tags: Vec<String>, active: bool, note: Option<String>, {extra} }}\n"
    )
}

/// With any argument, the server prints how many seconds `tools` took, and ends.
fn toolroute_source(project: Project, edit: Edit) -> String {
    let handler = |index: usize| {
        let (declaration, parameter) = match project {
            Project::OwnStructs => (
                request_struct(index, edit, "serde::Deserialize"),
                format!("axum::Json(input): axum::Json<Op{index}>"),
            ),
            _ => (
                String::new(),
                format!("toolroute::Input(input): toolroute::Input<catalog::Op{index}>"),
            ),
        };
        format!(
            "{declaration}#[toolroute::handler(op{index})]\nasync fn op{index}({parameter}) -> String {}\n",
            body(index, edit)
        )
    };
    format!(
        r#"#![allow(dead_code)]
toolroute::catalog!(pub mod catalog = "api", state = ());
impl axum::extract::FromRequestParts<()> for catalog::Scope {{
    type Rejection = ();
    async fn from_request_parts(_: &mut axum::http::request::Parts, _: &()) -> Result<Self, ()> {{ Ok(Self::Any) }}
}}
{}
#[tokio::main]
async fn main() {{
    let api = catalog::router();
    let started = std::time::Instant::now();
    let tools = catalog::tools(api.clone(), ()).await.unwrap();
    if std::env::args().len() > 1 {{ return print!("{{}}", started.elapsed().as_secs_f64()); }}
    let app = api.route_service("/mcp", toolroute::Mcp::new(tools));
    {SERVE}
}}
"#,
        (0..edit.operations).map(handler).collect::<String>()
    )
}

fn rmcp_source(edit: Edit) -> String {
    let request =
        |index: usize| request_struct(index, edit, "serde::Deserialize, schemars::JsonSchema");
    let tool = |index: usize| {
        format!(
            "#[tool(description = \"Create a thing of kind {index}.\")]\nasync fn op{index}(&self, Parameters(input): Parameters<Op{index}>) -> String {}\n",
            body(index, edit)
        )
    };
    format!(
        r#"#![allow(dead_code)]
use rmcp::handler::server::wrapper::Parameters;
use rmcp::transport::streamable_http_server::{{StreamableHttpService, session::never::NeverSessionManager}};
use rmcp::{{ServerHandler, tool, tool_handler, tool_router}};
{}
struct Server;
#[tool_router]
impl Server {{
{}}}
#[tool_handler]
impl ServerHandler for Server {{}}
#[tokio::main]
async fn main() {{
    let mcp = StreamableHttpService::new(|| Ok(Server), std::sync::Arc::new(NeverSessionManager::default()), Default::default());
    let app = axum::Router::new().route_service("/mcp", mcp);
    {SERVE}
}}
"#,
        (0..edit.operations).map(request).collect::<String>(),
        (0..edit.operations).map(tool).collect::<String>()
    )
}
