//! Work that goes on after the call that starts it, and the tool that tells how it stands.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::is_default;
use crate::json::{Json, JsonType, Literal, ObjectWriter, quote};
use crate::safeguards::Condition;
use crate::schema::{Kind, Schema, Types, sparse};
use crate::validate::Validator;

/// The argument with which a call of a status tool waits for its job. It is not sent to the API.
pub const WAIT: &str = "wait";

/// A task's id holds the status call's arguments, and travels in a header.
pub const MAX_STATUS_ARGUMENT_BYTES: usize = 2048;

sparse! {
    pub struct Job {
        /// The `read` operation that tells how the job stands.
        pub status: String,
        /// Arguments of `status`, each with its JSON Pointer into the start's answer.
        pub arguments: IndexMap<String, String>,
        /// The arguments that `status` takes from the start's own, by their names.
        pub copied: Vec<String>,
        /// The keys of these conditions are JSON Pointers into the answer of `status`.
        pub done: Vec<Condition>,
        pub failed: Vec<Condition>,
        pub wait_seconds: u64,
        /// The `output` of `status`, which the starting tool publishes as its own.
        pub output: Option<Schema>,
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum JobState {
    Running,
    Done,
    Failed,
}

impl Job {
    /// An answer that fits both conditions has failed, as in `{"state":"finished","errors":3}`.
    pub fn state(&self, types: &Types, status: Json<'_>) -> JobState {
        let is_met = |condition: &Condition| {
            (condition.iter()).all(|(pointer, entry)| {
                (status.pointer(pointer))
                    .is_some_and(|value| Validator::new(types).fits(entry, value))
            })
        };
        if self.failed.iter().any(is_met) {
            JobState::Failed
        } else if self.done.iter().any(is_met) {
            JobState::Done
        } else {
            JobState::Running
        }
    }

    /// The arguments for `status`, whose schema is `input`. `None` if the start's answer lacks one.
    pub fn status_arguments(
        &self,
        (types, input): (&Types, &Schema),
        start_arguments: Json<'_>,
        start_answer: Json<'_>,
    ) -> Option<String> {
        let mut object = ObjectWriter::default();
        for name in &self.copied {
            object.member(name, start_arguments.get(name)?.text());
        }
        for (name, pointer) in &self.arguments {
            let value = start_answer
                .pointer(pointer)
                .filter(|value| !value.is_null())?;
            // An id that an answer has as a number is often declared as text in a path.
            let is_text = input.properties.get(name)?.resolve(types).kind == Kind::String;
            match value.json_type() {
                JsonType::Number if is_text => object.member(name, &quote(value.text())),
                _ => object.member(name, value.text()),
            }
        }
        Some(object.finish()).filter(|text| text.len() <= MAX_STATUS_ARGUMENT_BYTES)
    }
}

/// The schema of [`WAIT`]. Where a status tool serves jobs that end differently, it names one of them.
pub fn wait_schema(jobs: &[String]) -> Option<Schema> {
    let (kind, description) = match jobs {
        [] => return None,
        [_] => (
            Kind::Boolean,
            "With true, waits a while for the job to end before it answers.",
        ),
        _ => (
            Kind::String,
            "The tool that started the job. With it, this waits a while for the job to end before it answers.",
        ),
    };
    let names = jobs
        .iter()
        .filter_map(|name| Literal::new(Json::assume(&quote(name))).ok());
    Some(Schema {
        optional: true,
        description: Some(description.to_owned()),
        values: names.filter(|_| jobs.len() > 1).collect(),
        ..Schema::of(kind)
    })
}
