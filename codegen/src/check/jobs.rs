//! `job`: toolroute asks its status with nobody watching, and shows a model that call's arguments.

use toolroute_model::definition::{OperationDefinition, Sensitivity};
use toolroute_model::job::{Job, WAIT};
use toolroute_model::json::is_pointer;
use toolroute_model::safeguards::Condition;
use toolroute_model::schema::{Schema, Types};
use toolroute_model::validate::validate;
use toolroute_model::words;

use super::Checker;
use super::schemas::Position;
use crate::checked::{Operation, Target};
use crate::written::{self, Conditions, Field, Spanned};

/// With a start of 30 seconds, a call then ends within the minute that most hosts allow.
const USUAL_WAIT_SECONDS: u64 = 25;
const POINTER_HELP: &str = "write `/name` or `/job/id`, with `~0` for `~`";

impl Checker<'_> {
    pub(super) fn job(
        &mut self,
        written: &written::Operation,
        index: usize,
        all: &mut [Operation],
    ) {
        let Some((written, name)) = written
            .job
            .get()
            .and_then(|job| Some((job, job.status.spanned()?)))
        else {
            return;
        };
        let Some(status_index) = self.named_operation(name, all) else {
            return;
        };
        let (start, status) = (&all[index], &all[status_index]);
        if let Some((rule, help)) = self.fault_of_status(start, status) {
            (self.diagnostics).error(
                name.span,
                format!(
                    "`{}` cannot be a job's `status`, since it {rule}",
                    name.value
                ),
                help,
            );
            return;
        }
        let mut job = Job {
            status: name.value.clone(),
            done: self.job_conditions(&written.done, &status.definition),
            failed: self.job_conditions(&written.failed, &status.definition),
            wait_seconds: self
                .time("wait", &written.wait, 0..=3600)
                .unwrap_or(USUAL_WAIT_SECONDS),
            output: status.definition.output.clone(),
            ..Job::default()
        };
        self.status_arguments(
            written,
            &mut job,
            [start, status].map(|own| &own.definition),
        );
        all[index].definition.job = Some(job.into());
    }

    fn fault_of_status(
        &self,
        start: &Operation,
        operation: &Operation,
    ) -> Option<(String, String)> {
        let (types, status) = (&self.definition.types, &operation.definition);
        let private = (status.input.properties.iter())
            .find(|(_, own)| status.input.private || own.is_private(types));
        let scopes = self
            .definition
            .scopes
            .keys()
            .zip(start.targets.iter().zip(&operation.targets));
        let mut denied =
            scopes.filter(|(_, targets)| matches!(targets, (Target::Route(_), Target::Deny(_))));
        let (rule, help) = if status.name == start.definition.name {
            (
                "is the operation that starts the job".to_owned(),
                "name the one that tells how the job stands",
            )
        } else if status.sensitivity != Sensitivity::Read || status.idempotency.takes_key() {
            (
                "writes, or takes an operation key".to_owned(),
                "name an operation that only reads, since it is asked again and again",
            )
        } else if status.approval.asks_a_person() {
            (
                "has `approval`".to_owned(),
                "remove that, since it is asked again and again",
            )
        } else if status.is_unlisted {
            (
                "has `listed: false`".to_owned(),
                "list it, since a model calls it when the wait is over",
            )
        } else if let Some((name, _)) = private {
            (
                format!("has the private argument `{name}`"),
                "a model is shown that call, and a task's id holds it; use an id that is no secret",
            )
        } else if status.values().any(|(name, _)| name == WAIT) {
            (
                format!("has an argument `{WAIT}`, which toolroute adds"),
                "rename that argument, and give it `wire: wait`",
            )
        } else if let Some((scope, _)) = denied.next() {
            (
                format!("is denied to `{scope}` keys, which may start the job"),
                "give both operations to the same scopes",
            )
        } else {
            return None;
        };
        Some((rule, help.to_owned()))
    }

    fn status_arguments(
        &mut self,
        written: &written::Job,
        job: &mut Job,
        [start, status]: [&OperationDefinition; 2],
    ) {
        let arguments = &status.input.properties;
        for (name, pointer) in written.arguments.entries() {
            let Some(pointer) = pointer else { continue };
            if !arguments.contains_key(&name.value) {
                let rule = format!(
                    "`{}` is not an argument of `{}`",
                    words::clip(&name.value),
                    status.name
                );
                let near = words::closest(&name.value, arguments.keys());
                let help = near.map_or("name an entry of its `input`".to_owned(), |near| {
                    format!("did you mean `{near}`?")
                });
                self.diagnostics.error(name.span, rule, help);
                return;
            }
            if self.is_readable_pointer(pointer, start) {
                job.arguments
                    .insert(name.value.clone(), pointer.value.clone());
            }
        }
        let is_named = |name: &String| {
            written
                .arguments
                .entries()
                .iter()
                .any(|(own, _)| own.value == *name)
        };
        for (name, _) in arguments
            .iter()
            .filter(|(name, own)| own.is_required() && !is_named(name))
        {
            let can_be_copied = |own: &Schema| {
                own.is_required() && !start.input.private && !own.is_private(&self.definition.types)
            };
            if start.input.properties.get(name).is_some_and(can_be_copied) {
                job.copied.push(name.clone());
            } else {
                self.diagnostics.error(
                    written.at.key("status"),
                    format!("`{}` needs the argument `{name}`, and nothing gives it", status.name),
                    format!("say where the first answer has it, as in `arguments: {{ {name}: /{name} }}`"),
                );
            }
        }
    }

    /// Whether `pointer` can find anything in an answer of `operation`.
    fn is_readable_pointer(
        &mut self,
        pointer: &Spanned<String>,
        operation: &OperationDefinition,
    ) -> bool {
        let covers = |removed: &&String| {
            let mut steps = pointer.value.split('/');
            (removed.split('/'))
                .all(|own| steps.next().is_some_and(|step| own == step || own == "*"))
        };
        if !is_pointer(&pointer.value) {
            (self.diagnostics).error(pointer.span, "this is not a JSON Pointer", POINTER_HELP);
        } else if let Some(removed) = operation.redact.iter().find(covers) {
            let rule = format!(
                "`{}` redacts `{removed}`, so nothing is found here",
                operation.name
            );
            (self.diagnostics).error(pointer.span, rule, "use a member that is not redacted");
        } else {
            return true;
        }
        false
    }

    fn job_conditions(
        &mut self,
        written: &Field<Conditions>,
        status: &OperationDefinition,
    ) -> Vec<Condition> {
        let Some(Spanned { value, span }) = written.spanned() else {
            return Vec::new();
        };
        if value.maps().is_empty() || value.maps().iter().any(|map| map.0.is_empty()) {
            let help = "write one such as `{ state: { const: finished } }`";
            (self.diagnostics).error(*span, "a condition names no member", help);
        }
        let mut entry = |(name, written): &(Spanned<String>, Option<written::Schema>)| {
            let value = match name.value.starts_with('/') {
                true => name.value.clone(),
                false => format!("/{}", words::pointer_token(&name.value)),
            };
            let pointer = Spanned {
                value,
                span: name.span,
            };
            self.is_readable_pointer(&pointer, status).then_some(())?;
            let entry = self.schema_with_keys(written.as_ref()?, Position::Condition, None);
            let types = &self.definition.types;
            let declared = (status.output.as_ref())
                .and_then(|output| declared_at(types, output, &pointer.value));
            let impossible = entry.listed().iter().find(|value| {
                declared.is_some_and(|own| validate(types, own, value.json()).is_err())
            });
            if let Some(value) = impossible {
                self.diagnostics.error(
                    name.span,
                    format!(
                        "the `output` of `{}` never has {} here",
                        status.name,
                        words::clip(value.text())
                    ),
                    "the job would never be seen to end so; compare the two",
                );
            }
            Some((pointer.value, entry))
        };
        (value.maps().iter())
            .map(|map| map.0.iter().filter_map(&mut entry).collect())
            .collect()
    }
}

fn declared_at<'s>(types: &'s Types, output: &'s Schema, pointer: &str) -> Option<&'s Schema> {
    (pointer.split('/').skip(1)).try_fold(output, |schema, step| {
        schema.resolve(types).properties.get(step)
    })
}

impl Checker<'_> {
    /// Gives each status tool its argument `wait`.
    pub(super) fn link_statuses(&self, all: &mut [Operation]) {
        let jobs: Vec<_> = (all.iter().map(|own| &own.definition))
            .filter_map(|start| Some((start.name.clone(), start.job.clone()?)))
            .collect();
        for status in all.iter_mut().map(|own| &mut own.definition) {
            let own: Vec<_> = jobs
                .iter()
                .filter(|(_, job)| job.status == status.name)
                .collect();
            let end_alike = own
                .iter()
                .all(|(_, job)| (&job.done, &job.failed) == (&own[0].1.done, &own[0].1.failed));
            let named = own.iter().take(if end_alike { 1 } else { usize::MAX });
            status.waits_for = named.map(|(name, _)| name.clone()).collect();
        }
    }
}
