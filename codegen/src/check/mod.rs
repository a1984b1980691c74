//! The rules that a catalog must meet, one file for each subject.
//!
//! Every rule runs, whatever failed before it. A broken part is replaced by
//! one that no later rule objects to, so one mistake is reported once.

mod arguments;
mod bounds;
mod calls;
mod carried;
mod exemptions;
mod generated_types;
mod jobs;
mod literals;
mod mounts;
mod names;
mod operations;
mod parts;
mod results;
mod rival_routes;
mod routes;
mod rust_types;
mod safeguards;
mod schemas;
mod shared_routes;
pub mod suspicion;
mod types;
mod wire;

use std::collections::HashSet;
use std::ops::RangeInclusive;

use indexmap::IndexMap;
use toolroute_model::definition::{CatalogDefinition, Ceremony};
use toolroute_model::pattern::PatternSet;
use toolroute_model::route::Fence;
use toolroute_model::{time, words};

use self::names::{is_plain_name, is_snake_name};
use crate::checked::Catalog;
use crate::diagnostic::Diagnostics;
use crate::fences::Fences;
use crate::written::{CatalogFile, Field, SchemaForm, Spanned};

/// Each operation holds a target for each scope.
const MAX_SCOPES: usize = 64;

struct Checker<'a> {
    diagnostics: &'a mut Diagnostics,
    definition: CatalogDefinition,
    written_types: IndexMap<&'a str, Option<&'a SchemaForm>>,
    rust_types: IndexMap<String, String>,
    /// Whether `scopes` could be read, so that a scope's absence means something.
    scopes_are_known: bool,
    /// Values to check once every type that they may refer to is known.
    claims: Vec<carried::Claim>,
    patterns: PatternSet,
    schema_depth: usize,
    /// The types that are some operation's whole `input`.
    input_types: HashSet<String>,
    mounts: mounts::Mounts,
    fences: Fences,
    /// What the top of the catalog says of every result.
    result_defaults: carried::ResultSettings,
}

pub fn catalog(file: &CatalogFile, diagnostics: &mut Diagnostics) -> Catalog {
    // There is no `..` here, so that the compiler asks for each new key to be checked.
    let CatalogFile {
        scopes,
        types,
        max_result_bytes,
        response_headers,
        error_output,
        operations,
        // `heading` reads these.
        version: _,
        name: _,
        description: _,
        check_handlers: _,
        // `ceremonies` reads this.
        ceremonies: _,
        // The files were joined when they were read.
        include: _,
        at: _,
    } = file;
    let mut checker = Checker {
        diagnostics,
        definition: CatalogDefinition::default(),
        written_types: (types.entries().iter())
            .map(|(name, form)| (name.value.as_str(), form.as_ref()))
            .collect(),
        rust_types: IndexMap::new(),
        scopes_are_known: scopes.is_absent() || scopes.get().is_some(),
        claims: Vec::new(),
        patterns: PatternSet::default(),
        schema_depth: 0,
        input_types: HashSet::new(),
        mounts: mounts::Mounts::default(),
        fences: Fences::default(),
        result_defaults: carried::ResultSettings::default(),
    };
    checker.heading(file);
    checker.scopes(file);
    checker.ceremonies(file);
    checker.fences = Fences::new(&checker.definition.ceremonies);
    checker.types(file);
    checker.diagnostics.subject = None;
    checker.result_defaults =
        checker.result_settings(max_result_bytes, response_headers, error_output);
    let written =
        || (operations.entries().iter()).filter_map(|(name, own)| Some((name, own.as_ref()?)));
    let mut operations: Vec<_> = written()
        .map(|(name, own)| checker.operation(name, own))
        .collect();
    for (index, (name, own)) in written().enumerate() {
        checker.enter(name);
        checker.calls(own, index, &mut operations);
        checker.job(own, index, &mut operations);
    }
    checker.link_statuses(&mut operations);
    rival_routes::fence_off(&mut operations);
    checker.settle_claims();
    checker.type_uses(file, &operations);
    checker.shared_routes(file, &operations);
    let catalog = Catalog {
        definition: checker.definition,
        operations,
        mounts: checker.mounts.into_vec(),
        rust_types: checker.rust_types,
    };
    if diagnostics.errors() == 0 {
        generated_types::check_generated_types(file, &catalog, diagnostics);
    }
    catalog
}

impl Checker<'_> {
    fn enter(&mut self, subject: &Spanned<String>) {
        self.diagnostics.subject = Some(subject.value.clone());
    }

    fn snake_name(&mut self, name: &Spanned<String>, noun: &str) {
        if is_snake_name(&name.value) {
            return;
        }
        let help = match heck::ToSnakeCase::to_snake_case(name.value.as_str()) {
            snake if is_snake_name(&snake) => format!("write `{snake}`"),
            _ => "use at most 64 lowercase letters, digits and `_`, with a letter first".to_owned(),
        };
        self.diagnostics.error(
            name.span,
            format!(
                "`{}` is not a valid name for {noun}",
                words::clip(&name.value)
            ),
            help,
        );
    }

    /// The time under `key`, in seconds.
    fn time(
        &mut self,
        key: &str,
        written: &Field<String>,
        range: RangeInclusive<u64>,
    ) -> Option<u64> {
        let written = written.spanned()?;
        let seconds = time::parse(&written.value).filter(|seconds| range.contains(seconds));
        if seconds.is_none() {
            self.diagnostics.error(
                written.span,
                format!(
                    "`{key}` is a time from `{}` to `{}`",
                    time::text(*range.start()),
                    time::text(*range.end())
                ),
                "write a whole number and one of `s`, `m`, `h` or `d`, as in `10m`",
            );
        }
        seconds
    }

    fn heading(&mut self, file: &CatalogFile) {
        if let Some(version) = file.version.spanned().filter(|version| version.value != 1) {
            let rule = format!(
                "this toolroute reads catalogs of version 1, not {}",
                version.value
            );
            self.diagnostics.error(
                version.span,
                rule,
                "write `version: 1`, or upgrade toolroute",
            );
        }
        if let Some(name) = file.name.spanned() {
            if !is_plain_name(&name.value, 64) || name.value.starts_with('.') {
                let rule = format!(
                    "`{}` is not a valid name for a catalog",
                    words::clip(&name.value)
                );
                self.diagnostics.error(
                    name.span,
                    rule,
                    "use at most 64 letters, digits, `_`, `.` and `-`, as in `my_api`",
                );
            }
            self.definition.name.clone_from(&name.value);
        }
        self.definition.description = file.description.get().cloned();
        self.definition.max_result_bytes = file.max_result_bytes.get().copied();
        self.definition.check_handlers = file.check_handlers.get() != Some(&false);
    }

    fn scopes(&mut self, file: &CatalogFile) {
        if file.scopes.entries().len() > MAX_SCOPES {
            let rule = format!("a catalog has at most {MAX_SCOPES} scopes");
            self.diagnostics.error(
                file.at.key("scopes"),
                rule,
                "a scope is a kind of key; check permissions in the handlers",
            );
            self.scopes_are_known = false;
            return;
        }
        for (name, ids) in file.scopes.entries() {
            self.enter(name);
            self.snake_name(name, "a scope");
            self.scopes_are_known &= ids.is_some();
            let mut seen = HashSet::new();
            for id in ids.iter().flatten() {
                self.snake_name(id, "an id");
                if !seen.insert(&id.value) {
                    self.diagnostics.error(
                        id.span,
                        format!("`{}` is listed twice", id.value),
                        "remove one",
                    );
                }
            }
            self.definition.scopes.insert(
                name.value.clone(),
                ids.iter().flatten().map(|id| id.value.clone()).collect(),
            );
        }
    }

    fn ceremonies(&mut self, file: &CatalogFile) {
        for (name, written) in file.ceremonies.entries() {
            self.enter(name);
            self.snake_name(name, "a ceremony");
            let Some(written) = written else { continue };
            if written.routes.get().is_some_and(Vec::is_empty) {
                self.diagnostics.error(
                    written.at.key("routes"),
                    "a ceremony needs a route",
                    "add a `- METHOD /path` line",
                );
            }
            let routes = written
                .routes
                .get()
                .into_iter()
                .flatten()
                .filter_map(|route| {
                    Fence::parse(&route.value)
                        .map_err(|error| self.diagnostics.error(route.span, error.rule, error.help))
                        .ok()
                });
            let ceremony = Ceremony {
                routes: routes.collect(),
                reason: written.reason.get().cloned().unwrap_or_default(),
            };
            self.definition
                .ceremonies
                .insert(name.value.clone(), ceremony);
        }
    }
}
