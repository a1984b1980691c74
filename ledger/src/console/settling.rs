//! The forms that settle an uncertain operation, and that allow an effect's repeat.
//!
//! Each carries a number from the page that it was on, so that a second click or a stale page
//! cannot judge a later attempt, or allow a further repeat.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

use super::address::Page;
use super::operation_page;
use super::problem::Problem;
use super::visit::Visit;
use crate::{ErrorKind, Finding};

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
    Ok((status, operation_page::show(visit, id, Some(notice)).await?).into_response())
}
