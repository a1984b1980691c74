//! Hands a message to the mail server, in two steps.
//!
//! Until the message itself is on its way, a failure proves that nothing was
//! sent. After that, only the server's reply proves anything. lettre's
//! transport reports both alike, so this drives its connection.

use std::fmt;
use std::time::Duration;

use axum::http::StatusCode;
use lettre::address::Envelope;
use lettre::message::header::ContentType;
use lettre::message::{Attachment, Mailbox, MultiPart, SinglePart};
use lettre::transport::smtp;
use lettre::transport::smtp::authentication::{Credentials, DEFAULT_MECHANISMS};
use lettre::transport::smtp::client::{AsyncSmtpConnection, TlsParameters};
use lettre::transport::smtp::commands::{Data, Mail, Rcpt};
use lettre::transport::smtp::extension::ClientId;
use lettre::{Address, Message};
use percent_encoding::percent_decode_str;
use tokio::time::timeout;
use url::Url;

use crate::catalog::SendMessage;
use crate::error::{Error, Result};
use crate::inboxes::DOMAIN;

const OPEN_TIME: Duration = Duration::from_secs(20);
const TRANSMIT_TIME: Duration = Duration::from_secs(120);

/// A mail server.
#[derive(Clone)]
pub struct Smtp {
    host: String,
    port: u16,
    /// TLS from the first byte, or after `STARTTLS`.
    wrapped: Option<TlsParameters>,
    upgraded: Option<TlsParameters>,
    credentials: Option<Credentials>,
}

/// A connection on which the server has accepted the sender and each recipient.
pub struct Opened(AsyncSmtpConnection);

/// What became of a message.
pub enum Handover {
    /// With the server's reply.
    Accepted(String),
    Refused(Error),
    /// It may have arrived whole.
    Unknown,
}

impl Smtp {
    /// An error never shows the URL, which may hold a password.
    pub fn from_url(url: &str) -> std::result::Result<Self, String> {
        let invalid = || {
            "SMTP_URL must be smtp://HOST:PORT, with ?tls=required for STARTTLS, or smtps://HOST"
                .to_owned()
        };
        let url = Url::parse(url).map_err(|_| invalid())?;
        let host = url
            .host_str()
            .ok_or_else(invalid)?
            .trim_matches(['[', ']'])
            .to_owned();
        let tls = || {
            TlsParameters::new(host.clone())
                .map(Some)
                .map_err(|error| format!("cannot use TLS for SMTP_URL: {error}"))
        };
        let (port, wrapped, upgraded) = match (url.scheme(), url.query()) {
            ("smtp", None) => (smtp::SMTP_PORT, None, None),
            ("smtp", Some("tls=required")) => (smtp::SUBMISSION_PORT, None, tls()?),
            ("smtps", None) => (smtp::SUBMISSIONS_PORT, tls()?, None),
            _ => return Err(invalid()),
        };
        let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let credentials = url
            .password()
            .map(|password| Credentials::new(decode(url.username()), decode(password)));
        Ok(Self {
            port: url.port().unwrap_or(port),
            host,
            wrapped,
            upgraded,
            credentials,
        })
    }

    /// Sends no message, so each error is a refusal.
    pub async fn open(&self, envelope: &Envelope) -> Result<Opened> {
        let opening = async {
            let mut connection = self.connect().await.map_err(|error| {
                tracing::warn!(%error, "the mail server cannot be used");
                unavailable()
            })?;
            let sender = Mail::new(envelope.from().cloned(), Vec::new());
            connection.command(sender).await.map_err(refusal)?;
            for address in envelope.to() {
                connection
                    .command(Rcpt::new(address.clone(), Vec::new()))
                    .await
                    .map_err(refusal)?;
            }
            Ok(Opened(connection))
        };
        timeout(OPEN_TIME, opening)
            .await
            .map_err(|_| unavailable())?
    }

    async fn connect(&self) -> std::result::Result<AsyncSmtpConnection, smtp::Error> {
        let name = ClientId::Domain(DOMAIN.to_owned());
        let server = (self.host.as_str(), self.port);
        let mut connection =
            AsyncSmtpConnection::connect_tokio1(server, None, &name, self.wrapped.clone(), None)
                .await?;
        if let Some(tls) = &self.upgraded {
            connection.starttls(tls.clone(), &name).await?;
        }
        if let Some(credentials) = &self.credentials {
            connection.auth(DEFAULT_MECHANISMS, credentials).await?;
        }
        Ok(connection)
    }
}

impl Opened {
    pub async fn transmit(self, message: &Message) -> Handover {
        let mut connection = self.0;
        match timeout(OPEN_TIME, connection.command(Data)).await {
            Ok(Ok(_)) => {}
            Ok(Err(error)) => return Handover::Refused(refusal(error)),
            Err(_) => return Handover::Refused(unavailable()),
        }
        match timeout(TRANSMIT_TIME, connection.message(&message.formatted())).await {
            Ok(Ok(reply)) if reply.has_code(250) => {
                tokio::spawn(async move { timeout(OPEN_TIME, connection.abort()).await });
                Handover::Accepted(reply.first_line().unwrap_or_default().to_owned())
            }
            Ok(Err(error)) if error.status().is_some() => Handover::Refused(refusal(error)),
            _ => Handover::Unknown,
        }
    }
}

fn unavailable() -> Error {
    let message = "The mail server is not taking messages. Nothing was sent: try again later.";
    Error::refused(
        StatusCode::SERVICE_UNAVAILABLE,
        "provider_unavailable",
        message,
    )
}

fn refusal(error: smtp::Error) -> Error {
    match error.status().filter(|_| error.is_permanent()) {
        Some(code) => Error::refused(
            StatusCode::UNPROCESSABLE_ENTITY,
            "provider_refused",
            format!(
                "The mail server refused the message or an address, with {code}. Nothing was sent."
            ),
        ),
        None => unavailable(),
    }
}

/// The `Message-ID` by which the mail server's log shows an operation's message.
pub fn message_id(operation_id: &str) -> String {
    format!("<{operation_id}@{DOMAIN}>")
}

/// Its header names every recipient, and its envelope only those `outside`.
pub fn compose(
    operation_id: &str,
    sender: &str,
    mail: &SendMessage,
    outside: &[&str],
) -> Result<Message> {
    let parse = |address: &str| {
        address
            .parse::<Address>()
            .map_err(|_| Error::invalid(format!("No mail can go to {address}.")))
    };
    let unfit = |_| Error::invalid("This message cannot be written as an email.");
    let outside = outside
        .iter()
        .map(|address| parse(address))
        .collect::<Result<_>>()?;
    let mut builder = Message::builder()
        .envelope(Envelope::new(Some(parse(sender)?), outside).map_err(unfit)?)
        .message_id(Some(message_id(operation_id)))
        .from(Mailbox::from(parse(sender)?))
        .subject(&mail.subject);
    for address in &mail.to {
        builder = builder.to(Mailbox::from(parse(address)?));
    }
    let text = SinglePart::plain(mail.text.clone());
    let Some(attachments) = mail.attachments.as_ref().filter(|all| !all.is_empty()) else {
        return builder.singlepart(text).map_err(unfit);
    };
    let mut parts = MultiPart::mixed().singlepart(text);
    for attachment in attachments {
        let content_type = ContentType::parse(&attachment.content_type)
            .map_err(|_| Error::invalid("An attachment's `content_type` is no media type."))?;
        parts = parts.singlepart(
            Attachment::new(attachment.filename.clone())
                .body(attachment.content.clone(), content_type),
        );
    }
    builder.multipart(parts).map_err(unfit)
}

/// Shows no credential.
impl fmt::Debug for Smtp {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Smtp")
            .field("host", &self.host)
            .finish_non_exhaustive()
    }
}
