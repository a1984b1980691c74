//! Validates many values in a row, and finds the tags of each union only once.

use std::borrow::Cow;

use super::validator::{DEFAULT_GROWTH_BYTES, Memory, Validator, size_limit};
use super::violation::Violation;
use crate::json::Json;
use crate::schema::{Schema, Types};

/// It remembers the addresses of unions, so each schema must outlive it.
pub struct Series<'t> {
    types: &'t Types,
    memory: Option<Box<Memory>>,
}

impl<'t> Series<'t> {
    pub fn new(types: &'t Types) -> Self {
        Self {
            types,
            memory: None,
        }
    }

    /// As [`validate`](super::validate).
    pub fn validate<'a>(
        &mut self,
        schema: &'t Schema,
        json: Json<'a>,
    ) -> Result<Cow<'a, str>, Vec<Violation>> {
        let mut validator = self.validator();
        let result = validator.validate(
            schema,
            json,
            size_limit(json.text().len(), DEFAULT_GROWTH_BYTES),
        );
        self.memory = validator.memory;
        result
    }

    /// As [`Validator::branch`].
    pub fn branch(&mut self, union: &'t Schema, json: Json<'_>) -> Option<usize> {
        let mut validator = self.validator();
        let branch = validator.branch(union, json);
        self.memory = validator.memory;
        branch
    }

    fn validator(&mut self) -> Validator<'t> {
        let mut validator = Validator::new(self.types);
        validator.memory = self.memory.take();
        // The next value may have the address of the last.
        if let Some(memory) = &mut validator.memory {
            memory.verdicts.clear();
            memory.fingerprints.clear();
        }
        validator
    }
}
