//! The API with toolroute's endpoint and 100 tools, with `authenticate` in place of a `Scope` extractor.

include!(concat!(env!("OUT_DIR"), "/unscoped.rs"));

#[tokio::main(flavor = "current_thread")]
async fn main() -> std::io::Result<()> {
    toolroute_bench::serve(app().await?).await
}
