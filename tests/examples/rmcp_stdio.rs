//! Serves a catalog's tools over stdio, with the user's token from the environment.

mod notes;

use rmcp::ServiceExt;
use toolroute::rmcp::RmcpTools;

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let tools = notes::tools().await?;
    let handler = RmcpTools::for_models(tools.clone()).bearer_from_env("NOTES_TOKEN")?;
    handler
        .serve(rmcp::transport::stdio())
        .await?
        .waiting()
        .await?;
    tools.drain().await;
    Ok(())
}
