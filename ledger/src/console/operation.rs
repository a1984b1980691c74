//! An operation's page, and the forms that settle it and allow its repeat. Private values are masked.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use maud::{Markup, html};
use toolroute::agent::Action;

use super::address::{Form, Page};
use super::call::Seen;
use super::data;
use super::data::{brief, text};
use super::history::{approval, attempts, channel, history, reason};
use super::layout::{Section, alert, badge, page, span, stated, time, traits};
use super::visit::{Problem, Visit};
use crate::approvals::Repeats;
use crate::audit::{Approval, Conclusion, OperationRecord, Reconciliation};
use crate::store::history::History;
use crate::{Error, ErrorKind, Finding, State};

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
    let granted = action
        .as_ref()
        .filter(|_| operation.approval == Approval::Verified);
    let seen = Seen::kept_or_now(
        visit,
        granted.map(Action::id),
        &summary.name,
        operation.arguments.as_ref(),
    )
    .await?;
    let content = html! {
        (alert(notice))
        article.card {
            div.title {
                h1 { (summary.name) }
                (badge(summary.state.as_str()))
                (traits(visit.settings.tool(&summary.name)))
                span.when { (time(summary.attempted_at)) }
            }
            (seen.description())
            dl { (facts(visit, &operation, &seen, action.as_ref()).await?) }
        }
        (forms(visit, &operation).await?)
        @if let Some(action) = &action { (history(action)) }
        (attempts(visit, &operation))
    };
    Ok(page(visit, Section::Operations, &summary.name, content))
}

/// Rows of a `dl`. With an `action`, one of them links to it.
pub(super) async fn facts(
    visit: &Visit,
    operation: &OperationRecord,
    seen: &Seen,
    action: Option<&Action>,
) -> Result<Markup, Error> {
    let summary = &operation.summary;
    let known = visit.settings.tool(&summary.name);
    let decisions = decisions(visit, &summary.id).await?;
    let settlement = settlement(operation, &decisions);
    Ok(html! {
        (seen.rows())
        @if matches!(summary.state, State::Rejected | State::Failed | State::Uncertain) {
            dt { "Why" } dd { (reason(summary)) @if summary.status.is_none() && summary.code.is_none() { "No answer was recorded." } }
        }
        @if let Some(found) = settlement {
            dt { "Settled by" }
            dd {
                @match &found.operator {
                    Some(person) if found.decided => span.name { (text(person)) },
                    Some(person) => { "The API's own check, asked for by " span.name { (text(person)) } }
                    None => "The API's own check",
                }
                " at " (time(found.at))
            }
            (stated("How it is known", found.note.as_deref()))
        }
        (stated("Repeat allowed by", operation.repeat_allowed_by.as_deref()))
        @if let Some(person) = &summary.duplicate_allowed_by { dt { "Duplicate" } dd { "One was allowed by " span.name { (text(person)) } } }
        (stated("Stated purpose", operation.purpose.as_deref()))
        (stated("Task", operation.task.as_deref()))
        dt { "Caller" } dd { (text(&summary.principal)) ", through " (channel(&summary.channel)) }
        @if summary.created_at != summary.attempted_at { dt { "First tried" } dd { (time(summary.created_at)) } }
        dt { "Approval" } dd { (approval(operation.approval, operation.approver.as_deref())) }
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
    })
}

/// The caller must have found the operation among its tenant's.
async fn decisions(visit: &Visit, id: &str) -> Result<History, Error> {
    crate::store::history::decisions(&visit.settings.ledger.0.database, id).await
}

/// The finding that ended the doubt about the operation's main attempt.
fn settlement<'a>(
    operation: &OperationRecord,
    decisions: &'a History,
) -> Option<&'a Reconciliation> {
    let summary = &operation.summary;
    let conclusion = match summary.state {
        State::Completed => Conclusion::Happened,
        State::DidNotHappen => Conclusion::DidNotHappen,
        _ => return None,
    };
    (decisions.reconciliations.iter())
        .rfind(|found| found.conclusion == conclusion && found.operator == summary.settled_by)
}

/// The forms that suit the operation's state, and this person.
pub(super) async fn forms(visit: &Visit, operation: &OperationRecord) -> Result<Markup, Problem> {
    let id = &operation.summary.id;
    let (levers, decisions) = (
        visit.actions().repeats(id).await?,
        decisions(visit, id).await?,
    );
    let tries = operation
        .reconciliations
        .iter()
        .chain(&decisions.reconciliations);
    let fruitless = tries.max_by_key(|found| found.at).filter(|found| {
        !found.decided
            && found.conclusion == Conclusion::Unknown
            && found.attempt.cast_signed() >= levers.holder
    });
    Ok(html! {
        @if operation.summary.state == State::Uncertain {
            h2 { "Did it happen?" }
            section.card {
                p { "The call may have had its effect. Until that is settled, a retry with its key runs nothing." }
                @if let Some(latest) = fruitless {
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
        @if levers.refuses_duplicates || !decisions.repeats_allowed.is_empty() {
            h2 { "The same call again" }
            section.card {
                @for allowance in &decisions.repeats_allowed {
                    p {
                        (text(&allowance.person)) " allowed one repeat at " (time(allowance.at)) "."
                        @if let Some(person) = &allowance.withdrawn_by { " " (text(person)) " withdrew that." }
                    }
                }
                (repeat(visit, operation, &levers, visit.may_allow_repeat().await))
            }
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
        @if let Some((twin, allowance)) = levers.allowed.as_ref().and_then(|twin| Some((twin, twin.allowance.as_ref()?))) {
            p {
                @if twin.id != *id {
                    (text(&allowance.person)) " allowed one repeat of " a href=(visit.base.page(Page::Operation(&twin.id))) { "an operation with the same effect" } ". "
                }
                "One call with the same effect can run until " (time(allowance.until)) "."
            }
            @if may_allow { div.buttons { (visit.form(Form::WithdrawRepeat(&twin.id), html! { button { "Withdraw the allowance" } })) } }
        } @else if levers.refuses_duplicates && !may_allow {
            p { "A call with the same effect does not run. You may not allow a repeat. Ask whoever runs this API." }
        } @else if levers.refuses_duplicates {
            p { "A call with the same effect does not run, unless you allow it." }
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

/// This form and the one that allows a repeat carry a number from their page, so that a second click
/// or a stale page cannot judge a later attempt, or allow a further repeat.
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
    let decisions = decisions(visit, id).await?;
    Ok(settlement(&operation, &decisions).is_some_and(|found| {
        found.decided
            && found.operator.as_deref() == Some(visit.person.name())
            && found.effect.as_deref() == effect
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
            let latest = decisions(visit, id).await?.repeats_allowed.pop();
            if latest
                .and_then(|allowance| allowance.withdrawn_by)
                .as_deref()
                != Some(visit.person.name())
            {
                let notice = "Nothing was withdrawn: the allowance had already been used, withdrawn or ended.";
                return refuse(visit, id, StatusCode::CONFLICT, notice).await;
            }
        }
        withdrawn => withdrawn?,
    }
    Ok(visit.redirect(Page::Operation(id)))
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
