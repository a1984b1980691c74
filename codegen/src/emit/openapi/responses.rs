//! An operation's answers: its `output`, and the refusals that follow from its keys.

use std::collections::BTreeMap;

use indexmap::{IndexMap, IndexSet};
use toolroute_model::definition::OperationDefinition;
use toolroute_model::json::quote;

use super::components::Components;
use super::json::{any_of, array, object};
use super::routes::RouteUse;
use crate::checked::Target;

/// The name of the response that every error refers to.
const ERROR: &str = "Error";

const LEDGER_HEADERS: [(&str, &str); 3] = [
    (
        "Toolroute-Outcome",
        "Whether the operation is `completed`, `rejected`, `failed` or `uncertain`.",
    ),
    (
        "Toolroute-Operation-Id",
        "The operation's id in the ledger.",
    ),
    (
        "Idempotent-Replayed",
        "`true` if this is the recorded answer of an earlier call.",
    ),
];

/// Each status and code with which toolroute or the ledger may refuse a call, and what it means.
fn refusals(operation: &OperationDefinition) -> impl Iterator<Item = (u16, &str, &str)> {
    let is_recorded = operation.ledger_rules().next().is_some();
    let (has_key, has_approval) = (
        operation.idempotency.needs_ledger(),
        operation.approval.needs_ledger(),
    );
    let has_values =
        operation.values().next().is_some() || operation.input.additional_properties.is_some();
    let has_same_effect = operation.same_effect.is_some();
    let all = [
        (
            has_values,
            400,
            "invalid_arguments",
            "the request breaks its schema.",
        ),
        (
            has_key && !has_same_effect,
            400,
            "operation_key_required",
            "the operation key is missing.",
        ),
        (
            has_approval,
            403,
            "approval_required",
            "a person must approve the call at `approval_url`. Then repeat it unchanged.",
        ),
        (
            has_approval,
            403,
            "approval_refused",
            "a person refused the call.",
        ),
        (
            is_recorded,
            409,
            "operation_in_progress",
            "the same call is still running.",
        ),
        (
            is_recorded,
            409,
            "operation_uncertain",
            "the same call may have taken effect.",
        ),
        (
            has_same_effect,
            409,
            "duplicate_operation",
            "another call has had the same effect, or may have.",
        ),
        (
            has_key,
            422,
            "operation_key_reused",
            "the key was used with other arguments.",
        ),
        (
            has_approval,
            429,
            "too_many_pending_actions",
            "too many of the caller's calls wait for a person.",
        ),
        (
            is_recorded,
            500,
            "operation_uncertain",
            "the call broke off, and may have taken effect.",
        ),
        (
            is_recorded,
            503,
            "ledger_unavailable",
            "the call could not be recorded, and did not run.",
        ),
    ];
    (all.into_iter())
        .filter_map(|(applies, status, code, meaning)| applies.then_some((status, code, meaning)))
}

pub fn write(uses: &[RouteUse<'_>], components: &mut Components<'_>) -> String {
    let mut lines = BTreeMap::<_, IndexSet<_>>::new();
    lines
        .entry(401)
        .or_default()
        .insert("The credential is missing or unknown.".to_owned());
    for own in uses {
        let denials = own
            .operation
            .targets
            .iter()
            .filter_map(|target| match target {
                Target::Deny(code) => Some((
                    403,
                    code.as_str(),
                    "this kind of key may not make the call.",
                )),
                Target::Route(_) => None,
            });
        for (status, code, meaning) in denials.chain(refusals(&own.operation.definition)) {
            lines
                .entry(status)
                .or_default()
                .insert(format!("`{code}`: {meaning}"));
        }
    }
    let error = |description: &str| {
        let reference = quote(&format!("#/components/responses/{ERROR}"));
        object([("$ref", reference), ("description", quote(description))])
    };
    let mut responses = vec![("2XX".to_owned(), success(uses, components))];
    for (status, lines) in lines {
        responses.push((
            status.to_string(),
            error(&Vec::from_iter(lines).join("\n\n")),
        ));
    }
    let declared: Vec<_> = uses
        .iter()
        .filter_map(|own| own.operation.definition.error_output.as_ref())
        .collect();
    let declared: Vec<_> = declared
        .into_iter()
        .map(|own| components.answer(own))
        .collect();
    let other = match declared.is_empty() {
        true => error("Any other error."),
        false => any_error("Any other error.", declared, components),
    };
    responses.push(("default".to_owned(), other));
    object(responses)
}

fn success(uses: &[RouteUse<'_>], components: &mut Components<'_>) -> String {
    let operations = uses.iter().map(|own| &own.operation.definition);
    let outputs: Option<Vec<_>> = operations.clone().map(|own| own.output.as_ref()).collect();
    let is_recorded = operations
        .clone()
        .any(|own| own.ledger_rules().next().is_some());
    let description = match (&outputs, is_recorded) {
        (None, _) => "Success. The catalog does not describe its body.",
        (Some(_), false) => "Success. An object may have further members.",
        (Some(_), true) => {
            "Success. An object may have further members. A replay whose answer is no longer \
             stored, or that was settled after a crash, may have another body."
        }
    };
    let named = operations.flat_map(|own| own.response_headers.iter().flatten());
    let named = named.map(|name| (name.as_str(), "Set by the API."));
    let headers = named.chain(LEDGER_HEADERS.into_iter().filter(|_| is_recorded));
    let headers: IndexMap<_, _> = headers
        .map(|own| (own.0.to_ascii_lowercase(), own))
        .collect();

    let mut members = vec![("description", quote(description))];
    members.extend(
        (!headers.is_empty()).then(|| ("headers", object(headers.into_values().map(header)))),
    );
    if let Some(outputs) = outputs {
        let schema = any_of(outputs.into_iter().map(|own| components.answer(own)));
        members.push((
            "content",
            object([("application/json", object([("schema", schema)]))]),
        ));
    }
    object(members)
}

fn header<'t>((name, description): (&'t str, &str)) -> (&'t str, String) {
    let schema = object([("type", quote("string"))]);
    (
        name,
        object([("description", quote(description)), ("schema", schema)]),
    )
}

/// The document's `components.responses`.
pub fn shared(components: &Components<'_>) -> String {
    object([(ERROR, any_error("An error.", Vec::new(), components))])
}

/// `declared` are the schemas of `error_output`. Middleware and proxies may answer otherwise.
fn any_error(description: &str, declared: Vec<String>, components: &Components<'_>) -> String {
    let other = object([(
        "description",
        quote("The API's own error, which the catalog does not describe."),
    )]);
    let schemas = [components.refusal()]
        .into_iter()
        .chain(declared)
        .chain([other]);
    let json = object([("schema", any_of(schemas))]);
    let content = object([("application/json", json), ("*/*", "{}".to_owned())]);
    object([("description", quote(description)), ("content", content)])
}

/// The body with which toolroute or the ledger refuses a call.
pub fn refusal_schema() -> String {
    let text = |(name, description)| {
        (
            name,
            object([
                ("type", quote("string")),
                ("description", quote(description)),
            ]),
        )
    };
    let record = |properties, required: &[&str]| {
        let required = array(required.iter().map(|name| quote(name)));
        object([
            ("type", quote("object")),
            ("properties", properties),
            ("required", required),
        ])
    };
    let violation = [
        ("pointer", "A JSON Pointer to the value."),
        ("message", "What is wrong with it."),
    ];
    let violation = record(object(violation.map(text)), &["pointer", "message"]);
    let violations = (
        "violations",
        object([("type", quote("array")), ("items", violation)]),
    );
    let texts = [
        ("code", "What a program acts on."),
        ("message", "What a person reads."),
        (
            "operation_id",
            "The id of the operation that this call met.",
        ),
        ("state", "That operation's state."),
        ("action_id", "The id of the action that waits for a person."),
        ("approval_url", "The page on which that person decides."),
    ];
    record(
        object(texts.map(text).into_iter().chain([violations])),
        &["code"],
    )
}
