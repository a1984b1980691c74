//! One tenant's actions, for its people to list, read and decide.

use std::time::SystemTime;

use sqlx::AssertSqlSafe;
use toolroute::agent::{Action, ActionState, Event, EventKind, Principal};

use super::decision::Decision;
use super::events;
use crate::audit::OperationRecord;
use crate::backlog::pending_actions;
use crate::digest::is_identifier;
use crate::{Caller, Error, ErrorKind, Ledger, State};

/// A page is short, because each action comes with its arguments.
const PAGE: usize = 25;

impl From<Caller> for Principal {
    fn from(caller: Caller) -> Self {
        Self::new(caller.tenant, caller.principal)
    }
}

impl Ledger {
    /// One tenant's actions, for its people to read and decide.
    pub fn actions(&self, tenant: impl Into<String>) -> Actions {
        Actions {
            ledger: self.clone(),
            tenant: tenant.into(),
        }
    }
}

/// One page of a list of actions, newest first.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ActionPage {
    /// The actions on this page.
    pub actions: Vec<Action>,
    /// Where the next page starts, if there are more.
    pub next_cursor: Option<String>,
}

/// One tenant's actions, from [`Ledger::actions`]. It never shows another's.
///
/// Unlike the audit, **an action holds its private values in the clear**, for the approver.
#[derive(Clone, Debug)]
pub struct Actions {
    pub(super) ledger: Ledger,
    pub(super) tenant: String,
}

impl Actions {
    /// The action with this id, if it is the tenant's.
    pub async fn get(&self, id: &str) -> Result<Option<Action>, Error> {
        let action = self.ledger.read_action(id).await?;
        Ok(action.filter(|action| action.proposal().principal.tenant() == self.tenant))
    }

    /// A page of the actions that wait for a decision.
    pub async fn pending(&self, cursor: Option<&str>) -> Result<ActionPage, Error> {
        let pending = pending_actions(self.ledger.database().dialect);
        self.page(&format!("({pending})"), cursor).await
    }

    /// A page of all actions.
    pub async fn list(&self, cursor: Option<&str>) -> Result<ActionPage, Error> {
        self.page("toolroute_actions", cursor).await
    }

    /// Lets a pending action be resumed, until the grant expires. It runs nothing.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::NotFound`] for another tenant's action, and [`ErrorKind::Conflict`] unless it is pending.
    pub async fn grant(&self, id: &str, decision: &Decision) -> Result<Action, Error> {
        let is_pending = |action: &Action| action.state() == ActionState::Pending;
        self.decide(id, decision.granted()?, decision, is_pending)
            .await
    }

    /// Refuses a pending action, or withdraws a grant that has had no effect.
    ///
    /// # Errors
    ///
    /// As for [`grant`](Self::grant).
    pub async fn refuse(&self, id: &str, decision: &Decision) -> Result<Action, Error> {
        self.decide(id, decision.refused()?, decision, Action::is_open)
            .await
    }

    /// The operation under this action's key, once any channel has sent that key.
    ///
    /// Its `approval` says whether it was the grant that ran it.
    pub async fn operation_of(&self, action_id: &str) -> Result<Option<OperationRecord>, Error> {
        let Some(id) = self.linked("o.id", "a.id", action_id).await? else {
            return Ok(None);
        };
        self.ledger.audit(&self.tenant).operation(&id).await
    }

    /// The action that made this operation's key, if the agent made it.
    pub async fn of_operation(&self, operation_id: &str) -> Result<Option<Action>, Error> {
        match self.linked("a.id", "o.id", operation_id).await? {
            Some(id) => self.get(&id).await,
            None => Ok(None),
        }
    }

    /// Reads the action of an operation that is now in `state`, which brings it up to date. Any
    /// later read would too, but this way its history shows when it was settled.
    pub(crate) async fn settle(&self, operation_id: &str, state: State) -> Result<(), Error> {
        if state != State::Uncertain {
            self.of_operation(operation_id).await?;
        }
        Ok(())
    }

    async fn linked(&self, wanted: &str, known: &str, id: &str) -> Result<Option<String>, Error> {
        if !is_identifier(id) {
            return Ok(None);
        }
        let sql = format!(
            "SELECT {wanted} FROM toolroute_actions a JOIN toolroute_operations o ON o.key_digest = a.key_digest
             WHERE {known} = $1"
        );
        let query = sqlx::query_scalar(AssertSqlSafe(sql)).bind(id);
        let database = self.ledger.database();
        (database.limited(query.fetch_optional(database.reader()))).await
    }

    async fn page(&self, table: &str, cursor: Option<&str>) -> Result<ActionPage, Error> {
        let sql = format!(
            "SELECT id FROM {table} a WHERE tenant = $1 AND id < $2 ORDER BY id DESC LIMIT {}",
            PAGE + 1
        );
        let query = sqlx::query_scalar(AssertSqlSafe(sql))
            .bind(&self.tenant)
            .bind(cursor.filter(|id| is_identifier(id)).unwrap_or("~"));
        let database = self.ledger.database();
        let ids: Vec<String> = (database.limited(query.fetch_all(database.reader()))).await?;
        let mut actions = Vec::new();
        for id in ids.iter().take(PAGE) {
            actions.extend(self.ledger.read_action(id).await?);
        }
        Ok(ActionPage {
            actions,
            next_cursor: (ids.len() > PAGE).then(|| ids[PAGE - 1].clone()),
        })
    }

    async fn decide(
        &self,
        id: &str,
        kind: EventKind,
        decision: &Decision,
        admits: fn(&Action) -> bool,
    ) -> Result<Action, Error> {
        let event = Event::new(SystemTime::now(), kind);
        loop {
            let action = (self.get(id).await?)
                .ok_or_else(|| Error::new(ErrorKind::NotFound, "there is no such action"))?;
            if !admits(&action) {
                let state = format!("{:?}", action.state()).to_lowercase();
                let message = format!("the action is `{state}`, and cannot take this decision");
                return Err(Error::new(ErrorKind::Conflict, message));
            }
            let is_appended = match &decision.seen {
                Some(seen) => events::append_as_seen(&self.ledger, &action, &event, seen).await?,
                None => events::append(&self.ledger, &action, &event).await?,
            };
            if is_appended {
                let events = [action.events(), &[event]].concat();
                let decided = Action::new(action.proposal().clone(), events);
                return Ok(decided.with_catalog(&self.ledger.operations()));
            }
        }
    }
}
