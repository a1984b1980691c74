//! Links an operation's journal entries and payloads into its history.

use sqlx::Row;
use sqlx::any::AnyRow;

use super::list::{Selection, count, status, summary};
use super::{
    Approval, AttemptRecord, Audit, OperationRecord, Reconciliation, ResultRecord, Timestamp,
};
use crate::digest::key_digest;
use crate::store::{Details, Kind, Transaction};
use crate::{Caller, Error, ErrorKind};

const ATTEMPTS_IN_PAGE: u64 = 200;

impl Audit {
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
        self.story("o.id =", id, attempt).await
    }

    /// The operation that has this key of this principal.
    pub async fn operation_by_key(
        &self,
        principal: &str,
        key: &str,
    ) -> Result<Option<OperationRecord>, Error> {
        let digest = key_digest(&Caller::new(&self.tenant, principal), key);
        self.story("o.key_digest =", &digest, 1).await
    }

    async fn story(
        &self,
        comparison: &str,
        value: &str,
        first: u64,
    ) -> Result<Option<OperationRecord>, Error> {
        let mut snapshot = self.ledger.database().snapshot().await?;
        let selection = Selection::new(&self.ledger).and(comparison, value);
        let row = selection.newest(1).fetch_optional(&mut *snapshot).await?;
        let summary = row.as_ref().map(summary).transpose()?;
        let Some((row, summary)) = row.zip(summary.filter(|summary| summary.tenant == self.tenant))
        else {
            return Ok(None);
        };
        let first = first.clamp(1, summary.attempt_count + 1);
        let end = first + ATTEMPTS_IN_PAGE;
        let history = History::read(&mut snapshot, &summary.id, first..end).await?;
        let leader = count(&row, "holder")?.max(1);
        let leader = match history
            .attempts
            .iter()
            .find(|attempt| attempt.number == leader)
        {
            Some(attempt) => Some(attempt.clone()),
            None => History::read(&mut snapshot, &summary.id, leader..leader + 1)
                .await?
                .attempts
                .pop(),
        };
        let leader = leader.ok_or_else(damaged)?;
        Ok(Some(OperationRecord {
            task: leader.task,
            purpose: leader.purpose,
            approval: leader.approval,
            arguments: leader.arguments,
            attempts: history.attempts,
            reconciliations: history.reconciliations,
            next_attempt: (end <= summary.attempt_count).then_some(end),
            summary,
        }))
    }
}

fn damaged() -> Error {
    Error::new(
        ErrorKind::Database,
        "an operation's record in the ledger is damaged",
    )
}

#[derive(Default)]
struct History {
    attempts: Vec<AttemptRecord>,
    reconciliations: Vec<Reconciliation>,
}

impl History {
    async fn read(
        snapshot: &mut Transaction,
        id: &str,
        attempts: std::ops::Range<u64>,
    ) -> Result<Self, Error> {
        let rows = sqlx::query(
            "SELECT j.attempt, j.kind, j.recorded_at, j.name, j.channel, j.actor, j.approval, j.verdict, j.status,
                j.code, j.reference, p.details
             FROM toolroute_journal j
             LEFT JOIN toolroute_payloads p ON p.operation_id = j.operation_id AND p.entry = j.entry
             WHERE j.operation_id = $1 AND j.attempt >= $2 AND j.attempt < $3 ORDER BY j.attempt, j.entry",
        )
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
        let details: Details = match text("details")? {
            Some(json) => serde_json::from_str(&json).map_err(|_| damaged())?,
            None => Details::default(),
        };
        let (number, at) = (
            count(row, "attempt")?,
            Timestamp(row.try_get("recorded_at")?),
        );
        let verdict = text("verdict")?.unwrap_or_default();
        let reference = details.reference.or(text("reference")?);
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
                stated_authorization: details.authorization,
                arguments: details.arguments,
                handling: verdict.parse()?,
                status: status(row)?,
                code: text("code")?,
                lease_expired_at: None,
                result: None,
            }),
            Kind::LeaseExpired => {
                self.attempts
                    .last_mut()
                    .ok_or_else(damaged)?
                    .lease_expired_at = Some(at)
            }
            Kind::Result | Kind::LateResult => {
                let attempt = self.attempts.last_mut().ok_or_else(damaged)?;
                (attempt.status, attempt.code) = (status(row)?, text("code")?);
                attempt.result = Some(ResultRecord {
                    at,
                    outcome: serde_json::from_value(verdict.into()).map_err(|_| damaged())?,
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
