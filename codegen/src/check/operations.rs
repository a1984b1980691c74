//! An operation's own keys, and the order in which its parts are checked.

use toolroute_model::definition::{OperationDefinition, Sensitivity};
use toolroute_model::headers;
use toolroute_model::json::is_pointer;

use super::Checker;
use crate::checked::{Operation, Target};
use crate::written::{self, ApprovalForm, Deprecated, Field, Rest, Spanned};

impl<'a> Checker<'a> {
    pub(super) fn operation(
        &mut self,
        name: &Spanned<String>,
        written: &'a written::Operation,
    ) -> Operation {
        self.enter(name);
        self.snake_name(name, "an operation");
        // There is no `..` here, so that the compiler asks for each new key to be checked.
        let written::Operation {
            title,
            description,
            sensitivity,
            external,
            idempotency,
            approval,
            listed,
            calls,
            timeout,
            group,
            keywords,
            deprecated,
            encoding,
            content_type,
            redact,
            rest,
            reviewed,
            // arguments.rs reads this.
            input: _,
            // exemptions.rs reads this.
            unchecked: _,
            // results.rs reads these.
            output: _,
            error_output: _,
            max_result_bytes: _,
            response_headers: _,
            // routes.rs reads this.
            only: _,
            // safeguards.rs reads this.
            same_effect: _,
            // jobs.rs reads this, once every operation is known.
            job: _,
            at: _,
        } = written;
        let texts = |list: &Field<Vec<Spanned<String>>>| {
            Vec::from_iter(
                list.get()
                    .into_iter()
                    .flatten()
                    .map(|own| own.value.clone()),
            )
        };
        let mut definition = OperationDefinition {
            name: name.value.clone(),
            title: title.get().cloned(),
            description: description.get().cloned().unwrap_or_default(),
            sensitivity: sensitivity.word().unwrap_or_default(),
            external: external.is_true(),
            idempotency: idempotency.word().unwrap_or_default(),
            approval: (approval.get().map(ApprovalForm::word)).unwrap_or_default(),
            is_unlisted: listed.get() == Some(&false),
            calls: texts(calls),
            timeout_seconds: self.time("timeout", timeout, 1..=24 * 3600),
            group: group.get().cloned(),
            keywords: keywords.get().cloned().unwrap_or_default(),
            deprecated: deprecated.get().and_then(Deprecated::advice),
            encoding: encoding.word(),
            content_type: content_type.get().cloned(),
            redact: texts(redact),
            ..OperationDefinition::default()
        };
        self.own_keys(written, &definition);
        let arguments = self.arguments(written, &mut definition);
        self.exemptions(written, &mut definition, &arguments);
        self.check_results(written, &mut definition, &arguments);
        let targets = self.targets(written);
        let per_scope = matches!(rest.get(), Some(Rest::PerScope(_)));
        for (scope, target) in targets.iter().enumerate() {
            let Some(Spanned {
                value: Target::Route(route),
                span,
            }) = target
            else {
                continue;
            };
            let route = Spanned {
                value: route,
                span: *span,
            };
            self.key_ids(&route, scope, &definition, &arguments);
            let is_new = !definition.rest.contains(route.value);
            if is_new {
                definition.rest.push(route.value.clone());
                self.method(&route, written);
                self.stays_outside_ceremonies(&route, &definition);
                if arguments.are_known {
                    self.wire(&route, written, &definition, &arguments);
                }
                self.suspect_route(&route, written, &definition, &arguments);
            }
            if is_new || per_scope {
                let scope = self
                    .definition
                    .scopes
                    .get_index(scope)
                    .filter(|_| per_scope)
                    .map(|(name, _)| name.clone());
                self.mounts
                    .add(&route, &definition, scope, self.diagnostics);
            }
        }
        let scopes_of = |route| {
            let scopes = self.definition.scopes.keys().zip(&targets);
            let given = scopes.filter(|(_, own)| {
                own.as_ref()
                    .is_some_and(|own| matches!(&own.value, Target::Route(own) if own == route))
            });
            Vec::from_iter(given.map(|(name, _)| name.clone()))
        };
        definition.given_to = definition.rest.iter().map(scopes_of).collect();
        definition
            .given_to
            .retain(|given| given.len() < self.definition.scopes.len());
        self.safeguards(written, &mut definition, &arguments);
        self.suspect_arguments(written, &definition, &arguments);
        Operation {
            definition,
            targets: targets
                .into_iter()
                .flatten()
                .map(|target| target.value)
                .collect(),
            per_scope,
            input_type: arguments.type_name,
            reviewed: reviewed.get().cloned(),
        }
    }

    fn own_keys(&mut self, written: &written::Operation, definition: &OperationDefinition) {
        for (key, text) in [
            ("description", &written.description),
            ("reviewed", &written.reviewed),
            ("group", &written.group),
        ] {
            if text.get().is_some_and(|text| text.trim().is_empty()) {
                self.diagnostics.error(
                    written.at.key(key),
                    format!("`{key}` is empty"),
                    "write its text",
                );
            }
        }
        let changes_things = written
            .sensitivity
            .word()
            .is_some_and(|sensitivity| sensitivity != Sensitivity::Read);
        if definition.external && changes_things && written.idempotency.is_absent() {
            self.diagnostics.error(
                written.at.key("external"),
                "an external operation that is not `read` must state `idempotency`",
                "add `idempotency: key` so that a retry acts once, `natural` if it is safe to repeat, or `none`",
            );
        }
        if let Some(media_type) = written.content_type.spanned()
            && !(media_type.value.contains('/') && headers::is_valid_value(&media_type.value))
        {
            self.diagnostics.error(
                media_type.span,
                "this is not a media type",
                "write one such as `application/merge-patch+json`",
            );
        }
        for pointer in written.redact.get().into_iter().flatten() {
            if !is_pointer(&pointer.value) {
                let help =
                    "write `/name` or `/items/*/name`, with at most 64 steps, and `~0` for `~`";
                self.diagnostics.error(
                    pointer.span,
                    "`redact` takes JSON Pointers, and this is none",
                    help,
                );
            }
        }
    }
}
