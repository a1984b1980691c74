//! Lists and counts operations. Without a tenant, each function reads those of all.
//!
//! An operation stands at the time of its main attempt. For most that is the first, and so the order
//! of their ids. The few others have a `rerun_id`. Each query reads both kinds by their own indexes.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use sqlx::Row;
use sqlx::any::AnyRow;
use toolroute_model::json::quote;

use super::database::{Database, Statement, sql};
use super::dialect::{Dialect, holds_key, is_unsettled};
use crate::record::audit::{Conclusion, Counts, Page, Summary};
use crate::record::digest::{first_id_at, task_digest};
use crate::record::entry::{Details, Kind};
use crate::record::query::{Query, Start};
use crate::record::time::{Timestamp, milliseconds};
use crate::{Error, ErrorKind, State};

/// An id begins with the time on its server's clock, which may differ from the database's by this much.
const CLOCK_SLACK: Duration = Duration::from_secs(24 * 3600);

/// SQL that is true of the entry `j` of the main attempt of the state `s`.
const IS_MAIN: &str = "j.operation_id = s.operation_id AND j.kind = 'attempt'
    AND j.attempt = CASE WHEN s.holder > 0 THEN s.holder ELSE 1 END";

pub(crate) async fn list(
    database: &Database,
    tenant: Option<&str>,
    query: &Query,
) -> Result<Page, Error> {
    let (limit, mut selection) = (query.limit.unwrap_or(50), Selection::new(database.dialect));
    let is_backwards = matches!(query.start, Some(Start::NewerThan(_)));
    let direction = if is_backwards { "ASC" } else { "DESC" };
    let nearest = format!("ORDER BY place {direction} LIMIT {}", limit + 1);
    let found = selection.both_kinds(tenant, query, &nearest)?;
    let select = selection.summaries(&format!("{found} {nearest}"), query.has_arguments, &nearest);
    let mut rows = select.fetch_all(&mut *database.snapshot().await?).await?;
    let has_more = rows.len() > limit;
    rows.truncate(limit);
    let (has_newer, has_older) = match is_backwards {
        true => {
            rows.reverse();
            (has_more, true)
        }
        false => (query.start.is_some(), has_more),
    };
    let cursor = |row: Option<&AnyRow>| row.map(|row| row.try_get("place")).transpose();
    Ok(Page {
        next_cursor: cursor(rows.last().filter(|_| has_older))?,
        previous_cursor: cursor(rows.first().filter(|_| has_newer))?,
        operations: rows.iter().map(summary).collect::<Result<_, _>>()?,
    })
}

pub(crate) async fn counts(
    database: &Database,
    tenant: Option<&str>,
    query: &Query,
) -> Result<Counts, Error> {
    let mut selection = Selection::new(database.dialect);
    let of_all_pages = Query {
        start: None,
        ..query.clone()
    };
    let found = selection.both_kinds(tenant, &of_all_pages, "")?;
    let select = selection.statement(format!(
        "SELECT current_state, count(*) AS operations, CAST(sum(attempts) AS BIGINT) AS attempts FROM ({found}) found GROUP BY 1"
    ));
    let mut counts = Counts::default();
    for row in select.fetch_all(&mut *database.snapshot().await?).await? {
        let state = row.try_get::<String, _>("current_state")?.parse()?;
        counts.add(state, count(&row, "operations")?, count(&row, "attempts")?);
    }
    Ok(counts)
}

/// A row for [`summary`], with the column `holder`, of the operation whose unique `column` has this value.
pub(super) fn one(dialect: Dialect, column: &str, value: &str) -> Statement {
    let mut selection = Selection::new(dialect);
    let condition = format!("s.{column} = {}", selection.bind(value));
    let found = selection.select("s.operation_id", "toolroute_states s", &condition);
    selection.summaries(&found, false, "")
}

/// The digests of keys and tasks hold their tenant.
pub(super) fn one_tenant(tenant: Option<&str>) -> Result<&str, Error> {
    tenant.ok_or(Error::new(
        ErrorKind::Invalid,
        "name a tenant to find an operation by its key or its task",
    ))
}

/// SQL for a column of the main attempt's entry.
fn of_main(column: &str) -> String {
    format!("(SELECT j.{column} FROM toolroute_journal j WHERE {IS_MAIN})")
}

/// SQL for a value from the payload `p` of one entry of the state `s`.
fn of_payload(value: &str, entry: &str) -> String {
    format!(
        "(SELECT {value} FROM toolroute_payloads p WHERE p.operation_id = s.operation_id AND p.entry = {entry})"
    )
}

/// Builds one statement. A caller's text goes only into `values`.
struct Selection {
    dialect: Dialect,
    values: Vec<String>,
}

impl Selection {
    fn new(dialect: Dialect) -> Self {
        let values = Vec::new();
        Self { dialect, values }
    }

    /// Gives the parameter that stands for `value`.
    fn bind(&mut self, value: &str) -> String {
        // PostgreSQL refuses a NUL, and nothing stored has one.
        self.values.push(value.replace('\0', "\u{fffd}"));
        format!("${}", self.values.len())
    }

    fn statement(self, text: String) -> Statement {
        self.values.into_iter().fold(sql(text), Statement::bind)
    }

    fn select(&self, place: &str, states: &str, condition: &str) -> String {
        // SQLite reads the left side of a cross join first.
        let join = if place == "s.rerun_id" {
            "CROSS JOIN"
        } else {
            ","
        };
        format!(
            "SELECT {place} AS place, {} AS current_state, s.operation_id, s.name, s.status, s.reference, s.attempts,
                s.holder, s.result_entry, o.tenant, o.principal, o.created_at
             FROM {states} {join} toolroute_operations o WHERE o.id = s.operation_id AND {condition}",
            self.dialect.current_state(),
        )
    }

    /// `rest` ends the query for each kind.
    fn both_kinds(
        &mut self,
        tenant: Option<&str>,
        query: &Query,
        rest: &str,
    ) -> Result<String, Error> {
        let (first, reruns) = (
            self.kind(tenant, query, false)?,
            self.kind(tenant, query, true)?,
        );
        Ok(format!(
            "SELECT * FROM ({first} {rest}) firsts UNION ALL SELECT * FROM ({reruns} {rest}) reruns"
        ))
    }

    fn kind(
        &mut self,
        tenant: Option<&str>,
        query: &Query,
        is_rerun: bool,
    ) -> Result<String, Error> {
        // The column to sort by belongs to the table whose index serves the conditions.
        let (place, owner) = match is_rerun {
            true => ("s.rerun_id", "s.tenant"),
            false if query.task.is_some() || query.principal.is_some() => ("o.id", "o.tenant"),
            false => ("s.operation_id", "s.tenant"),
        };
        let (is_of_kind, channel, time) = match is_rerun {
            true => (
                "s.rerun_id IS NOT NULL",
                of_main("channel"),
                of_main("recorded_at"),
            ),
            false => (
                "s.rerun_id IS NULL",
                "o.channel".into(),
                "o.created_at".into(),
            ),
        };
        let (mut states, mut conditions) = ("toolroute_states s", vec![is_of_kind.to_owned()]);
        for (column, value) in [
            (owner, tenant),
            ("o.principal", query.principal.as_deref()),
            ("s.name", query.name.as_deref()),
            (&channel, query.channel.as_deref()),
        ] {
            conditions.extend(value.map(|value| format!("{column} = {}", self.bind(value))));
        }
        if let Some(task) = &query.task {
            let digest = self.bind(&task_digest(one_tenant(tenant)?, task));
            let mut condition = format!("o.task_digest = {digest}");
            if is_rerun {
                // Only the first attempt's task has a digest. A payload starts with its own.
                let start = self.bind(&format!(r#"{{"task":{}"#, quote(task)));
                let stored = of_payload(
                    &format!("substr(p.details, 1, length({start}))"),
                    &of_main("entry"),
                );
                condition = format!("({condition} OR {stored} = {start})");
            }
            conditions.push(condition);
        }
        if let Some(reference) = query.reference.as_ref().map(|text| self.bind(text)) {
            conditions.push(format!(
                "s.operation_id IN (SELECT operation_id FROM toolroute_states WHERE reference = {reference}
                 UNION SELECT operation_id FROM toolroute_payloads
                    WHERE substr(reference, 1, 200) = substr({reference}, 1, 200) AND reference = {reference})"
            ));
        } else if let Some(likeness) = query.likeness.as_ref().map(|digest| self.bind(digest)) {
            conditions.push(format!(
                "s.operation_id IN (SELECT operation_id FROM toolroute_payloads WHERE likeness = {likeness}
                    ORDER BY operation_id DESC LIMIT 100) AND {} = {likeness} AND {}",
                of_payload("p.likeness", &of_main("entry")),
                holds_key(),
            ));
        } else if is_rerun && self.dialect == Dialect::Sqlite {
            states = "toolroute_states s INDEXED BY toolroute_states_by_rerun";
        }
        match query.state {
            Some(state) if state.is_unsettled() => {
                states = self.dialect.unsettled_states();
                conditions.push(format!(
                    "{} AND {} = '{state}'",
                    is_unsettled(),
                    self.dialect.current_state()
                ));
            }
            Some(state) => conditions.push(format!("s.state = '{state}'")),
            None => {}
        }

        // The ids narrow the search, so that the dates need no index of their own.
        let mut bounds = Vec::from_iter(query.start.clone().map(|start| match start {
            Start::OlderThan(cursor) => ("<", cursor),
            Start::NewerThan(cursor) => (">", cursor),
        }));
        let elapsed = |time: SystemTime| time.duration_since(UNIX_EPOCH).unwrap_or_default();
        if let Some(since) = query.since.map(elapsed) {
            conditions.push(format!("{time} >= {}", milliseconds(since)));
            bounds.push((">", first_id_at("op", since.saturating_sub(CLOCK_SLACK))));
        }
        if let Some(until) = query.until.map(elapsed) {
            conditions.push(format!("{time} < {}", milliseconds(until)));
            bounds.push(("<", first_id_at("op", until.saturating_add(CLOCK_SLACK))));
        }
        let bounded = match self.dialect {
            // It does not carry a bound across the join, and would scan the other table from its end.
            Dialect::Postgres if !is_rerun => &["o.id", "s.operation_id"][..],
            _ => &[place],
        };
        for (operator, id) in bounds {
            let id = self.bind(&id);
            conditions.extend(
                bounded
                    .iter()
                    .map(|column| format!("{column} {operator} {id}")),
            );
        }
        Ok(self.select(place, states, &conditions.join(" AND ")))
    }

    /// Rows for [`summary`] of the operations that `found` selects. The subqueries are scalar, so that
    /// each looks one row up, and `rest` ends the statement.
    fn summaries(self, found: &str, has_arguments: bool, rest: &str) -> Statement {
        let entry = |value: &str, condition: &str| {
            format!(
                "(SELECT {value} FROM toolroute_journal e WHERE e.operation_id = s.operation_id AND {condition} LIMIT 1)"
            )
        };
        let (happened, did_not) = (Conclusion::Happened, Conclusion::DidNotHappen);
        let (allowed, withdrawn) = (Kind::RepeatAllowed, Kind::RepeatWithdrawn);
        // The main attempt's answer is in its result, or else in its own entry.
        let answer = |value: &str| {
            let (result, late) = (Kind::Result, Kind::LateResult);
            entry(
                value,
                &format!(
                    "e.attempt = j.attempt AND e.kind IN (j.kind, '{result}', '{late}') ORDER BY e.entry DESC"
                ),
            )
        };
        let columns = [
            ("refusal_status", "CASE WHEN s.holder = 0 THEN j.status END".to_owned()),
            ("code", answer("e.code")),
            ("details_with_code", of_payload(
                r#"CASE WHEN s.holder = 0 OR substr(p.details, 1, 8) = '{"code":' THEN p.details END"#,
                &answer("e.entry"),
            )),
            ("latest_reference", "(SELECT p.reference FROM toolroute_payloads p WHERE p.operation_id = s.operation_id
                AND p.entry > j.entry AND (p.entry <= s.result_entry OR s.result_entry = 0) AND p.reference IS NOT NULL
                ORDER BY p.entry DESC LIMIT 1)".to_owned()),
            ("settled_by", entry("e.actor", &format!(
                "e.attempt >= s.holder AND (e.verdict = '{happened}' AND e.entry = s.result_entry
                    OR e.verdict = '{did_not}' AND s.current_state = '{did_not}') ORDER BY e.kind, e.entry"
            ))),
            ("duplicate_allowed_by", entry(
                &format!("CASE WHEN e.kind = '{allowed}' THEN e.actor END"),
                &format!("e.kind IN ('{allowed}', '{withdrawn}') ORDER BY e.attempt DESC, e.entry DESC"),
            )),
            ("details", match has_arguments {
                true => of_payload("p.details", "j.entry"),
                false => "CAST(NULL AS TEXT)".to_owned(),
            }),
        ];
        let columns = columns
            .map(|(name, value)| format!("{value} AS {name}"))
            .join(", ");
        self.statement(format!(
            "SELECT s.*, j.channel, j.recorded_at, j.action_id, j.approver, j.repeat_allowed_by, {columns}
             FROM ({found}) s LEFT JOIN toolroute_journal j ON {IS_MAIN} {rest}"
        ))
    }
}

pub(super) fn summary(row: &AnyRow) -> Result<Summary, Error> {
    let text = |column: &str| row.try_get::<Option<String>, _>(column);
    let details = Details::read(text("details")?)?;
    let state = row.try_get::<String, _>("current_state")?.parse()?;
    let code = text("code")?.or(Details::read(text("details_with_code")?)?.code);
    Ok(Summary {
        id: row.try_get("operation_id")?,
        name: row.try_get("name")?,
        tenant: row.try_get("tenant")?,
        principal: row.try_get("principal")?,
        channel: row.try_get("channel")?,
        state,
        status: status(row, "status")?.or(status(row, "refusal_status")?),
        code: code.filter(|_| !matches!(state, State::Completed | State::DidNotHappen)),
        reference: text("latest_reference")?.or(text("reference")?),
        attempt_count: count(row, "attempts")?,
        created_at: Timestamp(row.try_get("created_at")?),
        attempted_at: Timestamp(row.try_get("recorded_at")?),
        action_id: text("action_id")?,
        settled_by: text("settled_by")?,
        duplicate_allowed_by: text("duplicate_allowed_by")?,
        repeat_allowed_by: text("repeat_allowed_by")?,
        approver: text("approver")?,
        purpose: details.purpose,
        arguments: details.arguments,
    })
}

pub(super) fn status(row: &AnyRow, column: &str) -> Result<Option<u16>, Error> {
    let status: Option<i64> = row.try_get(column)?;
    Ok(status
        .and_then(|status| status.try_into().ok())
        .filter(|status| *status > 0))
}

pub(super) fn count(row: &AnyRow, column: &str) -> Result<u64, Error> {
    Ok(row.try_get::<i64, _>(column)?.unsigned_abs())
}
