//! The API with no MCP endpoint, whose memory is the floor under the other servers'.

use toolroute_bench::{Keys, api, serve};

#[tokio::main(flavor = "current_thread")]
async fn main() -> std::io::Result<()> {
    serve(api(&Keys::default(), 100)).await
}
