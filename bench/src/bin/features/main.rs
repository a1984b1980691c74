//! Times each kind of call and each command, on an input and on one ten times as large. Run it through `bench/run`.

mod calls;
mod commands;

use std::error::Error;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn print_row(title: &str, [small, large]: [f64; 2]) {
    println!(
        "| {title} | {small:.3} | {large:.3} | {:.1} |",
        large / small
    );
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let command = std::env::args().nth(1).ok_or("usage: features TOOLROUTE")?;
    println!("| Milliseconds | Small | Ten times as large | Ratio |\n|---|--:|--:|--:|");
    calls::measure().await?;
    commands::measure(&command)
}
