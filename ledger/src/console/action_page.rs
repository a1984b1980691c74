//! One action, from its proposal to its outcome. Once it is decided, private values are masked.

use axum::response::Response;
use maud::{Markup, html};
use toolroute::__private::codes::DUPLICATE_OPERATION;
use toolroute::agent::{Action, ActionState};

use super::address::Form;
use super::attempts::attempts;
use super::card::{self, Card, Place};
use super::history::history;
use super::layout::{Section, page};
use super::masked::Masked;
use super::operation_summary::{facts, forms};
use super::problem::Problem;
use super::seen::Seen;
use super::standing::{rejection, word};
use super::text::text;
use super::visit::Visit;
use super::widgets::{alert, badge, stated, time, traits};
use super::{data, lineage};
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
            (lineage::earlier(visit, action).await?)
            (lineage::later(visit, action).await?)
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
