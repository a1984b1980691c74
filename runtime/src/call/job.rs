//! Follows a job by calling its status, as the same caller. Nothing of a job is kept between requests.

use std::time::Duration;

use axum::http::StatusCode;
use axum::response::Response;
use tokio::time::{Instant, sleep_until};
use toolroute_model::job::{Job, JobState, WAIT};
use toolroute_model::json::{Json, Literal, ObjectWriter, quote};

use super::invocation::Role;
use super::prepare::Following;
use super::result::answer::{Answer, Structure, ToolResult};
use super::result::budget::fit;
use super::result::gaps::tell_operator;
use super::result::note::{NextCall, Task};
use super::run::call_again;
use super::tools::{Origin, Tools};
use crate::codes::{JOB_FAILED, OVERLOADED};
use crate::{Operation, Outcome};

/// The pause between two questions begins at the first, and grows by half up to the second.
const PAUSES: [Duration; 2] = [Duration::from_millis(200), Duration::from_secs(4)];
/// The last question has this long, even if the wait is over.
const LEAST_TIME: Duration = Duration::from_secs(2);

/// What one call of a status tool showed.
pub(crate) enum Status {
    Ended(ToolResult),
    Running(ToolResult),
    /// It may be readable later. The API asks for this many seconds of patience.
    Unreadable(Option<u64>),
    /// The API knows no such job, or not yet.
    NotFound,
    /// This caller cannot read it. With the API's refusal, if that is of the credential.
    Denied(Option<Box<Response>>),
}

/// No status was read during a wait.
#[derive(Clone, Copy)]
enum Unread {
    /// The API asked for patience, or failed for the moment.
    ForNow,
    /// It denied the status, or knew no such job.
    ForGood,
}

/// Gives the call's answer, once its job has ended or its wait is over. `first` is the API's answer to the call itself.
pub(super) async fn follow(following: Box<Following>, first: Answer) -> Answer {
    let Answer::Result(mut result) = first else {
        return first;
    };
    if let Some(job) = following
        .start
        .0
        .definition()
        .job
        .as_deref()
        .filter(|_| !result.is_error())
    {
        result = match following.called == following.start {
            true => after_start(&following, job, result).await,
            false => {
                let first = judge(following.start, job, Answer::Result(result.clone()));
                wait(&following, job, &following.arguments, first)
                    .await
                    .unwrap_or(result)
            }
        };
    }
    Answer::Result(finished(&following.origin.tools, following.called, result))
}

/// Asks once about the job of a task, as `origin`, who need not be the caller that started it.
pub(crate) async fn ask_about(origin: Origin, task: &Task) -> Status {
    let tools = origin.tools.clone();
    let start = tools.find_in_catalog(&task.tool, &*origin.identity.caller);
    let Some((start, job)) =
        start.and_then(|(start, _)| Some((start, start.0.definition().job.as_deref()?)))
    else {
        return Status::NotFound;
    };
    match ask(&origin, (start, job), &task.arguments, Duration::MAX).await {
        Status::Ended(result) => Status::Ended(finished(&tools, start, result)),
        status => status,
    }
}

async fn after_start(following: &Following, job: &Job, mut started: ToolResult) -> ToolResult {
    let Following { origin, start, .. } = following;
    let status = origin
        .tools
        .find(&job.status, &*origin.identity.caller)
        .map(|(status, _)| status);
    let arguments = status.and_then(|status| {
        let body = started
            .source
            .as_ref()
            .and_then(|source| Json::parse_bytes(&source.1).ok());
        let input = (status.0.types(), &status.0.definition().input);
        let arguments = job.status_arguments(
            input,
            Json::assume(&following.arguments),
            body.unwrap_or(Json::NULL),
        );
        if arguments.is_none() {
            tell_operator(
                *start,
                "job_lost",
                "the answer lacks what `job.arguments` points to",
            );
        }
        arguments
    });
    let first = Status::Unreadable(started.retry_after);
    let last = match &arguments {
        Some(arguments) => wait(following, job, arguments, first).await,
        None => Err(Unread::ForGood),
    };
    let is_readable_later = matches!(last, Err(Unread::ForNow));
    if let Ok(mut last) = last {
        (last.receipt, last.replayed) = (started.receipt, started.replayed);
        if last.replayed {
            last.note_mut()
                .advise("An earlier call started this job. Nothing was started now.");
        }
        return last;
    }
    // The tool publishes the status's `output`, which this answer does not have.
    started.structure = job.output.as_ref().map(|_| Structure::Empty);
    let note = started.note_mut();
    note.advise("The job has started, so do not start it again. Its status could not be read, so it may not be finished.");
    if let Some(arguments) = arguments {
        note.ask_for(next_call(following, job, &arguments));
        note.task = is_readable_later.then(|| Task {
            tool: start.name().to_owned(),
            arguments,
        });
    }
    started
}

/// Gives the last status that could be read. Waiting holds no place among the calls in flight.
async fn wait(
    following: &Following,
    job: &Job,
    arguments: &str,
    mut status: Status,
) -> Result<ToolResult, Unread> {
    let Following {
        origin,
        start,
        progress,
        ..
    } = following;
    let place = origin
        .tools
        .shared()
        .waiting
        .admit(&origin.identity.headers);
    let began = Instant::now();
    let deadline = began
        + place
            .as_ref()
            .map_or(Duration::ZERO, |_| Duration::from_secs(job.wait_seconds));
    // A start is always followed by one question.
    let mut pause = if following.called == *start {
        Duration::ZERO
    } else {
        PAUSES[0]
    };
    let (mut last, mut asked_for) = (None, None);
    let unread = loop {
        let unread = match status {
            Status::Unreadable(_) => Unread::ForNow,
            _ => Unread::ForGood,
        };
        match status {
            Status::Ended(result) => return Ok(result),
            Status::Running(result) => (asked_for, last) = (result.retry_after, Some(result)),
            Status::Unreadable(seconds) => asked_for = seconds,
            Status::NotFound => asked_for = None,
            Status::Denied(_) => break unread,
        }
        let (now, patience) = (Instant::now(), Duration::from_secs(asked_for.unwrap_or(0)));
        let left = deadline.saturating_duration_since(now);
        if patience > left || left.is_zero() && !pause.is_zero() {
            sleep_until(deadline).await;
            break unread;
        }
        if !pause.max(patience).is_zero() {
            sleep_until(now + pause.max(patience).min(left)).await;
        }
        pause = pause.mul_f32(1.5).clamp(PAUSES[0], PAUSES[1]);
        progress.advance(&format!(
            "The job has been running for {} s.",
            began.elapsed().as_secs()
        ));
        let time = deadline
            .saturating_duration_since(Instant::now())
            .max(LEAST_TIME);
        status = ask(origin, (*start, job), arguments, time).await;
    };
    let mut last = last.ok_or(unread)?;
    let note = last.note_mut();
    note.retry_after = asked_for;
    note.advise("The job has started and is still running. Do not start it again.");
    note.ask_for(next_call(following, job, arguments));
    note.task = Some(Task {
        tool: start.name().to_owned(),
        arguments: arguments.to_owned(),
    });
    Ok(last)
}

async fn ask(
    origin: &Origin,
    (start, job): (Operation, &Job),
    arguments: &str,
    time: Duration,
) -> Status {
    let Some((status, _)) = origin.tools.find(&job.status, &*origin.identity.caller) else {
        return Status::Denied(None);
    };
    let mut budget = origin.tools.budget();
    budget.wait = time;
    judge(
        start,
        job,
        call_again(origin.clone(), (status, Role::Status), arguments, budget).await,
    )
}

fn judge(start: Operation, job: &Job, answer: Answer) -> Status {
    let mut result = match answer {
        Answer::Result(result) => result,
        Answer::Refused(refusal) => return Status::Denied(Some(refusal)),
        Answer::UnknownTool(_) | Answer::Invalid(_) => return Status::Denied(None),
    };
    if result.is_error() {
        return match result.status {
            Some(StatusCode::NOT_FOUND) => Status::NotFound,
            Some(status) if status.is_redirection() => Status::Denied(None),
            Some(status) if status.is_client_error() && ![408, 429].contains(&status.as_u16()) => {
                Status::Denied(None)
            }
            None if result.outcome == Outcome::Rejected
                && result.code.as_deref() != Some(OVERLOADED) =>
            {
                Status::Denied(None)
            }
            _ => Status::Unreadable(result.retry_after),
        };
    }
    let source = result.source.take();
    let body = source
        .as_ref()
        .and_then(|source| Json::parse_bytes(&source.1).ok());
    match body.map_or(JobState::Running, |body| job.state(start.0.types(), body)) {
        JobState::Running => return Status::Running(result),
        JobState::Done => {}
        JobState::Failed => {
            (result.outcome, result.structure) = (Outcome::Failed, None);
            result.code = Some(JOB_FAILED.to_owned());
            result
                .note_mut()
                .advise("The job was started, and it has failed. This is its last status.");
        }
    }
    Status::Ended(result)
}

fn next_call(following: &Following, job: &Job, arguments: &str) -> NextCall {
    let Following { origin, start, .. } = following;
    let status = origin.tools.find(&job.status, &*origin.identity.caller);
    let has_choice = status.is_some_and(|(status, _)| status.0.definition().waits_for.len() > 1);
    let mut object = ObjectWriter::reopen(&Json::assume(arguments).without_members(|_| false));
    object.member(
        WAIT,
        &if has_choice {
            quote(start.name())
        } else {
            "true".to_owned()
        },
    );
    NextCall {
        tool: job.status.clone(),
        arguments: Literal::new(Json::assume(&object.finish())).ok(),
    }
}

/// The note is now whole, so the result can be fitted to the budget of `tool`.
fn finished(tools: &Tools, tool: Operation, mut result: ToolResult) -> ToolResult {
    result.source = None;
    fit(&mut result, tool, &tools.wanted(tool));
    result
}
