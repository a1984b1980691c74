//! An operation's page, and the forms that settle it and allow its repeat. Private values are masked.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use maud::{Markup, html};
use toolroute::agent::Action;

use super::address::{Form, Page};
use super::call::Seen;
use super::data;
use super::data::{brief, text};
use super::history::{approval, attempts, history};
use super::layout::{Section, alert, badge, page, span, stated, time, traits};
use super::visit::{Problem, Visit};
use crate::approvals::Repeats;
use crate::audit::{Approval, Conclusion, OperationRecord, Reconciliation};
use crate::{ErrorKind, Finding, State};

/// `notice` says why the person's form changed nothing.
pub(super) async fn show(
    visit: &Visit,
    id: &str,
    notice: Option<&str>,
) -> Result<Response, Problem> {
    let first = visit.parsed("attempt", "a whole number")?.unwrap_or(1);
    let operation = visit.audit().operation_from(id, first).await?;
    let operation = operation.ok_or_else(Problem::not_found)?;
    let (summary, action) = (&operation.summary, visit.actions().of_operation(id).await?);
    let kept = match &action {
        Some(action) if operation.approval == Approval::Verified => {
            Seen::kept(visit, action.id()).await?
        }
        _ => None,
    };
    let seen = match kept {
        Some(seen) => seen,
        None => Seen::now(visit, &summary.name, operation.arguments.as_ref()).await,
    };
    let content = html! {
        (alert(notice))
        article.card {
            div.title {
                h1 { (summary.name) }
                (badge(summary.state.as_str()))
                (traits(visit.settings.operation(&summary.name)))
                span.when { (time(summary.created_at)) }
            }
            (seen.description())
            dl { (facts(visit, &operation, &seen, action.as_ref())) }
        }
        (forms(visit, &operation).await?)
        @if let Some(action) = &action { (history(action)) }
        (attempts(visit, &operation))
    };
    Ok(page(visit, Section::Operations, &summary.name, content))
}

/// Rows of a `dl`. With an `action`, one of them links to it.
pub(super) fn facts(
    visit: &Visit,
    operation: &OperationRecord,
    seen: &Seen,
    action: Option<&Action>,
) -> Markup {
    let summary = &operation.summary;
    let known = visit.settings.operation(&summary.name);
    html! {
        (seen.rows())
        (stated("Stated purpose", operation.purpose.as_deref()))
        (stated("Task", operation.task.as_deref()))
        dt { "Caller" } dd { (text(&summary.principal)) }
        dt { "Approval" } dd { (approval(operation.approval, operation.approver.as_deref())) }
        (stated("Repeat allowed by", operation.repeat_allowed_by.as_deref()))
        (stated("Reference", summary.reference.as_deref()))
        dt { "Operation" }
        dd { a href=(visit.base.page(Page::Operation(&summary.id))) { code { (summary.id) } } " " (badge(summary.state.as_str())) }
        @if let Some(action) = action {
            dt { "Action" } dd { a href=(visit.base.page(Page::Action(action.id()))) { code { (action.id()) } } }
        }
        dt { "Arguments" }
        dd { @match &operation.arguments {
            Some(arguments) => div.exact { (data::arguments(&arguments.to_string(), known).markup) },
            None => span.quiet { "Not kept" },
        } }
    }
}

/// The forms that suit the operation's state, and this person.
pub(super) async fn forms(visit: &Visit, operation: &OperationRecord) -> Result<Markup, Problem> {
    let id = &operation.summary.id;
    let levers = visit.actions().repeats(id).await?;
    let is_fruitless = |found: &&Reconciliation| {
        !found.decided
            && found.conclusion == Conclusion::Unknown
            && found.attempt.cast_signed() >= levers.holder
    };
    Ok(html! {
        @if operation.summary.state == State::Uncertain {
            h2 { "Did it happen?" }
            section.card {
                p { "The call may have had its effect. Until that is settled, a retry with its key runs nothing." }
                @if let Some(latest) = operation.reconciliations.last().filter(is_fruitless) {
                    p.notice.doubt {
                        strong { "The API could not tell" } " at " (time(latest.at)) ". "
                        @if let Some(note) = &latest.note { (brief(note, 400)) }
                    }
                }
                @if visit.may_settle().await {
                    (settle(visit, id, &levers))
                } @else {
                    p.quiet { "You may not settle it. Ask whoever runs this API." }
                }
            }
        }
        @if levers.refuses_duplicates || !operation.repeats_allowed.is_empty() {
            h2 { "The same call again" }
            section.card { (repeat(visit, operation, &levers, visit.may_allow_repeat().await)) }
        }
    })
}

fn settle(visit: &Visit, id: &str, levers: &Repeats) -> Markup {
    let decision = |finding: &str, fields: Markup, label: &str| {
        let content = html! {
            input type="hidden" name="holder" value=(levers.holder);
            input type="hidden" name="finding" value=(finding);
            (fields)
            label { "How you know" input name="note" maxlength="1000" autocomplete="off" required; }
            button { (label) }
        };
        visit.form(Form::Decide(id), content)
    };
    let happened = html! {
        h3 { "It happened" }
        p.quiet { "The operation is completed, and a retry is told so." }
        label { "The effect's id or reference" input name="effect" maxlength="1000" autocomplete="off" required; }
    };
    let did_not_happen = html! {
        h3 { "It did not happen" }
        p.quiet { "A retry will run it. If you are wrong, the effect is doubled, so be sure that the first call can no longer act." }
    };
    html! {
        @if visit.settings.ledger.0.settings.reconciler.is_some() {
            div.buttons {
                (visit.form(Form::Reconcile(id), html! { button.primary { "Reconcile" } }))
                span.quiet { "The API looks for the effect. If it cannot tell, decide below." }
            }
        }
        div.choices {
            (decision("happened", happened, "Record that it happened"))
            (decision("did_not_happen", did_not_happen, "Record that it did not"))
        }
    }
}

fn repeat(visit: &Visit, operation: &OperationRecord, levers: &Repeats, may_allow: bool) -> Markup {
    let (id, is_unsettled) = (
        &operation.summary.id,
        operation.summary.state.is_unsettled(),
    );
    let form = html! {
        input type="hidden" name="allowances" value=(levers.allowances);
        button { "Allow one repeat" }
    };
    html! {
        @for allowance in &operation.repeats_allowed {
            p {
                (text(&allowance.person)) " allowed one repeat at " (time(allowance.at)) "."
                @if let Some(person) = &allowance.withdrawn_by { " " (text(person)) " withdrew that." }
            }
        }
        @if let Some((twin, allowance)) = levers.allowed.as_ref().and_then(|twin| Some((twin, twin.allowance.as_ref()?))) {
            p {
                @if twin.id != *id {
                    (text(&allowance.person)) " allowed one repeat of " a href=(visit.base.page(Page::Operation(&twin.id))) { "an operation with the same effect" } ". "
                }
                "One call with the same effect can run until " (time(allowance.until)) "."
            }
            @if may_allow { div.buttons { (visit.form(Form::WithdrawRepeat(id), html! { button { "Withdraw the allowance" } })) } }
        } @else if levers.refuses_duplicates && !may_allow {
            p { "A call with the same effect does not run. You may not allow a repeat. Ask whoever runs this API." }
        } @else if levers.refuses_duplicates {
            p { "A call with the same effect is refused as a duplicate of this one." }
            p.notice.doubt {
                @if is_unsettled { strong { "This call may already have had its effect." } " If it has, a repeat doubles it. Find that out first." }
                @else { strong { "This call has had its effect." } " A repeat has it a second time." }
            }
            div.buttons {
                (visit.form(Form::AllowRepeat(id), form))
                span.quiet {
                    "The effect can then happen once more, within " (span(visit.settings.grants_last_for))
                    ". That call still needs any approval."
                }
            }
        }
    }
}

const MOVED_ON: &str = "This operation had moved on since you opened the page, so your decision was not recorded. This is where it stands.";

pub(super) async fn reconcile(visit: &Visit, id: &str) -> Result<Response, Problem> {
    require_settler(visit).await?;
    let (ledger, person) = (&visit.settings.ledger, &visit.person);
    match ledger.reconcile(person.tenant(), id, person.name()).await {
        Err(error) if error.kind() != ErrorKind::Conflict => Err(error.into()),
        _ => Ok(visit.redirect(Page::Operation(id))),
    }
}

pub(super) async fn decide(visit: &Visit, id: &str) -> Result<Response, Problem> {
    require_settler(visit).await?;
    let (finding, effect) = match (visit.field("finding"), visit.field("effect")) {
        (Some("happened"), Some(effect)) => (Finding::happened(effect), Some(effect)),
        (Some("did_not_happen"), _) => (Finding::did_not_happen(), None),
        _ => {
            let notice = "Nothing was recorded. Give the id or the reference of the effect.";
            return refuse(visit, id, StatusCode::BAD_REQUEST, notice).await;
        }
    };
    let Some(note) = visit.field("note") else {
        let notice = "Nothing was recorded. Say how you know.";
        return refuse(visit, id, StatusCode::BAD_REQUEST, notice).await;
    };
    let finding = finding.note(note).of_attempt(
        visit
            .parsed("holder", "a whole number")?
            .unwrap_or_default(),
    );
    let (ledger, person) = (&visit.settings.ledger, &visit.person);
    match ledger
        .decide(person.tenant(), id, person.name(), finding)
        .await
    {
        Err(error) if error.kind() != ErrorKind::Conflict => Err(error.into()),
        Err(_) if !is_second_click(visit, id, effect).await? => {
            refuse(visit, id, StatusCode::CONFLICT, MOVED_ON).await
        }
        _ => Ok(visit.redirect(Page::Operation(id))),
    }
}

/// Whether this person's very decision is what settled the operation. Another's may name another effect.
async fn is_second_click(visit: &Visit, id: &str, effect: Option<&str>) -> Result<bool, Problem> {
    let operation = (visit.audit().operation(id).await?).ok_or_else(Problem::not_found)?;
    let mut findings = operation.reconciliations.iter();
    Ok(findings
        .rfind(|found| found.decided && !operation.summary.state.is_unsettled())
        .is_some_and(|decision| {
            decision.operator.as_deref() == Some(visit.person.name())
                && decision.effect.as_deref() == effect
        }))
}

pub(super) async fn allow_repeat(visit: &Visit, id: &str) -> Result<Response, Problem> {
    require(
        visit.may_allow_repeat().await,
        "You may not allow a repeat. Nothing changed.",
    )?;
    let levers = visit.actions().repeats(id).await?;
    if levers.allowed.is_some() {
        return Ok(visit.redirect(Page::Operation(id)));
    }
    if visit.parsed("allowances", "a whole number")? != Some(levers.allowances) {
        return refuse(visit, id, StatusCode::CONFLICT, MOVED_ON).await;
    }
    let (actions, decision) = (visit.actions(), visit.decision());
    match actions
        .allow_repeat_after(Some(levers.allowances), id, &decision)
        .await
    {
        Ok(()) => Ok(visit.redirect(Page::Operation(id))),
        Err(error) if error.kind() == ErrorKind::Conflict => {
            let notice =
                "This operation no longer refuses a duplicate, so a repeat needs no allowance.";
            refuse(visit, id, StatusCode::CONFLICT, notice).await
        }
        Err(error) => Err(error.into()),
    }
}

pub(super) async fn withdraw_repeat(visit: &Visit, id: &str) -> Result<Response, Problem> {
    require(
        visit.may_allow_repeat().await,
        "You may not withdraw the allowance of a repeat. Nothing changed.",
    )?;
    match visit.actions().withdraw_repeat(id, &visit.decision()).await {
        Err(error) if error.kind() == ErrorKind::Conflict => {
            let notice =
                "Nothing was withdrawn: the allowance had already been used, withdrawn or ended.";
            refuse(visit, id, StatusCode::CONFLICT, notice).await
        }
        withdrawn => Ok(withdrawn.map(|()| visit.redirect(Page::Operation(id)))?),
    }
}

async fn require_settler(visit: &Visit) -> Result<(), Problem> {
    require(
        visit.may_settle().await,
        "You may not settle operations. Nothing changed.",
    )
}

fn require(is_allowed: bool, message: &'static str) -> Result<(), Problem> {
    is_allowed
        .then_some(())
        .ok_or(Problem::new(StatusCode::FORBIDDEN, message))
}

async fn refuse(
    visit: &Visit,
    id: &str,
    status: StatusCode,
    notice: &str,
) -> Result<Response, Problem> {
    Ok((status, show(visit, id, Some(notice)).await?).into_response())
}
