//! Random histories in which each caller does exactly what `for_model()` tells it.
//!
//! An episode is one intention: a call, and duplicates of it that arrive while it runs. Handlers
//! are slow, calls time out, operators reconcile and grants expire. The owner grants whatever is
//! proposed, so only the agent stands between the callers and a second effect.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering::SeqCst;

use toolroute::CallContext;
use toolroute::agent::{ActionState, Reply, Session};
use toolroute_ledger::{Finding, State};

use super::{Database, Office, boss, id, task, until};

/// What a caller does next.
#[derive(Clone, Debug)]
enum Next {
    Call,
    AwaitResume(String),
}

struct Episode<'a> {
    office: &'a Office,
    random: &'a mut fastrand::Rng,
    tool: &'static str,
    arguments: &'static str,
    context: CallContext,
    /// One entry for each caller that is not yet done.
    callers: Vec<Next>,
    actions: BTreeSet<String>,
    effects_before: usize,
    /// The steps so far, to show when an assertion fails.
    story: Vec<String>,
    /// The kinds of event that any episode has met.
    met: &'a mut BTreeSet<&'static str>,
}

impl Episode<'_> {
    fn effects(&self) -> usize {
        self.office.desk.effects.load(SeqCst) - self.effects_before
    }

    fn note(&mut self, step: &'static str) {
        self.story.push(step.into());
        self.met.insert(step);
    }

    /// A caller reads only the text.
    fn hear(&mut self, reply: &Reply) {
        let text = reply.for_model();
        let (verdict, _) = text.split_once("\nThe lines below").unwrap_or((&text, ""));
        // A call that is refused before it reaches the ledger has no action.
        let action = reply.action().map(|action| action.id().to_owned());
        self.story.push(format!("{action:?}: {verdict}"));
        self.actions.extend(action);
        if text.starts_with("Not run yet") {
            self.callers.push(Next::AwaitResume(id(reply)));
        } else if text.contains("send the same call unchanged")
            || text.contains("Find out what happened")
        {
            // Asking again is a model's only way to find out.
            self.callers.push(Next::Call);
        } else if text.starts_with("Outcome: completed") {
            assert_eq!(self.effects(), 1, "{:#?}", self.story);
            self.met
                .extend(text.contains("stored answer").then_some("stored answer"));
        }
    }

    fn request(&self, session: &Session, next: Next) -> impl Future<Output = Reply> + use<> {
        let (session, context) = (session.clone(), self.context.clone());
        let (tool, arguments) = (self.tool, self.arguments);
        async move {
            match next {
                Next::Call => session.call(tool, arguments, &context).await,
                Next::AwaitResume(action) => session.resume(&action).await,
            }
        }
    }

    async fn let_a_caller_act(&mut self) {
        let office = self.office;
        let next = (self.callers).swap_remove(self.random.usize(..self.callers.len()));
        if let Next::AwaitResume(action) = &next {
            // One result goes back to the conversation, for all who wait on this action.
            (self.callers)
                .retain(|other| !matches!(other, Next::AwaitResume(same) if same == action));
            let _ = office.actions.grant(action, &boss()).await;
        }
        office.answer([200, 200, 500, 502, 422, 429][self.random.usize(..6)]);
        let is_limited = self.random.u8(..8) == 0;
        office.desk.is_limited.store(is_limited, SeqCst);

        let (gate, runs) = (office.desk.gate.write().await, office.runs());
        // The hasty session is for a first attempt, which is sure to reach the handler.
        let is_first = match &next {
            Next::Call => self.actions.is_empty() && self.tool != "pay",
            Next::AwaitResume(action) => office.state(action).await == ActionState::Ready,
        };
        let times_out = is_first && !is_limited && self.random.bool();
        let session = if times_out {
            &office.hasty
        } else {
            &office.ann
        };
        let mut request = tokio::spawn(self.request(session, next));
        until(async || office.runs() > runs || !times_out && request.is_finished()).await;
        if times_out {
            self.note("timeout");
            self.hear(&(&mut request).await.unwrap());
        }
        if office.runs() > runs {
            for _ in 0..self.random.usize(..3) {
                self.note("duplicate");
                self.hear(&self.request(&office.ann, Next::Call).await);
            }
        }
        drop(gate);
        if !times_out {
            self.hear(&request.await.unwrap());
        }
        office.tools.drain().await;
        office.hasty_tools.drain().await;
    }

    /// An operator finds out the truth about each uncertain operation.
    async fn reconcile(&mut self) {
        for action in self.actions.clone() {
            if self.office.operation_state(&action).await == Some(State::Uncertain) {
                let (step, finding) = match self.effects() {
                    0 => ("did not happen", Finding::did_not_happen()),
                    _ => ("happened", Finding::happened("effect")),
                };
                self.note(step);
                self.office.decide(&action, finding).await;
            }
        }
    }

    async fn expire_grants(&mut self) {
        for action in self.actions.clone() {
            if self.tool == "pay" && self.office.state(&action).await != ActionState::Pending {
                self.note("grant expired");
                self.office.expire_grant(&action).await;
            }
        }
    }

    async fn run(mut self) {
        for _ in 0..24 {
            match self.random.u8(..8) {
                _ if self.callers.is_empty() => break,
                0 | 1 => self.reconcile().await,
                2 => self.expire_grants().await,
                _ => self.let_a_caller_act().await,
            }
            assert!(self.effects() <= 1, "{:#?}", self.story);
        }
        self.reconcile().await;
        for action in &self.actions {
            let state = self.office.state(action).await;
            let had_no_effect = !matches!(
                state,
                ActionState::Completed | ActionState::Running | ActionState::Uncertain
            );
            let operation = self.office.operation_state(action).await;
            let agrees = match operation {
                Some(State::Completed) => state == ActionState::Completed,
                _ => had_no_effect,
            };
            assert!(
                agrees,
                "{action} is {state:?}, its operation {operation:?}: {:#?}",
                self.story
            );
        }
    }
}

on_each_database! {
    async fn callers_that_follow_the_advice_cause_no_second_effect(database: Database) {
        let episodes = if std::env::var_os("TOOLROUTE_SOAK").is_some() { 1000 } else { 64 };
        let office = Office::new(&database).await;
        let mut met = BTreeSet::new();
        for seed in 0..episodes {
            let tools = [("order", "{}"), ("pay", r#"{"amount":1}"#), ("order", "{}"), ("print", "{}")];
            let (tool, arguments) = tools[seed % tools.len()];
            let episode = Episode {
                office: &office,
                random: &mut fastrand::Rng::with_seed(seed as u64),
                tool,
                arguments,
                context: task(&seed.to_string()),
                callers: vec![Next::Call],
                actions: BTreeSet::new(),
                effects_before: office.desk.effects.load(SeqCst),
                story: vec![format!("seed {seed}, {tool}")],
                met: &mut met,
            };
            episode.run().await;
        }
        let all = ["did not happen", "duplicate", "grant expired", "happened", "stored answer", "timeout"];
        assert_eq!(met, all.into());
    }
}
