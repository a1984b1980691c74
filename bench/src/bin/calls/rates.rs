//! Request rates, as ratios within each of several interleaved rounds.

use std::io::{Error, Result};
use std::time::Duration;

use crate::load::drive;
use crate::requests::{Era, Exchange, Job, tool_call};
use crate::server::{Server, sibling};
use crate::{chart, median};

const ROUNDS: usize = 11;
/// FastMCP is hundreds of times slower, so noise does not matter to its figure.
const FASTMCP_ROUNDS: usize = 1;

#[derive(Clone, Copy)]
struct Rate {
    per_second: f64,
    /// For each second of the server's processor time, which other processes disturb less.
    per_cpu_second: f64,
}

async fn measure(server: &Server, exchange: &Exchange) -> Result<Rate> {
    let before = server.cpu_seconds()?;
    let (answers, time) = drive(server.address, exchange, Duration::from_secs(1)).await?;
    Ok(Rate {
        per_second: answers as f64 / time.as_secs_f64(),
        per_cpu_second: answers as f64 / (server.cpu_seconds()? - before),
    })
}

/// The median of the rounds' ratios.
fn ratio(rates: &[Rate], base: &[Rate], of: fn(&Rate) -> f64) -> f64 {
    median(
        rates
            .iter()
            .zip(base)
            .map(|(rate, base)| of(rate) / of(base))
            .collect(),
    )
}

fn cell(rates: &[Rate], base: &[Rate]) -> String {
    if base.is_empty() {
        return String::new();
    }
    format!(
        "{:.2} ({:.2})",
        ratio(rates, base, |rate| rate.per_second),
        ratio(rates, base, |rate| rate.per_cpu_second)
    )
}

pub async fn against_peers(chart_path: Option<&str>) -> Result<()> {
    let toolroute = Server::start(sibling("serve_toolroute")?, &[])?;
    let by_route = Server::start(sibling("serve_authenticate")?, &[])?;
    let rmcp = Server::start(sibling("serve_rmcp")?, &[])?;
    let floor = Server::start(sibling("serve_floor")?, &[])?;
    let python =
        std::env::var_os("FASTMCP_PYTHON").ok_or(Error::other("run this through bench/run"))?;
    let fastmcp = Server::start(
        python,
        &[
            concat!(env!("CARGO_MANIFEST_DIR"), "/serve_fastmcp.py"),
            &toolroute.address.to_string(),
        ],
    )?;
    println!(
        "Requests a second, as a ratio; in brackets, the same for each second of the server's processor time.\n"
    );
    println!(
        "| Job | Revision | REST, a second | toolroute ÷ REST | rmcp ÷ REST | FastMCP ÷ REST | toolroute ÷ rmcp | with `authenticate` ÷ rmcp | toolroute ÷ floor | with `authenticate` ÷ floor | rmcp ÷ floor |\n|---|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|"
    );
    let mut bars = Vec::new();
    for job in Job::ALL {
        let (mut rest, mut by_era) = (Vec::new(), [[(); 5]; 2].map(|era| era.map(|()| Vec::new())));
        for round in 0..ROUNDS {
            rest.push(measure(&toolroute, &job.rest()).await?);
            for (era, rates) in Era::BOTH.into_iter().zip(&mut by_era) {
                // The floor has no list.
                let servers = [
                    Some(&toolroute),
                    Some(&rmcp),
                    Some(&by_route),
                    (round < FASTMCP_ROUNDS).then_some(&fastmcp),
                    (job != Job::List).then_some(&floor),
                ];
                for (server, rates) in servers.into_iter().zip(rates) {
                    let Some(server) = server else { continue };
                    crate::load::Connection::open(server.address)
                        .await?
                        .exchange(&job.mcp(era))
                        .await?;
                    rates.push(measure(server, &job.mcp(era)).await?);
                }
            }
        }
        for (era, rates) in Era::BOTH.into_iter().zip(&by_era) {
            let shares =
                [0, 1, 3].map(|server| ratio(&rates[server], &rest, |rate| rate.per_second));
            let direct = median(rest.iter().map(|rate| rate.per_second).collect());
            let cells = [
                cell(&rates[0], &rest),
                cell(&rates[1], &rest),
                format!("{:.4}", shares[2]),
                cell(&rates[0], &rates[1]),
                cell(&rates[2], &rates[1]),
                cell(&rates[0], &rates[4]),
                cell(&rates[2], &rates[4]),
                cell(&rates[1], &rates[4]),
            ];
            println!(
                "| {} | {} | {direct:.0} | {} |",
                job.title(),
                era.revision(),
                cells.join(" | ")
            );
            bars.extend((era == Era::Modern).then_some((job.title(), shares)));
        }
    }
    let alone = Server::start(sibling("serve_rest")?, &[])?;
    for job in [Job::Get, Job::Post] {
        measure(&alone, &job.rest()).await?;
    }
    for field in ["VmRSS", "RssAnon"] {
        let mebibytes =
            |server: &Server| Ok::<_, Error>(server.memory(field)? / f64::from(1 << 20));
        let (own, other, api) = (
            mebibytes(&toolroute)?,
            mebibytes(&rmcp)?,
            mebibytes(&alone)?,
        );
        println!(
            "\n{field} after the load: toolroute {own:.1} MiB, rmcp {other:.1} MiB, ratio {:.2}; the API alone {api:.1} MiB, ratio above it {:.2}",
            own / other,
            (own - api) / (other - api)
        );
    }
    chart_path.map_or(Ok(()), |path| std::fs::write(path, chart::svg(&bars)))
}

pub async fn among_many_tools() -> Result<()> {
    let (few, many) = (
        Server::start(sibling("serve_scale")?, &["20"])?,
        Server::start(sibling("serve_scale")?, &["2000"])?,
    );
    let (exchange, mut rates) = (Job::Post.mcp(Era::Modern), [Vec::new(), Vec::new()]);
    for _ in 0..ROUNDS {
        rates[0].push(measure(&few, &exchange).await?);
        rates[1].push(measure(&many, &exchange).await?);
    }
    println!(
        "A call among 2,000 tools, as a share of the rate among 20: {}",
        cell(&rates[1], &rates[0])
    );
    Ok(())
}

pub async fn of_a_search() -> Result<()> {
    let (plain, searchable) = (
        Server::start(sibling("serve_scale")?, &["2000"])?,
        Server::start(sibling("serve_scale")?, &["search"])?,
    );
    // All but three tools have each of these words but the number, so all of them are scored.
    let query = "create a thing of kind 1234 with a name, an owner and tags";
    let search = Exchange {
        marks: &["op1234", r#""isError":false"#],
        ..tool_call(
            Era::Modern,
            "search_tools",
            serde_json::json!({ "query": query }),
        )
    };
    let (call, mut rates) = (Job::Post.mcp(Era::Modern), [Vec::new(), Vec::new()]);
    for _ in 0..ROUNDS {
        rates[0].push(measure(&plain, &call).await?);
        rates[1].push(measure(&searchable, &search).await?);
    }
    println!(
        "A search among 2,000 tools, in plain calls: {}",
        cell(&rates[0], &rates[1])
    );
    Ok(())
}
