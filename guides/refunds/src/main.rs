//! Serves the API on port 3000. It forgets everything when it stops.

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let state = refunds::AppState {
        ledger: toolroute_ledger::Ledger::connect("sqlite::memory:").await?,
        paid: Default::default(),
    };
    let listener = tokio::net::TcpListener::bind("127.0.0.1:3000").await?;
    let url = format!("http://{}", listener.local_addr()?);
    println!("MCP is at {url}/mcp, for the bearer token `agent-demo`.");
    println!("On an approval page, sign in as `ann` with the password `demo`.");
    Ok(axum::serve(listener, refunds::app(state, url).await?).await?)
}
