//! Named types: each is converted once, when something first uses it.

use std::collections::HashSet;

use super::annotations::{annotated, as_output};
use super::converter::Converter;
use super::keywords::note_unknown;
use super::lookup::Lookup;
use super::notes::within;
use super::parts::{self, Part};
use super::settle;
use crate::schema::{Kind, Schema};

/// These are within the checker's limits on the names and unions that a value passes.
const MAX_INDIRECTION: usize = 16;
const MAX_ALTERNATIVES: usize = 4096;

impl<'d> Converter<'_, 'd> {
    /// A named type, if `own` refers to one and nothing beside it narrows it.
    pub(super) fn reference(
        &mut self,
        own: &[Part<'d>],
        context: &[Part<'d>],
        at: &str,
    ) -> Option<Schema> {
        if self.carries_bytes && super::scalars::is_encoded(own) {
            return None;
        }
        let (name, target) = own.iter().find_map(|part| {
            let reference = part.node.word("$ref")?;
            let target = self.document.target(reference).ok()?;
            Some((self.names.name(reference, target)?, target))
        })?;
        let inner = self.flatten(&[target], &[]);
        let addresses = parts::addresses(&inner);
        let is_outer = |part: &Part<'_>| !addresses.contains(&part.node.address());
        let outer: Vec<_> = own.iter().copied().filter(is_outer).collect();
        let beside: Vec<_> = context
            .iter()
            .copied()
            .filter(is_outer)
            .chain(outer.clone())
            .collect();
        // A child that adds nothing to a parent with a discriminator is still only that child.
        let children = self.names.extensions_of(target).iter();
        let is_child = target.has("discriminator")
            && children
                .map(|(_, child)| child.address())
                .any(|child| outer.iter().any(|part| part.node.address() == child));
        if is_child || beside.iter().any(Part::constrains_beyond_type) {
            return None;
        }
        // A `type` that only repeats the target's does not narrow it.
        if let Some(allowed) = parts::common_types(&beside)
            && !parts::common_types(&inner)?
                .iter()
                .all(|word| allowed.contains(word))
        {
            return None;
        }
        let name = if self.is_response {
            self.names.in_answers(name)
        } else {
            name
        };
        if !self.types.contains_key(&name) {
            self.types.insert(name.clone(), Schema::default());
            self.pending.push((name.clone(), target));
        }
        for part in outer.iter().filter(|_| !self.is_response) {
            note_unknown(part.node, at, &mut self.notes);
        }
        let nullable = outer.iter().any(|part| part.nullable);
        let reference = Schema {
            nullable,
            ..Schema::of(Kind::Named(name))
        };
        Some(if self.is_response {
            as_output(reference, &outer)
        } else {
            annotated(reference, &outer)
        })
    }

    /// Converts the types that were used since the last time, and those that they use.
    pub(super) fn convert_named_types(&mut self) {
        let carried_bytes = std::mem::take(&mut self.carries_bytes);
        let (steps, notes) = (self.steps, self.take_notes());
        let mut fresh = Vec::new();
        while let Some((name, node)) = self.pending.pop() {
            let schema = self.or_any(&[node], "");
            self.types.insert(name.clone(), schema);
            let notes = self.take_notes();
            self.type_notes.insert(name.clone(), notes);
            fresh.push(name);
        }
        for name in &fresh {
            self.measure_type(name, 0);
        }
        for name in fresh.iter().rev() {
            let mut schema = self.types[name].clone();
            settle::settle(&mut schema, &self.types, "", &mut self.type_notes[name]);
            self.types[name] = schema;
        }
        self.prefer_own_types(fresh);
        (self.carries_bytes, self.steps, self.notes) = (carried_bytes, steps, notes);
    }

    /// What the catalog's author took out of a type must stay out where that type is written out.
    fn prefer_own_types(&mut self, mut names: Vec<String>) {
        while let Some(name) = names.pop() {
            let Some(own) = self.own_types.and_then(|own| own.get(&name)) else {
                continue;
            };
            self.type_notes.entry(name.clone()).or_default();
            self.types.insert(name, own.clone());
            let unknown = own.references().into_iter();
            names.extend(
                (unknown.filter(|name| !self.types.contains_key(*name))).map(str::to_owned),
            );
        }
    }

    /// Takes over the notes of the types that `reference` stands for, as they are written out at `at`.
    pub fn inherit_notes(&mut self, reference: &Schema, at: &str) {
        for link in reference.chain(&self.types) {
            let Kind::Named(name) = &link.kind else { break };
            let notes = &self.type_notes[name];
            for loss in &notes.losses {
                let place = match loss.at.starts_with(|first: char| first != '[') {
                    true => within(at, &loss.at),
                    false => format!("{at}{}", loss.at),
                };
                self.notes.loosen(&place, &loss.reason);
            }
            self.notes.omissions.extend(notes.omissions.clone());
            self.notes.fault = self.notes.fault.take().or(notes.fault.clone());
        }
    }

    /// Why a type that `schema` uses, at any depth, could not be read.
    pub fn fault_in_types(&self, schema: &Schema) -> Option<&str> {
        let (mut pending, mut seen) = (schema.references(), HashSet::new());
        while let Some(name) = pending.pop() {
            if let Some(fault) = &self.type_notes[name].fault {
                return Some(fault);
            } else if seen.insert(name) {
                pending.extend(self.types[name].references());
            }
        }
        None
    }

    /// Replaces a type with `any`, keeping its description.
    pub fn discard_type(&mut self, name: &str, cause: &str) {
        let description = self.types[name].description.take();
        self.types[name] = Schema {
            description,
            ..Schema::default()
        };
        self.type_notes[name].loosen("", format!("{cause}, so it is `any`"));
    }

    /// Discards a type whose names and unions never end, which no later walk could finish.
    fn measure_type(&mut self, name: &str, level: usize) -> Option<(usize, usize)> {
        if let Some(&measure) = self.measures.get(name) {
            return measure;
        }
        if level > 4 * MAX_INDIRECTION {
            return None;
        }
        self.measures.insert(name.to_owned(), None);
        let schema = std::mem::take(&mut self.types[name]);
        let measure = self
            .measure(&schema, level)
            .filter(|&(depth, alternatives)| {
                depth <= MAX_INDIRECTION && alternatives <= MAX_ALTERNATIVES
            });
        self.types[name] = schema;
        if measure.is_none() {
            self.discard_type(
                name,
                "its references and unions go round in a circle, or on too long",
            );
        }
        let measure = measure.or(Some((0, 1)));
        self.measures.insert(name.to_owned(), measure);
        measure
    }

    fn measure(&mut self, schema: &Schema, level: usize) -> Option<(usize, usize)> {
        if let Kind::Named(name) = &schema.kind {
            let (depth, alternatives) = self.measure_type(name, level + 1)?;
            return Some((depth + 1, alternatives));
        }
        let (mut depth, mut alternatives) = (0, 0);
        for branch in schema.branches() {
            let (inner, count) = self.measure(branch, level + 1)?;
            depth = depth.max(inner + 1);
            // Constants will be folded into one `enum`.
            alternatives += if branch.listed().is_empty() { count } else { 0 };
        }
        Some((depth, alternatives.max(1)))
    }
}
