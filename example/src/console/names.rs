//! Tells an approver which inbox or connected account a call's id stands for.

use sqlx::AnyPool;
use toolroute_ledger::console::Subject;

pub async fn of(database: AnyPool, subject: Subject) -> Option<(&'static str, String)> {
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
    let name = match query.bind(subject.tenant()).fetch_optional(&database).await {
        Ok(name) => name.unwrap_or_else(|| "None that this workspace has now".to_owned()),
        Err(error) => {
            tracing::error!(%error, "a name could not be read");
            "It could not be looked up".to_owned()
        }
    };
    Some((label, name))
}
