//! What the pages read from the database beyond the audit. Each query is limited.

use sqlx::AssertSqlSafe;
use toolroute::agent::Action;

use super::visit::Visit;
use crate::Error;
use crate::audit::Timestamp;
use crate::backlog::{live_grants, pending_actions};
use crate::store::refuses_duplicates;

const MAX_SUCCESSORS: usize = 10;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Among {
    #[default]
    All,
    Pending,
    LiveGrants,
    Refused,
}

/// Which of the tenant's actions to list.
#[derive(Default)]
pub(super) struct Search<'a> {
    pub among: Among,
    pub name: Option<&'a str>,
    pub principal: Option<&'a str>,
    /// The page that follows this action in the list, which is newest first.
    pub after: Option<&'a str>,
    /// The page that precedes this action.
    pub before: Option<&'a str>,
}

pub(super) struct Found {
    pub actions: Vec<Action>,
    /// For [`Search::before`], if there are newer ones.
    pub newer: Option<String>,
    /// For [`Search::after`], if there are older ones.
    pub older: Option<String>,
}

impl Search<'_> {
    pub(super) async fn run(&self, visit: &Visit, limit: usize) -> Result<Found, Error> {
        let database = visit.settings.ledger.database();
        let source = match self.among {
            Among::All | Among::Refused => "toolroute_actions".to_owned(),
            Among::Pending => format!("({})", pending_actions(database.dialect)),
            Among::LiveGrants => format!("({})", live_grants(database.dialect)),
        };
        let conditions = [
            ("l.tenant =", Some(visit.person.tenant())),
            ("l.principal =", self.principal),
            (
                "(SELECT name FROM toolroute_actions WHERE id = l.id) =",
                self.name,
            ),
            ("l.id <", self.after.filter(|_| self.before.is_none())),
            ("l.id >", self.before),
        ];
        let (mut clauses, mut values) = (Vec::new(), Vec::new());
        for (comparison, value) in conditions {
            if let Some(value) = value {
                // PostgreSQL refuses a NUL, and nothing stored has one.
                values.push(value.replace('\0', "\u{fffd}"));
                clauses.push(format!("{comparison} ${}", values.len()));
            }
        }
        if self.among == Among::Refused {
            let refusal =
                "SELECT 1 FROM toolroute_action_events WHERE action_id = l.id AND kind = 'refused'";
            clauses.push(format!("EXISTS ({refusal})"));
        }
        let order = if self.before.is_some() { "ASC" } else { "DESC" };
        let sql = format!(
            "SELECT l.id FROM {source} l WHERE {} ORDER BY l.id {order} LIMIT {}",
            clauses.join(" AND "),
            limit + 1
        );
        let query = sqlx::query_scalar(AssertSqlSafe(sql));
        let query = (values.into_iter()).fold(query, |query, value| query.bind(value));
        let mut ids: Vec<String> = database.limited(query.fetch_all(database.reader())).await?;
        let has_more = ids.len() > limit;
        ids.truncate(limit);
        let (has_newer, has_older) = match self.before {
            Some(_) => {
                ids.reverse();
                (has_more, true)
            }
            None => (self.after.is_some(), has_more),
        };
        Ok(Found {
            newer: ids.first().filter(|_| has_newer).cloned(),
            older: ids.last().filter(|_| has_older).cloned(),
            actions: read(visit, &ids).await?,
        })
    }
}

async fn read(visit: &Visit, ids: &[String]) -> Result<Vec<Action>, Error> {
    let (actions, mut found) = (visit.actions(), Vec::new());
    for id in ids {
        found.extend(actions.get(id).await?);
    }
    Ok(found)
}

/// The actions that revise or repeat this one.
pub(super) async fn successors(visit: &Visit, action_id: &str) -> Result<Vec<Action>, Error> {
    let database = visit.settings.ledger.database();
    let sql = format!(
        "SELECT id FROM toolroute_actions WHERE replaces = $1 ORDER BY id LIMIT {MAX_SUCCESSORS}"
    );
    let query = sqlx::query_scalar(AssertSqlSafe(sql)).bind(action_id);
    let ids = database.limited(query.fetch_all(database.reader())).await?;
    read(visit, &ids).await
}

/// What an operation's forms depend on. A form carries its part, so that a stale one changes nothing.
pub(super) struct Levers {
    /// The number of the latest attempt that ran.
    pub holder: i64,
    /// How often a person has allowed a repeat.
    pub allowances: i64,
    pub refuses_duplicates: bool,
    /// When the allowance of a repeat ends, if one is live and unused.
    pub allowed_until: Option<Timestamp>,
}

/// `None` unless the operation is the tenant's.
pub(super) async fn levers(visit: &Visit, operation_id: &str) -> Result<Option<Levers>, Error> {
    let database = visit.settings.ledger.database();
    let sql = format!(
        "SELECT s.holder,
            (SELECT count(*) FROM toolroute_journal WHERE operation_id = s.operation_id AND kind = 'repeat_allowed'),
            (SELECT count(*) FROM toolroute_effects e WHERE e.operation_id = s.operation_id AND {}),
            coalesce((SELECT allowed_until FROM toolroute_effects
                WHERE operation_id = s.operation_id AND repeated_by IS NULL AND allowed_until > {}), 0)
         FROM toolroute_states s WHERE s.operation_id = $1 AND s.tenant = $2",
        refuses_duplicates(database.dialect, "e.milliseconds"),
        database.dialect.now()
    );
    let query = sqlx::query_as(AssertSqlSafe(sql));
    let query = query.bind(operation_id).bind(visit.person.tenant());
    let row: Option<(i64, i64, i64, i64)> =
        (database.limited(query.fetch_optional(database.reader()))).await?;
    Ok(row.map(|(holder, allowances, refusing, until)| Levers {
        holder,
        allowances,
        refuses_duplicates: refusing > 0,
        allowed_until: (until > 0).then_some(Timestamp(until)),
    }))
}
