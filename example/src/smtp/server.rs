//! Hands a message to the mail server, in two steps.
//!
//! Until the message itself is on its way, a failure proves that nothing was
//! sent. After that, only the server's reply proves anything. lettre's
//! transport reports both alike, so this file sends the commands itself.

use std::fmt;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::http::StatusCode;
use lettre::address::Envelope;
use lettre::transport::smtp;
use lettre::transport::smtp::authentication::{Credentials, DEFAULT_MECHANISMS};
use lettre::transport::smtp::commands::{Auth, Data, Ehlo, Mail, Quit, Rcpt, Starttls};
use lettre::transport::smtp::extension::{ClientId, ServerInfo};
use lettre::transport::smtp::response::Response;
use percent_encoding::percent_decode_str;
use rustls_platform_verifier::BuilderVerifierExt;
use tokio::time::timeout;
use tokio_rustls::{TlsConnector, rustls};
use url::Url;

use super::connection::{Connection, Failure};
use crate::error::Error;
use crate::inboxes::DOMAIN;

const OPEN_TIME: Duration = Duration::from_secs(20);
const TRANSMIT_TIME: Duration = Duration::from_secs(120);

/// A mail server.
#[derive(Clone)]
pub struct Smtp {
    host: String,
    port: u16,
    encryption: Encryption,
    credentials: Option<Credentials>,
}

#[derive(Clone)]
enum Encryption {
    None,
    AfterStarttls(TlsConnector),
    FromFirstByte(TlsConnector),
}

/// A connection on which the server has accepted the sender and each recipient.
pub struct Opened(Connection);

/// What became of a message.
pub enum Handover {
    /// With the text of the server's reply, which may be empty.
    Accepted(String),
    Refused(Error),
    /// It may have arrived whole.
    Unknown,
}

impl Smtp {
    /// An error never shows the URL, which may hold a password.
    pub fn from_url(url: &str) -> Result<Self, String> {
        let invalid =
            "SMTP_URL must be smtp://HOST:PORT, with ?tls=required for STARTTLS, or smtps://HOST";
        let url = Url::parse(url).map_err(|_| invalid)?;
        let host = url.host_str().ok_or(invalid)?.trim_matches(['[', ']']);
        let (port, encryption) = match (url.scheme(), url.query()) {
            ("smtp", None) if url.password().is_some() && !is_loopback(host) => {
                return Err("SMTP_URL would send its password in the clear: \
                    add ?tls=required or use smtps://, or allow it with ?tls=none"
                    .to_owned());
            }
            ("smtp", None | Some("tls=none")) => (smtp::SMTP_PORT, Encryption::None),
            ("smtp", Some("tls=required")) => {
                (smtp::SUBMISSION_PORT, Encryption::AfterStarttls(tls()?))
            }
            ("smtps", None) => (smtp::SUBMISSIONS_PORT, Encryption::FromFirstByte(tls()?)),
            _ => return Err(invalid.to_owned()),
        };
        let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let credentials = url
            .password()
            .map(|password| Credentials::new(decode(url.username()), decode(password)));
        Ok(Self {
            host: host.to_owned(),
            port: url.port().unwrap_or(port),
            encryption,
            credentials,
        })
    }

    /// Sends no message, so each error is a refusal.
    pub async fn open(&self, envelope: &Envelope) -> Result<Opened, Error> {
        let opening = async {
            let mut connection = self.connect().await.map_err(|error| {
                tracing::warn!(%error, "the mail server cannot be used");
                unavailable()
            })?;
            let sender = Mail::new(envelope.from().cloned(), Vec::new());
            connection.command(sender).await.map_err(refusal)?;
            for address in envelope.to() {
                let recipient = Rcpt::new(address.clone(), Vec::new());
                connection.command(recipient).await.map_err(refusal)?;
            }
            Ok(Opened(connection))
        };
        timeout(OPEN_TIME, opening)
            .await
            .map_err(|_| unavailable())?
    }

    async fn connect(&self) -> Result<Connection, Failure> {
        let hello = Ehlo::new(ClientId::Domain(DOMAIN.to_owned()));
        let mut connection = Connection::open(&self.host, self.port).await?;
        if let Encryption::FromFirstByte(tls) = &self.encryption {
            connection = connection.encrypt(tls, &self.host).await?;
        }
        connection.reply().await?;
        if let Encryption::AfterStarttls(tls) = &self.encryption {
            connection.command(&hello).await?;
            connection.command(Starttls).await?;
            connection = connection.encrypt(tls, &self.host).await?;
        }
        let offer = connection.command(&hello).await?;
        if let Some(credentials) = &self.credentials {
            sign_in(&mut connection, &offer, credentials).await?;
        }
        Ok(connection)
    }
}

fn is_loopback(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost") || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}

fn tls() -> Result<TlsConnector, String> {
    // rustls prefers aws-lc-rs, but toolroute's client already links ring.
    #[allow(deprecated)]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let builder = rustls::ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .and_then(BuilderVerifierExt::with_platform_verifier)
        .map_err(|error| format!("cannot use TLS for SMTP_URL: {error}"))?;
    Ok(Arc::new(builder.with_no_client_auth()).into())
}

/// `offer` is the reply to `EHLO`, which lists the ways to sign in.
async fn sign_in(
    connection: &mut Connection,
    offer: &Response,
    credentials: &Credentials,
) -> Result<(), Failure> {
    let mechanism = (ServerInfo::from_response(offer).ok())
        .and_then(|server| server.get_auth_mechanism(DEFAULT_MECHANISMS))
        .ok_or_else(|| Failure::broken("it offers neither AUTH PLAIN nor AUTH LOGIN"))?;
    let mut step = Auth::new(mechanism, credentials.clone(), None);
    loop {
        let reply = connection.command(step.map_err(Failure::broken)?).await?;
        if !reply.has_code(334) {
            return Ok(());
        }
        step = Auth::new_from_response(mechanism, credentials.clone(), &reply);
    }
}

impl Opened {
    pub async fn transmit(self, message: &[u8]) -> Handover {
        let mut connection = self.0;
        match timeout(OPEN_TIME, connection.command(Data)).await {
            Ok(Ok(reply)) if reply.has_code(354) => {}
            Ok(Err(failure)) => return Handover::Refused(refusal(failure)),
            // After any other reply, the server would read the message as commands.
            Ok(Ok(_)) | Err(_) => return Handover::Refused(unavailable()),
        }
        match timeout(TRANSMIT_TIME, connection.message(message)).await {
            Ok(Ok(reply)) if reply.has_code(250) => {
                tokio::spawn(async move { timeout(OPEN_TIME, connection.command(Quit)).await });
                Handover::Accepted(reply.first_line().unwrap_or_default().to_owned())
            }
            Ok(Err(failure @ Failure::Refused(_))) => Handover::Refused(refusal(failure)),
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

fn refusal(failure: Failure) -> Error {
    match failure {
        Failure::Refused(code @ 500..) => Error::refused(
            StatusCode::UNPROCESSABLE_ENTITY,
            "provider_refused",
            format!(
                "The mail server refused the message or an address, with {code}. Nothing was sent."
            ),
        ),
        _ => unavailable(),
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_password_travels_in_the_clear_only_to_loopback_or_when_the_url_says_so() {
        for allowed in [
            "smtp://ann:hunter2@127.0.0.1:25",
            "smtp://ann:hunter2@[::1]",
            "smtp://ann:hunter2@localhost",
            "smtp://ann:hunter2@mail.test?tls=none",
            "smtp://mail.test",
        ] {
            assert!(Smtp::from_url(allowed).is_ok(), "{allowed}");
        }
        for host in ["mail.test", "localhost.mail.test", "192.0.2.1"] {
            let error = Smtp::from_url(&format!("smtp://ann:hunter2@{host}")).unwrap_err();

            assert!(error.contains("?tls=required") && !error.contains("hunter2"));
        }
    }
}
