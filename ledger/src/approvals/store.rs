//! The ledger as the agent's store: proposals in the journal, their texts as payloads.

use serde::{Deserialize, Serialize};
use sqlx::{AssertSqlSafe, Row};
use toolroute::agent::{
    Action, Approvals, Event, Principal, Proposal, StoreFuture, TooManyPending,
};

use super::events::{self, damaged, time, to_column};
use super::follow::{missing_event, with_present_deadline};
use crate::digest::{digest, is_identifier, key_digest};
use crate::{Caller, Error, Ledger};

/// The texts of a proposal. It is stored as JSON, so fields may only be added.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Payload {
    /// JSON within a string, so that it is kept byte for byte.
    exact_arguments: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    request: Option<String>,
    operation_key: Option<String>,
    task: Option<String>,
    purpose: Option<String>,
}

/// The request that an action of the layer is for, and the action that it had before.
pub(super) struct Succession<'a> {
    pub binding: &'a str,
    pub previous: Option<&'a str>,
}

pub(crate) enum Insertion {
    Stored,
    Duplicate,
    OverLimit,
}

fn subject_digest(salt: &str, proposal: &Proposal) -> String {
    let (subject, key) = (proposal.subject(), proposal.operation_key.as_deref());
    match &proposal.request {
        // The key is random and is deleted with the payload, so the journal then confirms no guess.
        Some(request) => {
            digest(["request", salt, &subject, request, key.unwrap_or_default()].map(str::as_bytes))
        }
        None => digest(["subject", salt, &subject].map(str::as_bytes)),
    }
}

fn key_digest_of(proposal: &Proposal) -> Option<String> {
    let caller = Caller::new(proposal.principal.tenant(), proposal.principal.id());
    Some(key_digest(&caller, proposal.operation_key.as_deref()?))
}

impl Ledger {
    async fn subject_digest(&self, proposal: &Proposal) -> Result<String, Error> {
        let salt: String = sqlx::query_scalar("SELECT salt FROM toolroute_action_salt")
            .fetch_one(self.database().reader())
            .await?;
        Ok(subject_digest(&salt, proposal))
    }

    pub(super) async fn insert_action(
        &self,
        proposal: &Proposal,
        succession: Option<Succession<'_>>,
    ) -> Result<Insertion, Error> {
        self.mark_serving();
        let subject = self.subject_digest(proposal).await?;
        let payload = Payload {
            exact_arguments: proposal.arguments.clone(),
            request: proposal.request.clone(),
            operation_key: proposal.operation_key.clone(),
            task: proposal.context.task().map(str::to_owned),
            purpose: proposal.context.purpose().map(str::to_owned),
        };
        let lifetime = (self.0.settings.agent_actions_last_for)
            .filter(|_| succession.is_none() && proposal.needs_approval);
        let expires = (proposal.expires).or_else(|| proposal.at.checked_add(lifetime?));
        let mut transaction = self.database().begin().await?;
        if let Some(Succession { binding, previous }) = succession {
            let bind = sqlx::query(
                "INSERT INTO toolroute_bindings (digest, action_id) VALUES ($1, $2)
                 ON CONFLICT (digest) DO UPDATE SET action_id = excluded.action_id WHERE toolroute_bindings.action_id = $3",
            )
            .bind(binding)
            .bind(&proposal.id)
            .bind(previous.unwrap_or_default());
            if bind.execute(&mut *transaction).await?.rows_affected() == 0 {
                return Ok(Insertion::Duplicate);
            }
        }
        let inserted = sqlx::query(
            "INSERT INTO toolroute_actions
                (id, tenant, principal, name, subject_digest, ordinal, key_digest, needs_approval, replaces, created_at, scope,
                 expires_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12) ON CONFLICT DO NOTHING",
        )
        .bind(&proposal.id)
        .bind(proposal.principal.tenant())
        .bind(proposal.principal.id())
        .bind(&proposal.operation)
        .bind(subject)
        .bind(i64::from(proposal.ordinal))
        .bind(key_digest_of(proposal))
        .bind(i64::from(proposal.needs_approval))
        .bind(proposal.replaces.clone())
        .bind(to_column(proposal.at))
        .bind(&proposal.scope)
        .bind(expires.map(to_column))
        .execute(&mut *transaction)
        .await?;
        if inserted.rows_affected() == 0 {
            return Ok(Insertion::Duplicate);
        }
        sqlx::query(AssertSqlSafe(format!(
            "INSERT INTO toolroute_payloads (operation_id, entry, tenant, created_at, details) VALUES ($1, 0, $2, {}, $3)",
            self.database().dialect.now()
        )))
        .bind(&proposal.id)
        .bind(proposal.principal.tenant())
        .bind(serde_json::to_string(&payload).map_err(|_| damaged())?)
        .execute(&mut *transaction)
        .await?;
        let (limits, dialect) = (self.0.settings.pending_limits, self.database().dialect);
        if proposal.needs_approval
            && (limits.are_exceeded(&mut transaction, dialect, &proposal.principal)).await?
        {
            return Ok(Insertion::OverLimit);
        }
        transaction.commit().await?;
        Ok(Insertion::Stored)
    }

    async fn latest_action(&self, like: &Proposal) -> Result<Option<Action>, Error> {
        let id: Option<String> = sqlx::query_scalar(
            "SELECT id FROM toolroute_actions WHERE subject_digest = $1 ORDER BY ordinal DESC LIMIT 1",
        )
        .bind(self.subject_digest(like).await?)
        .fetch_optional(self.database().reader())
        .await?;
        match id {
            Some(id) => self.read_action(&id).await,
            None => Ok(None),
        }
    }

    /// The action with this id, brought up to date with its operation.
    pub(crate) async fn read_action(&self, id: &str) -> Result<Option<Action>, Error> {
        self.database().limited(self.read_and_follow(id)).await
    }

    async fn read_and_follow(&self, id: &str) -> Result<Option<Action>, Error> {
        if !is_identifier(id) {
            return Ok(None);
        }
        let row = sqlx::query(
            "SELECT a.tenant, a.principal, a.name, a.subject_digest, a.ordinal, a.key_digest, a.needs_approval,
                a.scope, a.replaces, a.created_at, a.expires_at, p.details, (SELECT salt FROM toolroute_action_salt) AS salt
             FROM toolroute_actions a LEFT JOIN toolroute_payloads p ON p.operation_id = a.id AND p.entry = 0
             WHERE a.id = $1",
        )
        .bind(id)
        .fetch_optional(self.database().reader())
        .await?;
        let Some(row) = row else { return Ok(None) };
        let text = |column: &str| row.try_get::<String, _>(column);
        let optional = |column: &str| row.try_get::<Option<String>, _>(column);
        let payload: Payload = match optional("details")? {
            Some(json) => serde_json::from_str(&json).map_err(|_| damaged())?,
            None => Payload::default(),
        };
        let principal = Principal::new(text("tenant")?, text("principal")?);
        let at = time(&row, "created_at")?;
        let mut proposal = Proposal::new(id.to_owned(), principal, text("name")?, at);
        proposal.ordinal = (row.try_get::<i64, _>("ordinal")?.try_into()).map_err(|_| damaged())?;
        proposal.needs_approval = row.try_get::<i64, _>("needs_approval")? != 0;
        proposal.scope = text("scope")?;
        proposal.replaces = optional("replaces")?;
        proposal.arguments = payload.exact_arguments;
        proposal.request = payload.request;
        proposal.operation_key = payload.operation_key;
        if row.try_get::<Option<i64>, _>("expires_at")?.is_some() {
            proposal.expires = Some(time(&row, "expires_at")?);
        }
        if let Some(task) = payload.task {
            proposal.context = proposal.context.with_task(task);
        }
        if let Some(purpose) = payload.purpose {
            proposal.context = proposal.context.with_purpose(purpose);
        }
        // A payload can be edited, and the journal cannot. One that disagrees counts as deleted.
        if subject_digest(&text("salt")?, &proposal) != text("subject_digest")?
            || key_digest_of(&proposal) != optional("key_digest")?
        {
            (proposal.arguments, proposal.request, proposal.operation_key) = (None, None, None);
        }
        let key_digest = optional("key_digest")?;
        loop {
            let mut action = Action::new(proposal.clone(), events::read(self, id).await?);
            let mut missing = None;
            if let Some(key_digest) = &key_digest {
                action = with_present_deadline(self, action, key_digest).await?;
                missing = missing_event(self, &action, key_digest).await?;
            }
            match missing {
                // Whether or not another writer came first, the history is then read again.
                Some(event) => events::append(self, &action, &event).await?,
                None => return Ok(Some(action.with_catalog(&self.operations()))),
            };
        }
    }
}

impl Approvals for Ledger {
    fn insert<'a>(&'a self, proposal: &'a Proposal) -> StoreFuture<'a, bool> {
        Box::pin(async {
            if let Some(duplicate) = self.duplicate_of(proposal).await? {
                return Err(duplicate.into());
            }
            match (self.database().limited(self.insert_action(proposal, None))).await? {
                Insertion::Stored => Ok(true),
                Insertion::Duplicate => Ok(false),
                Insertion::OverLimit => Err(TooManyPending::default().into()),
            }
        })
    }

    fn latest<'a>(&'a self, like: &'a Proposal) -> StoreFuture<'a, Option<Action>> {
        Box::pin(async { Ok(self.database().limited(self.latest_action(like)).await?) })
    }

    fn get<'a>(&'a self, id: &'a str) -> StoreFuture<'a, Option<Action>> {
        Box::pin(async { Ok(self.read_action(id).await?) })
    }

    fn append<'a>(&'a self, action: &'a Action, event: &'a Event) -> StoreFuture<'a, bool> {
        Box::pin(async { Ok(events::append(self, action, event).await?) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// If the formula changed, each stored action would lose its arguments, and a repeat of an
    /// uncertain one would become a new action.
    #[test]
    fn the_stored_formula_stays_as_it_is() {
        let principal = Principal::new("t", "p");
        let mut proposal = Proposal::new("id".into(), principal, "o".into(), std::time::UNIX_EPOCH);
        proposal.scope = r#"["any"]"#.into();
        proposal.context = proposal.context.with_task("k");
        proposal.arguments = Some(r#"{"b": 1.0, "a": "x"}"#.into());
        assert_eq!(
            subject_digest("s", &proposal),
            "3bb1ed02410eae10a71f51401fee41417b5d91379bb55cb2d9285e0b72164a14"
        );
    }
}
