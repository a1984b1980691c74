//! Lists and counts operations.

use serde::Serialize;
use sqlx::any::{AnyArguments, AnyRow};
use sqlx::query::Query as SqlQuery;
use sqlx::{Any, AssertSqlSafe, Row};

use super::{Audit, Summary, Timestamp};
use crate::digest::task_digest;
use crate::store::Dialect;
use crate::{Error, Ledger, State};

const MAX_PAGE: usize = 500;

/// Which operations to list or count. The default is all, newest first, 50 to a page.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Query {
    state: Option<State>,
    principal: Option<String>,
    task: Option<String>,
    cursor: Option<String>,
    limit: Option<usize>,
}

impl Query {
    /// All operations.
    pub fn new() -> Self {
        Self::default()
    }

    /// Only those in this state.
    pub fn state(self, state: State) -> Self {
        Self {
            state: Some(state),
            ..self
        }
    }

    /// Only this principal's.
    pub fn principal(self, principal: impl Into<String>) -> Self {
        Self {
            principal: Some(principal.into()),
            ..self
        }
    }

    /// Only those whose first attempt stated this task.
    pub fn task(self, task: impl Into<String>) -> Self {
        Self {
            task: Some(task.into()),
            ..self
        }
    }

    /// The page after the one that gave this [`Page::next_cursor`].
    pub fn cursor(self, cursor: impl Into<String>) -> Self {
        Self {
            cursor: Some(cursor.into()),
            ..self
        }
    }

    /// How many to a page, from 1 to 500.
    pub fn limit(self, limit: usize) -> Self {
        Self {
            limit: Some(limit.clamp(1, MAX_PAGE)),
            ..self
        }
    }
}

/// One page of a list of operations, newest first.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Page {
    /// The operations on this page.
    pub operations: Vec<Summary>,
    /// For [`Query::cursor`], if there are more.
    pub next_cursor: Option<String>,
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

/// The SQL that selects some operations. A caller's text goes only into `values`.
pub(super) struct Selection {
    dialect: Dialect,
    conditions: Vec<String>,
    values: Vec<String>,
    /// The column to sort by. It belongs to the table whose index serves the conditions.
    order: &'static str,
}

impl Selection {
    pub(super) fn new(ledger: &Ledger) -> Self {
        let dialect = ledger.database().dialect;
        Self {
            dialect,
            conditions: Vec::new(),
            values: Vec::new(),
            order: "s.operation_id",
        }
    }

    /// Adds `comparison`, such as `o.id =`, with `value` on its right.
    pub(super) fn and(mut self, comparison: &str, value: &str) -> Self {
        // PostgreSQL refuses a NUL, and nothing stored has one.
        self.values.push(value.replace('\0', "\u{fffd}"));
        self.conditions
            .push(format!("{comparison} ${}", self.values.len()));
        self
    }

    fn of(ledger: &Ledger, tenant: Option<&str>, query: &Query) -> Self {
        let mut selection = Self::new(ledger);
        if let Some(principal) = &query.principal {
            selection = selection.and("o.principal =", principal);
            selection.order = "o.id";
        }
        if let (Some(task), Some(tenant)) = (&query.task, tenant) {
            selection = selection.and("o.task_digest =", &task_digest(tenant, task));
            selection.order = "o.id";
        }
        if let Some(tenant) = tenant {
            let comparison = if selection.order == "o.id" {
                "o.tenant ="
            } else {
                "s.tenant ="
            };
            selection = selection.and(comparison, tenant);
        }
        selection
            .conditions
            .extend(query.state.map(|state| match state {
                State::Running | State::Uncertain => {
                    format!(
                        "s.state IN ('running', 'uncertain') AND {} = '{state}'",
                        Self::state(selection.dialect)
                    )
                }
                _ => format!("s.state = '{state}'"),
            }));
        selection
    }

    /// An attempt whose process died is uncertain, though no one has yet written so.
    fn state(dialect: Dialect) -> String {
        format!(
            "CASE WHEN s.state = 'running' AND s.lease_until < {} THEN 'uncertain' ELSE s.state END",
            dialect.now()
        )
    }

    fn select(&self, columns: &str, rest: &str) -> SqlQuery<'static, Any, AnyArguments> {
        let sql = format!(
            "SELECT {} AS current_state, {columns}
             FROM toolroute_states s JOIN toolroute_operations o ON o.id = s.operation_id WHERE {} {rest}",
            Self::state(self.dialect),
            self.conditions.join(" AND "),
        );
        self.values
            .iter()
            .fold(sqlx::query(AssertSqlSafe(sql)), |query, value| {
                query.bind(value.clone())
            })
    }

    /// Rows for [`summary`], with the column `holder`.
    pub(super) fn newest(&self, limit: usize) -> SqlQuery<'static, Any, AnyArguments> {
        self.select(
            "o.id, s.name, o.tenant, o.principal, o.channel, s.status, s.reference, s.attempts, s.holder, o.created_at",
            &format!("ORDER BY {} DESC LIMIT {limit}", self.order),
        )
    }

    async fn page(mut self, ledger: &Ledger, query: &Query) -> Result<Page, Error> {
        if let Some(cursor) = &query.cursor {
            let comparison = format!("{} <", self.order);
            self = self.and(&comparison, cursor);
            // PostgreSQL does not carry a bound across the join, and would scan the other table from its end.
            if self.dialect == Dialect::Postgres {
                self = self.and("o.id <", cursor).and("s.operation_id <", cursor);
            }
        }
        let limit = query.limit.unwrap_or(50);
        let mut snapshot = ledger.database().snapshot().await?;
        let rows = self.newest(limit + 1).fetch_all(&mut *snapshot).await?;
        let operations: Vec<_> = rows
            .iter()
            .take(limit)
            .map(summary)
            .collect::<Result<_, _>>()?;
        let last = operations.last().filter(|_| rows.len() > limit);
        Ok(Page {
            next_cursor: last.map(|last| last.id.clone()),
            operations,
        })
    }
}

pub(super) fn summary(row: &AnyRow) -> Result<Summary, Error> {
    Ok(Summary {
        id: row.try_get("id")?,
        name: row.try_get("name")?,
        tenant: row.try_get("tenant")?,
        principal: row.try_get("principal")?,
        channel: row.try_get("channel")?,
        state: row.try_get::<String, _>("current_state")?.parse()?,
        status: status(row)?,
        reference: row.try_get("reference")?,
        attempt_count: count(row, "attempts")?,
        created_at: Timestamp(row.try_get("created_at")?),
    })
}

pub(super) fn status(row: &AnyRow) -> Result<Option<u16>, Error> {
    let status: Option<i64> = row.try_get("status")?;
    Ok(status
        .and_then(|status| status.try_into().ok())
        .filter(|status| *status > 0))
}

pub(super) fn count(row: &AnyRow, column: &str) -> Result<u64, Error> {
    Ok(row.try_get::<i64, _>(column)?.unsigned_abs())
}

impl Audit {
    /// A page of operations.
    pub async fn list(&self, query: &Query) -> Result<Page, Error> {
        Selection::of(&self.ledger, Some(&self.tenant), query)
            .page(&self.ledger, query)
            .await
    }

    /// Counts the operations of all pages. It reads each one.
    pub async fn counts(&self, query: &Query) -> Result<Counts, Error> {
        let mut snapshot = self.ledger.database().snapshot().await?;
        let rows = Selection::of(&self.ledger, Some(&self.tenant), query)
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
        let query = Query {
            cursor: cursor.map(str::to_owned),
            ..Query::new().state(State::Uncertain)
        };
        Selection::of(self, None, &query).page(self, &query).await
    }
}
