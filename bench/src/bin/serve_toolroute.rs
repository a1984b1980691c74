//! The API with toolroute's endpoint, and 100 tools.

include!(concat!(env!("OUT_DIR"), "/tools100.rs"));

#[tokio::main(flavor = "current_thread")]
async fn main() -> std::io::Result<()> {
    toolroute_bench::serve(app().await?).await
}
