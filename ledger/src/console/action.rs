//! An action's page, and the forms that grant and refuse it. Once it is decided, private values are masked.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use maud::{Markup, html};
use toolroute::__private::codes::DUPLICATE_OPERATION;
use toolroute::agent::{Action, ActionState, EventKind};

use super::address::{Form, Page};
use super::call::{Masked, Seen};
use super::card::{self, Card, Place};
use super::data::text;
use super::history::{attempts, history, rejection, word};
use super::layout::{Section, alert, badge, page, stated, time, traits};
use super::operation::{facts, forms};
use super::visit::{Problem, Visit};
use super::{data, precedents};
use crate::approvals::Decision;
use crate::audit::{Approval, OperationRecord};
use crate::{Error, ErrorKind};

/// `notice` says why the person's form changed nothing.
pub(super) async fn show(
    visit: &Visit,
    id: &str,
    notice: Option<&str>,
) -> Result<Response, Problem> {
    let part = visit.parsed("part", "a whole number")?;
    let actions = visit.actions();
    let action = actions.get(id).await?.ok_or_else(Problem::not_found)?;
    let operation = actions.operation_of(id).await?;
    let content = html! {
        (alert(notice))
        @match action.state() {
            ActionState::Pending => (card::show(visit, Card::prepare(visit, &action).await?, Place::Page(part)).await?),
            _ => (decided(visit, &action, operation.as_ref()).await?),
        }
        @if let Some(operation) = &operation { (forms(visit, operation).await?) }
        (history(&action))
        @if let Some(operation) = &operation { (attempts(visit, operation)) }
    };
    Ok(page(
        visit,
        Section::Actions,
        &action.proposal().operation,
        content,
    ))
}

async fn decided(
    visit: &Visit,
    action: &Action,
    operation: Option<&OperationRecord>,
) -> Result<Markup, Problem> {
    let proposal = action.proposal();
    let known = visit.settings.operation(&proposal.operation);
    let masked = Masked::of(&visit.settings, proposal).await?;
    let seen = match Seen::kept(visit, action.id()).await? {
        Some(seen) => seen,
        None => Seen::now(visit, &proposal.operation, masked.subject.as_ref()).await,
    };
    // Another call may have taken the action's key, and its operation then says nothing of this one.
    let is_own = |operation: &&OperationRecord| {
        operation.approval == Approval::Verified || !proposal.needs_approval
    };
    Ok(html! {
        article.card {
            div.title {
                h1 { (proposal.operation) } (badge(word(action))) (traits(known))
                span.when { (time(proposal.at)) }
            }
            (seen.description())
            @if let Some(code) = rejection(action) {
                p.notice.bad {
                    strong { "It was tried, and the API refused it." } " Nothing happened."
                    @if !code.is_empty() { " The API's reason: " code { (code) } }
                }
            }
            (precedents::earlier(visit, action).await?)
            (precedents::later(visit, action).await?)
            dl { @match operation.filter(is_own) {
                Some(operation) => {
                    // A grant binds neither, so the call that ran may have stated others.
                    @for (label, shown, sent) in [
                        ("Purpose on the card", &masked.purpose, &operation.purpose),
                        ("Task on the card", &masked.task, &operation.task),
                    ] {
                        @if proposal.request.is_some() && shown != sent { (stated(label, shown.as_deref())) }
                    }
                    (facts(visit, operation, &seen, None))
                }
                None => {
                    (seen.rows())
                    (stated("Stated purpose", masked.purpose.as_deref()))
                    (stated("Task", masked.task.as_deref()))
                    dt { "Proposed by" } dd { (text(proposal.principal.id())) }
                    dt { "Arguments" }
                    dd { @match &masked.arguments {
                        Some(arguments) => div.exact { (data::arguments(&arguments.to_string(), known).markup) },
                        None => span.quiet { "Not kept" },
                    } }
                }
            } }
            @if action.is_open() && proposal.needs_approval {
                div.buttons {
                    (visit.form(Form::Refuse(action.id()), html! { button { "Withdraw the grant" } }))
                    span.quiet { @match rejection(action) {
                        Some(DUPLICATE_OPERATION) if proposal.request.is_some() => "It is a duplicate, so the grant serves only an allowed repeat.",
                        _ => "While the grant lasts, its caller can send it again.",
                    } }
                }
            }
        }
    })
}

#[derive(PartialEq)]
enum Verdict {
    Grant,
    Refusal,
}

pub(super) async fn grant(visit: &Visit, id: &str) -> Result<Response, Problem> {
    let seen = card_now(visit, id).await?;
    if let Some((seen, shown)) = seen.as_ref().zip(visit.field("seen"))
        && seen.digest() != shown
    {
        let notice = "Nothing was granted, because what this call refers to has changed since you opened the page. Read it again.";
        return conflict(visit, id, notice).await;
    }
    let granted = visit.actions().grant(id, &decision(visit, seen)).await;
    conclude(visit, id, Verdict::Grant, granted).await
}

pub(super) async fn refuse(visit: &Visit, id: &str) -> Result<Response, Problem> {
    let seen = card_now(visit, id).await?;
    let seen = seen.filter(|seen| {
        visit
            .field("seen")
            .is_none_or(|shown| seen.digest() == shown)
    });
    let refused = visit.actions().refuse(id, &decision(visit, seen)).await;
    conclude(visit, id, Verdict::Refusal, refused).await
}

/// What the action's card says now, if it is still pending.
async fn card_now(visit: &Visit, id: &str) -> Result<Option<Seen>, Problem> {
    let action = (visit.actions().get(id).await?).ok_or_else(Problem::not_found)?;
    if action.state() != ActionState::Pending {
        return Ok(None);
    }
    Ok(Some(Card::prepare(visit, &action).await?.seen))
}

fn decision(visit: &Visit, seen: Option<Seen>) -> Decision {
    let mut decision = visit.decision();
    decision.seen = seen.as_ref().map(Seen::to_json);
    decision
}

async fn conclude(
    visit: &Visit,
    id: &str,
    verdict: Verdict,
    decided: Result<Action, Error>,
) -> Result<Response, Problem> {
    if let Err(error) = decided {
        if error.kind() != ErrorKind::Conflict {
            return Err(error.into());
        }
        let action = (visit.actions().get(id).await?).ok_or_else(Problem::not_found)?;
        if latest_verdict(&action) != Some((verdict, visit.person.name())) {
            let notice = "This action had moved on since you opened the page, so your decision was not recorded. This is where it stands.";
            return conflict(visit, id, notice).await;
        }
    }
    Ok(visit.redirect(Page::Action(id)))
}

fn latest_verdict(action: &Action) -> Option<(Verdict, &str)> {
    let mut events = action.events().iter().rev();
    events.find_map(|event| match &event.kind {
        EventKind::Granted { person, .. } => Some((Verdict::Grant, person.as_str())),
        EventKind::Refused { person, .. } => Some((Verdict::Refusal, person.as_str())),
        _ => None,
    })
}

async fn conflict(visit: &Visit, id: &str, notice: &str) -> Result<Response, Problem> {
    let page = show(visit, id, Some(notice)).await?;
    Ok((StatusCode::CONFLICT, page).into_response())
}
