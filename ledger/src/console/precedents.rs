//! Tells an approver of other calls that bear on this one.

use maud::{Markup, html};
use toolroute::agent::{Action, ActionState};

use super::address::Page;
use super::history::word;
use super::layout::badge;
use super::visit::Visit;
use crate::Error;
use crate::store::backlog::Search;

const MAX_SUCCESSORS: usize = 10;

/// How many earlier actions are read for one card.
const MAX_ANCESTORS: usize = 16;

/// A revision of a repeat is still a repeat, so this looks back past actions that had no effect.
pub(super) async fn earlier(visit: &Visit, action: &Action) -> Result<Markup, Error> {
    let Some(parent) = &action.proposal().replaces else {
        return Ok(html! {});
    };
    let link =
        |id: &str| html! { a href=(visit.base.page(Page::Action(id))) { "an earlier action" } };
    let (actions, mut id) = (visit.actions(), parent.clone());
    let mut has_failed = false;
    for _ in 0..MAX_ANCESTORS {
        let Some(ancestor) = actions.get(&id).await? else {
            break;
        };
        has_failed |= ancestor.state() == ActionState::Failed;
        let warning = match (ancestor.state(), &ancestor.proposal().replaces) {
            (ActionState::Running | ActionState::Uncertain, _) => html! {
                strong { "This may happen twice." } " It repeats " (link(&id)) ", which may have had its effect."
            },
            (ActionState::Completed, _) => html! {
                strong { "This has happened before." } " It repeats " (link(&id)) ", which completed."
            },
            (_, Some(older)) => {
                id = older.clone();
                continue;
            }
            (_, None) => {
                let ending = if has_failed {
                    "did not succeed"
                } else {
                    "had no effect"
                };
                return Ok(
                    html! { p.notice { "It takes the place of " (link(parent)) ", which " (ending) "." } },
                );
            }
        };
        return Ok(html! { p.notice.doubt { (warning) } });
    }
    Ok(
        html! { p.notice.doubt { "It follows " (link(parent)) ", and others before that. Check whether one had its effect." } },
    )
}

pub(super) async fn later(visit: &Visit, action: &Action) -> Result<Markup, Error> {
    let successors = Search {
        replaces: Some(action.id()),
        ..Search::default()
    };
    let successors = visit
        .actions()
        .search(&successors, MAX_SUCCESSORS)
        .await?
        .actions;
    let relation = match action.state() {
        ActionState::Running | ActionState::Uncertain | ActionState::Completed => "Repeated by ",
        _ => "Followed by ",
    };
    Ok(html! {
        @for successor in successors.iter().rev() {
            p.notice {
                (relation) a href=(visit.base.page(Page::Action(successor.id()))) { "a later action" } " "
                (badge(word(successor)))
            }
        }
    })
}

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
