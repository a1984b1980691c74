//! Mailpit, a real mail server that keeps what it receives.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use serde_json::Value;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::UnixStream;

use super::office::eventually;

/// A running Mailpit, which is killed when this is dropped.
pub struct Mailpit {
    child: Child,
    api_socket: PathBuf,
}

impl Mailpit {
    /// `arguments` must say where it listens for SMTP.
    pub async fn start(folder: &Path, arguments: &[&str]) -> Self {
        let api_socket = folder.join("api");
        let program = std::env::var("TOOLROUTE_MAILPIT").expect("TOOLROUTE_MAILPIT is set");
        let child = Command::new(program)
            .args(["--max=0", "--disable-version-check"])
            .args(["--smtp-disable-rdns", "--quiet"])
            .arg(format!("--database={}", folder.join("mail.db").display()))
            .arg(format!("--listen=unix:{}:600", api_socket.display()))
            .args(arguments)
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        let mailpit = Self { child, api_socket };
        eventually(async || UnixStream::connect(&mailpit.api_socket).await.ok()).await;
        mailpit
    }

    /// The body of an answer of its API.
    pub async fn get(&self, path: &str) -> Vec<u8> {
        let mut stream = UnixStream::connect(&self.api_socket).await.unwrap();
        let request = format!("GET /api/v1/{path} HTTP/1.0\r\nHost: localhost\r\n\r\n");
        stream.write_all(request.as_bytes()).await.unwrap();
        let mut answer = Vec::new();
        stream.read_to_end(&mut answer).await.unwrap();
        let head = answer.windows(4).position(|bytes| bytes == b"\r\n\r\n");
        answer.split_off(head.unwrap() + 4)
    }

    pub async fn json(&self, path: &str) -> Value {
        serde_json::from_slice(&self.get(path).await).unwrap()
    }
}

impl Drop for Mailpit {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
