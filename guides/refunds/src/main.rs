//! Serves the API on port 3000. Its database is `refunds.db`, in the current folder.

use metrics_exporter_prometheus::PrometheusBuilder;
use refunds::{AppState, app, follow};

#[tokio::main]
async fn main() -> Result<(), axum::BoxError> {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:3000").await?;
    let url = format!("http://{}", listener.local_addr()?);
    println!("MCP is at {url}/mcp, for the bearer token `agent-demo`.");
    println!("At {url}/console, sign in as `ann` with the password `demo`.");
    let metrics = PrometheusBuilder::new().install_recorder()?;
    let state = AppState::open(".".as_ref(), url, metrics).await?;
    let serving = axum::serve(listener, app(state.clone()).await?);
    tokio::select! {
        ended = serving => Ok(ended?),
        ended = follow(&state, |merchant, notice| println!("To {merchant}: {notice}")) => ended,
    }
}
