//! `rest` and `only`: what each scope's call does, and where it may not go.

use toolroute_model::definition::{OperationDefinition, Sensitivity};
use toolroute_model::plan::Source;
use toolroute_model::route::{Method, Route};
use toolroute_model::words;

use super::Checker;
use super::arguments::Arguments;
use super::names::is_snake_name;
use crate::checked::Target;
use crate::diagnostic::Span;
use crate::written::{self, Map, Rest, Spanned};

impl Checker<'_> {
    /// For each scope; `None` where a fault has been reported.
    pub(super) fn targets(&mut self, written: &written::Operation) -> Vec<Option<Spanned<Target>>> {
        let Some(rest) = written.rest.spanned() else {
            return Vec::new();
        };
        let targets = match &rest.value {
            Rest::Single(text) => self.single(text, rest.span, written),
            Rest::PerScope(map) => self.per_scope(map, written),
        };
        let is_denial = |target: &Option<Spanned<Target>>| {
            matches!(
                target,
                Some(Spanned {
                    value: Target::Deny(_),
                    ..
                })
            )
        };
        if !targets.is_empty() && targets.iter().all(is_denial) {
            let help = "give a scope a route, or remove the operation";
            self.diagnostics.error(
                written.at.key("rest"),
                "every scope is denied, so no one can call this operation",
                help,
            );
        }
        targets
    }

    fn single(
        &mut self,
        text: &str,
        span: Span,
        written: &written::Operation,
    ) -> Vec<Option<Spanned<Target>>> {
        let target = self.target(text, span);
        let mut allowed = vec![written.only.is_absent(); self.definition.scopes.len().max(1)];
        let only = written.only.get().map_or(&[][..], Vec::as_slice);
        if written.only.get().is_some_and(Vec::is_empty) {
            self.diagnostics.error(
                written.at.key("only"),
                "`only` lists no scope",
                "list the scopes that may call, or remove `only`",
            );
        }
        for index in only.iter().filter_map(|name| self.scope(name)) {
            allowed[index] = true;
        }
        let denial = only
            .first()
            .filter(|_| allowed.contains(&true))
            .map(|first| Target::Deny(format!("{}_key_required", first.value)));
        let chosen = allowed.into_iter().map(|allowed| {
            if allowed {
                target.clone()
            } else {
                denial.clone()
            }
        });
        chosen
            .map(|target| target.map(|value| Spanned { value, span }))
            .collect()
    }

    fn per_scope(
        &mut self,
        map: &Map<Spanned<String>>,
        written: &written::Operation,
    ) -> Vec<Option<Spanned<Target>>> {
        let errors = self.diagnostics.errors();
        if map.0.is_empty() {
            self.diagnostics.error(
                written.at.key("rest"),
                "`rest` is empty",
                "write `rest: METHOD /path`, the route that serves it",
            );
        }
        let mut targets: Vec<_> = self.definition.scopes.iter().map(|_| None).collect();
        let mut named = vec![false; targets.len()];
        let found: Vec<_> = map.0.iter().map(|(name, _)| self.scope(name)).collect();
        let names_are_known = self.scopes_are_known && self.diagnostics.errors() == errors;
        for (index, (_, text)) in found.into_iter().zip(&map.0) {
            let Some(index) = index else { continue };
            named[index] = true;
            targets[index] = text.as_ref().and_then(|text| {
                Some(Spanned {
                    value: self.target(&text.value, text.span)?,
                    span: text.span,
                })
            });
        }
        for (scope, _) in self
            .definition
            .scopes
            .keys()
            .zip(named)
            .filter(|(_, named)| names_are_known && !named)
        {
            let rule = format!("a `rest` map names each scope, and `{scope}` is missing");
            self.diagnostics.error(
                written.at.key("rest"),
                rule,
                format!("add `{scope}: METHOD /path`, or `{scope}: deny missing_permission`"),
            );
        }
        if !written.only.is_absent() {
            self.diagnostics.error(
                written.at.key("only"),
                "`only` goes with a single route",
                "remove it, and write `deny CODE` in the map",
            );
        }
        targets
    }

    fn scope(&mut self, name: &Spanned<String>) -> Option<usize> {
        let scopes = &self.definition.scopes;
        let index = scopes.get_index_of(&name.value);
        if index.is_none() && self.scopes_are_known {
            let help = self
                .diagnostics
                .suggest(&name.value, scopes.keys())
                .unwrap_or_else(|| match scopes.len() {
                    0 => "declare it under `scopes`; without scopes, `rest` is one `METHOD /path`"
                        .to_owned(),
                    _ => format!("the scopes are {}", words::list(scopes.keys(), "and")),
                });
            self.diagnostics.error(
                name.span,
                format!("`{}` is not a scope", words::clip(&name.value)),
                help,
            );
        }
        index
    }

    fn target(&mut self, text: &str, span: Span) -> Option<Target> {
        match text.strip_prefix("deny").map(str::trim) {
            Some(code) if is_snake_name(code) && text.starts_with("deny ") => {
                return Some(Target::Deny(code.to_owned()));
            }
            Some(_) => self.diagnostics.error(
                span,
                "`deny` takes the error code that the caller gets",
                "write `deny missing_permission`",
            ),
            None => match Route::parse(text) {
                Ok(route) => return Some(Target::Route(route)),
                Err(error) => self.diagnostics.error(span, error.rule, error.help),
            },
        }
        None
    }

    pub(super) fn method(&mut self, route: &Spanned<&Route>, written: &written::Operation) {
        let Some(sensitivity) = written.sensitivity.spanned() else {
            return;
        };
        let (rule, help) = match (route.value.method, sensitivity.value.0) {
            (Method::Get, Sensitivity::Write | Sensitivity::Destructive) => (
                "a GET must be `read`".to_owned(),
                "write `sensitivity: read`; if it changes something, make the route a POST",
            ),
            (method @ (Method::Put | Method::Patch | Method::Delete), Sensitivity::Read) => (
                format!("a {method} cannot be `read`"),
                "write `sensitivity: write`, or `destructive` if it may lose data",
            ),
            _ => return,
        };
        self.diagnostics.error(sensitivity.span, rule, help);
    }

    /// Each id that a scope's call needs must be one that its key carries.
    pub(super) fn key_ids(
        &mut self,
        route: &Spanned<&Route>,
        scope: usize,
        definition: &OperationDefinition,
        arguments: &Arguments<'_>,
    ) {
        let in_path = route
            .value
            .parameters()
            .filter_map(|name| Some((name.strip_prefix("key.")?, route.span)));
        let supplied = definition.supplied.iter().filter_map(|(name, schema)| {
            Some((schema.from.as_deref()?, arguments.key(name, "from")?))
        });
        let scope = self.definition.scopes.get_index(scope);
        for (id, span) in in_path.chain(supplied).filter(|_| self.scopes_are_known) {
            let (rule, help) = match scope {
                Some((_, ids)) if ids.iter().any(|own| own == id) => continue,
                Some((scope, ids)) => (
                    format!("a key of scope `{scope}` carries no `{}`", words::clip(id)),
                    self.diagnostics.suggest(id, ids).unwrap_or_else(|| format!("give `{scope}` another route, leave it out with `only`, or add the id to the scope")),
                ),
                None => (format!("no key carries `{}`", words::clip(id)), "declare a scope with that id under `scopes`".to_owned()),
            };
            self.diagnostics.error(span, rule, help);
        }
    }

    pub(super) fn stays_outside_ceremonies(
        &mut self,
        route: &Spanned<&Route>,
        definition: &OperationDefinition,
    ) {
        // A fixed parameter is part of the path that every call has.
        let mut actual = route.value.clone();
        for segment in &mut actual.segments {
            if let Some(Source::Value(index)) = segment
                .parameter
                .as_ref()
                .and_then(|name| Source::of(name, definition))
                && let Some(fixed) = definition
                    .value(index)
                    .and_then(|(_, schema)| schema.fixed.as_ref())
            {
                let text = fixed.json().as_str().unwrap_or(fixed.text().into());
                segment.prefix = [&segment.prefix, &*text, &segment.suffix].concat();
                (segment.parameter, segment.is_wildcard) = (None, false);
            }
        }
        if route.value.ends_in_wildcard()
            && let Ok(fixed) = Route::parse(&format!(
                "{} {}",
                actual.method,
                actual.mounted_path(str::to_owned)
            ))
        {
            // A wildcard's fixed value may be several segments.
            actual = fixed;
        }
        let mut fences = (self.fences).near(&self.definition.ceremonies, &actual.segments);
        if let Some((name, fence)) = fences.find(|(_, fence)| fence.covers(&actual)) {
            let rule = format!(
                "a ceremony can never be a tool, and `{}` falls under `{fence}` of `{name}`",
                route.value
            );
            self.diagnostics.error(
                route.span,
                rule,
                format!(
                    "remove `{}`, or narrow the ceremony's route",
                    definition.name
                ),
            );
        }
    }
}
