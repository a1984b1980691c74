//! Many tenants at once over real sockets, beside clients that misbehave.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::Request;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio::sync::Semaphore;
use toolroute::Mcp;
use toolroute_corpus::count;

use crate::support::listen;
use crate::support::scripted::{Scripted, mount};

struct Connection(BufReader<TcpStream>);

impl Connection {
    async fn open(address: SocketAddr) -> Self {
        Self(BufReader::new(TcpStream::connect(address).await.unwrap()))
    }

    async fn write(&mut self, token: &str, length: usize, body: &str) {
        let head = format!(
            "POST /mcp HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {token}\r\nContent-Type: application/json\r\nContent-Length: {length}"
        );
        self.0
            .write_all(format!("{head}\r\n\r\n{body}").as_bytes())
            .await
            .unwrap();
    }

    async fn start_call(&mut self, token: &str, tool: &str) {
        let body = format!(
            r#"{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{{"name":"{tool}"}}}}"#
        );
        self.write(token, body.len(), &body).await;
    }

    /// The status and the body.
    async fn read(&mut self) -> (u16, String) {
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            assert!(
                self.0.read_line(&mut head).await.unwrap() > 0,
                "the connection closed"
            );
        }
        let mut body = vec![
            0;
            head.lines()
                .find_map(|line| line.strip_prefix("content-length: "))
                .unwrap()
                .parse()
                .unwrap()
        ];
        self.0.read_exact(&mut body).await.unwrap();
        (
            head[9..12].parse().unwrap(),
            String::from_utf8(body).unwrap(),
        )
    }
}

fn resident_kib() -> Option<usize> {
    std::fs::read_to_string("/proc/self/status")
        .ok()?
        .lines()
        .find_map(|line| {
            line.strip_prefix("VmRSS:")?
                .trim_end_matches("kB")
                .trim()
                .parse()
                .ok()
        })
}

async fn tenants(address: SocketAddr, calls: usize) {
    let connection = async |index: usize| {
        let mut connection = Connection::open(address).await;
        for number in 0..calls.div_ceil(64) {
            let tenant = format!("{index}x{number}");
            let (tool, path) = if number % 2 == 0 {
                ("usage", format!("/tenants/{tenant}/usage"))
            } else {
                ("write", "/thing".to_owned())
            };
            connection
                .start_call(&format!("tenant-{tenant}"), tool)
                .await;

            let (_, body) = connection.read().await;

            assert!(
                body.contains(&format!(r#""text":"Bearer tenant-{tenant} {path}""#)),
                "{tenant} got {body}"
            );
        }
    };
    futures_util::future::join_all((0..64).map(connection)).await;
}

async fn troublemakers(address: SocketAddr) {
    let (mut large, mut slow, mut cut) = (
        Connection::open(address).await,
        Connection::open(address).await,
        Connection::open(address).await,
    );
    large.write("admin", 1 << 30, "{").await;
    slow.write("admin", 100, "{").await;
    cut.write("admin", 100, "{").await;
    cut.0.shutdown().await.unwrap();

    assert_eq!(
        [
            large.read().await.0,
            slow.read().await.0,
            cut.read().await.0
        ],
        [413, 408, 400]
    );
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn no_answer_carries_another_tenants_data() {
    let api = Scripted::new(async |request: Request| {
        tokio::task::yield_now().await;
        format!(
            "{} {}",
            request.headers()["authorization"].to_str().unwrap(),
            request.uri()
        )
    });
    let address = listen(mount(
        Mcp::new(api.tools().await).request_timeout(Duration::from_secs(3)),
    ))
    .await;
    let calls = count(2_000, 100_000);
    tenants(address, calls / 5).await;
    let warm = resident_kib();

    tokio::join!(tenants(address, calls), troublemakers(address));

    // The figure means something only under the soak script, which runs this test alone.
    println!(
        "resident KiB before and after {calls} calls: {warm:?}, {:?}",
        resident_kib()
    );
    assert!(api.runs() >= calls);
}

#[tokio::test]
async fn a_write_finishes_after_its_connection_closes() {
    let [started, resume, finished] = [(); 3].map(|()| Arc::new(Semaphore::new(0)));
    let gates = (started.clone(), resume.clone(), finished.clone());
    let api = Scripted::new(move |_| {
        let (started, resume, finished) = gates.clone();
        async move {
            started.add_permits(1);
            drop(resume.acquire().await);
            finished.add_permits(1);
        }
    });
    let tools = api.tools().await;
    let mut connection = Connection::open(listen(mount(Mcp::new(tools.clone()))).await).await;
    connection.start_call("admin", "write").await;
    drop(started.acquire().await);

    // The server closes its side once it has dropped the request.
    connection.0.shutdown().await.unwrap();
    assert_eq!(connection.0.read(&mut [0]).await.unwrap(), 0);
    resume.add_permits(1);
    tools.drain().await;

    assert_eq!(finished.available_permits(), 1);
}
