//! The console, as a workspace's owner uses it.

mod browser;
mod cards;
mod decisions;
mod lists;
mod sign_in;

use mailroom::{AppState, Settings};
use serde_json::json;

use super::database::Database;
use super::mail_server::{Fault, MailServer};
use super::office::OUTSIDE;
use crate::agent::Customer;
use crate::support::Mailroom;

async fn open(database: &Database) -> (Customer, MailServer) {
    let mail = MailServer::start(database.folder.path(), false).await;
    let settings = Settings {
        smtp_url: Some(mail.url.clone()),
        ..Settings::default()
    };
    let state = AppState::open_with(&database.url, settings).await.unwrap();
    (Customer::of(Mailroom::of(state).await).await, mail)
}

/// The action and the operation of a granted send whose reply was lost.
async fn uncertain_send(customer: &Customer, mail: &MailServer) -> (String, String) {
    let mut letter = customer.mail("Noon?");
    (letter["to"], letter["subject"]) = (json!([OUTSIDE]), json!("Lost reply"));
    let action = customer.granted("send_message", &letter).await;
    mail.set(Fault::CutAfterMessage);
    assert_eq!(customer.resume(&action).await.1["outcome"], "uncertain");
    mail.set(Fault::None);
    let operation = customer.actions.operation_of(&action).await.unwrap();
    (action, operation.unwrap().summary.id)
}

/// The HTML of a page below `/console`.
async fn read(customer: &Customer, path: &str) -> String {
    let page = customer.console.get(&format!("/console{path}")).await;
    assert_eq!(page.status, 200, "{}", page.text);
    page.text
}

#[track_caller]
fn assert_shows(page: &str, shown: &[&str], absent: &[&str]) {
    for text in shown {
        assert!(page.contains(text), "{text} is missing from {page}");
    }
    for text in absent {
        assert!(!page.contains(text), "{text} is in {page}");
    }
}
