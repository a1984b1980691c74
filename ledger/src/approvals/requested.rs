//! The actions that the layer makes for requests, and the events that it adds to them.

use std::time::{Duration, SystemTime};

use toolroute::Outcome;
use toolroute::agent::{Action, ActionState, Event, EventKind, Proposal};

use super::events;
use super::store::{Insertion, Succession};
use crate::store::Locked;
use crate::{Error, Ledger};

/// How often a waiting call looks for a decision, which another replica may record.
const POLL: Duration = Duration::from_millis(250);

/// The person whose grant lets `action` run now.
pub(crate) fn live_approver(action: &Action) -> Option<&str> {
    let mut approver = None;
    for event in action.events() {
        match &event.kind {
            EventKind::Granted {
                person, expires, ..
            } if SystemTime::now() < *expires => approver = Some(person.as_str()),
            EventKind::Refused { .. } | EventKind::Replaced => return None,
            _ => {}
        }
    }
    approver
}

impl Ledger {
    /// The latest action for the request with this digest.
    pub(crate) async fn bound_action(&self, binding: &str) -> Result<Option<Action>, Error> {
        let database = self.database();
        let query =
            sqlx::query_scalar("SELECT action_id FROM toolroute_bindings WHERE digest = $1");
        let query = query.bind(binding).fetch_optional(database.reader());
        match database.limited::<Option<String>>(query).await? {
            Some(id) => self.read_action(&id).await,
            None => Ok(None),
        }
    }

    /// Stores the action that follows `previous` for a request, unless another caller came first.
    pub(crate) async fn bind_action(
        &self,
        binding: &str,
        previous: Option<&str>,
        proposal: &Proposal,
    ) -> Result<Insertion, Error> {
        let succession = Succession { binding, previous };
        (self
            .database()
            .limited(self.insert_action(proposal, Some(succession))))
        .await
    }

    /// Uses the grant, in the transaction that starts its operation, so that a crash leaves both or
    /// neither. Gives `false` if the action has changed since it was read, as by a withdrawal.
    pub(crate) async fn start_action(
        &self,
        action: &Action,
        operation: &mut Locked,
    ) -> Result<bool, Error> {
        let now = SystemTime::now();
        let deadline = now.checked_add(self.0.settings.lease).unwrap_or(now);
        let insert = events::insert(action, &Event::new(now, EventKind::Started { deadline }))?;
        let inserted = self
            .database()
            .limited(insert.execute(operation.connection()));
        Ok(inserted.await?.rows_affected() == 1)
    }

    /// Records how the handler ended. If that fails, the action later follows its operation.
    pub(crate) async fn end_action(&self, id: &str, outcome: Outcome, code: Option<String>) {
        let ended = EventKind::Ended {
            outcome,
            code,
            replayed: false,
        };
        self.note(id, ended).await;
    }

    /// Records why a granted call was not run.
    pub(crate) async fn block_action(&self, id: &str, code: &str) {
        self.note(id, EventKind::Blocked { code: code.into() })
            .await;
    }

    async fn note(&self, id: &str, kind: EventKind) {
        let event = Event::new(SystemTime::now(), kind);
        let appending = async {
            while let Some(action) = self.read_action(id).await? {
                let is_known = action.state() == ActionState::Completed
                    || (action.events().last()).is_some_and(|last| last.kind == event.kind);
                if is_known || events::append(self, &action, &event).await? {
                    break;
                }
            }
            Ok::<_, Error>(())
        };
        if let Err(error) = appending.await {
            tracing::warn!(%error, action_id = id, "an action's event could not be recorded");
        }
    }

    /// Ends when a person has decided, or when the database fails. It writes nothing.
    pub(crate) async fn decision_on(self, id: String) {
        let database = self.database();
        loop {
            let query = sqlx::query_scalar(
                "SELECT count(*) FROM toolroute_action_events WHERE action_id = $1 AND kind <> 'blocked'",
            );
            match database
                .limited(query.bind(&id).fetch_one(database.reader()))
                .await
            {
                Ok(0_i64) => tokio::time::sleep(POLL).await,
                _ => return,
            }
        }
    }
}
