//! Finds the earlier operations with the same effect, and records each new one.
//!
//! A digest could confirm a guess at an argument, so it is not in the journal, and is deleted.
//! Lock the effect's digest before you change anything here.

use serde_json::json;
use sqlx::Row;
use sqlx::any::AnyRow;

use super::database::{Transaction, sql};
use super::dialect::{holds_key, is_one_of, is_unsettled};
use super::save::Column::{Integer, Text};
use super::save::{self, Table};
use crate::record::effect::{Allowance, Effect, KeyIds, Twin};
use crate::record::entry::Kind;
use crate::record::time::Timestamp;
use crate::{Error, State};

#[rustfmt::skip]
const EFFECTS: Table = ("toolroute_effects", &[
    Text("operation_id"), Text("digest"), Text("call_digest"), Text("key_ids"), Integer("milliseconds"), Integer("is_private"),
]);

/// SQL for when the operation of the effect `e` was last judged, or 0.
pub(super) fn judged_at() -> String {
    let is_verdict = |kind| {
        matches!(
            kind,
            Kind::Result | Kind::LateResult | Kind::Reconciliation | Kind::Decision
        )
    };
    format!(
        "(SELECT coalesce(max(j.recorded_at), 0) FROM toolroute_journal j WHERE j.operation_id = e.operation_id AND {})",
        is_one_of("j.kind", is_verdict)
    )
}

/// The operations that have had `effect`, or may have, oldest first.
pub(crate) async fn twins(
    transaction: &mut Transaction,
    effect: &Effect,
) -> Result<Vec<Twin>, Error> {
    let (now, state) = (
        transaction.dialect.now(),
        transaction.dialect.current_state(),
    );
    // A repeat that had no effect gives its allowance back.
    let select = format!(
        "SELECT e.operation_id, e.call_digest, e.key_ids, e.allowed_by, o.principal, o.created_at, {now} AS now,
            {state} AS state, {} AS judged_at,
            CASE WHEN NOT EXISTS (SELECT 1 FROM toolroute_states s WHERE s.operation_id = e.repeated_by AND {})
                THEN coalesce(e.allowed_until, 0) ELSE 0 END AS allowed_until
         FROM toolroute_effects e
         JOIN toolroute_states s ON s.operation_id = e.operation_id
         JOIN toolroute_operations o ON o.id = e.operation_id
         WHERE e.digest IN ($1, $2) AND ({} OR s.state = '{}' AND e.milliseconds > 0) ORDER BY e.operation_id",
        judged_at(),
        holds_key(),
        is_unsettled(),
        State::Completed,
    );
    let select = sql(select).bind(&effect.digest).bind(&effect.call_digest);
    let mut twins = Vec::new();
    for row in select.fetch_all(&mut **transaction).await? {
        let time = |column| row.try_get::<i64, _>(column);
        let (now, until, ended) = (time("now")?, time("allowed_until")?, time("judged_at")?);
        let state: State = row.try_get::<String, _>("state")?.parse()?;
        let person = row
            .try_get::<Option<String>, _>("allowed_by")?
            .filter(|_| until > now);
        let call_digest: String = row.try_get("call_digest")?;
        twins.extend(effect.may_concern(&key_ids(&row)?).then_some(Twin {
            id: row.try_get("operation_id")?,
            principal: row.try_get("principal")?,
            state,
            is_same_call: !call_digest.is_empty() && call_digest == effect.call_digest,
            began: Timestamp(time("created_at")?),
            ended: Timestamp(ended),
            refuses_duplicates: state.is_unsettled() || ended > now - effect.milliseconds,
            allowance: person.map(|person| Allowance {
                person,
                until: Timestamp(until),
            }),
        }));
    }
    Ok(twins)
}

fn key_ids(row: &AnyRow) -> Result<KeyIds, Error> {
    serde_json::from_str(&row.try_get::<String, _>("key_ids")?).map_err(|_| Error::damaged())
}

/// The effect that an operation has claimed.
pub(crate) async fn of_operation(
    transaction: &mut Transaction,
    id: &str,
) -> Result<Option<Effect>, Error> {
    let select = sql(
        "SELECT digest, call_digest, key_ids, milliseconds FROM toolroute_effects WHERE operation_id = $1",
    );
    let Some(row) = select.bind(id).fetch_optional(&mut **transaction).await? else {
        return Ok(None);
    };
    Ok(Some(Effect {
        digest: row.try_get("digest")?,
        call_digest: row.try_get("call_digest")?,
        key_ids: key_ids(&row)?,
        milliseconds: row.try_get("milliseconds")?,
        is_private: false,
    }))
}

/// Records the effect of an operation that starts, in place of any that an earlier attempt claimed.
/// `allowed_by` is the twin whose allowance it uses.
pub(crate) async fn claim(
    transaction: &mut Transaction,
    id: &str,
    effect: Option<&Effect>,
    allowed_by: Option<&Twin>,
) -> Result<(), Error> {
    // The settled runs of the same call go too, so that a call which is often made stays cheap.
    let forget = format!(
        "DELETE FROM toolroute_effects AS e WHERE operation_id = $1 OR digest = $2 AND milliseconds = 0
            AND NOT EXISTS (SELECT 1 FROM toolroute_states s WHERE s.operation_id = e.operation_id AND {})",
        is_unsettled()
    );
    let forget = sql(forget)
        .bind(id)
        .bind(effect.map_or("", |effect| &effect.digest));
    forget.execute(&mut **transaction).await?;
    if let Some(twin) = allowed_by {
        let spend = sql("UPDATE toolroute_effects SET repeated_by = $2 WHERE operation_id = $1");
        spend
            .bind(&twin.id)
            .bind(id)
            .execute(&mut **transaction)
            .await?;
    }
    Ok(insert(
        transaction,
        Vec::from_iter(effect.map(|effect| (id, effect))),
    )
    .await?)
}

pub(super) async fn insert(
    transaction: &mut Transaction,
    claims: Vec<(&str, &Effect)>,
) -> sqlx::Result<()> {
    let row = |(id, effect): (&str, &Effect)| {
        let key_ids = json!(effect.key_ids).to_string();
        json!([
            id,
            effect.digest,
            effect.call_digest,
            key_ids,
            effect.milliseconds,
            i64::from(effect.is_private)
        ])
        .to_string()
    };
    let rows: Vec<_> = claims.into_iter().map(row).collect();
    if !rows.is_empty() {
        save::insert(transaction, EFFECTS, &rows, "")
            .execute(&mut **transaction)
            .await?;
    }
    Ok(())
}

/// Sets who allows one repeat of an operation's effect and until when, or takes the allowance back.
pub(crate) async fn set_allowance(
    transaction: &mut Transaction,
    id: &str,
    allowance: Option<(&str, i64)>,
) -> Result<(), Error> {
    let (person, until) = allowance.unzip();
    let update = sql(
        "UPDATE toolroute_effects SET allowed_by = $2, allowed_until = $3, repeated_by = NULL WHERE operation_id = $1",
    );
    update
        .bind(id)
        .bind(person)
        .bind(until)
        .execute(&mut **transaction)
        .await?;
    Ok(())
}

/// The number of an operation's latest attempt that ran, and how often a person has allowed its repeat.
pub(crate) async fn counters(
    transaction: &mut Transaction,
    tenant: &str,
    id: &str,
) -> Result<(i64, i64), Error> {
    let select = format!(
        "SELECT holder, (SELECT count(*) FROM toolroute_journal WHERE operation_id = $1 AND kind = '{}')
         FROM toolroute_states WHERE operation_id = $1 AND tenant = $2",
        Kind::RepeatAllowed
    );
    let row = sql(select)
        .bind(id)
        .bind(tenant)
        .fetch_optional(&mut **transaction)
        .await?;
    let row = row.ok_or_else(|| Error::no_such("operation"))?;
    Ok((row.try_get(0)?, row.try_get(1)?))
}
