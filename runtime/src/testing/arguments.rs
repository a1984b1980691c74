//! The arguments of the calls that `Coverage` makes.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, RandomState};

use toolroute_model::definition::OPERATION_KEY;
use toolroute_model::json::{Json, ObjectWriter, quote};
use toolroute_model::schema::Place;

use crate::Operation;
use crate::handlers::samples::Sampler;

/// Which of an operation's possible calls to build.
#[derive(Clone, Copy, Default)]
pub(super) struct Sample {
    pub with_optional: bool,
    /// Each offset gives other made-up strings and numbers, except in the path.
    pub offset: usize,
}

#[derive(Default)]
pub(super) struct Arguments {
    /// The values that the test has set, by `argument` or `operation.argument`.
    pub given: BTreeMap<String, serde_json::Value>,
    /// The strings and numbers of each write that the API accepted. A unique field refuses them now.
    spent: BTreeSet<String>,
}

impl Arguments {
    /// The names that the test has set, and that none of `operations` takes.
    pub fn unknown<'a>(&'a self, operations: &'a [Operation]) -> impl Iterator<Item = &'a String> {
        let takes = |operation: &Operation, name: &str| {
            let unqualified =
                (name.strip_prefix(operation.name())).and_then(|rest| rest.strip_prefix('.'));
            let arguments = &operation.0.definition().input.properties;
            (unqualified.into_iter().chain([name])).any(|name| arguments.contains_key(name))
        };
        (self.given.keys())
            .filter(move |name| !operations.iter().any(|operation| takes(operation, name)))
    }

    /// Notes that the API has accepted a write with these arguments.
    pub fn spend(&mut self, arguments: &str) {
        (self.spent).extend(Json::assume(arguments).tokens().map(str::to_owned));
    }

    /// A call's arguments as JSON text. Each has a new operation key.
    pub fn build(&self, operation: Operation, sample: Sample) -> Result<String, String> {
        let (types, mut input) = (operation.0.types(), operation.0.definition().input.clone());
        let mut object = ObjectWriter::default();
        let mut index = 0;
        input.properties.retain(|name, schema| {
            let is_in_path =
                (operation.routes()).any(|route| route.0.plan.places[index] == Place::Path);
            index += 1;
            let given =
                (self.given.get(&format!("{}.{name}", operation.name()))).or(self.given.get(name));
            let value = match given {
                Some(value) => Some(value.to_string()),
                None if name == OPERATION_KEY && schema.examples.is_empty() => Some(quote(
                    &format!("coverage-{:x}", RandomState::new().hash_one(0)),
                )),
                None if is_in_path => Sampler::new(types, sample.with_optional).value(schema, 0, 1),
                None => None,
            };
            if let Some(value) = value
                .as_ref()
                .filter(|_| sample.with_optional || schema.is_required())
            {
                object.member(name, value);
            }
            value.is_none()
        });
        let mut sampler =
            Sampler::new(types, sample.with_optional).with_offset(sample.offset, &self.spent);
        let Some(sampled) = sampler.value(&input, 0, 0) else {
            let mut required = input
                .properties
                .iter()
                .filter(|(_, schema)| schema.is_required());
            let culprit = required.find(|(_, schema)| sampler.value(schema, 0, 1).is_none());
            let name = culprit.map_or("its input", |(name, _)| name);
            return Err(format!(
                "no valid value could be built for `{name}`; give it `examples` in the catalog, or set it with `argument`"
            ));
        };
        for (name, value) in Json::assume(&sampled).members() {
            object.member(&name.as_str().unwrap_or_default(), value.text());
        }
        Ok(object.finish())
    }
}
