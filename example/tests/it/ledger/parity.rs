//! REST and MCP recover alike.

use axum::Router;
use axum::body::Body;
use axum::http::Request;
use mailroom::{AppState, Settings};
use serde_json::{Value, json};
use toolroute::Outcome;
use toolroute::testing::{Fixture, Parity};
use toolroute_ledger::audit::Query;
use tower::ServiceExt;

use super::mail_server::Fault;
use super::office::{Database, OUTSIDE, Office, letter};
use crate::support::request;

/// One side of the comparison. Both have the same key and inbox.
struct Side {
    office: Office,
    app: Router,
}

const TOKEN: &str = "mk_parity";

fn send(key: &str, mail: &Value) -> Request<Body> {
    let mut request = request("POST /v1/inboxes/inb_parity/messages", TOKEN, mail);
    request
        .headers_mut()
        .insert("idempotency-key", key.parse().unwrap());
    request
}

impl Side {
    /// With one send that completed, one that is uncertain, and one whose result the ledger never got.
    async fn open(database: Database) -> Self {
        use sha2::Digest;

        let office = Office::open(database).await;
        let hash = hex::encode(sha2::Sha256::digest(TOKEN));
        let same_names = format!(
            "UPDATE api_keys SET secret_hash = '{hash}' WHERE project_id IS NULL AND enforce_approval = 0;
             INSERT INTO inboxes (id, project_id, address, created_at)
             SELECT 'inb_parity', project_id, 'parity@mailroom.test', created_at FROM inboxes"
        );
        office.database.execute(&same_names).await.unwrap();
        let settings = Settings {
            smtp_url: Some(office.mail.url.clone()),
            ..Settings::default()
        };
        let state = AppState::open_with(&office.database.url, settings)
            .await
            .unwrap();
        let app = mailroom::app(state).await.unwrap().0;
        for (key, fault) in [
            ("cut", Fault::CutAfterMessage),
            ("done", Fault::None),
            ("lost", Fault::None),
        ] {
            office.mail.set(fault);
            app.clone()
                .oneshot(send(key, &letter(key, &[OUTSIDE])))
                .await
                .unwrap();
        }
        let lost = office.story("lost").await.summary.id;
        let forget = format!(
            "UPDATE toolroute_states SET state = 'running', lease_until = 0, result_entry = 0 WHERE operation_id = '{lost}'"
        );
        office.database.execute(&forget).await.unwrap();
        Self { office, app }
    }
}

impl Fixture for Side {
    fn app(&self) -> Router {
        self.app.clone()
    }

    async fn state(&self) -> Value {
        json!([
            self.office.effects().await,
            self.office.audit().counts(&Query::new()).await.unwrap()
        ])
    }
}

on_each_database! {
    async fn rest_and_mcp_agree_on_each_kind_of_repeat(database: Database) {
        let other = if database.is_sqlite() { Database::sqlite().await } else { Database::postgres().await };
        let (for_rest, for_mcp) = (Side::open(database).await, Side::open(other).await);

        for (key, subject, status, outcome, is_replayed) in [
            ("done", "done", 202, Outcome::Completed, true),
            ("lost", "lost", 202, Outcome::Completed, true),
            ("cut", "cut", 502, Outcome::Uncertain, true),
            ("done", "changed", 422, Outcome::Rejected, false),
        ] {
            let mail = letter(subject, &[OUTSIDE]);
            let mut arguments = mail.clone();
            (arguments["inbox_id"], arguments["operation_key"]) = (json!("inb_parity"), json!(key));

            let parity = Parity::new(send(key, &mail), "send_message", arguments).mask("id").mask("operation_id");
            let agreed = parity.check(&for_rest, &for_mcp).await.unwrap();

            let report = agreed.report();
            assert_eq!((agreed.status().as_u16(), report.outcome(), report.replayed()), (status, outcome, is_replayed), "{key}");
        }
        assert_eq!(for_mcp.office.mail.received().await.len(), 3);
        assert_eq!(for_mcp.office.story("lost").await.reconciliations.len(), 1);
    }
}
