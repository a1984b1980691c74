//! The forms that settle an uncertain operation, and that allow an effect's repeat.
//!
//! Each carries a number from the page that it was on, so that a second click or a stale page
//! cannot judge a later attempt, or allow a further repeat.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

use super::address::Page;
use super::operation_page;
use super::problem::Problem;
use super::queries::{self, Levers};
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
    let holder: Option<u64> = visit.parsed("holder", "a whole number")?;
    let (ledger, person) = (&visit.settings.ledger, &visit.person);
    let decided = match ledger.inquiry(person.tenant(), id, person.name()).await {
        Ok(inquiry) if Some(inquiry.attempt()) == holder => {
            ledger
                .decide_on(inquiry, person.name(), finding.note(note))
                .await
        }
        Ok(_) => return refuse(visit, id, StatusCode::CONFLICT, MOVED_ON).await,
        Err(error) => Err(error),
    };
    match decided {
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
        .rfind(|found| found.decided)
        .is_some_and(|decision| {
            decision.operator.as_deref() == Some(visit.person.name())
                && decision.effect.as_deref() == effect
        }))
}

pub(super) async fn allow_repeat(visit: &Visit, id: &str) -> Result<Response, Problem> {
    let levers = levers(visit, id).await?;
    if levers.allowed_until.is_some() {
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

async fn require_settler(visit: &Visit) -> Result<(), Problem> {
    let message = "You may not settle operations. Nothing changed.";
    let refusal = || Problem::new(StatusCode::FORBIDDEN, message);
    visit.may_settle().await.then_some(()).ok_or_else(refusal)
}

async fn levers(visit: &Visit, id: &str) -> Result<Levers, Problem> {
    (queries::levers(visit, id).await?).ok_or_else(Problem::not_found)
}

async fn refuse(
    visit: &Visit,
    id: &str,
    status: StatusCode,
    notice: &str,
) -> Result<Response, Problem> {
    Ok((status, operation_page::show(visit, id, Some(notice)).await?).into_response())
}
