//! An action's page, and the forms that grant and refuse it. Once it is decided, private values are masked.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use maud::{Markup, html};
use toolroute::__private::codes::DUPLICATE_OPERATION;
use toolroute::agent::{Action, ActionState, EventKind};

use super::address::{Form, Page};
use super::call::{Masked, Seen};
use super::card::{self, Card, Place};
use super::data;
use super::data::text;
use super::history::{attempts, history, latest_decision, rejection, word};
use super::layout::{Section, alert, badge, page, stated, time, traits};
use super::operation::{facts, forms};
use super::precedents::{Precedents, later};
use super::visit::{Problem, Visit};
use crate::ErrorKind;
use crate::audit::{Approval, OperationRecord};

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
            ActionState::Pending => (card::show(visit, &Card::prepare(visit, &action).await?, Place::Page(part))),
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
    let known = visit.settings.tool(&proposal.operation);
    let masked = Masked::of(visit, proposal).await?;
    let seen = Seen::kept_or_now(
        visit,
        Some(action.id()),
        &proposal.operation,
        masked.subject.as_ref(),
    )
    .await?;
    let precedents = Precedents::of(visit, action).await?;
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
            (standing(action, precedents.is_stopped))
            (precedents.notices)
            (later(visit, action).await?)
            dl { @match operation.filter(is_own) {
                Some(operation) => {
                    // A grant binds neither, so the call that ran may have stated others.
                    @for (label, shown, sent) in [
                        ("Purpose on the card", &masked.purpose, &operation.purpose),
                        ("Task on the card", &masked.task, &operation.task),
                    ] {
                        @if proposal.request.is_some() && shown != sent { (stated(label, shown.as_deref())) }
                    }
                    (facts(visit, operation, &seen, None).await?)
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
                div.buttons { (visit.form(Form::Refuse(action.id()), html! { button { "Withdraw the grant" } })) }
            }
        }
    })
}

/// Says what comes next for an action that has had no effect. If it `is_stopped`, its precedents do.
fn standing(action: &Action, is_stopped: bool) -> Markup {
    let (decision, rejection) = (latest_decision(action), rejection(action));
    let until = html! { @if let Some(end) = decision.as_ref().and_then(|decision| decision.expires) { " before " (time(end)) } };
    let blocked = action.events().last().and_then(|event| match &event.kind {
        EventKind::Blocked { code } if rejection.is_none() => Some(code),
        _ => None,
    });
    html! {
        @if let Some(code) = rejection {
            p.notice.bad {
                strong { "It was tried, and refused." } " Nothing happened."
                @if !code.is_empty() { " The reason: " code { (code) } }
            }
        }
        @match (action.state(), decision) {
            (ActionState::Ready, _) if !is_stopped => p.notice { @match rejection {
                Some(DUPLICATE_OPERATION) => "It was a duplicate, so the grant now serves only an allowed repeat.",
                Some(_) => { "It can still run, if its caller tries again" (until) "." }
                None => {
                    strong { "It has not run yet." } " It runs when its caller repeats the call" (until) "."
                    @if let Some(code) = blocked { " The last request to run it was turned down: " code { (code) } }
                }
            } },
            (ActionState::Refused, Some(decision)) => p.notice {
                strong { (decision.verb()) " by " (text(decision.person)) "." } " It will not run, and its caller is told so."
            },
            (ActionState::Expired, _) => p.notice { strong { "It has expired, and had no effect." } " The same call would be a new action." },
            _ => {}
        }
    }
}

/// A form can arrive twice, or from a page that is out of date. Either way the person ends on the
/// action's page, which shows its present state.
pub(super) async fn decide(visit: &Visit, id: &str, is_grant: bool) -> Result<Response, Problem> {
    let (actions, mut decision) = (visit.actions(), visit.decision());
    let action = actions.get(id).await?.ok_or_else(Problem::not_found)?;
    if action.state() == ActionState::Pending {
        let card = Card::prepare(visit, &action).await?;
        if visit
            .field("seen")
            .is_none_or(|shown| card.digest() == shown)
        {
            decision.seen = Some(card.seen.to_json());
        } else if is_grant {
            let notice = "Nothing was granted, because this card has changed since you opened the page. Read it again.";
            return conflict(visit, id, notice).await;
        }
    }
    let decided = match is_grant {
        true => actions.grant(id, &decision).await,
        false => actions.refuse(id, &decision).await,
    };
    if let Err(error) = decided {
        if error.kind() != ErrorKind::Conflict {
            return Err(error.into());
        }
        let action = actions.get(id).await?.ok_or_else(Problem::not_found)?;
        let is_second_click = latest_decision(&action).is_some_and(|latest| {
            (latest.expires.is_some(), latest.person) == (is_grant, visit.person.name())
        });
        if !is_second_click {
            let notice = "This action had moved on since you opened the page, so your decision was not recorded. This is where it stands.";
            return conflict(visit, id, notice).await;
        }
    }
    Ok(visit.redirect(Page::Action(id)))
}

async fn conflict(visit: &Visit, id: &str, notice: &str) -> Result<Response, Problem> {
    let page = show(visit, id, Some(notice)).await?;
    Ok((StatusCode::CONFLICT, page).into_response())
}
