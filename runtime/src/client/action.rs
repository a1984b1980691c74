//! A call that keeps its identity over attempts, restarts and corrections.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::arguments::{Arguments, MAX_DEPTH, new_operation_key};
use super::correction::{Change, same_meaning};
use super::error::{Error, ErrorKind};
use super::tool::Tool;
use crate::outcome::settles_doubt;
use crate::report::Report;
use crate::{Outcome, Request, Sensitivity};

/// A tool, its arguments and its operation key, with what each attempt established.
///
/// Store and restore it with serde, in a self-describing format such as JSON; the form is versioned. It holds the
/// arguments, private ones too, and neither a credential nor a response.
/// `Debug` shows no arguments.
#[derive(Clone, PartialEq, Eq)]
pub struct Action {
    pub(super) state: State,
    /// What this one corrects, oldest first. They have no originals of their own.
    pub(super) originals: Vec<Action>,
}

/// The fields' names are the stored form.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct State {
    pub tool: String,
    pub arguments: Arguments,
    pub repeat: Repeat,
    pub context: Context,
    pub needs_review: bool,
    pub history: Vec<Entry>,
}

/// What makes it safe to send the action twice.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Repeat {
    ReadOnly,
    Key,
    Natural,
    Unsafe,
}

impl Repeat {
    pub fn of(keyed: bool, read_only: bool, idempotent: bool) -> Self {
        match (keyed, read_only, idempotent) {
            (true, _, _) => Self::Key,
            (_, true, _) => Self::ReadOnly,
            (_, _, true) => Self::Natural,
            _ => Self::Unsafe,
        }
    }
}

/// `_meta["toolroute/context"]`.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Context {
    #[serde(skip_serializing_if = "Option::is_none")]
    task: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    purpose: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    authorization: Option<String>,
}

/// One attempt, or one piece of evidence, in an action's history.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    outcome: Outcome,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    replayed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    code: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    request_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    evidence: Option<String>,
}

/// What a look at the other system showed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Evidence {
    /// The effect exists. The action is completed.
    Happened,
    /// The effect does not exist, and no attempt is still under way. The action has failed.
    DidNotHappen,
}

impl Action {
    /// An action for a listed tool. If the tool takes an operation key and
    /// `arguments` has none, one is made.
    ///
    /// # Errors
    ///
    /// If `arguments` is not a JSON object.
    pub fn new(tool: &Tool, arguments: impl Serialize) -> Result<Self, Error> {
        Self::of_listed(tool, Arguments::new(arguments)?)
    }

    pub(super) fn of_listed(tool: &Tool, arguments: Arguments) -> Result<Self, Error> {
        let repeat = Repeat::of(
            tool.takes_operation_key(),
            tool.is_read_only(),
            tool.is_idempotent(),
        );
        Self::create(tool.name(), arguments, repeat)
    }

    /// For a tool whose definition is unknown. If the caller passes a key, the tool is taken to honour it.
    pub(super) fn of_unlisted(tool: &str, arguments: Arguments) -> Result<Self, Error> {
        let repeat = arguments.key().map_or(Repeat::Unsafe, |_| Repeat::Key);
        Self::create(tool, arguments, repeat)
    }

    pub(super) fn create(
        tool: &str,
        mut arguments: Arguments,
        repeat: Repeat,
    ) -> Result<Self, Error> {
        if repeat == Repeat::Key && arguments.lacks_key() {
            arguments = arguments.with_key(Some(&new_operation_key()?));
        }
        let state = State {
            tool: tool.to_owned(),
            arguments,
            repeat,
            context: Context::default(),
            needs_review: false,
            history: Vec::new(),
        };
        let originals = Vec::new();
        Ok(Self { state, originals })
    }

    /// States, for the server's audit, the task that this action belongs to.
    #[must_use]
    pub fn with_task(mut self, task: impl Into<String>) -> Self {
        self.state.context.task = Some(task.into());
        self
    }

    /// States, for the server's audit, why this action is taken.
    #[must_use]
    pub fn with_purpose(mut self, purpose: impl Into<String>) -> Self {
        self.state.context.purpose = Some(purpose.into());
        self
    }

    /// States, for the server's audit, who allowed this action. It grants nothing.
    #[must_use]
    pub fn with_authorization(mut self, statement: impl Into<String>) -> Self {
        self.state.context.authorization = Some(statement.into());
        self
    }

    pub(super) fn forget_authorization(&mut self) {
        self.state.context.authorization = None;
    }

    /// The tool's name.
    pub fn tool(&self) -> &str {
        &self.state.tool
    }

    /// The arguments as the JSON text that is sent, with the operation key.
    pub fn arguments(&self) -> &str {
        self.state.arguments.json().text()
    }

    /// The argument `operation_key`, which each attempt sends.
    pub fn operation_key(&self) -> Option<String> {
        self.state.arguments.key()
    }

    /// Whether a second attempt can have no second effect: the tool only
    /// reads, takes an operation key, or is idempotent.
    pub fn is_repeatable(&self) -> bool {
        self.state.repeat != Repeat::Unsafe
    }

    /// Each attempt and each piece of evidence, oldest first.
    pub fn history(&self) -> &[Entry] {
        &self.state.history
    }

    /// What all attempts together establish; `None` before the first.
    ///
    /// After an uncertain attempt a write stays uncertain until one completes,
    /// the server replays a failure, or [`settle`](Self::settle) is called.
    pub fn outcome(&self) -> Option<Outcome> {
        self.history().iter().fold(None, |known, entry| {
            let settled = entry.evidence.is_some() || settles_doubt(entry.outcome, entry.replayed);
            Some(match (known, entry.outcome) {
                (_, latest) if self.state.repeat == Repeat::ReadOnly => latest,
                (Some(Outcome::Completed), _) => Outcome::Completed,
                (Some(Outcome::Uncertain), _) if !settled => Outcome::Uncertain,
                (Some(Outcome::Failed), Outcome::Rejected) => Outcome::Failed,
                (_, latest) => latest,
            })
        })
    }

    /// Settles an uncertain action by evidence. `source` says where it was found.
    ///
    /// # Errors
    ///
    /// If the action is not uncertain.
    pub fn settle(&mut self, evidence: Evidence, source: impl Into<String>) -> Result<(), Error> {
        if self.outcome() != Some(Outcome::Uncertain) {
            let message = "only an uncertain action can be settled";
            return Err(Error::new(ErrorKind::WrongOutcome, message));
        }
        self.state.history.push(Entry {
            evidence: Some(source.into()),
            ..Entry::bare(match evidence {
                Evidence::Happened => Outcome::Completed,
                Evidence::DidNotHappen => Outcome::Failed,
            })
        });
        Ok(())
    }

    /// An action for a generated request. If its `operation_key` is empty, one is made.
    ///
    /// # Errors
    ///
    /// If the request cannot be written as JSON.
    pub fn from_request<R: Request>(request: &R) -> Result<Self, Error> {
        let operation = R::operation();
        let repeat = Repeat::of(
            operation.takes_key(),
            operation.sensitivity() == Sensitivity::Read,
            operation
                .0
                .definition()
                .idempotency
                .handler_tolerates_repeat(),
        );
        Self::create(operation.name(), Arguments::new(request)?, repeat)
    }

    /// Replaces the arguments of a rejected action, and keeps the original in
    /// [`originals`](Self::originals).
    ///
    /// A change of representation keeps the operation key. A change of effect
    /// gets a new one, and cannot be sent before [`mark_reviewed`](Self::mark_reviewed).
    /// A different key in `arguments` is used as it is.
    ///
    /// # Errors
    ///
    /// Unless every attempt so far was rejected, or if `arguments` is not a JSON object.
    pub fn correct(&mut self, arguments: impl Serialize) -> Result<Change, Error> {
        match self.outcome() {
            Some(Outcome::Rejected) => {}
            Some(Outcome::Uncertain) => {
                let message =
                    "an uncertain action cannot be corrected: it may have taken effect as it is";
                return Err(Error::new(ErrorKind::Uncertain, message));
            }
            _ => {
                let message = "only a rejected action can be corrected";
                return Err(Error::new(ErrorKind::WrongOutcome, message));
            }
        }
        let old = &self.state.arguments;
        let mut new = Arguments::new(arguments)?;
        let (before, after) = (old.with_key(None), new.with_key(None));
        let change = match same_meaning(before.json(), after.json(), MAX_DEPTH) {
            true => Change::Representation,
            false => Change::Effect,
        };
        if self.state.repeat == Repeat::Key && (new.lacks_key() || new.key() == old.key()) {
            let kept = old.key().filter(|_| change == Change::Representation);
            new = new.with_key(Some(&kept.map_or_else(new_operation_key, Ok)?));
        }

        self.originals.push(Self {
            state: self.state.clone(),
            originals: Vec::new(),
        });
        self.state.arguments = new;
        self.state.history.clear();
        if change == Change::Effect {
            self.state.needs_review = true;
            self.forget_authorization();
        }
        Ok(change)
    }

    /// The rejected actions that this one corrects, oldest first, each with its attempts.
    pub fn originals(&self) -> &[Self] {
        &self.originals
    }

    /// Whether a correction changed the effect, and has not been reviewed since.
    pub fn needs_review(&self) -> bool {
        self.state.needs_review
    }

    /// Records that whoever approved the original has seen the corrected arguments.
    pub fn mark_reviewed(&mut self) {
        self.state.needs_review = false;
    }
}

impl fmt::Debug for Action {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Action")
            .field("tool", &self.tool())
            .field("outcome", &self.outcome())
            .finish_non_exhaustive()
    }
}

impl Entry {
    pub(super) fn bare(outcome: Outcome) -> Self {
        Self {
            outcome,
            replayed: false,
            code: None,
            request_id: None,
            evidence: None,
        }
    }

    pub(super) fn of_report(report: &Report) -> Self {
        Self {
            replayed: report.replayed(),
            code: report.code().map(str::to_owned),
            request_id: report.request_id().map(str::to_owned),
            ..Self::bare(report.outcome())
        }
    }

    /// How the attempt ended, or what the evidence showed.
    pub fn outcome(&self) -> Outcome {
        self.outcome
    }

    /// Whether the server gave the stored answer of an earlier attempt.
    pub fn replayed(&self) -> bool {
        self.replayed
    }

    /// The attempt's error code.
    pub fn code(&self) -> Option<&str> {
        self.code.as_deref()
    }

    /// The server's id for the attempt.
    pub fn request_id(&self) -> Option<&str> {
        self.request_id.as_deref()
    }

    /// The source of the evidence; `None` for an attempt.
    pub fn evidence(&self) -> Option<&str> {
        self.evidence.as_deref()
    }
}
