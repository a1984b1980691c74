//! Warns an approver that another call has had a pending action's effect.

use maud::{Markup, html};
use toolroute::agent::Action;

use super::address::Page;
use super::visit::Visit;
use super::widgets::badge;
use crate::Error;

/// The action was no duplicate when it was made, but a reworded twin may have run since.
pub(super) async fn warning(visit: &Visit, action: &Action) -> Result<Markup, Error> {
    let twins = match visit.settings.operation(&action.proposal().operation) {
        Some(tool) => visit.actions().twins(action.id(), tool).await?,
        None => Vec::new(),
    };
    let is_allowed = twins.iter().any(|twin| twin.allowance.is_some());
    let Some(original) = twins
        .iter()
        .find(|twin| twin.refuses_duplicates && !is_allowed)
    else {
        return Ok(html! {});
    };
    Ok(html! {
        p.notice.doubt {
            strong { "This is a duplicate." } " It has the same effect as "
            a href=(visit.base.page(Page::Operation(&original.id))) { "another operation" } " "
            (badge(original.state.as_str()))
        }
    })
}
