//! A load generator that checks every answer.

use std::io::{Error, Result};
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::task::JoinSet;

use crate::requests::Exchange;

const CONNECTIONS: usize = 32;

pub struct Connection {
    stream: TcpStream,
    answer: Vec<u8>,
    /// The last body that was searched for its marks. An equal one needs no search.
    checked: Vec<u8>,
}

impl Connection {
    pub async fn open(address: SocketAddr) -> Result<Self> {
        let stream = TcpStream::connect(address).await?;
        stream.set_nodelay(true)?;
        Ok(Self {
            stream,
            answer: Vec::with_capacity(1 << 16),
            checked: Vec::new(),
        })
    }

    async fn fill(&mut self) -> Result<()> {
        match self.stream.read_buf(&mut self.answer).await? {
            0 => Err(Error::other("the server closed the connection")),
            _ => Ok(()),
        }
    }

    /// Sends a request, and waits only for the start of its answer.
    pub async fn send_only(&mut self, exchange: &Exchange) -> Result<()> {
        self.stream.write_all(&exchange.request).await?;
        self.fill().await
    }

    /// One request and its answer, which must be a success.
    pub async fn exchange(&mut self, exchange: &Exchange) -> Result<()> {
        self.stream.write_all(&exchange.request).await?;
        self.answer.clear();
        let start = loop {
            self.fill().await?;
            if let Some(end) = self
                .answer
                .windows(4)
                .position(|window| window == b"\r\n\r\n")
            {
                break end + 4;
            }
        };
        let head = std::str::from_utf8(&self.answer[..start]).map_err(Error::other)?;
        let length = head
            .lines()
            .find_map(|line| line.strip_prefix("content-length: ")?.parse::<usize>().ok());
        let is_success = head.starts_with("HTTP/1.1 20");
        let is_chunked = head.contains("transfer-encoding: chunked");
        while self.answer.len() < start + length.unwrap_or(0)
            || is_chunked && !self.answer.ends_with(b"\r\n0\r\n\r\n")
        {
            self.fill().await?;
        }
        let body = &self.answer[start..];
        if is_success && !body.is_empty() && body == self.checked {
            return Ok(());
        }
        let text = String::from_utf8_lossy(body);
        if !is_success || !exchange.marks.iter().all(|mark| text.contains(mark)) {
            return Err(Error::other(format!(
                "not a success: {:.600}",
                String::from_utf8_lossy(&self.answer)
            )));
        }
        self.checked = body.to_vec();
        Ok(())
    }
}

/// Keeps every connection busy for `time`, and returns how many answers came in how long.
pub async fn drive(
    address: SocketAddr,
    exchange: &Exchange,
    time: Duration,
) -> Result<(u64, Duration)> {
    let mut connections = Vec::new();
    for _ in 0..CONNECTIONS {
        connections.push(Connection::open(address).await?);
    }
    let (started, mut tasks) = (Instant::now(), JoinSet::new());
    for mut connection in connections {
        let exchange = exchange.clone();
        tasks.spawn(async move {
            let mut answers = 0;
            while started.elapsed() < time {
                connection.exchange(&exchange).await?;
                answers += 1;
            }
            Ok(answers)
        });
    }
    let answers = tasks.join_all().await.into_iter().sum::<Result<u64>>()?;
    Ok((answers, started.elapsed()))
}
