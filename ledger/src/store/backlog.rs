//! What waits for a person, and lists of actions. A query for what waits reads only those rows.
//!
//! Triggers keep `toolroute_open_actions`, whose `stage` is `pending`, `granted` or `started`.

use std::time::Duration;

use sqlx::{AssertSqlSafe, Row};
use toolroute::agent::Principal;

use super::database::{Database, Transaction, sql};
use super::dialect::{Dialect, is_unsettled};
use super::events::EventWord;
use crate::record::audit::{Backlog, PendingAction};
use crate::record::digest::first_id_at;
use crate::record::time::Timestamp;
use crate::{Error, State};

const REPLACED_COUNT_FOR: Duration = Duration::from_secs(3600);
/// The most that one look records as expired. The next look takes the rest.
const MAX_EXPIRING: usize = 200;

/// SQL for the size of the payload of the action `a`.
const BYTES: &str = "(SELECT octet_length(details) FROM toolroute_payloads WHERE operation_id = a.id AND entry = 0)";

#[derive(Clone, Copy, Default, PartialEq)]
#[cfg_attr(not(feature = "console"), expect(dead_code))]
pub(crate) enum Among {
    #[default]
    All,
    Pending,
    /// Granted, and neither used nor expired.
    LiveGrants,
    Refused,
}

impl Among {
    /// SQL for a table with the columns `id`, `tenant`, `principal`, `name` and `created_at`.
    fn table(self, dialect: Dialect) -> String {
        let stage = match self {
            Self::All => return "toolroute_actions".to_owned(),
            Self::Refused => {
                return format!(
                    "(SELECT * FROM toolroute_actions r WHERE EXISTS
                        (SELECT 1 FROM toolroute_action_events WHERE action_id = r.id AND kind = '{}'))",
                    EventWord::Refused
                );
            }
            Self::Pending => "pending",
            Self::LiveGrants => "granted",
        };
        // An action whose payload is deleted can no longer run. The subqueries are scalar, so that
        // PostgreSQL looks each row up, and never joins the whole of the larger table. It can use an index
        // for the time only if that is a subquery too, which matters once a flood has left the table mostly empty.
        format!(
            "(SELECT id, tenant, principal, name, created_at FROM toolroute_open_actions w
              WHERE stage = '{stage}' AND (expires_at IS NULL OR expires_at > (SELECT {}))
                AND (SELECT entry FROM toolroute_payloads WHERE operation_id = w.id AND entry = 0) IS NOT NULL)",
            dialect.now()
        )
    }
}

/// Which of a tenant's actions to list.
#[derive(Default)]
pub(crate) struct Search<'a> {
    pub among: Among,
    pub name: Option<&'a str>,
    pub principal: Option<&'a str>,
    /// Only those that revise or repeat this action.
    pub replaces: Option<&'a str>,
    /// Only those among the latest with this [`Likeness`](crate::record::effect::Likeness).
    pub likeness: Option<&'a str>,
    /// All but this action.
    pub except: Option<&'a str>,
    /// The page that follows this action in the list, which is newest first.
    pub after: Option<&'a str>,
    /// The page that precedes this action.
    pub before: Option<&'a str>,
}

/// The ids of up to `limit` actions. Those nearest to the search's cursor come first.
pub(crate) async fn search(
    transaction: &mut Transaction,
    tenant: &str,
    search: &Search<'_>,
    limit: usize,
) -> Result<Vec<String>, Error> {
    let is_alike = "id IN (SELECT operation_id FROM toolroute_payloads WHERE likeness = ? AND operation_id < 'op'
        ORDER BY operation_id DESC LIMIT 100)";
    let conditions = [
        ("tenant = ?", Some(tenant)),
        ("principal = ?", search.principal),
        ("name = ?", search.name),
        ("replaces = ?", search.replaces),
        (is_alike, search.likeness),
        ("id <> ?", search.except),
        ("id < ?", search.after.filter(|_| search.before.is_none())),
        ("id > ?", search.before),
    ];
    let given = conditions
        .iter()
        .filter_map(|(comparison, value)| Some((comparison, (*value)?)));
    let clauses: Vec<_> = (1..)
        .zip(given.clone())
        .map(|(number, (comparison, _))| comparison.replace('?', &format!("${number}")))
        .collect();
    let select = format!(
        "SELECT id FROM {} a WHERE {} ORDER BY id {} LIMIT {limit}",
        search.among.table(transaction.dialect),
        clauses.join(" AND "),
        if search.before.is_some() {
            "ASC"
        } else {
            "DESC"
        },
    );
    // PostgreSQL refuses a NUL, and nothing stored has one.
    let select = given.fold(
        sqlx::query_scalar(AssertSqlSafe(select)),
        |select, (_, value)| select.bind(value.replace('\0', "\u{fffd}")),
    );
    Ok(select.fetch_all(&mut **transaction).await?)
}

/// The 500 actions that have waited longest. Without a tenant, those of all.
pub(crate) async fn oldest_pending(
    database: &Database,
    tenant: Option<&str>,
) -> Result<Vec<PendingAction>, Error> {
    let (table, whose) = (
        Among::Pending.table(database.dialect),
        tenant.map_or("", |_| "WHERE tenant = $1"),
    );
    let select = format!(
        "SELECT id, tenant, principal, name, created_at FROM {table} a {whose} ORDER BY id LIMIT 500"
    );
    let select = tenant
        .into_iter()
        .fold(sqlx::query_as(AssertSqlSafe(select)), |select, tenant| {
            select.bind(tenant)
        });
    let rows = database.limited(select.fetch_all(&database.reader)).await?;
    let action = |(id, tenant, principal, name, at)| PendingAction {
        id,
        tenant,
        principal,
        name,
        created_at: Timestamp(at),
    };
    Ok(rows.into_iter().map(action).collect())
}

pub(crate) async fn count(database: &Database, tenant: Option<&str>) -> Result<Backlog, Error> {
    let (dialect, whose) = (database.dialect, tenant.map_or("", |_| "WHERE tenant = $1"));
    let tally = async |table: String| {
        let select =
            format!("SELECT count(*), coalesce(min(created_at), 0) FROM {table} waiting {whose}");
        let select = tenant
            .into_iter()
            .fold(sqlx::query_as(AssertSqlSafe(select)), |select, tenant| {
                select.bind(tenant)
            });
        let (count, oldest): (i64, i64) =
            database.limited(select.fetch_one(&database.reader)).await?;
        Ok::<_, Error>((
            count.unsigned_abs(),
            (count > 0).then_some(Timestamp(oldest)),
        ))
    };
    let uncertain = format!(
        "(SELECT s.tenant, (SELECT created_at FROM toolroute_operations WHERE id = s.operation_id) AS created_at
          FROM {} WHERE {} AND {} = '{}')",
        dialect.unsettled_states(),
        is_unsettled(),
        dialect.current_state(),
        State::Uncertain,
    );
    let (pending_actions, oldest_pending) = tally(Among::Pending.table(dialect)).await?;
    let (live_grants, _) = tally(Among::LiveGrants.table(dialect)).await?;
    let (uncertain_operations, oldest_uncertain) = tally(uncertain).await?;
    Ok(Backlog {
        pending_actions,
        live_grants,
        uncertain_operations,
        oldest_pending,
        oldest_uncertain,
    })
}

/// How many actions `principal` has waiting, and their size. Other proposals of the principal wait until the transaction ends.
///
/// The size includes the recent actions that were replaced before a person decided them. They stay
/// stored, so replacing one again and again would otherwise have no bound.
pub(crate) async fn pending_of(
    transaction: &mut Transaction,
    principal: &Principal,
) -> Result<(u64, u64), Error> {
    let (tenant, id) = (principal.tenant(), principal.id());
    transaction
        .lock(&[&format!("{tenant}/{id}").replace('\0', "")])
        .await?;
    let select = format!(
        "SELECT count(*), coalesce(sum({BYTES}), 0) + (
            SELECT coalesce(sum({BYTES}), 0) FROM toolroute_actions a
            WHERE tenant = $1 AND principal = $2 AND id > $3 AND needs_approval = 1
                AND (SELECT kind FROM toolroute_action_events WHERE action_id = a.id AND kind <> '{}' ORDER BY entry LIMIT 1) = '{}')
         FROM {} a WHERE a.tenant = $1 AND a.principal = $2",
        EventWord::Blocked,
        EventWord::Replaced,
        Among::Pending.table(transaction.dialect),
    );
    let since =
        Duration::from_millis(transaction.now.unsigned_abs()).saturating_sub(REPLACED_COUNT_FOR);
    let select = sql(select)
        .bind(tenant)
        .bind(id)
        .bind(first_id_at("act", since));
    let row = select.fetch_one(&mut **transaction).await?;
    Ok((
        row.try_get::<i64, _>(0)?.unsigned_abs(),
        row.try_get::<i64, _>(1)?.unsigned_abs(),
    ))
}

/// Takes each action that has expired out of the open ones, and tells the feed.
pub(crate) async fn expire_actions(database: &Database) -> Result<(), Error> {
    let select = format!(
        "SELECT id FROM toolroute_open_actions WHERE expires_at <= (SELECT {}) LIMIT {MAX_EXPIRING}",
        database.dialect.now()
    );
    loop {
        let ids: Vec<String> = database
            .limited(sqlx::query_scalar(AssertSqlSafe(select.as_str())).fetch_all(&database.reader))
            .await?;
        for id in &ids {
            database
                .in_turn(id, None, |transaction| expire(transaction, id))
                .await?;
        }
        if ids.len() < MAX_EXPIRING {
            return Ok(());
        }
    }
}

async fn expire(mut transaction: Transaction, id: &str) -> Result<(), Error> {
    transaction.lock(&[id]).await?;
    let close = sqlx::query_scalar(
        "DELETE FROM toolroute_open_actions WHERE id = $1 AND expires_at <= $2 RETURNING stage",
    );
    let stages: Vec<String> = close
        .bind(id)
        .bind(transaction.now)
        .fetch_all(&mut *transaction)
        .await?;
    // An attempt that has started outlasts its grant.
    if stages
        .iter()
        .any(|stage| stage == "pending" || stage == "granted")
    {
        let tell = sql(
            "INSERT INTO toolroute_changes (recorded_at, tenant, id, name, kind)
             SELECT $2, tenant, id, name, 'action_expired' FROM toolroute_actions WHERE id = $1",
        );
        tell.bind(id)
            .bind(transaction.now)
            .execute(&mut *transaction)
            .await?;
    }
    transaction.commit().await
}
