//! One operation, from its purpose to its outcome. Private values are masked.

use axum::response::Response;
use maud::html;

use super::attempts::attempts;
use super::history::history;
use super::layout::{Section, page};
use super::operation_summary::{facts, forms};
use super::problem::Problem;
use super::seen::Seen;
use super::visit::Visit;
use super::widgets::{alert, badge, time, traits};
use crate::audit::Approval;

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
