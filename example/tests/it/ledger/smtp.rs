//! What goes over the wire to a mail server, and what a real one makes of it.

use std::path::Path;
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::net::{TcpListener, TcpStream};
use toolroute_ledger::State;

use super::mail_server::Fault;
use super::mailpit::Mailpit;
use super::office::{Database, OUTSIDE, Office, eventually, letter};

/// Contents that could end a message early or break a line, and then random bytes.
fn awkward_contents(random: &mut fastrand::Rng) -> Vec<Vec<u8>> {
    let mut contents = vec![
        b"one\n.\r\ntwo\n".to_vec(),
        b"one\r.\rtwo\0\r\n.\r\n".to_vec(),
        vec![b'x'; 5000],
    ];
    for _ in 0..3 {
        let length = random.usize(1..200);
        let pick = |_| b"\r\n.\0 =a"[random.usize(..7)];
        contents.push((0..length).map(pick).collect());
        let length = random.usize(1..20_000);
        contents.push((0..length).map(|_| random.u8(..)).collect());
    }
    contents
}

fn with_attachments(mut mail: Value, contents: &[Vec<u8>]) -> Value {
    let types = ["text/plain", "application/pdf", "multipart/mixed"];
    let attachment = |(content, content_type)| {
        let (filename, content) = ("é".repeat(255), BASE64_STANDARD.encode::<&Vec<u8>>(content));
        json!({ "filename": filename, "content_type": content_type, "content": content })
    };
    let typed = contents.iter().zip(types.iter().cycle());
    mail["attachments"] = typed.map(attachment).collect();
    mail
}

#[tokio::test]
async fn no_bare_line_end_nul_or_overlong_line_is_sent() {
    let office = Office::open(Database::sqlite().await).await;
    let server = office.serve();
    let contents = awkward_contents(&mut fastrand::Rng::with_seed(7));
    let recipients: Vec<_> = (0..50)
        .map(|index| format!("{index:060}@{}.example.com", "d".repeat(60)))
        .collect();

    for (key, subject, text) in [
        ("a", "x".repeat(998), "one\r.\rtwo\0\n.\r\n".to_owned()),
        ("b", format!("a{}b", " ".repeat(996)), "y".repeat(5000)),
        ("c", "a\0b\rc\n".to_owned(), "\r".to_owned()),
    ] {
        let mail = json!({ "to": recipients, "subject": subject, "text": text });
        let mail = with_attachments(mail, &contents);

        let reply = office.try_send(&server.url, key, &mail).await.unwrap();

        assert_eq!(reply.status, 202, "{reply:?}");
        let raw = office.mail.latest().await;
        for line in raw.split("\r\n") {
            assert!(line.len() <= 998 && !line.contains(['\r', '\n', '\0']));
        }
        assert!(raw.contains(&BASE64_STANDARD.encode(&contents[0])));
    }
}

#[tokio::test]
async fn a_reply_that_is_only_a_code_is_understood() {
    let office = Office::open(Database::sqlite().await).await;
    let server = office.serve();

    office.mail.set(Fault::Answer("RCPT", "550"));
    let refused = office.send(&server, "k").await;
    office.mail.set(Fault::BareReplies);
    let accepted = office.send(&server, "k").await;

    assert_eq!(refused.refusal(), (422, "provider_refused"));
    assert_eq!((accepted.status, office.effects().await), (202, [1; 4]));
    assert_eq!(office.story("k").await.summary.state, State::Completed);
}

/// Writes a certificate for 127.0.0.1 and its key, and gives their paths.
fn certificate(folder: &Path, name: &str) -> [String; 2] {
    let [certificate, key] =
        ["crt", "key"].map(|kind| format!("{}/{name}.{kind}", folder.display()));
    let output = Command::new("openssl")
        .args("req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=mail".split(' '))
        .args(["-addext", "subjectAltName=IP:127.0.0.1"])
        .args(["-addext", "basicConstraints=critical,CA:FALSE"])
        .args(["-out", &certificate, "-keyout", &key])
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    [certificate, key]
}

/// A Mailpit that takes mail only from `ann`, with her password, over TLS. Gives its address and certificate too.
async fn guarded_mailpit(folder: &Path, tls_flag: &str) -> (Mailpit, String, String) {
    let [certificate, key] = certificate(folder, "mail");
    let passwords = folder.join("passwords");
    std::fs::write(&passwords, "ann:p@ss/word\n").unwrap();
    let free = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = free.local_addr().unwrap().to_string();
    drop(free);
    let arguments = [
        tls_flag,
        &format!("--smtp={address}"),
        &format!("--smtp-tls-cert={certificate}"),
        &format!("--smtp-tls-key={key}"),
        &format!("--smtp-auth-file={}", passwords.display()),
    ];
    let mailpit = Mailpit::start(folder, &arguments).await;
    eventually(async || TcpStream::connect(&address).await.ok()).await;
    (mailpit, address, certificate)
}

#[tokio::test]
#[ignore = "needs Mailpit and openssl"]
async fn attachments_arrive_unchanged_over_tls_with_a_password() {
    let mut random = fastrand::Rng::with_seed(8);
    for (tls_flag, scheme, query) in [
        ("--smtp-require-starttls", "smtp", "?tls=required"),
        ("--smtp-require-tls", "smtps", ""),
    ] {
        let folder = TempDir::new().unwrap();
        let (mailpit, address, certificate) = guarded_mailpit(folder.path(), tls_flag).await;
        let office = Office::open(Database::sqlite().await).await;
        let url = format!("{scheme}://ann:p%40ss%2Fword@{address}{query}");
        let server = office.serve_with(&[("SMTP_URL", &url), ("SSL_CERT_FILE", &certificate)]);

        for subject in ["x".repeat(998), "=?utf-8?q?a?= for Zoë".to_owned()] {
            let contents = awkward_contents(&mut random);
            let mail = with_attachments(letter(&subject, &[OUTSIDE]), &contents);
            let key = subject.len().to_string();

            let reply = office.try_send(&server.url, &key, &mail).await.unwrap();

            assert_eq!(reply.status, 202, "{reply:?}");
            let message = mailpit.json("message/latest").await;
            assert_eq!(message["Username"], "ann");
            assert_eq!(message["Subject"], subject);
            let mut arrived = Vec::new();
            for part in message["Attachments"].as_array().unwrap() {
                let [id, part] = [&message["ID"], &part["PartID"]].map(|id| id.as_str().unwrap());
                arrived.push(mailpit.get(&format!("message/{id}/part/{part}")).await);
            }
            assert_eq!(arrived.len(), contents.len());
            for (index, content) in contents.iter().enumerate() {
                assert!(arrived[index] == *content, "attachment {index} changed");
            }
        }
        assert_eq!(mailpit.json("messages").await["total"], 2);
    }
}

#[tokio::test]
#[ignore = "needs Mailpit and openssl"]
async fn a_wrong_password_or_an_unknown_certificate_sends_nothing() {
    let folder = TempDir::new().unwrap();
    let (mailpit, address, trusted) =
        guarded_mailpit(folder.path(), "--smtp-require-starttls").await;
    let [other, _] = certificate(folder.path(), "other");
    let office = Office::open(Database::sqlite().await).await;

    for (password, certificate) in [("wrong", &trusted), ("p%40ss%2Fword", &other)] {
        let url = format!("smtp://ann:{password}@{address}?tls=required");
        let server = office.serve_with(&[("SMTP_URL", &url), ("SSL_CERT_FILE", certificate)]);

        let reply = office.send(&server, "k").await;

        assert_eq!(reply.refusal(), (503, "provider_unavailable"));
    }
    assert_eq!(mailpit.json("messages").await["total"], 0);
}

#[tokio::test]
async fn a_server_without_starttls_gets_no_message_when_tls_is_required() {
    let office = Office::open(Database::sqlite().await).await;
    let url = format!("{}?tls=required", office.mail.url);
    office.mail.set(Fault::Answer("STARTTLS", "502 no"));

    let reply = (office.send(&office.serve_with(&[("SMTP_URL", &url)]), "k")).await;

    assert_eq!(reply.refusal(), (503, "provider_unavailable"));
    assert_eq!(office.effects().await, [0; 4]);
}
