//! Tells an approver of the other calls that bear on an action: those that it revises or repeats,
//! and those like it that have run, were refused or wait too. Their channel makes no difference.

use maud::{Markup, html};
use toolroute::__private::ledger::definition_of;
use toolroute::agent::{Action, ActionState};

use super::address::Page;
use super::call::MAX_ANCESTORS;
use super::data::{brief, text};
use super::history::{channel, latest_decision, word};
use super::layout::{badge, time};
use super::visit::Visit;
use crate::audit::{Query, Summary};
use crate::record::effect::Twin;
use crate::store::backlog::{Among, Search};
use crate::{Error, State};

/// How many calls of each kind are named.
const SHOWN: usize = 3;
const MAX_SUCCESSORS: usize = 10;

const HAS_HAPPENED: &str = "This has happened before.";
const MAY_HAPPEN_TWICE: &str = "This may happen twice.";

pub(super) struct Precedents {
    pub notices: Markup,
    /// The ids of the operations that the notices name.
    pub runs: Vec<String>,
    /// Whether another operation keeps the call from running under this action now.
    pub is_stopped: bool,
}

impl Precedents {
    pub(super) async fn of(visit: &Visit, action: &Action) -> Result<Self, Error> {
        let (lineage, named) = earlier(visit, action).await?;
        let tool = visit.settings.tool(&action.proposal().operation);
        let alike = match tool.filter(|_| action.is_open()) {
            Some(tool) => visit.actions().alike(action.id(), tool).await?,
            None => None,
        };
        let Some((likeness, twins)) = alike else {
            let runs = Vec::new();
            return Ok(Self {
                notices: lineage,
                is_stopped: false,
                runs,
            });
        };
        let has_same_effect = tool.is_some_and(|tool| definition_of(tool).1.same_effect.is_some());
        let same = if has_same_effect {
            "A call with the same effect"
        } else {
            "The same call"
        };

        let mut runs = Vec::new();
        let nearly = "A call that differs at most in private values";
        for (digest, subject) in [(&likeness.exact, same), (&likeness.visible, nearly)] {
            let mut query = Query::new().limit(SHOWN);
            query.likeness = Some(digest.clone());
            let found = visit.audit().list(&query).await?.operations;
            runs.extend(found.into_iter().map(|run| (run, subject)));
        }
        // These include the runs of earlier releases, and are certain where a digest had to leave a value out.
        for twin in twins.iter().rev().take(SHOWN) {
            if let Some(mut record) = visit.audit().operation_from(&twin.id, u64::MAX).await? {
                record.summary.approver = record.approver;
                runs.insert(0, (record.summary, same));
            }
        }
        runs.sort_by(|(one, _), (other, _)| other.id.cmp(&one.id));
        runs.dedup_by(|(one, _), (other, _)| one.id == other.id);

        let mut others = Vec::new();
        for among in [Among::Refused, Among::LiveGrants, Among::Pending] {
            let likeness = Some(likeness.exact.as_str());
            let search = Search {
                among,
                likeness,
                except: Some(action.id()),
                ..Search::default()
            };
            others.extend(visit.actions().search(&search, SHOWN).await?.actions);
        }
        let is_new = |id: Option<&str>| named.is_none() || id != named.as_deref();
        let (outlook, is_stopped) = outlook(visit, action, &twins);
        let notices = html! {
            (lineage)
            @for (run, subject) in &runs { @if is_new(run.action_id.as_deref()) { (ran(visit, run, subject)) } }
            @for other in &others { @if is_new(Some(other.id())) { (proposed(visit, other, same, has_same_effect)) } }
            (outlook)
        };
        let runs = runs.into_iter().map(|(run, _)| run.id).collect();
        Ok(Self {
            notices,
            runs,
            is_stopped,
        })
    }
}

fn link(visit: &Visit, page: Page<'_>, words: &str) -> Markup {
    html! { a href=(visit.base.page(page)) { (words) } }
}

fn ran(visit: &Visit, run: &Summary, subject: &str) -> Markup {
    html! {
        p.notice.doubt {
            strong { @match run.state {
                State::Completed => (HAS_HAPPENED),
                State::Failed => "This has failed before.",
                _ => (MAY_HAPPEN_TWICE),
            } }
            " " (subject) " ran as " (link(visit, Page::Operation(&run.id), "an earlier operation")) " " (badge(run.state.as_str()))
            " at " (time(run.attempted_at)) ". It came from " (brief(&run.principal, 200)) " through " (channel(&run.channel))
            @if let Some(person) = &run.approver { ", and " (text(person)) " granted it" } "."
        }
    }
}

/// Tells of another action, which was refused or can still run.
fn proposed(visit: &Visit, other: &Action, subject: &str, has_same_effect: bool) -> Markup {
    html! {
        p.notice.doubt {
            strong { @if other.is_open() { "This has a twin that waits." } @else { "This was refused before." } }
            " " (subject) " was proposed by " (brief(other.proposal().principal.id(), 200)) " as "
            (link(visit, Page::Action(other.id()), "another action")) "." (decided(other))
            @if other.is_open() {
                @if has_same_effect { " Once one of them has run, the other is stopped." } @else { " If both are granted, both can run." }
            }
        }
    }
}

/// A sentence that says who last decided an action, if anyone has.
fn decided(action: &Action) -> Markup {
    html! {
        @if let Some(decision) = latest_decision(action) {
            " " (decision.verb()) " by " (text(decision.person)) " at " (time(decision.at)) "."
        }
    }
}

/// Says what the twins mean for a grant, and whether they keep the call from running.
fn outlook(visit: &Visit, action: &Action, twins: &[Twin]) -> (Markup, bool) {
    let granted_at = latest_decision(action).map(|grant| grant.at);
    let has_run_since = |twin: &&Twin| {
        twin.state == State::Completed && granted_at.is_some_and(|at| at <= twin.ended.into())
    };
    let mut in_the_way = twins.iter().filter(|twin| twin.refuses_duplicates);
    let allowed = (in_the_way.clone()).find_map(|twin| Some((twin, twin.allowance.as_ref()?)));
    let that = |twin: &Twin| link(visit, Page::Operation(&twin.id), "that operation");
    let (words, is_stopped) = match (twins.iter().find(has_run_since), allowed, in_the_way.next()) {
        (Some(twin), ..) => (
            html! { strong { "This grant no longer counts." } " It was given before " (that(twin)) " had the same effect." },
            true,
        ),
        (_, Some((twin, allowance)), _) => (
            html! {
                strong { "This is an allowed repeat." } " " (text(&allowance.person)) " allowed one repeat of " (that(twin))
                " until " (time(allowance.until)) ", so a grant lets the effect happen again."
            },
            false,
        ),
        (.., Some(twin)) => (
            html! {
                strong { "This is a duplicate." } " Even with a grant it does not run now, unless someone allows a repeat of " (that(twin)) "."
            },
            true,
        ),
        _ => return (html! {}, false),
    };
    (html! { p.notice.doubt { (words) } }, is_stopped)
}

/// Tells what the action revises or repeats, and gives the id of the action that this links to.
/// A revision of a repeat is still a repeat, so this looks back past actions that had no effect.
async fn earlier(visit: &Visit, action: &Action) -> Result<(Markup, Option<String>), Error> {
    let (mut ancestors, mut next) = (Vec::new(), action.proposal().replaces.clone());
    while let Some(id) = next.as_deref().filter(|_| ancestors.len() < MAX_ANCESTORS) {
        let Some(ancestor) = visit.actions().get(id).await? else {
            break;
        };
        let (warning, ending) = match ancestor.state() {
            ActionState::Running | ActionState::Uncertain => {
                (MAY_HAPPEN_TWICE, "may have had its effect")
            }
            ActionState::Completed => (HAS_HAPPENED, "completed"),
            state => {
                next = ancestor.proposal().replaces.clone();
                ancestors.push((ancestor.id().to_owned(), state, decided(&ancestor)));
                continue;
            }
        };
        let notice = html! {
            p.notice.doubt {
                strong { (warning) } " It repeats " (link(visit, Page::Action(id), "an earlier action")) ", which " (ending) "."
                (decided(&ancestor))
            }
        };
        return Ok((notice, Some(id.to_owned())));
    }
    let has_failed = ancestors
        .iter()
        .any(|(_, state, _)| *state == ActionState::Failed);
    let Some((parent, _, decided)) = ancestors.into_iter().next() else {
        return Ok((html! {}, None));
    };
    let notice = html! {
        p.notice.doubt[next.is_some()] {
            "It takes the place of " (link(visit, Page::Action(&parent), "an earlier action"))
            @if next.is_some() { ", and of others before that. Check whether one had its effect." }
            @else if has_failed { ", which did not succeed." } @else { ", which had no effect." }
            (decided)
        }
    };
    Ok((notice, Some(parent)))
}

pub(super) async fn later(visit: &Visit, action: &Action) -> Result<Markup, Error> {
    let search = Search {
        replaces: Some(action.id()),
        ..Search::default()
    };
    let successors = visit.actions().search(&search, MAX_SUCCESSORS).await?;
    let relation = match action.state() {
        ActionState::Running | ActionState::Uncertain | ActionState::Completed => "Repeated by ",
        _ => "Followed by ",
    };
    Ok(html! {
        @for successor in successors.actions.iter().rev() {
            p.notice { (relation) (link(visit, Page::Action(successor.id()), "a later action")) " " (badge(word(successor))) }
        }
    })
}
