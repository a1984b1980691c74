//! Calls every operation for every scope.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, RandomState};

use axum::http::request::Parts;
use axum::http::{HeaderValue, Request, StatusCode, header};
use toolroute_model::definition::OPERATION_KEY;
use toolroute_model::json::{Json, ObjectWriter, quote};

use super::samples::Sampler;
use super::trial::{Trial, describe};
use super::{Findings, excerpt};
use crate::call::{Answer, Identity};
use crate::{Operation, Sensitivity, Tools, ToolsBuilder};

/// Proves, for every operation and scope, that a call reaches its route or is denied.
///
/// Each call is made twice: with the required arguments, and with all of them.
/// A `read` runs. Any other call stops at the guard, before your middleware,
/// unless you opt in to running it. A call that runs must be one that the
/// extractors accept, and must be refused without a credential. An operation
/// with a key must lie behind `toolroute-ledger`'s layer;
/// the probe for that passes your middleware, and meets no handler.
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
    arguments: BTreeMap<String, serde_json::Value>,
    public: BTreeSet<String>,
    run: BTreeSet<String>,
    run_all: bool,
    tolerated: BTreeSet<String>,
    own_keys: bool,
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
            arguments: BTreeMap::new(),
            public: none(),
            run: none(),
            run_all: false,
            tolerated: none(),
            own_keys: false,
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
        self.arguments.insert(name.into(), value.into());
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

    /// Accepts an error with this `code`.
    ///
    /// A 400, 415, 422 or 500 is otherwise taken for an extractor's refusal,
    /// and your handler may answer one for a reason of its own.
    pub fn tolerate(mut self, code: impl Into<String>) -> Self {
        self.tolerated.insert(code.into());
        self
    }

    /// Declares that the API makes each operation key act once by its own means, without the ledger.
    pub fn own_keys(self) -> Self {
        Self {
            own_keys: true,
            ..self
        }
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
        let identities = identify(&tools, std::mem::take(&mut self.callers), &mut findings).await;
        for name in self.public.iter().chain(&self.run).filter(|name| {
            tools
                .operations()
                .all(|operation| operation.name() != *name)
        }) {
            findings.push(format!("the test names `{name}`, which is no operation"));
        }
        let mut operations: Vec<_> = tools.operations().collect();
        let takes = |name: &str, operation: &Operation| {
            let own = (name.strip_prefix(operation.name())).and_then(|rest| rest.strip_prefix('.'));
            let arguments = &operation.0.definition().input.properties;
            (own.into_iter().chain([name])).any(|name| arguments.contains_key(name))
        };
        for name in self.arguments.keys() {
            if !operations.iter().any(|operation| takes(name, operation)) {
                findings.push(format!("the test sets `{name}`, which is no argument"));
            }
        }
        operations.sort_by_key(|operation| operation.0.definition().sensitivity);
        let mut covered = Covered::default();
        for operation in operations {
            for identity in &identities {
                let trial = Trial {
                    tools: &tools,
                    operation,
                    identity,
                };
                if let Err(fault) = self.cover(&trial, &mut covered).await {
                    findings.push(format!(
                        "`{}`, for scope `{}`: {fault}",
                        operation.name(),
                        identity.caller.kind().1
                    ));
                }
            }
        }
        Findings::into_result(title, findings).map(|()| covered)
    }

    async fn cover(&mut self, trial: &Trial<'_>, covered: &mut Covered) -> Result<(), String> {
        let operation = trial.operation;
        if let Some((_, Err(denial))) = trial.tools.find(operation.name(), &*trial.identity.caller)
        {
            covered.denied += 1;
            return trial.expect_rejection("{}", denial.code()).await;
        }
        let runs = operation.is_read() || self.run_all || self.run.contains(operation.name());
        for with_optional in [false, true] {
            let arguments = self.arguments_for(operation, with_optional)?;
            trial.expect_rejection(&arguments, "rehearsed").await?;
            if runs {
                self.judge(trial, &arguments).await?;
            }
        }
        if !self.own_keys {
            trial
                .expect_ledger(&self.arguments_for(operation, false)?, runs)
                .await?;
        }
        *if runs {
            &mut covered.ran
        } else {
            &mut covered.stopped_at_guard
        } += 1;
        Ok(())
    }

    async fn judge(&mut self, trial: &Trial<'_>, arguments: &str) -> Result<(), String> {
        let operation = trial.operation;
        let anonymous = match self.public.contains(operation.name()) {
            true => None,
            false => trial
                .call(trial.anonymous(), arguments, false)
                .await
                .status(),
        };
        let answer = trial.call(trial.identity.clone(), arguments, false).await;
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
        match &answer {
            Answer::Result(result)
                if result
                    .code
                    .as_ref()
                    .is_some_and(|code| self.tolerated.contains(code)) =>
            {
                Ok(())
            }
            Answer::Result(result)
                if result
                    .status
                    .is_some_and(|status| !matches!(status.as_u16(), 400 | 415 | 422 | 500)) =>
            {
                Ok(())
            }
            // An earlier destructive call may have deleted the key.
            Answer::Refused(_) if operation.sensitivity() == Sensitivity::Destructive => Ok(()),
            _ => Err(format!(
                "the API does not take what the catalog sends\narguments: {}\nanswer: {}",
                excerpt(arguments),
                describe(&answer)
            )),
        }
    }

    fn arguments_for(&self, operation: Operation, with_optional: bool) -> Result<String, String> {
        let mut input = operation.0.definition().input.clone();
        let mut object = ObjectWriter::default();
        input.properties.retain(|name, schema| {
            let given = self
                .arguments
                .get(&format!("{}.{name}", operation.name()))
                .or(self.arguments.get(name));
            let fresh_key = || {
                (name == OPERATION_KEY && schema.examples.is_empty())
                    .then(|| quote(&format!("coverage-{:x}", RandomState::new().hash_one(0))))
            };
            let value = given.map(ToString::to_string).or_else(fresh_key);
            if let Some(value) = value
                .as_ref()
                .filter(|_| with_optional || schema.is_required())
            {
                object.member(name, value);
            }
            value.is_none()
        });
        let mut sampler = Sampler::new(operation.0.types(), with_optional);
        let Some(sampled) = sampler.value(&input, 0, 0) else {
            let hard = input
                .properties
                .iter()
                .find(|(_, schema)| schema.is_required() && sampler.value(schema, 0, 1).is_none());
            let name = hard.map_or("its input", |(name, _)| name);
            return Err(format!(
                "no valid value could be built for `{name}`; give it `examples` in the catalog, or set it with `argument`"
            ));
        };
        Json::assume(&sampled).members().for_each(|(name, value)| {
            object.member(&name.as_str().unwrap_or_default(), value.text())
        });
        Ok(object.finish())
    }
}

impl std::fmt::Debug for Coverage {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Coverage").finish_non_exhaustive()
    }
}

async fn identify(tools: &Tools, callers: Vec<Parts>, findings: &mut Vec<String>) -> Vec<Identity> {
    let mut identities = Vec::new();
    for (index, caller) in callers.iter().enumerate() {
        match tools.identify(caller).await {
            Ok(identity) => identities.push(identity),
            Err(refusal) => findings.push(format!(
                "`Scope` answers {} to caller number {}",
                refusal.status(),
                index + 1
            )),
        }
    }
    let scopes = &tools.catalog().scopes;
    for index in (0..scopes.len().max(1)).filter(|&index| {
        identities
            .iter()
            .all(|identity| identity.caller.kind().0 != index)
    }) {
        let scope = scopes.get_index(index).map_or("any", |(name, _)| name);
        findings.push(format!(
            "no caller has scope `{scope}`; add one with `bearer` or `caller`"
        ));
    }
    identities
}
