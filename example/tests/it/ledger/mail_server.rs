//! A mail server, behind a relay that can break the connection to it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream, UnixListener, UnixStream};

use super::mailpit::Mailpit;
use super::office::eventually;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    None,
    /// Closes the connection before the greeting.
    HangUp,
    /// Closes it in place of passing on the line that starts so.
    CutBefore(&'static str),
    /// Answers the line that starts so itself.
    Answer(&'static str, &'static str),
    /// Lets the server take the whole message, and loses its reply.
    CutAfterMessage,
    /// Leaves only the code of each reply, as RFC 5321 allows.
    BareReplies,
}

/// The line that ends a message.
pub const LAST_LINE: &str = ".\r\n";

#[derive(Clone, Debug)]
pub struct Received {
    pub subject: String,
    pub message_id: String,
}

pub struct MailServer {
    pub url: String,
    fault: Arc<Mutex<Fault>>,
    sunk: Arc<Mutex<Vec<String>>>,
    pub mailpit: Option<Mailpit>,
}

impl MailServer {
    pub async fn start(folder: &Path, is_real: bool) -> Self {
        let socket = folder.join("smtp");
        let relay = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let mut server = Self {
            url: format!("smtp://{}", relay.local_addr().unwrap()),
            fault: Arc::new(Mutex::new(Fault::None)),
            sunk: Arc::default(),
            mailpit: None,
        };
        if is_real {
            let address = format!("--smtp=unix:{}:600", socket.display());
            server.mailpit = Some(Mailpit::start(folder, &[&address]).await);
            eventually(async || UnixStream::connect(&socket).await.ok()).await;
        } else {
            let (listener, sunk) = (UnixListener::bind(&socket).unwrap(), server.sunk.clone());
            tokio::spawn(async move {
                loop {
                    tokio::spawn(sink(listener.accept().await.unwrap().0, sunk.clone()));
                }
            });
        }
        let fault = server.fault.clone();
        tokio::spawn(async move {
            loop {
                let client = relay.accept().await.unwrap().0;
                tokio::spawn(pass_on(client, socket.clone(), *fault.lock().unwrap()));
            }
        });
        server
    }

    /// For each connection from now on.
    pub fn set(&self, fault: Fault) {
        *self.fault.lock().unwrap() = fault;
    }

    pub async fn received(&self) -> Vec<Received> {
        let Some(list) = self.ask_mailpit("messages?limit=100000").await else {
            let header = |text: &str, name| {
                text.lines()
                    .find_map(|line| line.strip_prefix(name))
                    .unwrap()
                    .to_owned()
            };
            let read = |text: &String| Received {
                subject: header(text, "Subject: "),
                message_id: header(text, "Message-ID: "),
            };
            return self.sunk.lock().unwrap().iter().map(read).collect();
        };
        let read = |message: &Value| Received {
            subject: message["Subject"].as_str().unwrap().to_owned(),
            message_id: format!("<{}>", message["MessageID"].as_str().unwrap()),
        };
        list.parse::<Value>().unwrap()["messages"]
            .as_array()
            .unwrap()
            .iter()
            .map(read)
            .collect()
    }

    /// The latest message, as it arrived.
    pub async fn latest(&self) -> String {
        let raw = self.ask_mailpit("message/latest/raw").await;
        raw.unwrap_or_else(|| self.sunk.lock().unwrap().last().unwrap().clone())
    }

    async fn ask_mailpit(&self, path: &str) -> Option<String> {
        Some(String::from_utf8(self.mailpit.as_ref()?.get(path).await).unwrap())
    }
}

/// A whole line, or `None` once the peer has gone.
async fn line(stream: &mut (impl AsyncBufReadExt + Unpin)) -> Option<String> {
    let mut line = String::new();
    stream.read_line(&mut line).await.ok()?;
    line.ends_with('\n').then_some(line)
}

async fn sink(stream: UnixStream, sunk: Arc<Mutex<Vec<String>>>) -> Option<()> {
    let (mut stream, mut reply) = (BufReader::new(stream), "220 sink".to_owned());
    loop {
        stream
            .write_all(format!("{reply}\r\n").as_bytes())
            .await
            .ok()?;
        reply = match reply.starts_with("354") {
            false if line(&mut stream).await? == "DATA\r\n" => "354 go on".to_owned(),
            false => "250 ok".to_owned(),
            true => {
                let mut message = String::new();
                while let Some(line) =
                    Some(line(&mut stream).await?).filter(|line| line != LAST_LINE)
                {
                    message += line.strip_prefix('.').unwrap_or(&line);
                }
                let mut sunk = sunk.lock().unwrap();
                sunk.push(message);
                format!("250 2.0.0 Ok: queued as Q{}", sunk.len())
            }
        };
    }
}

async fn pass_on(client: TcpStream, socket: PathBuf, fault: Fault) -> Option<()> {
    (fault != Fault::HangUp).then_some(())?;
    let (mut client, mut server) = (
        BufReader::new(client),
        BufReader::new(UnixStream::connect(socket).await.unwrap()),
    );
    let mut sent = String::new();
    loop {
        let mut reply = line(&mut server).await?;
        while reply.lines().last()?.as_bytes().get(3) == Some(&b'-') {
            reply += &line(&mut server).await?;
        }
        if fault == Fault::CutAfterMessage && sent == LAST_LINE {
            return None;
        }
        if fault == Fault::BareReplies {
            reply = format!("{}\r\n", &reply[..3]);
        }
        client.write_all(reply.as_bytes()).await.ok()?;
        loop {
            sent = line(&mut client).await?;
            match fault {
                Fault::CutBefore(start) if sent.starts_with(start) => return None,
                Fault::Answer(start, answer) if sent.starts_with(start) => {
                    return client
                        .write_all(format!("{answer}\r\n").as_bytes())
                        .await
                        .ok();
                }
                _ => server.write_all(sent.as_bytes()).await.ok()?,
            }
            if !reply.starts_with("354") || sent == LAST_LINE {
                break;
            }
        }
    }
}
