//! The API with toolroute's endpoint, and 20 or 2,000 tools as its argument says. With `search`, the 2,000 are searchable.

mod few {
    include!(concat!(env!("OUT_DIR"), "/tools20.rs"));
}

mod many {
    include!(concat!(env!("OUT_DIR"), "/tools2000.rs"));
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> std::io::Result<()> {
    let app = match std::env::args().nth(1).as_deref() {
        Some("2000") => many::app().await,
        Some("search") => {
            many::app_with(|tools| toolroute::Mcp::for_models(tools.searchable())).await
        }
        _ => few::app().await,
    };
    toolroute_bench::serve(app?).await
}
