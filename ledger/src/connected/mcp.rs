//! Any MCP server as a provider.

use std::fmt;
use std::time::Duration;

use serde_json::value::RawValue;
use serde_json::{Value, json};
use toolroute::Outcome;
use toolroute::client::{self, Builder, Client, Tool};
use toolroute::report::{Report, Stage, Verdict};

use super::{AppTool, Connection, Execution, Provider, ProviderFuture, Unavailable};
use crate::record::json;

/// An upstream MCP server, called with each connection's credential as the bearer token.
///
/// MCP has no versions of tools. A tool's `_meta.version` is taken as one, and
/// `_meta.deprecated: true` or a description that starts with `Deprecated.` as deprecation.
pub struct McpProvider(Box<dyn Fn() -> Builder + Send + Sync>);

impl McpProvider {
    /// The server at `url`, with 20 seconds for each request.
    ///
    /// # Errors
    ///
    /// If the URL cannot be used.
    pub fn new(url: impl Into<String>) -> Result<Self, client::Error> {
        let url = url.into();
        Self::with_client(move || Client::builder(&url).timeout(Duration::from_secs(20)))
    }

    /// The server that `builder` sets up a client for, as with other limits or certificates.
    ///
    /// # Errors
    ///
    /// If those settings cannot be used.
    pub fn with_client(
        builder: impl Fn() -> Builder + Send + Sync + 'static,
    ) -> Result<Self, client::Error> {
        builder().build()?;
        Ok(Self(Box::new(builder)))
    }

    /// Makes a new client each time, so that no session or list passes between accounts.
    fn client(&self, connection: &Connection) -> Result<Client, Unavailable> {
        // A tool that claims to read may write, and must not be retried.
        let builder = (self.0)().trust_hints(false);
        let builder = (connection.credential().into_iter()).fold(builder, Builder::bearer);
        (builder.build()).map_err(|error| Unavailable::new(format!("Its client says: {error}.")))
    }
}

impl Provider for McpProvider {
    fn tools<'a>(&'a self, connection: &'a Connection) -> ProviderFuture<'a, Vec<AppTool>> {
        Box::pin(async move {
            let client = self.client(connection)?;
            let tools = client.tools().await;
            close(client);
            let tools = tools.map_err(|report| unavailable(&report))?;
            Ok(tools.iter().filter_map(app_tool).collect())
        })
    }

    fn execute<'a>(
        &'a self,
        connection: &'a Connection,
        tool: &'a AppTool,
        arguments: &'a Value,
        _: &'a str,
    ) -> ProviderFuture<'a, Execution> {
        Box::pin(async move {
            let client = self.client(connection)?;
            let report = client.call(&tool.slug, arguments).await;
            close(client);
            let report = report.map_err(|error| Unavailable::new(error.to_string()))?;
            // Once the server has accepted the request, its word that nothing ran is no proof.
            let was_accepted = !matches!(report.stage(), Stage::Connection | Stage::Http);
            if report.outcome() == Outcome::Rejected && !was_accepted {
                return Err(unavailable(&report));
            }
            let log_id = report.request_id().into_iter();
            Ok(log_id.fold(execution(&report), Execution::log_id))
        })
    }
}

/// Ends the session in the background, so that no answer waits for that.
fn close(client: Client) {
    tokio::spawn(async move { client.close().await });
}

fn unavailable(report: &Report) -> Unavailable {
    Unavailable::new(match (report.fault(), report.http_status()) {
        (Some(fault), _) => fault.to_string(),
        (None, Some(status)) if !status.is_success() => format!("It answered HTTP {status}."),
        (None, _) => report.to_string(),
    })
}

/// `None` for a schema that nests too deeply to be read.
fn app_tool(tool: &Tool) -> Option<AppTool> {
    let definition = json::parse(tool.definition().as_str())?;
    let (meta, description) = (&definition["_meta"], tool.description());
    Some(AppTool {
        description: description.map(str::to_owned),
        version: match &meta["version"] {
            Value::String(version) => Some(version.clone()),
            Value::Number(version) => Some(version.to_string()),
            _ => None,
        },
        deprecated: meta["deprecated"] == true
            || description.is_some_and(|text| text.starts_with("Deprecated.")),
        ..AppTool::new(tool.name(), json::parse(tool.input_schema().as_str())?)
    })
}

fn execution(report: &Report) -> Execution {
    let Verdict::Completed(output) = report.verdict() else {
        let mut data = json!({ "summary": report.to_string() });
        let whole = serde_json::to_string(report).unwrap_or_default();
        if let Some(Value::Object(whole)) = json::parse(&whole) {
            let said = whole.into_iter();
            for (name, value) in
                said.filter(|(name, _)| name == "content" || name == "protocolError")
            {
                data[name] = value;
            }
        }
        return Execution::unsuccessful(data);
    };
    let is_one_value = output.structured().is_some() || output.content().len() == 1;
    let text = match output.json::<Box<RawValue>>() {
        Ok(json) if is_one_value && output.media().next().is_none() => Ok(json.get().to_owned()),
        _ => serde_json::to_string(output.content()),
    };
    let data = text.ok().and_then(|text| json::parse(&text));
    Execution::successful(data.unwrap_or_else(|| json!([{ "type": "unsupported" }])))
}

impl fmt::Debug for McpProvider {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (formatter.debug_struct("McpProvider")).finish_non_exhaustive()
    }
}
