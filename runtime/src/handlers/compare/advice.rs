//! The fix that a finding offers: the field that was meant, and the line of the catalog to write.

use toolroute_model::schema::{Place, Schema};
use toolroute_model::{words, yaml};

use super::report::{Note, Unmatched};
use crate::handlers::decode::Step;
use crate::handlers::members::{Member, OTHER_MEMBER};
use crate::handlers::request::Mounted;

/// Those of `fields` that the catalog declares nothing for, beside `member`.
pub(super) fn unsent_fields(
    mounted: &Mounted,
    member: &Member<'_>,
    members: &[Member<'_>],
    fields: &[&'static str],
) -> Vec<&'static str> {
    let parent_path = member.path.rsplit_once('.').map(|(parent, _)| parent);
    let parent = members
        .iter()
        .find(|parent| Some(parent.path.as_str()) == parent_path);
    let definition = mounted.operation.0.definition();
    let is_declared = |field: &str| match parent {
        Some(parent) => parent.fitting.properties.contains_key(field),
        None => (definition.values().zip(&mounted.route.0.plan.places)).any(
            |((name, schema), &place)| place == member.place && schema.wire_name(name) == field,
        ),
    };
    fields
        .iter()
        .copied()
        .filter(|field| !is_declared(field))
        .collect()
}

/// Adds the field that `member` was probably meant for, with the line that would send it there.
pub(super) fn suggest_field(
    mut note: Note,
    mounted: &Mounted,
    member: &Member<'_>,
    members: &[Member<'_>],
    fields: &[&'static str],
) -> Note {
    let unsent = unsent_fields(mounted, member, members, fields);
    let name = member
        .at
        .iter()
        .flatten()
        .last()
        .map(Step::to_string)
        .unwrap_or_default();
    let arguments = &mounted.operation.0.definition().input.properties;
    let object = (member.path.rsplit_once('.'))
        .filter(|_| !arguments.contains_key(&member.path))
        .map(|(object, _)| object);
    note.unread_argument = Some(Unmatched {
        path: member.path.clone(),
        object: object.map(str::to_owned),
        wire_name: name.clone(),
        place: member.place,
        schema: member.schema.clone(),
    });
    let only = unsent.first().filter(|_| unsent.len() == 1);
    let near = words::closest(&name, &unsent);
    let Some(&field) = near.or(only) else {
        return match unsent.is_empty() {
            true => note.help("remove it from the catalog, or add the field to the handler's type"),
            false => note.help(format!(
                "the fields that the catalog does not send are {}",
                words::list(unsent, "and")
            )),
        };
    };
    // A field may be left out of the catalog on purpose, so one with an unlike name is only mentioned.
    let (guess, verb) = match near {
        Some(_) => (format!("did you mean its field `{field}`?"), " Then write"),
        None => (
            format!("the one field that the catalog does not send is `{field}`"),
            "; if that is the same value, write",
        ),
    };
    let help = format!("{guess}{verb}");
    if member.place == Place::Path && mounted.has_router {
        return note.help(guess);
    }
    let mut schema = member.schema.clone();
    if member.place == Place::Path && object.is_none() {
        schema.place = Some(Place::Path);
    }
    send_as(note, &help, object, schema, field)
}

/// Adds `verb` and the entry that sends the note's argument, which is inside `object`, as `field`.
pub(super) fn send_as(
    note: Note,
    verb: &str,
    object: Option<&str>,
    mut schema: Schema,
    field: &str,
) -> Note {
    // Only an argument has a `wire` name. A member of one has to be renamed.
    let path = match object {
        Some(object) => format!("{object}.{field}"),
        None => {
            schema.wire = Some(field.to_owned());
            note.argument.clone()
        }
    };
    paste_entry(note, verb, &path, &schema)
}

pub(super) fn move_to(note: Note, member: &Member<'_>, place: Place) -> Note {
    let schema = Schema {
        place: Some(place),
        ..member.schema.clone()
    };
    paste_entry(
        note,
        &format!("the handler reads it from the {place}, so write"),
        &member.path,
        &schema,
    )
}

/// Adds `verb`, the place in the catalog where the entry for `path` stands, and that entry.
pub(super) fn paste_entry(note: Note, verb: &str, path: &str, schema: &Schema) -> Note {
    let (place, name) = match (path.strip_suffix("[]"), path.rsplit_once('.')) {
        (Some(list), _) => (format!("in `{list}`"), "items"),
        (_, Some((object, OTHER_MEMBER))) => (format!("in `{object}`"), "additionalProperties"),
        (_, Some((object, name))) => (format!("under the `properties` of `{object}`"), name),
        (None, None) => ("under `input`".to_owned(), path),
    };
    // A private value that the catalog fixes must not reach a log.
    let fixed = schema.fixed.clone().filter(|_| !schema.private);
    note.paste(
        format!("{verb} {place}"),
        &yaml::schema(&Schema {
            fixed,
            ..schema.clone()
        })
        .entry(name),
    )
}
