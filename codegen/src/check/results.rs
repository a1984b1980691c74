//! What a model is shown of an answer: `output`, `error_output`, `max_result_bytes` and `response_headers`.

use toolroute_model::definition::OperationDefinition;
use toolroute_model::headers::{is_valid_name, may_hold_credential};
use toolroute_model::output::{INCLUDE, NOTE, include_schema, is_wrapped};
use toolroute_model::words;

use super::Checker;
use super::arguments::Arguments;
use super::carried::ResultSettings;
use super::schemas::Position;
use crate::written::{self, Field, SchemaForm, Spanned};

/// A smaller budget is probably a number of kilobytes or of tokens.
const LEAST_RESULT_BYTES: u64 = 256;

impl Checker<'_> {
    pub(super) fn result_settings(
        &mut self,
        budget: &Field<u64>,
        headers: &Field<Vec<Spanned<String>>>,
        errors: &Field<SchemaForm>,
    ) -> ResultSettings {
        if let Some(small) = budget
            .spanned()
            .filter(|budget| budget.value < LEAST_RESULT_BYTES)
        {
            let rule = format!("`max_result_bytes` is at least {LEAST_RESULT_BYTES}");
            self.diagnostics
                .error(small.span, rule, "write a number of bytes, such as `20000`");
        }
        let mut names: Vec<String> = Vec::new();
        for name in headers.get().into_iter().flatten() {
            let (rule, help) = if !is_valid_name(&name.value) {
                ("is not a header's name", "write one such as `X-Next-Page`")
            } else if may_hold_credential(&name.value) {
                (
                    "may hold a cookie or a credential, which no model is shown",
                    "remove it",
                )
            } else if names
                .iter()
                .any(|earlier| earlier.eq_ignore_ascii_case(&name.value))
            {
                ("is listed twice", "remove one")
            } else {
                names.push(name.value.clone());
                continue;
            };
            self.diagnostics.error(
                name.span,
                format!("`{}` {rule}", words::clip(&name.value)),
                help,
            );
        }
        let error_output = errors
            .get()
            .map(|form| self.schema(Some(form), Position::Inner));
        if let (Some(schema), Some(written)) = (&error_output, errors.spanned()) {
            let mut has_key = false;
            schema.walk(&mut |inner| has_key |= inner.on_request);
            if has_key {
                let help = "remove it, or remove the property if a model must not see it";
                self.diagnostics.error(
                    written.span,
                    "`on_request` belongs to a property of `output`",
                    help,
                );
            }
        }
        ResultSettings {
            error_output,
            max_result_bytes: budget.get().copied(),
            response_headers: headers.get().map(|_| names),
        }
    }

    pub(super) fn check_results(
        &mut self,
        written: &written::Operation,
        definition: &mut OperationDefinition,
        arguments: &Arguments<'_>,
    ) {
        let settings = self.result_settings(
            &written.max_result_bytes,
            &written.response_headers,
            &written.error_output,
        );
        let defaults = self.result_defaults.clone();
        definition.max_result_bytes = settings.max_result_bytes.or(defaults.max_result_bytes);
        definition.response_headers = settings.response_headers.or(defaults.response_headers);
        definition.error_output = settings.error_output.or(defaults.error_output);
        // A named type may serve both an input and an output, so only arguments that are written here count.
        for (name, schema) in definition
            .values()
            .filter(|_| arguments.type_name.is_none())
        {
            let mut has_key = false;
            schema.walk(&mut |inner| has_key |= inner.on_request);
            if has_key {
                let span = arguments
                    .key(name, "on_request")
                    .unwrap_or(arguments.span(name));
                self.diagnostics.error(
                    span,
                    "`on_request` belongs to a property of `output`",
                    "for an argument that may be left out, write `optional: true`",
                );
            }
        }
        let Some(form) = written.output.get() else {
            return;
        };
        let output = self.schema(Some(form), Position::Inner);
        let types = &self.definition.types;
        if !is_wrapped(types, &output) && output.resolve(types).properties.contains_key(NOTE) {
            let rule =
                format!("`{NOTE}` is the member in which toolroute tells a model about a result");
            self.diagnostics
                .error(written.at.key("output"), rule, "remove that property");
        }
        definition.include = include_schema(types, &output);
        if definition.include.is_some() && definition.values().any(|(name, _)| name == INCLUDE) {
            self.diagnostics.error(
                arguments.span(INCLUDE),
                format!("`{INCLUDE}` is the argument that names `on_request` members of `output`"),
                format!("rename this argument, and give it `wire: {INCLUDE}`"),
            );
        }
        definition.output = Some(output);
    }
}
