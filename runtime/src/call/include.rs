//! The argument `include`, which chooses what a result shows and is never sent to the API.

use toolroute_model::json::{Json, JsonType};
use toolroute_model::output::{INCLUDE, on_request_members};
use toolroute_model::schema::Schema;
use toolroute_model::validate::{Violation, validate_untrusted};

use crate::Operation;

/// A call's arguments with `include` taken out.
pub(crate) struct Split {
    pub arguments: String,
    /// The `on_request` members that it names.
    pub included: Vec<&'static Schema>,
}

/// `None` if the call has no `include`, or the operation has no such argument of toolroute's.
pub(crate) fn split_include(
    operation: Operation,
    arguments: Json<'_>,
) -> Result<Option<Split>, Vec<Violation>> {
    let (types, definition) = (operation.0.types(), operation.0.definition());
    let (Some(schema), Some(output), JsonType::Object) = (
        &definition.include,
        &definition.output,
        arguments.json_type(),
    ) else {
        return Ok(None);
    };
    let mut stated = arguments.members().filter(|(key, _)| key.is_text(INCLUDE));
    let labels = match (stated.next(), stated.next()) {
        (None, _) => return Ok(None),
        (Some((_, labels)), None) => labels,
        _ => {
            return Err(vec![Violation::of_argument(
                INCLUDE,
                "is repeated; send each key once",
            )]);
        }
    };
    // Strict modes send null for an argument that they leave out.
    if let (false, Err(mut violations)) =
        (labels.is_null(), validate_untrusted(types, schema, labels))
    {
        for violation in &mut violations {
            violation.pointer.insert_str(0, &format!("/{INCLUDE}"));
        }
        return Err(violations);
    }
    let named: std::collections::HashSet<_> = labels.items().filter_map(Json::as_str).collect();
    let members = on_request_members(types, output).into_iter();
    let included = members
        .filter(|member| named.contains(member.label.as_str()))
        .flat_map(|member| member.properties);

    Ok(Some(Split {
        arguments: arguments.without_members(|key| key.is_text(INCLUDE)),
        included: included.collect(),
    }))
}

/// An extension of the test kit's identity: the members to show when a call has no `include`.
#[derive(Clone)]
pub(crate) struct Included(pub Vec<&'static Schema>);
