//! What an operation was, and the forms with which a person settles it or allows its repeat.

use maud::{Markup, html};
use toolroute::agent::Action;

use super::address::{Form, Page};
use super::attempts::approval;
use super::data;
use super::problem::Problem;
use super::seen::Seen;
use super::text::{brief, text};
use super::visit::Visit;
use super::widgets::{badge, span, stated, time};
use crate::State;
use crate::approvals::Repeats;
use crate::audit::{Conclusion, OperationRecord, Reconciliation};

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
