//! The forms that grant and refuse an action.
//!
//! A form can arrive twice, or from a page that is out of date. Either way the person ends on the
//! action's page, which shows its present state.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use toolroute::agent::{Action, ActionState, EventKind};

use super::action_page;
use super::address::Page;
use super::card::Card;
use super::problem::Problem;
use super::seen::Seen;
use super::visit::Visit;
use crate::approvals::Decision;
use crate::{Error, ErrorKind};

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
    let page = action_page::show(visit, id, Some(notice)).await?;
    Ok((StatusCode::CONFLICT, page).into_response())
}
