//! Random histories across REST, MCP and the agent, in which each caller does what it is told.
//!
//! An episode is one intention. Its callers lose answers, switch channels, invent new keys and
//! reword the call. People grant whatever a caller waits for, and refuse at random. Grants expire,
//! and an operator finds out the truth. So only the ledger stands between them and a second effect.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use serde_json::{Value, json};
use toolroute::agent::Session;
use toolroute::{CallContext, Outcome};
use toolroute_ledger::Finding;

use super::{ANN, Bank, Database, boss, rewind};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Tool {
    /// It has a key and needs approval.
    Pay,
    /// It needs approval, and has no key.
    Deploy,
    /// It has `same_effect`, and needs approval.
    LargeRefund,
    SmallRefund,
}

#[derive(Clone, Debug)]
struct Caller {
    channel: &'static str,
    key: String,
    /// Only a refund can be reworded.
    wording: u8,
}

/// An answer, in the terms that every channel has.
#[derive(Debug, Default)]
struct Heard {
    outcome: Option<Outcome>,
    code: String,
    is_replay: bool,
    action: Option<String>,
    shows_earlier_run: bool,
    text: String,
}

struct Episode<'a> {
    bank: &'a Bank,
    database: &'a Database,
    agent: &'a Session,
    random: fastrand::Rng,
    seed: u64,
    tool: Tool,
    callers: Vec<Caller>,
    /// The actions that a caller has been told to wait for.
    awaited: BTreeSet<String>,
    granted: BTreeSet<String>,
    effects_before: usize,
    /// How many answers have said "completed" without a note of replay.
    completions: usize,
    story: Vec<String>,
    met: &'a mut BTreeSet<String>,
}

async fn send(bank: &Bank, agent: &Session, (tool, seed): (Tool, u64), caller: &Caller) -> Heard {
    let refund = |amount| json!({ "payment": format!("p{seed}"), "amount": amount, "reason": caller.wording.to_string() });
    let (name, mut arguments) = match tool {
        Tool::Pay => ("pay", json!({ "to": "cy", "amount": seed })),
        Tool::Deploy => ("deploy", json!({ "dry_run": false, "build": seed })),
        Tool::LargeRefund => ("refund", refund(500)),
        Tool::SmallRefund => ("refund", refund(5)),
    };
    let from_body = |outcome: &str, is_replay, text: String| {
        let body: Value = text.parse().unwrap_or_default();
        Heard {
            outcome: serde_json::from_value(outcome.into()).ok(),
            code: body["code"].as_str().unwrap_or_default().to_owned(),
            action: body["action_id"].as_str().map(str::to_owned),
            shows_earlier_run: body.get("earlier_result").is_some(),
            is_replay,
            text,
        }
    };
    match caller.channel {
        "agent" => {
            let task = CallContext::default().with_task(format!("{seed}{}", caller.key));
            let reply = agent.call(name, &arguments.to_string(), &task).await;
            let (report, text) = (reply.report(), reply.for_model());
            Heard {
                outcome: Some(report.map_or(Outcome::Rejected, |report| report.outcome())),
                code: report
                    .map_or(Some("approval_required"), |report| report.code())
                    .unwrap_or_default()
                    .to_owned(),
                is_replay: report.is_some_and(|report| report.replayed()),
                action: reply.action().map(|action| action.id().to_owned()),
                shows_earlier_run: text.contains("has already run"),
                text,
            }
        }
        "mcp" => {
            if tool != Tool::Deploy {
                arguments["operation_key"] = caller.key.as_str().into();
            }
            let result = bank
                .mcp(
                    "2025-11-25",
                    json!({ "name": name, "arguments": arguments }),
                )
                .await;
            let facts = &result["_meta"]["toolroute/result"];
            from_body(
                facts["outcome"].as_str().unwrap(),
                facts["replayed"] == true,
                result["content"][0]["text"].as_str().unwrap().into(),
            )
        }
        _ => {
            let path = match arguments.as_object_mut().unwrap().remove("payment") {
                Some(payment) => format!("/payments/{}/refunds", payment.as_str().unwrap()),
                None if tool == Tool::Pay => {
                    arguments["branch"] = "north".into();
                    "/payments".into()
                }
                None => "/deployments".into(),
            };
            let reply = bank.post(ANN, &caller.key, &path, arguments).await;
            from_body(
                reply.headers["toolroute-outcome"].to_str().unwrap(),
                reply.is_replayed(),
                reply.text.clone(),
            )
        }
    }
}

impl Episode<'_> {
    fn effects(&self) -> Vec<(usize, Option<String>)> {
        self.bank.counter.effects.lock().unwrap()[self.effects_before..].to_vec()
    }

    fn note(&mut self, step: &str) {
        self.story.push(step.into());
        self.met.insert(step.into());
    }

    fn new_caller(&mut self) -> Caller {
        let may_reword = matches!(self.tool, Tool::LargeRefund | Tool::SmallRefund);
        Caller {
            channel: ["rest", "mcp", "agent"][self.random.usize(..3)],
            key: format!("k{}", self.random.u64(..)),
            wording: if may_reword { self.random.u8(..2) } else { 0 },
        }
    }

    /// Checks an answer against what has really happened, and says whether its caller tries again.
    fn hear(&mut self, caller: &Caller, heard: &Heard) -> bool {
        self.story.push(format!("{caller:?} {heard:?}"));
        self.met
            .insert(format!("{} {}", caller.channel, heard.code));
        let effects = self.effects();
        match (heard.outcome.unwrap(), heard.code.as_str()) {
            (Outcome::Completed, _) => {
                assert!(!effects.is_empty(), "{:#?}", self.story);
                if !heard.is_replay {
                    self.completions += 1;
                    let own = format!(r#"{{"run":{}}}"#, effects.last().unwrap().0);
                    assert!(
                        heard.text.contains(&own) && self.completions <= effects.len(),
                        "{:#?}",
                        self.story
                    );
                }
                false
            }
            (_, "approval_required") if heard.shows_earlier_run => {
                self.note("earlier result");
                false
            }
            (_, "approval_required") => {
                self.awaited.extend(heard.action.clone());
                true
            }
            (Outcome::Failed, _) | (_, "approval_refused" | "duplicate_operation") => false,
            (Outcome::Uncertain | Outcome::Rejected, _) => true,
        }
    }

    async fn let_a_caller_act(&mut self) {
        let (bank, agent, call) = (self.bank, self.agent, (self.tool, self.seed));
        let caller = self
            .callers
            .swap_remove(self.random.usize(..self.callers.len()));
        bank.counter.status.store(
            [200, 200, 500, 502, 422, 429][self.random.usize(..6)],
            SeqCst,
        );
        let latecomers: Vec<_> = (0..self.random.usize(..3))
            .map(|_| self.new_caller())
            .collect();
        let (gate, runs) = (bank.counter.gate.write().await, bank.runs());
        let mut first = Box::pin(send(bank, agent, call, &caller));
        let in_handler = async {
            while bank.runs() == runs {
                tokio::time::sleep(Duration::from_millis(1)).await;
            }
        };
        let at_once = tokio::select! { heard = &mut first => Some(heard), () = in_handler => None };
        for latecomer in latecomers.into_iter().filter(|_| at_once.is_none()) {
            let heard = send(bank, agent, call, &latecomer).await;
            let tries_again = self.hear(&latecomer, &heard);
            self.callers.extend(tries_again.then_some(latecomer));
        }
        drop(gate);
        let heard = match at_once {
            Some(heard) => heard,
            None => first.as_mut().await,
        };
        drop(first);
        let tries_again = self.hear(&caller, &heard);
        let next = match self.random.u8(..6) {
            0 | 1 => {
                self.note("lost answer and new key");
                Some(self.new_caller())
            }
            2 => Some(caller),
            _ => tries_again.then_some(caller),
        };
        self.callers.extend(next);
    }

    async fn let_a_person_decide(&mut self) {
        while let Some(id) = self.awaited.pop_first() {
            if self.random.u8(..8) == 0 {
                if self.bank.actions.refuse(&id, &boss()).await.is_ok() {
                    self.note("refused");
                    self.granted.remove(&id);
                }
            } else if self.bank.actions.grant(&id, &boss()).await.is_ok() {
                self.note("granted");
                self.granted.insert(id);
            }
        }
    }

    async fn reconcile(&mut self) {
        for operation in self.bank.ledger.uncertain(None).await.unwrap().operations {
            let (step, finding) = match self.effects().len() {
                0 => ("did not happen", Finding::did_not_happen()),
                _ => ("happened", Finding::happened("effect")),
            };
            self.note(step);
            self.bank
                .ledger
                .decide("acme", &operation.id, "olga", finding)
                .await
                .unwrap();
        }
    }

    fn check(&self, most: usize) {
        let effects = self.effects();
        let grants: BTreeSet<_> = effects
            .iter()
            .filter_map(|(_, grant)| grant.clone())
            .collect();
        assert!(effects.len() <= most, "{:#?}", self.story);
        assert!(
            self.tool == Tool::SmallRefund
                || grants.len() == effects.len() && grants.is_subset(&self.granted),
            "{:#?}",
            self.story
        );
    }

    /// Someone really wants the effect once more, and people help as the answers ask them to.
    async fn repeat_on_purpose(&mut self) {
        let (caller, before) = (self.new_caller(), self.effects().len());
        self.bank.counter.status.store(200, SeqCst);
        rewind(self.database, "toolroute_action_events", "recorded_at", 61).await;
        for _ in 0..4 {
            let heard = send(self.bank, self.agent, (self.tool, self.seed), &caller).await;
            self.hear(&caller, &heard);
            match heard.code.as_str() {
                "approval_required" => {
                    self.bank.grant(heard.action.as_ref().unwrap()).await;
                    self.granted.extend(heard.action);
                }
                "duplicate_operation" => {
                    let id = &heard.text[heard.text.find("op_").unwrap()..][..35];
                    self.bank.actions.allow_repeat(id, &boss()).await.unwrap();
                }
                _ => {
                    assert_eq!(
                        (heard.outcome, heard.is_replay),
                        (Some(Outcome::Completed), false),
                        "{:#?}",
                        self.story
                    );
                    break;
                }
            }
        }
        assert_eq!(self.effects().len(), before + 1, "{:#?}", self.story);
    }

    async fn run(mut self) {
        self.callers = (0..self.random.usize(1..4))
            .map(|_| self.new_caller())
            .collect();
        for _ in 0..30 {
            match self.random.u8(..16) {
                _ if self.callers.is_empty() => break,
                0 | 1 => self.reconcile().await,
                2 => {
                    self.note("grants expired");
                    rewind(self.database, "toolroute_action_events", "until", 16).await;
                }
                3..7 => self.let_a_person_decide().await,
                _ => self.let_a_caller_act().await,
            }
            self.check(1);
        }
        self.reconcile().await;
        self.repeat_on_purpose().await;
        self.check(2);
    }
}

on_each_database! {
    async fn no_effect_is_doubled_or_unapproved_and_each_completion_is_true(database: Database) {
        let episodes = if std::env::var_os("TOOLROUTE_SOAK").is_some() { 1500 } else { 80 };
        let bank = Bank::new(&database).await;
        let (agent, mut met) = (bank.session().await, BTreeSet::new());
        for seed in 0..episodes {
            let tool = [Tool::Pay, Tool::Deploy, Tool::LargeRefund, Tool::SmallRefund][seed as usize % 4];
            let effects_before = bank.counter.effects.lock().unwrap().len();
            let episode = Episode {
                bank: &bank,
                database: &database,
                agent: &agent,
                random: fastrand::Rng::with_seed(seed),
                callers: Vec::new(),
                awaited: BTreeSet::new(),
                granted: BTreeSet::new(),
                completions: 0,
                story: vec![format!("seed {seed}, {tool:?}")],
                met: &mut met,
                effects_before,
                seed,
                tool,
            };
            episode.run().await;
        }
        let codes = ["approval_required", "approval_refused", "duplicate_operation", "operation_in_progress"];
        let answers = ["rest", "mcp", "agent"].into_iter().flat_map(|channel| codes.map(|code| format!("{channel} {code}")));
        let steps = ["earlier result", "lost answer and new key", "refused", "grants expired", "happened", "did not happen"];
        let wanted: BTreeSet<_> = answers.chain(steps.map(String::from)).collect();
        assert_eq!(wanted.difference(&met).collect::<Vec<_>>(), [""; 0]);
    }
}
