//! Calls every operation for every scope.

use std::collections::{BTreeMap, BTreeSet};

use axum::http::request::Parts;
use axum::http::{HeaderValue, Request, StatusCode, header};
use toolroute_model::json::quote;
use toolroute_model::words;

use super::arguments::{Arguments, Sample};
use super::callers::{identify, try_strangers};
use super::calls::{Calls, describe};
use super::findings::{Findings, excerpt};
use super::marked::MarkedFunction;
use super::outputs::{check_output, shown, unseen_members};
use crate::call::{Answer, Content};
use crate::{Operation, Sensitivity, Tools, ToolsBuilder};

/// Proves, for every operation and scope, that a call reaches its route or is denied.
///
/// Each call is made twice: with the required arguments, and with all of them.
/// A `read` runs. Any other call stops at the guard, before your middleware,
/// unless you opt in to running it. A call that runs must be one that the
/// extractors accept, must be refused without a credential, and can succeed
/// only by entering the function that `#[handler]` marks.
///
/// With `authenticate` in `catalog!`, that route must refuse a stranger.
/// It also reports the [handler check](crate::handlers).
///
/// ```
/// # async fn example(tools: toolroute::Tools) {
/// use toolroute::testing::Coverage;
///
/// Coverage::new(&tools)
///     .bearer("a-workspace-key")
///     .bearer("a-project-key")
///     .argument("inbox_id", "inb_1")
///     .run_all()
///     .check()
///     .await
///     .unwrap();
/// # }
/// ```
#[must_use = "call `check`"]
pub struct Coverage {
    tools: crate::generated::serving::Boxed<Result<Tools, crate::SetupError>>,
    callers: Vec<Parts>,
    arguments: Arguments,
    public: BTreeSet<String>,
    run: BTreeSet<String>,
    run_all: bool,
    tolerated: BTreeSet<String>,
    /// The latest call of each write that the API accepted.
    accepted_writes: BTreeMap<&'static str, Sample>,
    /// The last [`Sample::offset`] that was used, so that no two retries make up the same values.
    last_offset: usize,
    /// What each call of the present operation has shown under its `output`.
    answers: Vec<String>,
    /// Each call that has entered its marked function, whose answer middleware may since have kept.
    entered: BTreeSet<(&'static str, String)>,
}

/// How many pairs of an operation and a scope ended each way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Covered {
    /// The call ran through the router.
    pub ran: usize,
    /// The call reached its route, and stopped at the guard.
    pub stopped_at_guard: usize,
    /// The catalog denies the scope.
    pub denied: usize,
    /// How many things the [handler check](crate::handlers) left unchecked. The test's output lists them.
    pub unchecked: usize,
    /// The same for the answers that it could not compare with their `output`.
    pub unchecked_answers: usize,
    /// How many members of an `output` no answer had, among the operations that ran. The test's output lists them.
    pub unseen_members: usize,
}

impl Coverage {
    /// Checks the operations of `tools`.
    pub fn new(tools: &Tools) -> Self {
        Self::of(Box::pin(std::future::ready(Ok(tools.clone()))))
    }

    /// Checks what `catalog::tools` returns, and reports each route that is not mounted as a finding.
    pub fn from_builder(builder: ToolsBuilder) -> Self {
        Self::of(builder.into_future())
    }

    fn of(tools: crate::generated::serving::Boxed<Result<Tools, crate::SetupError>>) -> Self {
        let none = BTreeSet::new;
        Self {
            tools,
            callers: Vec::new(),
            arguments: Arguments::default(),
            public: none(),
            run: none(),
            run_all: false,
            tolerated: none(),
            accepted_writes: BTreeMap::new(),
            last_offset: 0,
            answers: Vec::new(),
            entered: BTreeSet::new(),
        }
    }

    /// Adds a caller with this bearer token. Each scope needs a caller.
    pub fn bearer(self, token: &str) -> Self {
        let mut request = Request::new(());
        request.headers_mut().extend(
            HeaderValue::try_from(format!("Bearer {token}"))
                .ok()
                .map(|value| (header::AUTHORIZATION, value)),
        );
        self.caller(request)
    }

    /// Adds a caller whose credential is in the headers or extensions of `request`.
    pub fn caller(mut self, request: Request<()>) -> Self {
        self.callers.push(request.into_parts().0);
        self
    }

    /// Uses `value` for each argument called `name`, such as the id of a fixture.
    /// `operation.name` sets it for one operation.
    pub fn argument(
        mut self,
        name: impl Into<String>,
        value: impl Into<serde_json::Value>,
    ) -> Self {
        self.arguments.given.insert(name.into(), value.into());
        self
    }

    /// Declares that `operation` may answer without a credential.
    pub fn public(mut self, operation: impl Into<String>) -> Self {
        self.public.insert(operation.into());
        self
    }

    /// Runs `operation` although it is not `read`. It changes your fixture.
    pub fn run(mut self, operation: impl Into<String>) -> Self {
        self.run.insert(operation.into());
        self
    }

    /// Runs every operation: reads, then writes, then destructive ones.
    pub fn run_all(self) -> Self {
        Self {
            run_all: true,
            ..self
        }
    }

    /// Accepts an error with this `code`. Where the API's errors have no code, give
    /// some of the error's text, such as `"no such project"`, or its status, such as `"422"`.
    ///
    /// A 400, 415, 422 or 500 is otherwise taken for an extractor's refusal,
    /// and your handler may answer one for a reason of its own.
    pub fn tolerate(mut self, code: impl Into<String>) -> Self {
        self.tolerated.insert(code.into());
        self
    }

    /// Makes the calls.
    ///
    /// # Errors
    ///
    /// With every fault that it found, each naming its operation.
    pub async fn check(mut self) -> Result<Covered, Findings> {
        let title = "the tools and the API disagree".to_owned();
        let tools = match self.tools.as_mut().await {
            Ok(tools) => tools,
            Err(error) => {
                return Err(Findings {
                    title,
                    items: error.0,
                });
            }
        };
        let mut findings = Vec::new();
        let identities = identify(&tools, &self.callers, &mut findings).await;
        findings.extend(try_strangers(&tools, self.callers.first()).await);
        for name in self.public.iter().chain(&self.run).filter(|name| {
            tools
                .operations()
                .all(|operation| operation.name() != *name)
        }) {
            findings.push(format!("the test names `{name}`, which is no operation"));
        }
        let mut operations: Vec<_> = tools.operations().collect();
        for name in self.arguments.unknown(&operations) {
            findings.push(format!("the test sets `{name}`, which is no argument"));
        }
        operations.sort_by_key(|operation| operation.0.definition().sensitivity);
        let mut covered = Covered::default();
        if let Some(checked) = tools.checked() {
            eprintln!("{checked}");
            covered.unchecked = checked.unchecked().len();
            covered.unchecked_answers = checked.unchecked_answers().len();
        }
        for operation in operations {
            let ran_before = covered.ran;
            for identity in &identities {
                let calls = Calls {
                    tools: &tools,
                    operation,
                    identity,
                };
                if let Err(fault) = self.cover(&calls, &mut covered).await {
                    findings.push(format!(
                        "`{}`, for scope `{}`: {fault}",
                        operation.name(),
                        identity.caller.kind().1
                    ));
                }
            }
            let unseen = unseen_members(operation, &std::mem::take(&mut self.answers));
            if covered.ran > ran_before && !unseen.is_empty() {
                let unseen_list = Vec::from_iter(unseen.iter().map(|path| format!("`{path}`")));
                eprintln!(
                    "`{}`: no answer had {}",
                    operation.name(),
                    words::join(unseen_list, "or")
                );
                covered.unseen_members += unseen.len();
            }
        }
        Findings::into_result(title, findings).map(|()| covered)
    }

    async fn cover(&mut self, calls: &Calls<'_>, covered: &mut Covered) -> Result<(), String> {
        let operation = calls.operation;
        if let Some((_, Err(denial))) = calls.tools.find(operation.name(), &*calls.identity.caller)
        {
            covered.denied += 1;
            return calls.expect_rejection("{}", denial.code()).await;
        }
        let runs = operation.is_read() || self.run_all || self.run.contains(operation.name());
        for with_optional in [false, true] {
            let sample = Sample {
                with_optional,
                offset: 0,
            };
            let arguments = self.arguments.build(operation, sample)?;
            calls.expect_rejection(&arguments, "rehearsed").await?;
            if runs {
                self.run_call(calls, sample).await?;
            }
        }
        *if runs {
            &mut covered.ran
        } else {
            &mut covered.stopped_at_guard
        } += 1;
        Ok(())
    }

    /// Runs a call, without a credential and with one.
    async fn run_call(&mut self, calls: &Calls<'_>, sample: Sample) -> Result<(), String> {
        let operation = calls.operation;
        let arguments = &self.arguments.build(operation, sample)?;
        let anonymous = match self.public.contains(operation.name()) {
            true => None,
            false => calls
                .call(calls.anonymous(), arguments, false)
                .await
                .status(),
        };
        let answer = self.call_as_caller(calls, arguments).await?;
        // An error that only the anonymous call gets is a refusal too, such as a 400 for a missing header.
        let is_refusal = |status: &StatusCode| {
            matches!(status.as_u16(), 401 | 403)
                || !status.is_success() && Some(*status) != answer.status()
        };
        if let Some(status) = anonymous.filter(|status| !is_refusal(status)) {
            return Err(format!(
                "it answers {status} without a credential; protect its route, or declare it with `public`"
            ));
        }
        if self.is_accepted(operation, &answer) {
            if !operation.is_read() {
                self.accepted_writes.insert(operation.name(), sample);
                self.arguments.spend(arguments);
            }
            return check_output(operation, &answer);
        }
        if !operation.is_read() && self.is_due_to_repetition(calls, sample, &answer).await? {
            return Ok(());
        }
        Err(format!(
            "the API does not take what the catalog sends\narguments: {}\nanswer: {}",
            excerpt(arguments),
            describe(&answer)
        ))
    }

    /// Runs a call with the caller's credential. It is an error if that succeeds without the marked function.
    async fn call_as_caller(
        &mut self,
        calls: &Calls<'_>,
        arguments: &str,
    ) -> Result<Answer, String> {
        let marked = MarkedFunction::watch(calls);
        let answer = calls.call(calls.identity.clone(), arguments, false).await;
        self.answers.extend(shown(&answer).map(str::to_owned));
        if let Some(marked) = marked {
            let call = (marked.route_name(), arguments.to_owned());
            if marked.was_entered() {
                self.entered.insert(call);
            } else if !self.entered.contains(&call) {
                marked.explain_absence(&answer)?;
            }
        }
        Ok(answer)
    }

    /// Whether the answer shows that the extractors took the call, or is one that the test tolerates.
    fn is_accepted(&self, operation: Operation, answer: &Answer) -> bool {
        let result = match answer {
            Answer::Result(result) => result,
            // An earlier destructive call may have deleted the key.
            Answer::Refused(_) => return operation.sensitivity() == Sensitivity::Destructive,
            _ => return false,
        };
        let is_status = |text: &str| result.status.is_some_and(|status| status.as_str() == text);
        let is_tolerated = |error: &String| match (&result.code, &result.content) {
            (Some(code), _) if code == error => true,
            _ if is_status(error) => true,
            // A code that only repeats the status tells no two errors apart.
            (code, Content::Text(text)) if code.as_deref().is_none_or(is_status) => {
                says(text, error)
            }
            _ => false,
        };
        result
            .status
            .is_some_and(|status| !matches!(status.as_u16(), 400 | 415 | 422 | 500))
            || self.tolerated.iter().any(is_tolerated)
    }

    /// Whether a write was refused only because an earlier call took a value that must be unique.
    async fn is_due_to_repetition(
        &mut self,
        calls: &Calls<'_>,
        sample: Sample,
        refusal: &Answer,
    ) -> Result<bool, String> {
        let operation = calls.operation;
        if self.accepted_writes.is_empty() {
            return Ok(false);
        }
        self.last_offset += 1;
        let fresh = Sample {
            offset: self.last_offset,
            ..sample
        };
        let arguments = self.arguments.build(operation, fresh)?;
        let answer = self.call_as_caller(calls, &arguments).await?;
        if self.is_accepted(operation, &answer) {
            self.accepted_writes.insert(operation.name(), fresh);
            return Ok(true);
        }
        // A value that the test or the catalog gives cannot be varied. But if a call that was
        // accepted is now refused in the same words, then the refusal is of the repetition.
        let Some(&accepted) = self.accepted_writes.get(operation.name()) else {
            return Ok(false);
        };
        let arguments = self.arguments.build(operation, accepted)?;
        let repeated = calls.call(calls.identity.clone(), &arguments, false).await;
        Ok(repeated.status() == refusal.status() && wording(&repeated) == wording(refusal))
    }
}

impl std::fmt::Debug for Coverage {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Coverage").finish_non_exhaustive()
    }
}

/// Whether `body` has `words`, as they are or inside a JSON string.
fn says(body: &str, words: &str) -> bool {
    let quoted = quote(words);
    !words.is_empty() && (body.contains(words) || body.contains(&quoted[1..quoted.len() - 1]))
}

/// An answer's words, without those that hold a digit, as ids and times do.
fn wording(answer: &Answer) -> Vec<String> {
    let text = describe(answer);
    let words = text.split(|character: char| !character.is_alphanumeric() && character != '-');
    words
        .filter(|word| !word.contains(char::is_numeric))
        .map(str::to_owned)
        .collect()
}
