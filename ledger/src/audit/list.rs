//! Lists and counts operations.

use serde::Serialize;
use sqlx::Row;

use super::query::Start;
use super::selection::{Selection, count, summary};
use super::{Audit, Query, Summary};
use crate::{Error, Ledger, State};

/// One page of a list of operations, newest first.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Page {
    /// The operations on this page.
    pub operations: Vec<Summary>,
    /// For [`Query::cursor`], if there are more.
    pub next_cursor: Option<String>,
    /// For [`Query::before`], if this is not the first page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub previous_cursor: Option<String>,
}

/// How many operations there are. A retry adds an attempt, and no operation.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Counts {
    /// Operations, in any state.
    pub operations: u64,
    /// Their attempts.
    pub attempts: u64,
    /// Operations that are [`State::Rejected`].
    pub rejected: u64,
    /// Operations that are [`State::Running`].
    pub running: u64,
    /// Operations that are [`State::Completed`].
    pub completed: u64,
    /// Operations that are [`State::Failed`].
    pub failed: u64,
    /// Operations that are [`State::Uncertain`].
    pub uncertain: u64,
    /// Operations that are [`State::DidNotHappen`].
    pub did_not_happen: u64,
}

impl Audit {
    /// A page of operations.
    pub async fn list(&self, query: &Query) -> Result<Page, Error> {
        let limit = query.limit.unwrap_or(50);
        let select = Selection::of(self, query)?.page(query, limit + 1);
        let mut snapshot = self.ledger.database().snapshot().await?;
        let rows = select.fetch_all(&mut *snapshot).await?;
        let operations = rows.iter().take(limit).map(summary);
        let mut operations: Vec<_> = operations.collect::<Result<_, _>>()?;
        let has_more = rows.len() > limit;
        let (has_newer, has_older) = match query.start {
            None => (false, has_more),
            Some(Start::OlderThan(_)) => (true, has_more),
            Some(Start::NewerThan(_)) => {
                operations.reverse();
                (has_more, true)
            }
        };
        let id = |summary: &Summary| summary.id.clone();
        Ok(Page {
            next_cursor: operations.last().filter(|_| has_older).map(id),
            previous_cursor: operations.first().filter(|_| has_newer).map(id),
            operations,
        })
    }

    /// Counts the operations of all pages. It reads each one.
    pub async fn counts(&self, query: &Query) -> Result<Counts, Error> {
        let mut snapshot = self.ledger.database().snapshot().await?;
        let rows = Selection::of(self, query)?
            .select(
                "count(*) AS operations, CAST(sum(s.attempts) AS BIGINT) AS attempts",
                "GROUP BY 1",
            )
            .fetch_all(&mut *snapshot)
            .await?;
        let mut counts = Counts::default();
        for row in rows {
            let operations = count(&row, "operations")?;
            counts.operations += operations;
            counts.attempts += count(&row, "attempts")?;
            *match row.try_get::<String, _>("current_state")?.parse()? {
                State::Rejected => &mut counts.rejected,
                State::Running => &mut counts.running,
                State::Completed => &mut counts.completed,
                State::Failed => &mut counts.failed,
                State::Uncertain => &mut counts.uncertain,
                State::DidNotHappen => &mut counts.did_not_happen,
            } = operations;
        }
        Ok(counts)
    }
}

impl Ledger {
    /// A page of every tenant's uncertain operations, for the API's operator.
    /// `cursor` is the [`Page::next_cursor`] of the page before.
    pub async fn uncertain(&self, cursor: Option<&str>) -> Result<Page, Error> {
        let query = Query::new().state(State::Uncertain);
        let query = cursor.into_iter().fold(query, Query::cursor);
        self.audit_all_tenants().list(&query).await
    }
}
