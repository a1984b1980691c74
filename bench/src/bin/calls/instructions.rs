//! Instructions for each request, under callgrind: the steady measure while tuning.

use std::io::{Error, Result};

use crate::load::Connection;
use crate::requests::{Era, Exchange, Job};
use crate::server::{Server, sibling};

const REQUESTS: u64 = 2000;

/// The whole process's count. Its profile stays beside the binaries, for `callgrind_annotate`.
async fn total(name: &str, exchange: &Exchange, requests: u64) -> Result<u64> {
    let profile = sibling(&format!("callgrind.{name}"))?;
    let arguments = [
        "--quiet",
        "--tool=callgrind",
        &format!("--callgrind-out-file={}", profile.display()),
        &sibling("serve_toolroute")?.display().to_string(),
    ];
    let server = Server::start("valgrind", &arguments)?;
    let mut connection = Connection::open(server.address).await?;
    for _ in 0..requests {
        connection.exchange(exchange).await?;
    }
    drop(server);
    let text = std::fs::read_to_string(profile)?;
    text.lines()
        .find_map(|line| line.strip_prefix("summary: ")?.parse().ok())
        .ok_or(Error::other("callgrind wrote no summary"))
}

pub async fn count() -> Result<()> {
    let idle = total("idle", &Job::Get.rest(), 1).await?;
    for (name, job) in [("get", Job::Get), ("post", Job::Post)] {
        for (way, exchange) in [
            ("rest", job.rest()),
            ("legacy", job.mcp(Era::Legacy)),
            ("modern", job.mcp(Era::Modern)),
        ] {
            let name = format!("{name}-{way}");
            println!(
                "{name:12} {:7}",
                (total(&name, &exchange, REQUESTS + 1).await? - idle) / REQUESTS
            );
        }
    }
    Ok(())
}
