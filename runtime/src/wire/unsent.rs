//! Outside JSON, null, `[]` and `{}` are sent as nothing. This finds where that would change a call.

use toolroute_model::definition::{Encoding, OperationDefinition};
use toolroute_model::json::{Json, JsonType};
use toolroute_model::schema::{Place, Schema, Style, Types};
use toolroute_model::validate::{Pointer, Violation};

use super::pairs::fitting;
use super::sent::Sent;
use super::text::bare;

/// How far a place takes a value apart. What it leaves whole travels as JSON text.
#[derive(Clone, Copy, PartialEq)]
enum Split {
    Never,
    Items,
    Members,
    MembersAndTheirItems,
    Everything,
}

impl Split {
    /// `None` in a JSON body, which carries any value.
    fn of(types: &Types, operation: &OperationDefinition, value: Sent<'_>) -> Option<Self> {
        let is_spread = || {
            fitting(types, value.schema, value.json)
                .kind
                .json_type()
                .is_some()
        };
        Some(match (value.place, operation.body_encoding()) {
            (Place::Path, _) | (Place::Body | Place::Payload, Encoding::Json) => return None,
            (Place::Body | Place::Payload, Encoding::Raw) => Self::Never,
            (Place::Payload, _) => Self::MembersAndTheirItems,
            (Place::Header, _) | (Place::Body, Encoding::Multipart) => Self::Items,
            _ if !value.is_declared => Self::Items,
            _ if value.schema.style == Style::DeepObject => Self::Everything,
            _ if value.json.json_type() != JsonType::Object || !is_spread() => Self::Items,
            _ if value.schema.explodes() => Self::MembersAndTheirItems,
            _ => Self::Members,
        })
    }

    fn inner(self) -> Self {
        match self {
            Self::Never | Self::Items | Self::Members => Self::Never,
            Self::MembersAndTheirItems => Self::Items,
            Self::Everything => Self::Everything,
        }
    }
}

/// Call it only for a value that has been written, which limits its depth.
pub(super) fn refuse_if_changed(
    types: &Types,
    operation: &OperationDefinition,
    value: Sent<'_>,
) -> Result<(), Violation> {
    let may_be_unsent = value.json.is_null() || value.json.is_container();
    let split = may_be_unsent.then(|| Split::of(types, operation, value));
    let Some(split) = split.flatten() else {
        return Ok(());
    };
    let at = Pointer::ROOT.member(value.name, true);
    let schema = value.is_declared.then_some(value.schema);
    member(types, schema, value.json, split, &at).map(drop)
}

/// Whether anything is sent for a member. One that its object does not declare has no `schema`.
fn member(
    types: &Types,
    schema: Option<&Schema>,
    json: Json<'_>,
    split: Split,
    at: &Pointer<'_>,
) -> Result<bool, Violation> {
    let is_sent = sends(types, schema.unwrap_or(Schema::any()), json, split, at)?;
    match schema {
        Some(schema) if !is_sent && !schema.reads_absence_as(types, json) => {
            let reading = match schema.default {
                Some(_) => "its default",
                None => "another value",
            };
            let message = format!(
                "cannot be null or empty here: it would be sent as nothing, which stands for {reading}"
            );
            Err(Violation::new(at.render(), message))
        }
        _ => Ok(is_sent),
    }
}

fn sends(
    types: &Types,
    schema: &Schema,
    json: Json<'_>,
    split: Split,
    at: &Pointer<'_>,
) -> Result<bool, Violation> {
    let at = &match schema.is_private(types) {
        true => at.with_keys_hidden(),
        false => *at,
    };
    let mut is_sent = false;
    match (json.json_type(), split) {
        (JsonType::Null, _) => {}
        (JsonType::Array, Split::Items | Split::Everything) => {
            let items = fitting(types, schema, json).item_schema();
            for (index, item) in json.items().enumerate() {
                let at = at.index(index);
                is_sent = sends(types, items, item, split.inner(), &at)?;
                if !is_sent {
                    let message = "cannot be null or empty here: it would be sent as nothing, and so leave its list";
                    return Err(Violation::new(at.render(), message));
                }
            }
        }
        (JsonType::Object, Split::Members | Split::MembersAndTheirItems | Split::Everything) => {
            let object = fitting(types, schema, json);
            for (key, value) in json.members() {
                let name = bare(key);
                let declared = object.properties.get(&*name);
                let at = at.member(&name, declared.is_some());
                is_sent |= match (declared, &object.additional_properties) {
                    (None, Some(other)) => sends(types, other, value, split.inner(), &at)?,
                    _ => member(types, declared, value, split.inner(), &at)?,
                };
            }
        }
        _ => is_sent = true,
    }
    Ok(is_sent)
}
