//! Time and memory for calls that are shaped to cost far more than their size.

use std::io::{Error, Result};

use crate::load::Connection;
use crate::median;
use crate::requests::{Exchange, batch_of_calls, call_as_text};
use crate::server::{Server, sibling};

const SMALL: usize = 400_000;
const LARGE: usize = 10 * SMALL;

/// The default limit on an answer.
const ANSWER_LIMIT: usize = 4 << 20;

const MOST_TIME: f64 = 12.0;
const MOST_MEMORY: f64 = 10.0;

/// A title, and the request of about a given size.
type Shape = (&'static str, fn(usize) -> Exchange);

const SHAPES: [Shape; 9] = [
    ("a long name for each item, in a query", |bytes| {
        call_as_text("deep_query", &long_name(bytes), &["makes a URL"])
    }),
    ("the same in a form", |bytes| {
        call_as_text("deep_form", &long_name(bytes), &["too large"])
    }),
    ("a multipart part for each item", |bytes| {
        call_as_text(
            "many_parts",
            &format!(r#"{{"numbers":{}}}"#, list("1", bytes)),
            &["too large"],
        )
    }),
    ("four defaults for each item, past `maxItems`", |bytes| {
        call_as_text(
            "few_lines",
            &format!(r#"{{"lines":{}}}"#, list("{}", bytes)),
            &["at most 100 items"],
        )
    }),
    ("the same with no bound", |bytes| {
        call_as_text(
            "many_lines",
            &format!(r#"{{"lines":{}}}"#, list("{}", bytes)),
            &["grows past"],
        )
    }),
    ("`uniqueItems` 30 deep", |bytes| {
        call_as_text(
            "nested_sets",
            &format!(r#"{{"nest":{}}}"#, nested(bytes)),
            &["done"],
        )
    }),
    ("a union of 20, with the tag after a deep member", |bytes| {
        let arguments = format!(r#"{{"event":{{"data":{},"kind":"k19"}}}}"#, nested(bytes));
        call_as_text("event", &arguments, &["done"])
    }),
    ("a costly pattern, past `maxLength`", |bytes| {
        call_as_text(
            "word",
            &format!(r#"{{"word":"{}"}}"#, "é".repeat(bytes / 2)),
            &["at most 100 characters"],
        )
    }),
    (
        "a batch of 32 reads, of a quarter of that size each",
        |bytes| batch_of_calls(32, "report", &format!(r#"{{"bytes":{}}}"#, bytes / 4)),
    ),
];

fn list(item: &str, bytes: usize) -> String {
    format!("[{}]", vec![item; bytes / (item.len() + 1)].join(","))
}

fn long_name(bytes: usize) -> String {
    format!(
        r#"{{"filter":{{"{}":{}}}}}"#,
        "%".repeat(490),
        list("1", bytes)
    )
}

/// Distinct numbers of seven digits, 30 arrays deep.
fn nested(bytes: usize) -> String {
    let numbers: Vec<_> = (0..bytes / 8)
        .map(|index| (1_000_000 + index).to_string())
        .collect();
    format!("{}{}{}", "[".repeat(30), numbers.join(","), "]".repeat(30))
}

/// A server that is killed past 2 GiB of address space or a minute of processor time.
fn capped_server() -> Result<Server> {
    let program = sibling("serve_costly")?.display().to_string();
    Server::start("prlimit", &["--as=2147483648", "--cpu=60", &program])
}

/// How far one request raises a new server's peak memory, in bytes.
async fn peak(shape: fn(usize) -> Exchange, exchange: &Exchange) -> Result<f64> {
    let server = capped_server()?;
    let mut connection = Connection::open(server.address).await?;
    // The first call reads the catalog and starts a thread.
    connection.send_only(&shape(20_000)).await?;
    let mut connection = Connection::open(server.address).await?;
    server.reset_peak()?;
    let before = server.memory("VmRSS")?;
    // The answer is left unread, so the server has to hold it.
    connection.send_only(exchange).await?;
    Ok(server.memory("VmHWM")? - before)
}

pub async fn measure() -> Result<()> {
    println!(
        "| Shape | Time, 4 MB ÷ 400 KB | Milliseconds, 4 MB | Peak MB, 400 KB | Peak MB, 4 MB |\n|---|--:|--:|--:|--:|"
    );
    let mut misses = Vec::new();
    for (title, shape) in SHAPES {
        let exchanges = [shape(SMALL), shape(LARGE)];
        let server = capped_server()?;
        let mut connection = Connection::open(server.address).await?;
        let (mut ratios, mut times) = (Vec::new(), Vec::new());
        for _ in 0..11 {
            let mut seconds = [0.0; 2];
            for (exchange, seconds) in exchanges.iter().zip(&mut seconds) {
                let before = server.cpu_seconds()?;
                connection.exchange(exchange).await?;
                *seconds = server.cpu_seconds()? - before;
            }
            ratios.push(seconds[1] / seconds[0]);
            times.push(seconds[1]);
        }
        let (ratio, mut peaks) = (median(ratios), Vec::new());
        for exchange in &exchanges {
            let peak = peak(shape, exchange).await?;
            if peak > MOST_MEMORY * exchange.request.len() as f64 + ANSWER_LIMIT as f64 {
                misses.push(format!("memory: {title}"));
            }
            peaks.push(format!("{:.1}", peak / 1e6));
        }
        misses.extend((ratio > MOST_TIME).then(|| format!("time: {title}")));
        println!(
            "| {title} | {ratio:.1} | {:.0} | {} |",
            median(times) * 1e3,
            peaks.join(" | ")
        );
    }
    match misses.is_empty() {
        true => Ok(()),
        false => Err(Error::other(format!("past a bound: {misses:?}"))),
    }
}
