//! The API with toolroute's endpoint, and 20 or 2,000 tools as its argument says.

mod few {
    include!(concat!(env!("OUT_DIR"), "/tools20.rs"));
}

mod many {
    include!(concat!(env!("OUT_DIR"), "/tools2000.rs"));
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> std::io::Result<()> {
    let app = if std::env::args().any(|argument| argument == "2000") {
        many::app().await
    } else {
        few::app().await
    };
    toolroute_bench::serve(app?).await
}
