//! One method of one path, with what each operation that uses it contributes.

use indexmap::IndexSet;
use toolroute_model::definition::OperationDefinition;
use toolroute_model::json::quote;
use toolroute_model::{publish, words};

use super::components::Components;
use super::json::{array, object};
use super::routes::RouteUse;
use super::{request, responses};
use crate::checked::{Catalog, Operation};

/// The name of the security scheme.
pub const BEARER: &str = "bearer";

pub fn write(
    catalog: &Catalog,
    id: &str,
    uses: &[RouteUse<'_>],
    components: &mut Components<'_>,
) -> String {
    let (mut titles, mut paragraphs, mut tags) =
        (IndexSet::new(), IndexSet::new(), IndexSet::new());
    let mut are_all_deprecated = true;
    for own in uses {
        // There is no `..` here, so that the compiler asks for each new key's place in the document.
        let Operation {
            definition,
            // request.rs writes this, and responses.rs the denials among these.
            input_type: _,
            targets: _,
            // These concern only the catalog's authors.
            per_scope: _,
            reviewed: _,
        } = own.operation;
        let OperationDefinition {
            name,
            title,
            group,
            deprecated,
            // This is written as a model reads it.
            description: _,
            // Each of these is a path of its own.
            rest: _,
            given_to: _,
            rivals: _,
            // request.rs writes these.
            input: _,
            supplied: _,
            encoding: _,
            content_type: _,
            // responses.rs writes these.
            output: _,
            response_headers: _,
            idempotency: _,
            approval: _,
            same_effect: _,
            // No caller is told which values avoid approval.
            approval_when: _,
            // routes.rs leaves out such a tool, whose route answers 404 over REST.
            calls: _,
            // These concern only tools.
            is_unlisted: _,
            job: _,
            waits_for: _,
            timeout_seconds: _,
            sensitivity: _,
            external: _,
            keywords: _,
            redact: _,
            error_output: _,
            max_result_bytes: _,
            include: _,
            unchecked: _,
            unchecked_arguments: _,
        } = definition;
        titles.extend(title.as_deref());
        let description = publish::description(definition);
        paragraphs.insert(match uses.len() {
            1 => description,
            _ => format!("`{name}`: {description}"),
        });
        tags.extend(group.as_deref().map(quote));
        are_all_deprecated &= deprecated.is_some();
    }
    let scopes = IndexSet::<_>::from_iter(uses.iter().flat_map(|own| &own.scopes));
    let has_scopes = !catalog.definition.scopes.is_empty();
    paragraphs.extend(has_scopes.then(|| format!("For {} keys.", words::list(&scopes, "and"))));

    let mut members = vec![("operationId", quote(id))];
    members.extend(
        (!titles.is_empty()).then(|| ("summary", quote(&Vec::from_iter(titles).join("; ")))),
    );
    members.push((
        "description",
        quote(&Vec::from_iter(paragraphs).join("\n\n")),
    ));
    members.extend((!tags.is_empty()).then(|| ("tags", array(tags))));
    members.extend(are_all_deprecated.then(|| ("deprecated", "true".to_owned())));
    let requirements = (scopes.iter()).map(|scope| object([(BEARER, array([quote(scope)]))]));
    members.extend(has_scopes.then(|| ("security", array(requirements))));
    members.extend(request::write(uses, components));
    members.push(("responses", responses::write(uses, components)));
    object(members)
}
