//! The named types as a whole: cycles, depth, size and use.

use toolroute_model::publish;
use toolroute_model::schema::{Kind, Schema, Types};
use toolroute_model::words;

use super::Checker;
use super::names::is_plain_name;
use super::schemas::{Position, WIRE_KEYS};
use crate::checked::Operation;
use crate::graph::Components;
use crate::written::{CatalogFile, SchemaForm};

/// How many names and unions a value may pass through before it has a type.
const MAX_INDIRECTION: usize = 16;
/// How many branches a union may have, those of inner unions included.
const MAX_ALTERNATIVES: usize = 4096;
/// How many types may hold one another in a row. rustc gives up on much longer chains.
const MAX_CHAIN: usize = 32;
/// A larger type is published once, under `$defs`: written out, types that
/// each use the next one twice would double at every step.
const MAX_INLINE_BYTES: usize = 8 << 10;

impl Checker<'_> {
    pub(super) fn types(&mut self, file: &CatalogFile) {
        for (name, form) in file.types.entries() {
            self.enter(name);
            let starts_with_letter = name
                .value
                .starts_with(|first: char| first.is_ascii_alphabetic());
            if !is_plain_name(&name.value, 128)
                || !starts_with_letter
                || Kind::BUILT_IN.contains(&name.value.as_str())
            {
                let rule = format!(
                    "`{}` is not a valid name for a type",
                    words::clip(&name.value)
                );
                let help = "start with a letter, go on with letters, digits, `_`, `.` or `-`, and avoid the built-in types";
                self.diagnostics.error(name.span, rule, help);
            }
            let schema = self.schema(form.as_ref(), Position::Type);
            self.definition.types.insert(name.value.clone(), schema);
            let keys = form.as_ref().and_then(SchemaForm::keys);
            if let Some(rust) = keys.and_then(|keys| keys.rust.spanned()) {
                self.rust_type(&name.value, rust);
            }
        }
        self.check_indirection(file);
        self.check_containment(file);
    }

    /// Reports a type, and replaces it with one that every walk can finish.
    fn discard(&mut self, file: &CatalogFile, index: usize, rule: &str, help: &str) {
        let (name, _) = &file.types.entries()[index];
        self.enter(name);
        self.diagnostics.error(
            name.span,
            format!("`{}` {rule}", words::clip(&name.value)),
            help,
        );
        self.definition.types[index] = Schema::default();
    }

    /// Refuses long runs and cycles of names and unions. They consume no input, so
    /// validation would never leave such a cycle.
    fn check_indirection(&mut self, file: &CatalogFile) {
        let graph = Components::new(&self.definition.types, |schema| schema.branches().iter());
        let mut measures = vec![(0, 1); graph.order.len()];
        for &index in &graph.order {
            if graph.is_recursive(index) {
                self.discard(
                    file,
                    index,
                    "stands for itself",
                    "put the recursion inside an object or an array",
                );
                continue;
            }
            match indirection(
                &self.definition.types,
                &self.definition.types[index],
                &measures,
            ) {
                (depth, _) if depth > MAX_INDIRECTION => {
                    self.discard(
                        file,
                        index,
                        &format!("passes through more than {MAX_INDIRECTION} names and unions"),
                        "flatten them",
                    );
                }
                (_, alternatives) if alternatives > MAX_ALTERNATIVES => {
                    self.discard(
                        file,
                        index,
                        &format!("has more than {MAX_ALTERNATIVES} alternatives"),
                        "use `enum`, or `any`",
                    );
                }
                measure => measures[index] = measure,
            }
        }
    }

    /// Refuses types that hold themselves without end or form too long a chain, and
    /// marks those that are published under `$defs`.
    fn check_containment(&mut self, file: &CatalogFile) {
        let required = Components::new(&self.definition.types, |schema| {
            let items = schema
                .items
                .as_deref()
                .filter(|_| schema.min_items > Some(0));
            let inner = schema
                .properties
                .values()
                .filter(|property| property.is_required())
                .chain(items);
            inner.filter(move |inner| !inner.nullable && !schema.nullable)
        });
        for index in (0..required.order.len()).filter(|&index| required.is_recursive(index)) {
            if !self.definition.types[index].nullable {
                self.discard(
                    file,
                    index,
                    "requires itself, so no value ends",
                    "make the recursive property `optional`",
                );
            }
        }
        let graph = Components::new(&self.definition.types, Schema::children);
        for &index in &graph.order {
            self.definition.types[index].shared = graph.is_recursive(index);
        }
        let mut chains = vec![0; graph.order.len()];
        for &index in &graph.order {
            let chain = 1 + graph
                .references(index)
                .iter()
                .map(|&target| chains[target])
                .max()
                .unwrap_or(0);
            if chain > MAX_CHAIN {
                self.discard(
                    file,
                    index,
                    &format!("starts a chain of more than {MAX_CHAIN} types"),
                    "end it sooner with `any`",
                );
                continue;
            }
            chains[index] = chain;
            let types = &mut self.definition.types;
            types[index].shared |= publish::inline_size(types, &types[index]) > MAX_INLINE_BYTES;
        }
    }

    /// Warns of unused types, and refuses wire keys that a use would ignore.
    pub(super) fn type_uses(&mut self, file: &CatalogFile, operations: &[Operation]) {
        let types = &self.definition.types;
        let mut is_nested = vec![false; types.len()];
        let mut pending: Vec<&Schema> = operations
            .iter()
            .map(|operation| &operation.definition.input)
            .collect();
        pending.extend(
            operations
                .iter()
                .flat_map(|operation| operation.definition.supplied.values()),
        );
        pending.extend(
            operations
                .iter()
                .flat_map(|operation| operation.definition.answers()),
        );
        while let Some(root) = pending.pop() {
            root.walk(&mut |schema| {
                if let Kind::Named(name) = &schema.kind
                    && let Some((index, _, target)) = types.get_full(name)
                    && !std::mem::replace(&mut is_nested[index], true)
                {
                    pending.push(target);
                }
            });
        }
        // After an error a type may only seem unused, since the broken part may have used it.
        let is_whole = self.diagnostics.errors() == 0;
        for ((name, form), is_nested) in file.types.entries().iter().zip(is_nested) {
            self.enter(name);
            if !is_nested && is_whole && !self.input_types.contains(&name.value) {
                self.diagnostics.warning(
                    name.span,
                    format!("no operation uses the type `{}`", name.value),
                    "remove it",
                );
            }
            let properties = form
                .as_ref()
                .and_then(SchemaForm::keys)
                .map_or(&[][..], |keys| keys.properties.entries());
            let keys = properties
                .iter()
                .filter_map(|(_, form)| form.as_ref()?.keys())
                .flat_map(|keys| &keys.at.keys);
            for (key, span) in keys.filter(|(key, _)| is_nested && WIRE_KEYS.contains(key)) {
                let rule = format!(
                    "`{key}` belongs to a top-level argument, and `{}` is used inside one",
                    name.value
                );
                self.diagnostics.error(
                    *span,
                    rule,
                    format!("remove `{key}`, or use the type only as a whole `input`"),
                );
            }
        }
    }
}

/// The depth of names and unions in `schema`, and its number of alternatives.
fn indirection(types: &Types, schema: &Schema, measures: &[(usize, usize)]) -> (usize, usize) {
    let inner: Vec<_> = match &schema.kind {
        Kind::Named(name) => types
            .get_index_of(name)
            .map(|index| measures[index])
            .into_iter()
            .collect(),
        _ => Vec::new(),
    };
    let branches = schema
        .branches()
        .iter()
        .map(|branch| indirection(types, branch, measures));
    let combined = inner
        .into_iter()
        .chain(branches)
        .reduce(|one, other| (one.0.max(other.0), one.1.saturating_add(other.1)));
    combined.map_or((0, 1), |(depth, alternatives)| (depth + 1, alternatives))
}
