//! Warns an approver that another call has had a pending action's effect.

use maud::{Markup, html};
use toolroute::agent::Action;

use super::address::Page;
use super::visit::Visit;
use super::widgets::badge;
use crate::Error;
use crate::same_effect::effect_of_proposal;
use crate::store::Precedent;

/// The action was no duplicate when it was made, but a reworded twin may have run since.
pub(super) async fn warning(visit: &Visit, action: &Action) -> Result<Markup, Error> {
    let proposal = action.proposal();
    let effect = effect_of_proposal(visit.settings.operation(&proposal.operation), proposal);
    let Precedent::Original(original) = visit.settings.ledger.precedent_of(effect.as_ref()).await?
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
