//! The arguments that toolroute adds to a tool and never sends to the API, such as `include`.

use toolroute_model::json::Json;
use toolroute_model::output::{INCLUDE, on_request_members};
use toolroute_model::schema::{Schema, Types};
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
    let (Some(schema), Some(output)) = (&definition.include, &definition.output) else {
        return Ok(None);
    };
    let Some((labels, arguments)) = take_argument(arguments, INCLUDE, (types, schema))? else {
        return Ok(None);
    };
    let named: std::collections::HashSet<_> = labels.items().filter_map(Json::as_str).collect();
    let members = on_request_members(types, output).into_iter();
    let included = members
        .filter(|member| named.contains(member.label.as_str()))
        .flat_map(|member| member.properties);

    Ok(Some(Split {
        arguments,
        included: included.collect(),
    }))
}

/// The valid value of the argument `name`, and the arguments without it.
pub(super) fn take_argument<'a>(
    arguments: Json<'a>,
    name: &str,
    (types, schema): (&Types, &Schema),
) -> Result<Option<(Json<'a>, String)>, Vec<Violation>> {
    let mut stated = arguments.members().filter(|(key, _)| key.is_text(name));
    let value = match (stated.next(), stated.next()) {
        (None, _) => return Ok(None),
        (Some((_, value)), None) => value,
        _ => {
            return Err(vec![Violation::of_argument(
                name,
                "is repeated; send each key once",
            )]);
        }
    };
    // Strict modes send null for an argument that they leave out.
    if let (false, Err(mut violations)) =
        (value.is_null(), validate_untrusted(types, schema, value))
    {
        for violation in &mut violations {
            violation.pointer.insert_str(0, &format!("/{name}"));
        }
        return Err(violations);
    }
    Ok(Some((
        value,
        arguments.without_members(|key| key.is_text(name)),
    )))
}

/// An extension of the test kit's identity: the members to show when a call has no `include`.
#[derive(Clone)]
pub(crate) struct Included(pub Vec<&'static Schema>);
