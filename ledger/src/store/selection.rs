//! Lists and counts operations. Without a tenant, each function reads those of all.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use sqlx::Row;
use sqlx::any::AnyRow;

use super::database::{Database, Statement, sql};
use super::dialect::{Dialect, is_unsettled};
use crate::record::audit::{Counts, Page, Summary};
use crate::record::digest::{first_id_at, task_digest};
use crate::record::entry::{Details, Kind};
use crate::record::query::{Query, Start};
use crate::record::time::{Timestamp, milliseconds};
use crate::{Error, ErrorKind, State};

/// An id begins with the time on its server's clock, which may differ from the database's by this much.
const CLOCK_SLACK: Duration = Duration::from_secs(24 * 3600);

pub(crate) async fn list(
    database: &Database,
    tenant: Option<&str>,
    query: &Query,
) -> Result<Page, Error> {
    let limit = query.limit.unwrap_or(50);
    let select = Selection::of(database.dialect, tenant, query)?.page(query, limit + 1);
    let rows = select.fetch_all(&mut *database.snapshot().await?).await?;
    let mut operations: Vec<_> = rows
        .iter()
        .take(limit)
        .map(summary)
        .collect::<Result<_, _>>()?;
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

pub(crate) async fn counts(
    database: &Database,
    tenant: Option<&str>,
    query: &Query,
) -> Result<Counts, Error> {
    let columns = "count(*) AS operations, CAST(sum(s.attempts) AS BIGINT) AS attempts";
    let select = Selection::of(database.dialect, tenant, query)?.select(columns, "GROUP BY 1");
    let mut counts = Counts::default();
    for row in select.fetch_all(&mut *database.snapshot().await?).await? {
        let state = row.try_get::<String, _>("current_state")?.parse()?;
        counts.add(state, count(&row, "operations")?, count(&row, "attempts")?);
    }
    Ok(counts)
}

/// The digests of keys and tasks hold their tenant.
pub(super) fn one_tenant(tenant: Option<&str>) -> Result<&str, Error> {
    tenant.ok_or(Error::new(
        ErrorKind::Invalid,
        "name a tenant to find an operation by its key or its task",
    ))
}

/// A caller's text goes only into `values`.
pub(super) struct Selection {
    dialect: Dialect,
    states: &'static str,
    conditions: Vec<String>,
    values: Vec<String>,
    /// The column to sort by. It belongs to the table whose index serves the conditions.
    order: &'static str,
}

impl Selection {
    pub(super) fn new(dialect: Dialect) -> Self {
        Self {
            dialect,
            states: "toolroute_states s",
            conditions: vec!["TRUE".to_owned()],
            values: Vec::new(),
            order: "s.operation_id",
        }
    }

    /// Adds `comparison`, such as `o.id =`, with `value` on its right.
    pub(super) fn and(mut self, comparison: &str, value: &str) -> Self {
        // PostgreSQL refuses a NUL, and nothing stored has one.
        self.values.push(value.replace('\0', "\u{fffd}"));
        (self.conditions).push(format!("{comparison} ${}", self.values.len()));
        self
    }

    fn of(dialect: Dialect, owner: Option<&str>, query: &Query) -> Result<Self, Error> {
        let mut selection = Self::new(dialect).in_state(query.state);
        let task = match &query.task {
            Some(task) => Some(task_digest(one_tenant(owner)?, task)),
            None => None,
        };
        let mut tenant = "s.tenant =";
        if task.is_some() || query.principal.is_some() {
            (selection.order, tenant) = ("o.id", "o.tenant =");
        }
        if query.reference.is_some() && selection.dialect == Dialect::Sqlite {
            selection.states = "toolroute_states s INDEXED BY toolroute_states_by_reference";
        }
        for (comparison, value) in [
            (tenant, &owner.map(str::to_owned)),
            ("o.principal =", &query.principal),
            ("o.task_digest =", &task),
            ("s.name =", &query.name),
            ("o.channel =", &query.channel),
            ("s.reference =", &query.reference),
        ] {
            if let Some(value) = value {
                selection = selection.and(comparison, value);
            }
        }
        Ok(selection.between(query.since, query.until))
    }

    fn in_state(mut self, state: Option<State>) -> Self {
        self.conditions
            .extend(state.map(|state| match state.is_unsettled() {
                true => {
                    self.states = self.dialect.unsettled_states();
                    format!(
                        "{} AND {} = '{state}'",
                        is_unsettled(),
                        self.dialect.current_state()
                    )
                }
                false => format!("s.state = '{state}'"),
            }));
        self
    }

    /// The ids narrow the search, so that the dates need no index of their own.
    fn between(mut self, since: Option<SystemTime>, until: Option<SystemTime>) -> Self {
        let elapsed = |time: SystemTime| time.duration_since(UNIX_EPOCH).unwrap_or_default();
        if let Some(since) = since.map(elapsed) {
            (self.conditions).push(format!("o.created_at >= {}", milliseconds(since)));
            self = self.with_id(">", &first_id_at("op", since.saturating_sub(CLOCK_SLACK)));
        }
        if let Some(until) = until.map(elapsed) {
            (self.conditions).push(format!("o.created_at < {}", milliseconds(until)));
            self = self.with_id("<", &first_id_at("op", until.saturating_add(CLOCK_SLACK)));
        }
        self
    }

    fn with_id(self, operator: &str, id: &str) -> Self {
        let columns = match self.dialect {
            Dialect::Sqlite => vec![self.order],
            // It does not carry a bound across the join, and would scan the other table from its end.
            Dialect::Postgres => vec!["o.id", "s.operation_id"],
        };
        (columns.iter()).fold(self, |selection, column| {
            selection.and(&format!("{column} {operator}"), id)
        })
    }

    fn select(&self, columns: &str, rest: &str) -> Statement {
        let select = format!(
            "SELECT {} AS current_state, {columns}
             FROM {} JOIN toolroute_operations o ON o.id = s.operation_id WHERE {} {rest}",
            self.dialect.current_state(),
            self.states,
            self.conditions.join(" AND "),
        );
        (self.values.iter()).fold(sql(select), |query, value| query.bind(value.clone()))
    }

    /// Rows for [`summary`], with the column `holder`. Those nearest to the query's cursor come first.
    pub(super) fn page(self, query: &Query, limit: usize) -> Statement {
        // This finds the entry `j` of the latest attempt that ran, or of the first if none did.
        let is_main_attempt = format!(
            "j.operation_id = s.operation_id AND j.kind = '{}' AND j.attempt = CASE WHEN s.holder > 0 THEN s.holder ELSE 1 END",
            Kind::Attempt
        );
        let (selection, direction) = match &query.start {
            None => (self, "DESC"),
            Some(Start::OlderThan(id)) => (self.with_id("<", id), "DESC"),
            Some(Start::NewerThan(id)) => (self.with_id(">", id), "ASC"),
        };
        let details = match query.has_arguments {
            true => format!(
                "(SELECT p.details FROM toolroute_payloads p WHERE p.operation_id = s.operation_id
                    AND p.entry = (SELECT j.entry FROM toolroute_journal j WHERE {is_main_attempt}))"
            ),
            false => "CAST(NULL AS TEXT)".to_owned(),
        };
        let columns = format!(
            "o.id, s.name, o.tenant, o.principal, o.channel, s.status, s.reference, s.attempts, s.holder, o.created_at,
             (SELECT j.approver FROM toolroute_journal j WHERE {is_main_attempt}) AS approver, {details} AS details"
        );
        selection.select(
            &columns,
            &format!("ORDER BY {} {direction} LIMIT {limit}", selection.order),
        )
    }
}

pub(super) fn summary(row: &AnyRow) -> Result<Summary, Error> {
    let details = Details::read(row.try_get("details")?)?;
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
        approver: row.try_get("approver")?,
        purpose: details.purpose,
        arguments: details.arguments,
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
