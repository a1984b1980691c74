//! Links an operation's journal entries and payloads into its history.

use sqlx::Row;
use sqlx::any::AnyRow;

use super::database::{Database, Transaction, sql};
use super::dialect::holds_key;
use super::events::outcome;
use super::selection::{self, count, one_tenant, status, summary};
use crate::record::audit::{
    Approval, AttemptRecord, OperationRecord, Reconciliation, RepeatAllowance, ResultRecord,
    Summary,
};
use crate::record::budget::{MAX_PAGE_ATTEMPTS, MAX_PAGE_BYTES};
use crate::record::digest::key_digest;
use crate::record::entry::{Details, Kind};
use crate::record::time::Timestamp;
use crate::{Caller, Error};

/// The entries of the operation `$1`, with their payloads.
const ENTRIES: &str = "SELECT j.attempt, j.kind, j.recorded_at, j.name, j.channel, j.actor, j.approval, j.verdict, j.status,
        j.code, j.reference, j.action_id, j.approver, j.repeat_allowed_by, p.details
    FROM toolroute_journal j LEFT JOIN toolroute_payloads p ON p.operation_id = j.operation_id AND p.entry = j.entry
    WHERE j.operation_id = $1";

/// The operation with this id, with its attempts from the one numbered `first`.
pub(crate) async fn by_id(
    database: &Database,
    tenant: Option<&str>,
    id: &str,
    first: u64,
) -> Result<Option<OperationRecord>, Error> {
    find(database, tenant, ("operation_id", id), first).await
}

pub(crate) async fn by_key(
    database: &Database,
    tenant: Option<&str>,
    principal: &str,
    key: &str,
) -> Result<Option<OperationRecord>, Error> {
    let digest = key_digest(&Caller::new(one_tenant(tenant)?, principal), key);
    let select = format!(
        "SELECT l.target_digest FROM toolroute_key_links l JOIN toolroute_operations o ON o.key_digest = l.target_digest
         WHERE l.key_digest = $1 AND NOT EXISTS (SELECT 1 FROM toolroute_states s WHERE s.key_digest = $1 AND {})",
        holds_key()
    );
    let linked = sqlx::query_scalar(sqlx::AssertSqlSafe(select))
        .bind(&digest)
        .fetch_optional(&database.reader);
    let digest = database.limited(linked).await?.unwrap_or(digest);
    by_key_digest(database, tenant, &digest).await
}

pub(crate) async fn by_key_digest(
    database: &Database,
    tenant: Option<&str>,
    digest: &str,
) -> Result<Option<OperationRecord>, Error> {
    find(database, tenant, ("key_digest", digest), 1).await
}

async fn find(
    database: &Database,
    tenant: Option<&str>,
    (column, value): (&str, &str),
    first: u64,
) -> Result<Option<OperationRecord>, Error> {
    let mut snapshot = database.snapshot().await?;
    let select = selection::one(database.dialect, column, value);
    let row = select.fetch_optional(&mut *snapshot).await?;
    let summary = row.as_ref().map(summary).transpose()?;
    let is_visible = |summary: &Summary| tenant.is_none_or(|tenant| tenant == summary.tenant);
    let Some((row, mut summary)) = row.zip(summary.filter(is_visible)) else {
        return Ok(None);
    };
    let first = first.clamp(1, summary.attempt_count + 1);
    let end = end_of_page(&mut snapshot, &summary.id, first).await?;
    let history = History::read(&mut snapshot, &summary.id, first..end).await?;
    // The record's own task and arguments come from this attempt, which may be on another page.
    let main = count(&row, "holder")?.max(1);
    let main = match history
        .attempts
        .iter()
        .find(|attempt| attempt.number == main)
    {
        Some(attempt) => Some(attempt.clone()),
        None => History::read(&mut snapshot, &summary.id, main..main + 1)
            .await?
            .attempts
            .pop(),
    };
    let main = main.ok_or_else(Error::damaged)?;
    Ok(Some(OperationRecord {
        task: main.task,
        purpose: main.purpose,
        approval: main.approval,
        // The record and its summary serialize as one object, so only one may have these.
        approver: summary.approver.take(),
        repeat_allowed_by: summary.repeat_allowed_by.take(),
        repeats_allowed: history.repeats_allowed,
        arguments: main.arguments,
        outside_catalog: main.outside_catalog,
        attempts: history.attempts,
        reconciliations: history.reconciliations,
        next_attempt: (end <= summary.attempt_count).then_some(end),
        summary,
    }))
}

/// The number of the first attempt after the page that starts at `first`. A page has at least one.
async fn end_of_page(snapshot: &mut Transaction, id: &str, first: u64) -> Result<u64, Error> {
    let end = first + MAX_PAGE_ATTEMPTS;
    let sizes: Vec<(i64, i64)> = sqlx::query_as(
        "SELECT j.attempt, CAST(octet_length(p.details) AS BIGINT)
         FROM toolroute_journal j
         JOIN toolroute_payloads p ON p.operation_id = j.operation_id AND p.entry = j.entry
         WHERE j.operation_id = $1 AND j.attempt >= $2 AND j.attempt < $3 ORDER BY j.attempt",
    )
    .bind(id)
    .bind(first.cast_signed())
    .bind(end.cast_signed())
    .fetch_all(&mut **snapshot)
    .await?;
    let mut total = 0;
    let too_much = sizes.iter().find(|(_, bytes)| {
        total += bytes.unsigned_abs();
        total > MAX_PAGE_BYTES
    });
    Ok(too_much.map_or(end, |(attempt, _)| attempt.unsigned_abs().max(first + 1)))
}

/// What people have decided of an operation, and what settled it, whichever attempts that followed.
#[cfg(feature = "console")]
pub(crate) async fn decisions(database: &Database, id: &str) -> Result<History, Error> {
    use super::dialect::is_one_of;
    use crate::record::audit::Conclusion;

    let is_decision = |kind| {
        matches!(
            kind,
            Kind::Reconciliation | Kind::Decision | Kind::RepeatAllowed | Kind::RepeatWithdrawn
        )
    };
    let select = sql(format!(
        "{ENTRIES} AND {} AND (j.actor IS NOT NULL OR j.verdict <> '{}') ORDER BY j.entry DESC LIMIT 50",
        is_one_of("j.kind", is_decision),
        Conclusion::Unknown,
    ));
    let rows = database
        .limited(select.bind(id).fetch_all(&database.reader))
        .await?;
    let mut history = History::default();
    rows.iter().rev().try_for_each(|row| history.add(row))?;
    Ok(history)
}

#[derive(Default)]
pub(crate) struct History {
    attempts: Vec<AttemptRecord>,
    pub reconciliations: Vec<Reconciliation>,
    pub repeats_allowed: Vec<RepeatAllowance>,
}

impl History {
    async fn read(
        snapshot: &mut Transaction,
        id: &str,
        attempts: std::ops::Range<u64>,
    ) -> Result<Self, Error> {
        let rows = sql(format!(
            "{ENTRIES} AND j.attempt >= $2 AND j.attempt < $3 ORDER BY j.attempt, j.entry"
        ))
        .bind(id)
        .bind(attempts.start.cast_signed())
        .bind(attempts.end.cast_signed())
        .fetch_all(&mut **snapshot)
        .await?;
        let mut history = Self::default();
        rows.iter().try_for_each(|row| history.add(row))?;
        Ok(history)
    }

    fn add(&mut self, row: &AnyRow) -> Result<(), Error> {
        let text = |column: &str| row.try_get::<Option<String>, _>(column);
        let details = Details::read(text("details")?)?;
        let (number, at) = (
            count(row, "attempt")?,
            Timestamp(row.try_get("recorded_at")?),
        );
        let verdict = text("verdict")?.unwrap_or_default();
        let reference = details.reference.or(text("reference")?);
        let code = details.code.or(text("code")?);
        let kind = text("kind")?.unwrap_or_default().parse()?;
        match kind {
            Kind::Attempt => self.attempts.push(AttemptRecord {
                number,
                at,
                name: row.try_get("name")?,
                channel: row.try_get("channel")?,
                credential: text("actor")?,
                task: details.task,
                purpose: details.purpose,
                approval: text("approval")?
                    .map_or(Ok(Approval::NotRecorded), |word| word.parse())?,
                action_id: text("action_id")?,
                approver: text("approver")?,
                repeat_allowed_by: text("repeat_allowed_by")?,
                stated_authorization: details.authorization,
                arguments: details.arguments,
                outside_catalog: details.outside_catalog,
                handling: verdict.parse()?,
                status: status(row, "status")?,
                code,
                lease_expired_at: None,
                result: None,
            }),
            Kind::RepeatAllowed => self.repeats_allowed.push(RepeatAllowance {
                at,
                person: row.try_get("actor")?,
                withdrawn_by: None,
            }),
            Kind::RepeatWithdrawn => {
                if let Some(allowance) = self.repeats_allowed.last_mut() {
                    allowance.withdrawn_by = text("actor")?;
                }
            }
            Kind::LeaseExpired => {
                self.attempts
                    .last_mut()
                    .ok_or_else(Error::damaged)?
                    .lease_expired_at = Some(at)
            }
            Kind::Result | Kind::LateResult => {
                let attempt = self.attempts.last_mut().ok_or_else(Error::damaged)?;
                (attempt.status, attempt.code) = (status(row, "status")?, code);
                attempt.result = Some(ResultRecord {
                    at,
                    outcome: outcome(verdict)?,
                    late: kind == Kind::LateResult,
                    reference,
                    response: details.response,
                    evidence: details.evidence,
                });
            }
            Kind::Reconciliation | Kind::Decision => self.reconciliations.push(Reconciliation {
                at,
                attempt: number,
                operator: text("actor")?,
                decided: kind == Kind::Decision,
                conclusion: verdict.parse()?,
                effect: reference,
                note: details.note,
            }),
        }
        Ok(())
    }
}
