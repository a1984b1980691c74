//! The consumer agent's actions, and the decisions that people make on them.
//!
//! A [`Ledger`] is the agent's [`Approvals`](toolroute::agent::Approvals) store.
//! The agent can only propose. [`Actions::grant`] is for the code that has
//! authenticated a person and shown them the exact arguments.
//!
//! ```
//! use toolroute_ledger::{Ledger, approvals::Decision};
//!
//! # async fn example(ledger: Ledger, action_id: &str) -> Result<(), toolroute_ledger::Error> {
//! let actions = ledger.actions("acme");
//! for action in actions.pending(None).await?.actions {
//!     println!("{}: {}", action.id(), action.proposal().operation);
//! }
//! actions.grant(action_id, &Decision::new("ann", "console")).await?;
//! # Ok(()) }
//! ```

mod events;
mod store;

use std::time::{Duration, SystemTime};

use sqlx::AssertSqlSafe;
use toolroute::Outcome;
use toolroute::agent::{Action, ActionState, Event, EventKind, Principal};

use crate::audit::OperationRecord;
use crate::digest::is_identifier;
use crate::{Caller, Error, ErrorKind, Ledger, State};

/// Few, since each comes with its arguments.
const PAGE: usize = 25;
const MAX_GRANT_TIME: Duration = Duration::from_secs(30 * 24 * 3600);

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

/// Who decides, and where. The journal keeps both for good.
#[derive(Clone, Debug)]
#[must_use]
pub struct Decision {
    person: String,
    interface: String,
    valid_for: Duration,
}

impl Decision {
    /// A decision of `person`, whom the API has authenticated, through an `interface` such as `console`.
    ///
    /// Never make one from an API key, a model's output or a transcript.
    pub fn new(person: impl Into<String>, interface: impl Into<String>) -> Self {
        Self {
            person: person.into(),
            interface: interface.into(),
            valid_for: Duration::from_secs(15 * 60),
        }
    }

    /// How long a grant lasts: 15 minutes by default, and at most 30 days.
    pub fn valid_for(self, valid_for: Duration) -> Self {
        Self { valid_for, ..self }
    }

    fn check(&self) -> Result<(), Error> {
        let message = if self.person.trim().is_empty() || self.person.len() > 512 {
            "a decision names its person in 1 to 512 bytes"
        } else if !is_identifier(&self.interface) {
            "a decision's interface is 1 to 128 of `A-Za-z0-9_.:-`"
        } else if self.valid_for > MAX_GRANT_TIME {
            "a grant lasts at most 30 days"
        } else {
            return Ok(());
        };
        Err(Error::new(ErrorKind::Invalid, message))
    }
}

/// Actions, newest first.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ActionPage {
    /// This page's.
    pub actions: Vec<Action>,
    /// Where the next page starts, if there are more.
    pub next_cursor: Option<String>,
}

/// One tenant's actions, from [`Ledger::actions`]. It never shows another's.
///
/// Unlike the audit, **an action holds its private values in the clear**, for the approver.
#[derive(Clone, Debug)]
pub struct Actions {
    ledger: Ledger,
    tenant: String,
}

impl Actions {
    /// The action with this id, if it is the tenant's.
    pub async fn get(&self, id: &str) -> Result<Option<Action>, Error> {
        let action = self.ledger.read_action(id).await?;
        Ok(action.filter(|action| action.proposal().principal.tenant() == self.tenant))
    }

    /// A page of the actions that wait for a decision.
    pub async fn pending(&self, cursor: Option<&str>) -> Result<ActionPage, Error> {
        let undecided = "AND needs_approval = 1
            AND NOT EXISTS (SELECT 1 FROM toolroute_action_events WHERE action_id = a.id AND kind <> 'blocked')
            AND EXISTS (SELECT 1 FROM toolroute_payloads WHERE operation_id = a.id)";
        self.page(undecided, cursor).await
    }

    /// A page of all actions.
    pub async fn list(&self, cursor: Option<&str>) -> Result<ActionPage, Error> {
        self.page("", cursor).await
    }

    /// Lets a pending action be resumed, until the grant expires. It runs nothing.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::NotFound`] for another tenant's action, and [`ErrorKind::Conflict`] unless it is pending.
    pub async fn grant(&self, id: &str, decision: &Decision) -> Result<Action, Error> {
        decision.check()?;
        let kind = EventKind::Granted {
            person: decision.person.clone(),
            interface: decision.interface.clone(),
            expires: SystemTime::now() + decision.valid_for,
        };
        let is_pending = |action: &Action| action.state() == ActionState::Pending;
        self.decide(id, kind, is_pending).await
    }

    /// Refuses a pending action, or withdraws a grant that has had no effect.
    ///
    /// # Errors
    ///
    /// As for [`grant`](Self::grant).
    pub async fn refuse(&self, id: &str, decision: &Decision) -> Result<Action, Error> {
        decision.check()?;
        let kind = EventKind::Refused {
            person: decision.person.clone(),
            interface: decision.interface.clone(),
        };
        self.decide(id, kind, Action::is_open).await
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

    /// Ends the doubt about the action whose operation has been settled as `state`.
    pub(crate) async fn settle(&self, operation_id: &str, state: State) -> Result<(), Error> {
        let outcome = match state {
            State::Completed => Outcome::Completed,
            State::DidNotHappen => Outcome::Failed,
            _ => return Ok(()),
        };
        let kind = EventKind::Ended {
            outcome,
            code: Some("reconciled".to_owned()),
            replayed: true,
        };
        let event = Event::new(SystemTime::now(), kind);
        while let Some(action) = self.of_operation(operation_id).await?
            && action.state() == ActionState::Uncertain
            && !events::append(&self.ledger, &action, &event).await?
        {}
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
        Ok((query.fetch_optional(self.ledger.database().reader())).await?)
    }

    async fn page(&self, condition: &str, cursor: Option<&str>) -> Result<ActionPage, Error> {
        let sql = format!(
            "SELECT id FROM toolroute_actions a WHERE tenant = $1 AND id < $2 {condition} ORDER BY id DESC LIMIT {}",
            PAGE + 1
        );
        let ids: Vec<String> = sqlx::query_scalar(AssertSqlSafe(sql))
            .bind(&self.tenant)
            .bind(cursor.filter(|id| is_identifier(id)).unwrap_or("~"))
            .fetch_all(self.ledger.database().reader())
            .await?;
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
            if events::append(&self.ledger, &action, &event).await? {
                let events = [action.events(), &[event]].concat();
                return Ok(Action::new(action.proposal().clone(), events));
            }
        }
    }
}
