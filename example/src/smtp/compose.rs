//! Writes a message in a form that every mail server passes on unchanged.
//!
//! SMTP carries lines of at most 998 bytes that end with CRLF and hold no NUL.
//! Some servers also end a message at a dot after a bare LF, and read the rest
//! as commands. Left to choose, lettre sends any ASCII as it is, so each part
//! here names its encoding.

use email_encoding::headers::{rfc2047, writer::EmailWriter};
use lettre::address::Envelope;
use lettre::message::header::{ContentTransferEncoding, ContentType, HeaderName, HeaderValue};
use lettre::message::{Attachment, Body, Mailbox, MultiPart, SinglePart};
use lettre::{Address, Message};

use crate::catalog::{SendMessage, types};
use crate::error::{Error, Result};
use crate::inboxes::DOMAIN;

const MAX_LINE_BYTES: usize = 998;

/// A message, ready to be sent.
pub struct Composed {
    pub envelope: Envelope,
    pub bytes: Vec<u8>,
}

/// The `Message-ID` by which the mail server's log shows an operation's message.
pub fn message_id(operation_id: &str) -> String {
    format!("<{operation_id}@{DOMAIN}>")
}

/// The header names every recipient, and the envelope only those `outside`.
pub fn compose(
    operation_id: &str,
    sender: &str,
    mail: &SendMessage,
    outside: &[&str],
) -> Result<Composed> {
    let outside = outside.iter().copied().map(address);
    let envelope =
        Envelope::new(Some(address(sender)?), outside.collect::<Result<_>>()?).map_err(unfit)?;
    let builder = Message::builder()
        .envelope(envelope.clone())
        .message_id(Some(message_id(operation_id)))
        .from(Mailbox::from(address(sender)?))
        .raw_header(recipients(&mail.to)?)
        .raw_header(subject(&mail.subject)?);
    let text = text(&mail.text)?;
    let message = match mail.attachments.as_deref().unwrap_or_default() {
        [] => builder.singlepart(text),
        attachments => {
            let mut parts = MultiPart::mixed().singlepart(text);
            for file in attachments {
                parts = parts.singlepart(attachment(file)?);
            }
            builder.multipart(parts)
        }
    };
    let bytes = message.map_err(unfit)?.formatted();
    match bytes.split_inclusive(|byte| *byte == b'\n').all(is_line) {
        true => Ok(Composed { envelope, bytes }),
        false => Err(unfit(())),
    }
}

fn is_line(line: &[u8]) -> bool {
    line.strip_suffix(b"\r\n").is_some_and(|line| {
        line.len() <= MAX_LINE_BYTES && !line.contains(&b'\r') && !line.contains(&0)
    })
}

fn unfit<Cause>(_: Cause) -> Error {
    Error::invalid("This message cannot be written as an email.")
}

fn address(text: &str) -> Result<Address> {
    (text.parse()).map_err(|_| Error::invalid(format!("No mail can go to {text}.")))
}

/// Gives each address a line, because lettre would put them all on one.
fn recipients(addresses: &[String]) -> Result<HeaderValue> {
    for text in addresses {
        address(text)?;
    }
    Ok(HeaderValue::dangerous_new_pre_encoded(
        HeaderName::new_from_ascii_str("To"),
        addresses.join(", "),
        addresses.join(",\r\n "),
    ))
}

/// A subject that is not short and plain goes as encoded words, since those can be folded anywhere.
fn subject(text: &str) -> Result<HeaderValue> {
    const START: usize = "Subject: ".len();
    let is_plain = START + text.len() <= 78
        && text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
        && !text.contains("=?");
    let mut encoded = String::new();
    match is_plain {
        true => encoded.push_str(text),
        false => rfc2047::encode(text, &mut EmailWriter::new(&mut encoded, START, 0, false))
            .map_err(unfit)?,
    }
    let name = HeaderName::new_from_ascii_str("Subject");
    Ok(HeaderValue::dangerous_new_pre_encoded(
        name,
        text.to_owned(),
        encoded,
    ))
}

fn text(text: &str) -> Result<SinglePart> {
    // Given a `String`, lettre would do this itself, in quadratic time.
    let bytes = text
        .replace("\r\n", "\n")
        .replace('\n', "\r\n")
        .into_bytes();
    let body = Body::new_with_encoding(bytes, ContentTransferEncoding::QuotedPrintable);
    Ok(SinglePart::builder()
        .header(ContentType::TEXT_PLAIN)
        .body(body.map_err(unfit)?))
}

fn attachment(file: &types::Attachment) -> Result<SinglePart> {
    let stated = file.content_type.to_ascii_lowercase();
    // A reader would take these two kinds apart, and MIME forbids base64 for them.
    let content_type = match stated.starts_with("multipart/") || stated.starts_with("message/") {
        true => "application/octet-stream",
        false => &file.content_type,
    };
    let content_type = ContentType::parse(content_type)
        .map_err(|_| Error::invalid("An attachment's `content_type` is no media type."))?;
    let body = Body::new_with_encoding(file.content.clone(), ContentTransferEncoding::Base64);
    Ok(Attachment::new(file.filename.clone()).body(body.map_err(unfit)?, content_type))
}
