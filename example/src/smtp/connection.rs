//! One connection to a mail server: commands go out, and replies come back.
//!
//! lettre's own connection cannot read a reply that is only a code, such as
//! `250`, which RFC 5321 allows. It would report a delivered message as lost.

use std::fmt::{self, Display};
use std::io;

use lettre::transport::smtp::response::Response;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use tokio_rustls::rustls::pki_types::ServerName;

const MAX_REPLY_BYTES: u64 = 64 * 1024;

trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}

impl<S: AsyncRead + AsyncWrite + Send + Unpin> Stream for S {}

pub struct Connection(BufReader<Box<dyn Stream>>);

/// Why a step of the exchange did not succeed.
pub enum Failure {
    /// The server answered with this 4xx or 5xx code.
    Refused(u16),
    /// No usable answer came.
    Broken(io::Error),
}

impl Connection {
    pub async fn open(host: &str, port: u16) -> Result<Self, Failure> {
        let stream = TcpStream::connect((host, port)).await?;
        Ok(Self(BufReader::new(Box::new(stream))))
    }

    /// Whatever the server has sent ahead in the clear is dropped with the buffer.
    pub async fn encrypt(self, tls: &TlsConnector, host: &str) -> Result<Self, Failure> {
        let name = ServerName::try_from(host.to_owned()).map_err(Failure::broken)?;
        let stream = tls.connect(name, self.0.into_inner()).await?;
        Ok(Self(BufReader::new(Box::new(stream))))
    }

    pub async fn command(&mut self, command: impl Display) -> Result<Response, Failure> {
        self.exchange(command.to_string().as_bytes()).await
    }

    /// Sends a message, each of whose lines ends with CRLF, and the dot that ends it.
    pub async fn message(&mut self, message: &[u8]) -> Result<Response, Failure> {
        let mut bytes = Vec::with_capacity(message.len() + 3);
        for line in message.split_inclusive(|byte| *byte == b'\n') {
            if line.starts_with(b".") {
                bytes.push(b'.');
            }
            bytes.extend_from_slice(line);
        }
        bytes.extend_from_slice(b".\r\n");
        self.exchange(&bytes).await
    }

    async fn exchange(&mut self, bytes: &[u8]) -> Result<Response, Failure> {
        self.0.write_all(bytes).await?;
        self.0.flush().await?;
        self.reply().await
    }

    pub async fn reply(&mut self) -> Result<Response, Failure> {
        let (mut stream, mut text) = ((&mut self.0).take(MAX_REPLY_BYTES), String::new());
        loop {
            let mut line = Vec::new();
            stream.read_until(b'\n', &mut line).await?;
            let line = (line.strip_suffix(b"\r\n"))
                .ok_or_else(|| Failure::broken("the reply was cut short"))?;
            // The padding gives a bare code the space that lettre's parser requires.
            text += &format!("{:4}\r\n", String::from_utf8_lossy(line));
            if line.get(3) != Some(&b'-') {
                break;
            }
        }
        let reply: Response =
            (text.parse()).map_err(|_| Failure::broken("the reply is not SMTP"))?;
        match reply.is_positive() {
            true => Ok(reply),
            false => Err(Failure::Refused(reply.code().into())),
        }
    }
}

impl Failure {
    pub fn broken(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Broken(io::Error::other(cause))
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Broken(error)
    }
}

impl Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused(code) => write!(formatter, "it answered {code}"),
            Self::Broken(error) => error.fmt(formatter),
        }
    }
}
