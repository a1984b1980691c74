//! How time and memory grow with a large answer, and with large arguments.

use std::io::Result;
use std::time::Instant;

use serde_json::json;

use crate::load::Connection;
use crate::median;
use crate::requests::{Era, Exchange, new_item, rest, tool_call};
use crate::server::{Server, sibling};

const MEGABYTE: usize = 1_000_000;

fn answer(bytes: usize) -> Exchange {
    tool_call(Era::Modern, "get_report", json!({ "bytes": bytes }))
}

fn rest_answer(bytes: usize) -> Exchange {
    rest(&format!("GET /reports/{bytes}"), "")
}

fn arguments(bytes: usize) -> Exchange {
    const LINE: &str = "A line of a long note, with \"quotes\" in it.\n";
    tool_call(
        Era::Modern,
        "create_item",
        new_item(&LINE.repeat(bytes / (LINE.len() + 3))),
    )
}

async fn seconds(connection: &mut Connection, exchange: &Exchange) -> Result<f64> {
    // The first answer is searched for its marks, which is not the server's time.
    connection.exchange(exchange).await?;
    let started = Instant::now();
    for _ in 0..20 {
        connection.exchange(exchange).await?;
    }
    Ok(started.elapsed().as_secs_f64())
}

/// The time of a call whose 1 MB answer is shaped, against the same call without `output`.
async fn shaping() -> Result<()> {
    let server = Server::start(sibling("serve_toolroute")?, &[])?;
    let mut connection = Connection::open(server.address).await?;
    let shaped = tool_call(
        Era::Modern,
        "get_shaped_report",
        json!({ "bytes": MEGABYTE }),
    );
    let (whole, mut ratios) = (answer(MEGABYTE), Vec::new());
    for _ in 0..11 {
        ratios.push(
            seconds(&mut connection, &shaped).await? / seconds(&mut connection, &whole).await?,
        );
    }
    println!(
        "Shaping a 1 MB answer: {:.1} times the time of passing it whole",
        median(ratios)
    );
    Ok(())
}

pub async fn large_messages() -> Result<()> {
    shaping().await?;
    for (title, exchange) in [
        ("answer", answer as fn(usize) -> Exchange),
        ("answer over REST", rest_answer),
        ("arguments", arguments),
    ] {
        let server = Server::start(sibling("serve_toolroute")?, &[])?;
        let mut connection = Connection::open(server.address).await?;
        connection.exchange(&exchange(1000)).await?;
        server.reset_peak()?;
        let before = server.memory("VmRSS")?;
        connection.exchange(&exchange(MEGABYTE)).await?;
        let peak = (server.memory("VmHWM")? - before) / MEGABYTE as f64;
        let (small, large, mut ratios) = (exchange(MEGABYTE / 10), exchange(MEGABYTE), Vec::new());
        for _ in 0..11 {
            ratios.push(
                seconds(&mut connection, &large).await? / seconds(&mut connection, &small).await?,
            );
        }
        println!(
            "1 MB of {title}: {:.1} times the time of 100 KB; peak memory {peak:.1} times the size",
            median(ratios)
        );
    }
    Ok(())
}
