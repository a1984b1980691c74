//! Tells an approver which inbox, connected account and app's tool a call's ids stand for.

use serde::Deserialize;
use sqlx::AnyPool;
use toolroute_ledger::connected::Pin;
use toolroute_ledger::console::Subject;

use crate::AppState;

pub async fn of(state: AppState, subject: Subject) -> Vec<(&'static str, String)> {
    let mut names = Vec::from_iter(owner(&state.database, &subject).await);
    if let Ok(pin) = Pin::deserialize(subject.arguments()) {
        let description = state.apps.description(subject.tenant(), &pin).await;
        names.push(("The app's tool", pin.tool_slug));
        names.push((
            "The app says",
            found(description, "Nothing that is recorded for this tool"),
        ));
    }
    names
}

/// The account or the inbox that the call acts on.
async fn owner(database: &AnyPool, subject: &Subject) -> Option<(&'static str, String)> {
    let arguments = subject.arguments();
    // PostgreSQL refuses a NUL, and no id has one.
    let id = |name: &str| Some(arguments[name].as_str()?.replace('\0', " "));
    let (label, query) = match id("connection_id") {
        Some(id) => {
            let query = sqlx::query_scalar(
                "SELECT account || ' at ' || toolkit FROM connections WHERE id = $1 AND revision = $2 AND workspace_id = $3",
            );
            let revision = arguments["connection_revision"].as_i64()?;
            ("Account", query.bind(id).bind(revision))
        }
        None => {
            let query = sqlx::query_scalar(
                "SELECT i.address FROM inboxes i JOIN projects p ON p.id = i.project_id WHERE i.id = $1 AND p.workspace_id = $2",
            );
            ("Inbox", query.bind(id("inbox_id")?))
        }
    };
    let name = query.bind(subject.tenant()).fetch_optional(database).await;
    Some((label, found(name, "None that this workspace has now")))
}

fn found(name: Result<Option<String>, impl std::fmt::Display>, if_none: &str) -> String {
    match name {
        Ok(name) => name.unwrap_or_else(|| if_none.to_owned()),
        Err(error) => {
            tracing::error!(%error, "a name could not be read");
            "It could not be looked up".to_owned()
        }
    }
}
