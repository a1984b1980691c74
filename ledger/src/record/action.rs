//! An action as it is stored, and the one place where its state is worked out.

use std::time::{Duration, SystemTime};

use toolroute::__private::ledger::settles_doubt;
use toolroute::agent::{Action, ActionState, Event, EventKind, Principal, Proposal};
use toolroute::{Operation, Outcome};
use toolroute_model::json::{Json, quote};

use super::caller::Caller;
use super::digest::{digest, key_digest};
use super::effect::KeyIds;
use super::state::State;

/// What led to an action.
#[derive(Clone, PartialEq)]
pub(crate) enum Origin {
    Call,
    /// The agent's host called `repeat`, so the doubt about earlier runs does not hold it up.
    HostsRepeat,
    /// The agent of release 0.1 stored it, with its caller's scope and without its request.
    Scope(String),
}

impl Origin {
    /// The stored text. Digests hold it, so it may never change.
    pub(crate) fn as_str(&self) -> &str {
        match self {
            Self::Call => "request",
            Self::HostsRepeat => "repeat",
            Self::Scope(scope) => scope,
        }
    }

    pub(crate) fn read(stored: String) -> Self {
        let known = [Self::Call, Self::HostsRepeat]
            .into_iter()
            .find(|origin| origin.as_str() == stored);
        known.unwrap_or(Self::Scope(stored))
    }
}

/// An action, as it stood at the database's time `now`.
#[derive(Clone)]
pub(crate) struct StoredAction {
    pub proposal: Proposal,
    pub origin: Origin,
    pub key_ids: KeyIds,
    /// The digest of [`Self::key`]. It outlasts the key, which retention deletes.
    pub key_digest: String,
    /// What was recorded of the action itself. Its attempts are in its operation's journal.
    pub events: Vec<Event>,
    /// The id and the state of the operation that was started for it.
    pub operation: Option<(String, State)>,
    pub now: SystemTime,
}

impl StoredAction {
    pub(crate) fn id(&self) -> &str {
        &self.proposal.id
    }

    /// The operation key under which it runs.
    pub(crate) fn key(&self) -> &str {
        self.proposal.operation_key.as_deref().unwrap_or(self.id())
    }

    /// Once an action has run, its operation says where it stands. Before that, people and time do.
    pub(crate) fn state(&self) -> ActionState {
        let as_run = match self.operation.as_ref().map(|(_, state)| state) {
            Some(State::Running) => Some(ActionState::Running),
            Some(State::Uncertain) => Some(ActionState::Uncertain),
            Some(State::Completed) => Some(ActionState::Completed),
            Some(State::Failed) => Some(ActionState::Failed),
            Some(State::Rejected | State::DidNotHappen) => None,
            None => self.state_without_operation(),
        };
        let expiry = self
            .grant()
            .map(|grant| grant.expires)
            .or(self.proposal.expires);
        match as_run {
            Some(state) => state,
            None if self.refused_at().is_some() => ActionState::Refused,
            None if self.is_replaced() => ActionState::Replaced,
            None if self.proposal.arguments.is_none() => ActionState::Expired,
            None if expiry.is_some_and(|expiry| expiry <= self.now) => ActionState::Expired,
            None if self.proposal.needs_approval && self.grant().is_none() => ActionState::Pending,
            None => ActionState::Ready,
        }
    }

    /// Release 0.1 kept no operation for an agent's call without a key, and only these events.
    fn state_without_operation(&self) -> Option<ActionState> {
        let (mut state, mut is_unanswered) = (None, false);
        for event in &self.events {
            match event.kind {
                _ if state == Some(ActionState::Completed) => return state,
                EventKind::Started { .. } if is_unanswered => state = Some(ActionState::Uncertain),
                EventKind::Started { .. } => is_unanswered = true,
                EventKind::Ended {
                    outcome, replayed, ..
                } => {
                    is_unanswered = false;
                    state = match outcome {
                        _ if state == Some(ActionState::Uncertain)
                            && !settles_doubt(outcome, replayed) =>
                        {
                            state
                        }
                        Outcome::Rejected => state,
                        Outcome::Failed => Some(ActionState::Failed),
                        Outcome::Completed => Some(ActionState::Completed),
                        Outcome::Uncertain => Some(ActionState::Uncertain),
                    };
                }
                _ => {}
            }
        }
        is_unanswered.then_some(ActionState::Uncertain).or(state)
    }

    /// Whether it has had no effect, and could yet have one.
    pub(crate) fn is_open(&self) -> bool {
        matches!(self.state(), ActionState::Pending | ActionState::Ready)
    }

    /// How it ended, if it has run or may have.
    pub(crate) fn outcome(&self) -> Option<Outcome> {
        match self.state() {
            ActionState::Running | ActionState::Uncertain => Some(Outcome::Uncertain),
            ActionState::Completed => Some(Outcome::Completed),
            ActionState::Failed => Some(Outcome::Failed),
            _ => None,
        }
    }

    pub(crate) fn grant(&self) -> Option<GivenGrant<'_>> {
        self.events.iter().find_map(|event| match &event.kind {
            EventKind::Granted {
                person, expires, ..
            } => Some(GivenGrant {
                person,
                at: event.at,
                expires: *expires,
            }),
            _ => None,
        })
    }

    fn refused_at(&self) -> Option<SystemTime> {
        let refusal = self
            .events
            .iter()
            .find(|event| matches!(event.kind, EventKind::Refused { .. }));
        refusal.map(|event| event.at)
    }

    pub(crate) fn was_refused_within(&self, time: Duration) -> bool {
        (self.refused_at()).is_some_and(|at| self.now.duration_since(at).unwrap_or_default() < time)
    }

    pub(crate) fn is_replaced(&self) -> bool {
        self.events
            .iter()
            .any(|event| event.kind == EventKind::Replaced)
    }

    pub(crate) fn was_blocked_with(&self, wanted: &str) -> bool {
        (self.events.iter())
            .any(|event| matches!(&event.kind, EventKind::Blocked { code } if code == wanted))
    }

    /// `attempts` are the events that its operation's journal gives.
    pub(crate) fn into_action(mut self, attempts: Vec<Event>, tools: &[Operation]) -> Action {
        let state = self.state();
        // Release 0.1 copied each attempt into the action's own events.
        let is_copy = |event: &&Event| {
            matches!(
                event.kind,
                EventKind::Started { .. } | EventKind::Ended { .. }
            )
        };
        let copied_until = self.events.iter().rfind(is_copy).map(|event| event.at);
        self.events.extend(
            attempts
                .into_iter()
                .filter(|event| Some(event.at) > copied_until),
        );
        if copied_until.is_none() {
            self.events.sort_by_key(|event| event.at);
        }
        Action::new(self.proposal, self.events, state).with_catalog(tools)
    }
}

pub(crate) struct GivenGrant<'a> {
    pub person: &'a str,
    pub at: SystemTime,
    pub expires: SystemTime,
}

/// The digest of the key under which `proposal` runs, unless retention has deleted that key.
pub(crate) fn key_digest_of(proposal: &Proposal) -> String {
    let caller = Caller::new(proposal.principal.tenant(), proposal.principal.id());
    key_digest(
        &caller,
        proposal.operation_key.as_deref().unwrap_or(&proposal.id),
    )
}

/// Seals a proposal's texts, so that an edited payload can be told from the one that was approved.
pub(crate) fn seal(salt: &str, proposal: &Proposal, origin: &Origin) -> String {
    let arguments = proposal.arguments.as_deref().unwrap_or("null");
    let task = proposal.context.task();
    let subject = subject(
        &proposal.principal,
        [
            origin.as_str(),
            task.unwrap_or_default(),
            &proposal.operation,
        ],
        arguments,
    );
    let key = proposal.operation_key.as_deref().unwrap_or_default();
    match &proposal.request {
        // The key is random and is deleted with the payload, so the journal then confirms no guess.
        Some(request) => digest(["request", salt, &subject, request, key].map(str::as_bytes)),
        None => digest(["subject", salt, &subject].map(str::as_bytes)),
    }
}

/// Names an agent's call within its task. `names` are its scope, its task and its tool.
pub(crate) fn call_in_task(
    salt: &str,
    principal: &Principal,
    names: [&str; 3],
    arguments: &str,
) -> String {
    digest(["subject", salt, &subject(principal, names, arguments)].map(str::as_bytes))
}

fn subject(principal: &Principal, names: [&str; 3], arguments: &str) -> String {
    let names: Vec<_> = [principal.tenant(), principal.id()]
        .into_iter()
        .chain(names)
        .map(quote)
        .collect();
    format!(
        "[{},{}]",
        names.join(","),
        Json::assume(arguments).canonical()
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    /// If a formula changed, each stored action would lose its arguments, and the repeat of an
    /// uncertain one would become a new action.
    #[test]
    fn the_stored_formulas_stay_as_they_are() {
        let (principal, arguments) = (Principal::new("t", "p"), r#"{"b": 1.0, "a": "x"}"#);
        let mut proposal = Proposal::new(
            "id".into(),
            principal.clone(),
            "o".into(),
            std::time::UNIX_EPOCH,
        );
        proposal.context = proposal.context.with_task("k");
        proposal.arguments = Some(arguments.into());

        let expected = "3bb1ed02410eae10a71f51401fee41417b5d91379bb55cb2d9285e0b72164a14";
        assert_eq!(
            seal("s", &proposal, &Origin::read(r#"["any"]"#.into())),
            expected
        );
        assert_eq!(
            call_in_task("s", &principal, [r#"["any"]"#, "k", "o"], arguments),
            expected
        );
    }
}
