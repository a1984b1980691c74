//! The way into one tenant's records, or an operator's into all.

use std::sync::Arc;

use axum::body::Bytes;
use futures_util::{Stream, StreamExt, stream};
use serde_json::Value;

use super::csv::{HEADER, line};
use super::export::report;
use crate::Error;
use crate::record::audit::{Backlog, Counts, OperationRecord, Page, PendingAction};
use crate::record::query::{MAX_PAGE, Query};
use crate::shared::Shared;
use crate::store::{backlog, history, selection};

/// Reads operations, to explain what happened.
///
/// One from [`Ledger::audit`](crate::Ledger::audit) never shows another tenant's. The [module](crate::audit) has an example.
#[derive(Clone, Debug)]
pub struct Audit {
    pub(crate) shared: Arc<Shared>,
    /// `None` stands for every tenant.
    pub(crate) tenant: Option<String>,
}

impl Audit {
    /// A page of operations.
    pub async fn list(&self, query: &Query) -> Result<Page, Error> {
        selection::list(&self.shared.database, self.tenant.as_deref(), query).await
    }

    /// Counts the operations of all pages. It reads each one.
    pub async fn counts(&self, query: &Query) -> Result<Counts, Error> {
        selection::counts(&self.shared.database, self.tenant.as_deref(), query).await
    }

    /// The operation with this id, if it is the tenant's.
    pub async fn operation(&self, id: &str) -> Result<Option<OperationRecord>, Error> {
        self.operation_from(id, 1).await
    }

    /// The same, with its attempts from the one with this number.
    pub async fn operation_from(
        &self,
        id: &str,
        attempt: u64,
    ) -> Result<Option<OperationRecord>, Error> {
        history::by_id(&self.shared.database, self.tenant.as_deref(), id, attempt).await
    }

    /// The operation that has this key of this principal. A granted call has each key that it was sent with.
    pub async fn operation_by_key(
        &self,
        principal: &str,
        key: &str,
    ) -> Result<Option<OperationRecord>, Error> {
        history::by_key(
            &self.shared.database,
            self.tenant.as_deref(),
            principal,
            key,
        )
        .await
    }

    /// The 500 actions that have waited longest for a decision, oldest first.
    pub async fn pending_actions(&self) -> Result<Vec<PendingAction>, Error> {
        backlog::oldest_pending(&self.shared.database, self.tenant.as_deref()).await
    }

    /// Counts what waits for a person. It reads only those rows, however large the ledger is.
    pub async fn backlog(&self) -> Result<Backlog, Error> {
        backlog::count(&self.shared.database, self.tenant.as_deref()).await
    }

    /// Every operation of the query as CSV, newest first, with its masked arguments, its code and who decided on it.
    ///
    /// It reads a page at a time, and holds no connection in between. Text that a spreadsheet
    /// would take for a formula, a number or a date gets a `'` before it.
    ///
    /// ```
    /// use axum::{body::Body, http::header::CONTENT_TYPE, response::IntoResponse};
    /// use toolroute_ledger::{Ledger, audit::Query};
    ///
    /// fn report(ledger: &Ledger) -> impl IntoResponse {
    ///     let rows = ledger.audit("acme").csv(Query::new().name("refund"));
    ///     ([(CONTENT_TYPE, "text/csv; charset=utf-8")], Body::from_stream(rows))
    /// }
    /// ```
    pub fn csv(&self, query: Query) -> impl Stream<Item = Result<Bytes, Error>> + Send + use<> {
        let first = Query {
            start: None,
            ..query.with_arguments().limit(MAX_PAGE)
        };
        let pages = stream::try_unfold(Some((self.clone(), first)), |next| async move {
            let Some((audit, query)) = next else {
                return Ok(None);
            };
            let page = audit.list(&query).await?;
            let lines: String = page.operations.iter().map(line).collect();
            let next = page.next_cursor.map(|cursor| (audit, query.cursor(cursor)));
            Ok(Some((lines.into(), next)))
        });
        stream::iter([Ok(HEADER.into())]).chain(pages)
    }

    /// The history of some operations, as JSON for an incident report.
    ///
    /// Each id becomes a name such as `principal-1`, and each time the
    /// milliseconds since the earliest operation. It has the catalog's names,
    /// states, statuses and error codes, and no argument, response, purpose or note.
    pub async fn export(&self, ids: &[impl AsRef<str> + Sync]) -> Result<Value, Error> {
        let mut records = Vec::new();
        for id in ids {
            records.push(self.whole(id.as_ref()).await?);
        }
        Ok(report(records))
    }

    async fn whole(&self, id: &str) -> Result<OperationRecord, Error> {
        let not_found = || Error::no_such("operation");
        let mut record = self.operation(id).await?.ok_or_else(not_found)?;
        while let Some(next) = record.next_attempt {
            let page = self.operation_from(id, next).await?.ok_or_else(not_found)?;
            record.attempts.extend(page.attempts);
            record.reconciliations.extend(page.reconciliations);
            record.next_attempt = page.next_attempt;
        }
        Ok(record)
    }
}
