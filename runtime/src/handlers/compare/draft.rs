//! Writes an `input` block from a handler's types, so that nobody retypes a struct.

use toolroute_model::definition::OPERATION_KEY;
use toolroute_model::schema::{Kind, Place, Schema};

use super::extractor::Extractor;
use super::report::{Note, Verdict};
use crate::handlers::record::parameter::{IfAbsent, Source};
use crate::handlers::request::Mounted;
use crate::handlers::yaml::{self, indent};

/// Whether the operation declares nothing but what its path and its operation key oblige it to.
pub(super) fn has_no_input(mounted: &Mounted) -> bool {
    let definition = mounted.operation.0.definition();
    let mut values = definition.values().zip(&mounted.route.0.plan.places);
    definition.input.additional_properties.is_none()
        && values.all(|((name, _), &place)| place == Place::Path || name == OPERATION_KEY)
}

/// The entries of `input` that one extractor asks for.
pub(super) struct Entries {
    pub lines: Vec<String>,
    pub has_required: bool,
    is_partial: bool,
}

pub(super) fn entries(mounted: &Mounted, extractor: &Extractor) -> Entries {
    let wanted = extractor.describe();
    let plan = &mounted.route.0.plan;
    let mut arguments = Vec::new();
    if wanted.schema.kind == Kind::Object && wanted.schema.additional_properties.is_none() {
        for (name, mut schema) in wanted.schema.properties {
            schema.place = (extractor.place != plan.usual_place).then_some(extractor.place);
            arguments.push((name, schema));
        }
    } else if extractor.place == Place::Body {
        let place = Some(Place::Payload);
        arguments.push((
            "body".to_owned(),
            Schema {
                place,
                ..wanted.schema
            },
        ));
    }
    let declared = &mounted.operation.0.definition().input.properties;
    let line = |(name, schema): &(String, Schema)| {
        // An argument's name is more restricted than a field's, and the path may have taken it.
        let is_plain =
            |character: char| character.is_ascii_alphanumeric() || "_.-".contains(character);
        let mut argument = name.replace(|character| !is_plain(character), "_");
        let mut schema = schema.clone();
        if declared.contains_key(&argument) && has_no_input(mounted) {
            argument = format!("{}_{argument}", extractor.place);
        }
        schema.wire = (argument != *name).then(|| name.clone());
        yaml::entry(&argument, &schema)
    };
    Entries {
        lines: arguments.iter().map(line).collect(),
        has_required: arguments.iter().any(|(_, schema)| schema.is_required()),
        is_partial: wanted.is_partial,
    }
}

/// The `encoding` line that a body for `extractor` needs, if it needs one.
pub(super) fn encoding_line(extractor: &Extractor, entries: &Entries) -> Option<&'static str> {
    match extractor.typed.source {
        _ if extractor.place != Place::Body => None,
        Source::Form => Some("encoding: form"),
        _ => entries.lines.is_empty().then_some("encoding: json"),
    }
}

/// For an operation without `input`: the whole block, and whether calls fail without it.
pub(super) fn draft(mounted: &Mounted, extractors: &[Extractor]) -> Option<(Note, bool)> {
    let definition = mounted.operation.0.definition();
    let (mut keys, mut arguments) = (Vec::new(), Vec::new());
    let (mut is_needed, mut is_partial) = (false, false);
    for extractor in extractors
        .iter()
        .filter(|extractor| extractor.place != Place::Path)
    {
        let entries = entries(mounted, extractor);
        let lacks_body = extractor.place == Place::Body && !mounted.route.0.plan.has_body;
        is_needed |= match extractor.typed.if_absent {
            IfAbsent::Refused => entries.has_required || lacks_body,
            IfAbsent::Error => entries.has_required,
            IfAbsent::Accepted => false,
        };
        is_partial |= entries.is_partial;
        keys.extend(encoding_line(extractor, &entries).map(str::to_owned));
        arguments.extend(entries.lines);
    }
    if arguments.is_empty() && !is_needed {
        return None;
    }
    let present = definition
        .values()
        .filter(|(name, _)| *name != OPERATION_KEY);
    let lines: Vec<_> = present
        .map(|(name, schema)| yaml::entry(name, schema))
        .chain(arguments)
        .collect();
    if !lines.is_empty() {
        keys.push(format!("input:\n{}", indent(&lines.join("\n"), 2)));
    }
    let (verdict, problem) = match is_needed {
        true => (
            Verdict::Mismatch,
            "the handler needs arguments that the catalog does not give it, so every call would be refused",
        ),
        false => (
            Verdict::Draft,
            "the handler has optional fields, and the catalog exposes none",
        ),
    };
    let note = Note::new(verdict, "", problem).paste(
        "paste this into the operation, and keep what an agent may set",
        &keys.join("\n"),
    );
    let note = match is_partial {
        true => note.help("serde does not list the optional fields of a struct with `flatten`, so add those by hand"),
        false => note,
    };
    Some((note, is_needed))
}
