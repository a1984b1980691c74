//! Two servers with the same six-field operations: one on toolroute, one on rmcp's macros.

use std::io::Result;
use std::path::{Path, PathBuf};

const REPOSITORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

#[derive(Clone, Copy, PartialEq)]
pub enum Project {
    Toolroute,
    Rmcp,
}

/// What varies between builds.
#[derive(Clone, Copy)]
pub struct Edit {
    pub operations: usize,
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
        if self == Self::Toolroute {
            "on-toolroute"
        } else {
            "on-rmcp"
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
        let own = match self {
            Self::Toolroute => format!("toolroute = {{ path = '{REPOSITORY}/runtime' }}\n[build-dependencies]\ntoolroute-codegen = {{ path = '{REPOSITORY}/codegen' }}"),
            Self::Rmcp => "rmcp = { version = '3.16', features = ['transport-streamable-http-server'] }\nschemars = '1'\nserde = { version = '1', features = ['derive'] }".to_owned(),
        };
        let common =
            "axum = '0.8.9'\ntokio = { version = '1', features = ['macros', 'rt-multi-thread'] }";
        write(
            &folder.join("Cargo.toml"),
            &format!(
                "[package]\nname = '{}'\nedition = '2024'\n[workspace]\n[dependencies]\n{common}\n{own}\n",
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
                "version: 1\nname: api\noperations:\n{}{extra}",
                shapes::operations(edit.operations)
            ),
        )?;
        write(
            &folder.join("build.rs"),
            r#"fn main() { toolroute_codegen::build("catalog.yaml"); }"#,
        )?;
        write(&folder.join("src/main.rs"), &toolroute_source(edit))
    }
}

fn body(index: usize, edit: Edit) -> String {
    format!(
        r#"{{ input.name + "{}" }}"#,
        if index == 0 { edit.greeting } else { "" }
    )
}

const SERVE: &str = r#"axum::serve(tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap(), app).await.unwrap();"#;

fn toolroute_source(edit: Edit) -> String {
    let handler = |index: usize| {
        format!(
            "#[toolroute::handler(op{index})]\nasync fn op{index}(Input(input): Input<catalog::Op{index}>) -> String {}\n",
            body(index, edit)
        )
    };
    format!(
        r#"use toolroute::Input;
toolroute::catalog!(pub mod catalog = "api", state = ());
impl axum::extract::FromRequestParts<()> for catalog::Scope {{
    type Rejection = ();
    async fn from_request_parts(_: &mut axum::http::request::Parts, _: &()) -> Result<Self, ()> {{ Ok(Self::Any) }}
}}
{}
#[tokio::main]
async fn main() {{
    let api = catalog::router();
    let app = api.clone().route_service("/mcp", toolroute::Mcp::new(catalog::tools(api, ()).await.unwrap()));
    {SERVE}
}}
"#,
        (0..edit.operations).map(handler).collect::<String>()
    )
}

fn rmcp_source(edit: Edit) -> String {
    let request = |index: usize| {
        let extra = if edit.extra_field && index + 1 == edit.operations {
            "extra: String,"
        } else {
            ""
        };
        format!(
            "#[derive(serde::Deserialize, schemars::JsonSchema)]\nstruct Op{index} {{ name: String, owner: String, quantity: i64, tags: Vec<String>, active: bool, note: Option<String>, {extra} }}\n"
        )
    };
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
