//! The one way into a call.

use axum::http::request::Parts;
use tracing::Span;

use super::identify::identify;
use super::identity::Identity;
use super::job::follow;
use super::limits::Budget;
use super::prepare::{Call, Pending, prepare};
use super::result::answer::Answer;
use super::run::run;
use super::tools::Tools;

/// Makes a call, for any channel. Gives its span, if anyone records one, and its answer.
///
/// `source` is the request that `identity` came from. A caller whose credential nobody has checked
/// yet is shown only what the API's router answered, so a stranger learns nothing of the catalog.
/// The future does not borrow the arguments.
pub(crate) fn call<'s>(
    tools: &'s Tools,
    (source, identity): (&'s Parts, Identity),
    call: Call<'_>,
    budget: Budget,
) -> (Option<Span>, impl Future<Output = Answer> + Unpin + use<'s>) {
    let is_presumed = identity.is_presumed();
    let Pending {
        span,
        stage,
        following,
        is_indirect,
    } = prepare(tools, identity, call);
    let handle = span.get().cloned();
    let answer = async move {
        let mut answer = run(tools, stage, budget, span.get()).await;
        if let Some(following) = following {
            answer = Box::pin(follow(following, answer)).await;
        }
        if is_indirect && let Answer::Result(result) = &mut answer {
            result.structure = None;
        }
        span.close(&answer);
        if is_presumed
            && !answer.is_safe_for_strangers()
            && let Err(refusal) = Box::pin(identify(tools, source)).await
        {
            return Answer::Refused(refusal);
        }
        answer
    };
    // Boxed, or each channel's own future would hold and copy it.
    (handle, Box::pin(answer))
}
