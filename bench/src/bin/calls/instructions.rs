//! Instructions for each request, under callgrind: the steady measure while tuning.

use std::io::{Error, Result};

use crate::load::Connection;
use crate::requests::{Era, Exchange, Job};
use crate::server::{Server, sibling};

const REQUESTS: u64 = 2000;

/// The whole process's count. Its profile stays beside the binaries, for `callgrind_annotate`.
async fn total(program: &str, name: &str, exchange: &Exchange, requests: u64) -> Result<u64> {
    let profile = sibling(&format!("callgrind.{name}"))?;
    let arguments = [
        "--quiet",
        "--tool=callgrind",
        &format!("--callgrind-out-file={}", profile.display()),
        &sibling(program)?.display().to_string(),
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
    println!(
        "| Request | Authentication | REST | 2025-11-25 adds | 2026-07-28 adds |\n|---|---|--:|--:|--:|"
    );
    for (program, way) in [
        ("serve_toolroute", "`Scope`"),
        ("serve_authenticate", "`authenticate`"),
        ("serve_floor", "the floor"),
    ] {
        let idle = total(program, "idle", &Job::Get.rest(), 1).await?;
        for (name, job) in [("get", Job::Get), ("post", Job::Post)] {
            let each = async |kind: &str, exchange: Exchange| {
                let profile = format!("{program}.{name}-{kind}");
                Ok::<_, Error>(
                    (total(program, &profile, &exchange, REQUESTS + 1).await? - idle) / REQUESTS,
                )
            };
            let rest = each("rest", job.rest()).await?;
            let legacy = each("legacy", job.mcp(Era::Legacy)).await? - rest;
            let modern = each("modern", job.mcp(Era::Modern)).await? - rest;
            println!("| {} | {way} | {rest} | {legacy} | {modern} |", job.title());
        }
    }
    Ok(())
}
