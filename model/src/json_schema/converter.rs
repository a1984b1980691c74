//! What the conversion of a specification's schemas keeps between them.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;

use super::document::Document;
use super::notes::Notes;
use super::type_names::TypeNames;
use crate::pattern::PatternSet;
use crate::schema::Types;
use crate::tree::Node;

/// Each level takes up to two of the 128 that a catalog may nest.
const MAX_DEPTH: usize = 40;
/// The work that one operation or type may take. Merged unions multiply.
const MAX_STEPS: usize = 200_000;

/// Converts schemas, and collects the named types that they use.
pub struct Converter<'c, 'd> {
    pub document: &'c Document<'d>,
    pub types: Types,
    /// The types of the catalog that is being added to. Each takes the place of its namesake.
    pub own_types: Option<&'c Types>,
    pub type_notes: IndexMap<String, Notes>,
    /// The notes on the operation or type that is being converted.
    pub notes: Notes,
    /// Whether the present schema describes a body that carries bytes as they are.
    pub carries_bytes: bool,
    /// Whether the present schema describes an answer, of which only names and types are kept.
    pub is_response: bool,
    /// Whether an answer's members that look like secrets are left out.
    pub leaves_secrets_out: bool,
    pub(super) names: TypeNames<'d>,
    /// The named types that have been used, and not yet converted.
    pub(super) pending: Vec<(String, &'d Node)>,
    /// How deep each type's names and unions go, and how many alternatives they hold.
    /// It is `None` while that is being measured.
    pub(super) measures: HashMap<String, Option<(usize, usize)>>,
    pub(super) patterns: PatternSet,
    /// The addresses of the parts of each schema that is being written out, to notice recursion.
    pub(super) open: Vec<Vec<usize>>,
    pub(super) steps: usize,
    steps_left_in_all: usize,
}

impl<'c, 'd> Converter<'c, 'd> {
    /// No type gets one of the names in `reserved`.
    pub fn new(document: &'c Document<'d>, reserved: &HashSet<String>) -> Self {
        Self {
            document,
            types: Types::new(),
            own_types: None,
            type_notes: IndexMap::new(),
            notes: Notes::default(),
            carries_bytes: false,
            is_response: false,
            leaves_secrets_out: false,
            names: TypeNames::new(document, reserved),
            pending: Vec::new(),
            measures: HashMap::new(),
            patterns: PatternSet::default(),
            open: Vec::new(),
            steps: 0,
            steps_left_in_all: 5 * MAX_STEPS + document.bytes / 2,
        }
    }

    /// Whether the type `name` describes answers.
    pub fn is_for_answers(&self, name: &str) -> bool {
        self.names.is_for_answers(name)
    }

    /// Returns the notes, and starts on the next operation or type.
    pub fn take_notes(&mut self) -> Notes {
        self.steps = 0;
        std::mem::take(&mut self.notes)
    }

    pub(super) fn spend(&mut self, steps: usize) {
        self.steps += steps;
        self.steps_left_in_all = self.steps_left_in_all.saturating_sub(steps);
    }

    pub(super) fn is_past_a_limit(&self) -> bool {
        self.steps > MAX_STEPS || self.steps_left_in_all == 0 || self.open.len() > MAX_DEPTH
    }
}
