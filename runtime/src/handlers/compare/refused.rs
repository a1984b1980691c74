//! Decides what a type's refusal means, and words it.
//!
//! A refusal is a mismatch when the catalog itself promises the value or its type. When the check
//! made the value up, the handler may just be stricter than the catalog says, and that is unchecked.

use toolroute_model::format::Format;
use toolroute_model::json::JsonType;
use toolroute_model::schema::{Kind, Place, Schema};
use toolroute_model::words;

use super::extractor::Extractor;
use super::report::Note;
use super::unread::{paste_entry, suggest_field};
use crate::handlers::cases::Case;
use crate::handlers::decode::{Cause, Problem, Step};
use crate::handlers::members::{Member, is_within, join};
use crate::handlers::request::Mounted;

/// One refused call.
pub(super) struct Refused<'a> {
    pub mounted: &'a Mounted,
    pub extractor: &'a Extractor,
    pub case: &'a Case,
    pub members: &'a [Member<'a>],
}

impl Refused<'_> {
    /// `None` where the refusal says nothing about the catalog.
    pub fn note(&self, problem: &Problem) -> Option<Note> {
        let note = match (problem.cause, self.member_at(&problem.at)) {
            (Cause::MissingField(name), _) => self.missing(name, problem),
            (Cause::UnknownField, Some(member)) => self.unknown(member, problem),
            (_, Some(member)) => self.value(member, problem)?,
            // The path also has the ids of the caller's key, which are no arguments.
            (_, None)
                if self.extractor.place == Place::Path
                    && problem.wanted.is_found
                    && !problem.at.is_empty() =>
            {
                return None;
            }
            (_, None) => self.whole(problem),
        };
        Some(note.about(self.extractor.parameter))
    }

    /// The innermost member that holds the spot `at`.
    fn member_at(&self, at: &[Step]) -> Option<&Member<'_>> {
        let holders = self.members.iter().filter(|member| {
            member.place == self.extractor.place
                && member.at.as_ref().is_some_and(|spot| at.starts_with(spot))
        });
        holders.max_by_key(|member| member.at.as_ref().map(Vec::len))
    }

    fn whole(&self, problem: &Problem) -> Note {
        let place = self.extractor.place;
        let note = match problem.cause {
            Cause::WrongValue | Cause::Panic => Note::unchecked(
                "",
                format!(
                    "the handler refuses the made-up values in the {place} as a whole, so nothing more is known of it"
                ),
            ),
            _ => Note::mismatch(
                "",
                format!(
                    "the handler reads the {place} as another type, so every call would be refused"
                ),
            ),
        };
        let note = note.because(&problem.message);
        match problem.cause {
            Cause::WrongValue | Cause::Panic => {
                note.help("give the arguments `examples` that it accepts")
            }
            _ if place != Place::Body => note,
            _ => {
                let schema = Schema {
                    place: Some(Place::Payload),
                    ..problem.wanted.schema.clone()
                };
                paste_entry(note, "send the whole body as one argument", "body", &schema)
            }
        }
    }

    fn missing(&self, field: &str, problem: &Problem) -> Note {
        let (definition, place) = (self.mounted.operation.0.definition(), self.extractor.place);
        let parent = self.member_at(problem.at.split_last().map_or(&[], |(_, parent)| parent));
        let inner = parent.and_then(|parent| {
            Some((
                join(&parent.path, field),
                parent.fitting.properties.get(field)?,
                place,
            ))
        });
        let is_top_level = parent.is_none_or(|parent| {
            parent.at.as_ref().is_some_and(Vec::is_empty) && place != Place::Body
        });
        let arguments = (definition
            .input
            .properties
            .iter()
            .zip(&self.mounted.route.0.plan.places))
        .filter(|((name, schema), _)| is_top_level && schema.wire_name(name) == field)
        .map(|((name, schema), &place)| (name.clone(), schema, place));
        let declared = inner
            .into_iter()
            .chain(arguments)
            .max_by_key(|(.., sent_in)| *sent_in == place);
        match declared {
            _ if place == Place::Path => self.missing_in_path(field, problem),
            Some((path, schema, sent_in)) if sent_in != place => {
                let text = format!(
                    "the handler requires `{path}` in the {place}, and the catalog sends it in the {sent_in}"
                );
                paste_entry(
                    Note::mismatch(&path, text),
                    "write",
                    &path,
                    &Schema {
                        place: Some(place),
                        ..schema.clone()
                    },
                )
            }
            Some((path, schema, _)) => {
                let is_null = self
                    .members
                    .iter()
                    .any(|member| member.path == path && member.json.is_null());
                let (what, fixed) = match is_null {
                    true => (
                        "null, which is sent as nothing",
                        Schema {
                            nullable: false,
                            ..schema.clone()
                        },
                    ),
                    false => (
                        "left out",
                        Schema {
                            optional: false,
                            ..schema.clone()
                        },
                    ),
                };
                let text =
                    format!("the handler requires `{path}`, and the catalog lets it be {what}");
                paste_entry(Note::mismatch(&path, text), "write", &path, &fixed)
            }
            None => {
                let path = join(
                    parent
                        .filter(|_| !is_top_level)
                        .map_or("", |parent| &parent.path),
                    field,
                );
                let text = format!(
                    "the handler requires `{path}` in the {place}, and the catalog lacks it"
                );
                let mut note = Note::mismatch(&path, text);
                if let Some(near) = words::closest(field, self.unread_siblings(problem)) {
                    note = note.help(format!(
                        "the catalog sends `{near}`; is that the same field?"
                    ));
                }
                let is_unusual = is_top_level && place != self.mounted.route.0.plan.usual_place;
                let schema = Schema {
                    place: is_unusual.then_some(place),
                    ..problem.wanted.schema.clone()
                };
                paste_entry(note, "add", &path, &schema)
            }
        }
    }

    /// The names that are sent beside the spot of `problem`, but for those that the struct is known to have.
    fn unread_siblings<'s>(&'s self, problem: &'s Problem) -> impl Iterator<Item = &'s str> {
        let parent = problem.at.split_last().map(|(_, parent)| parent);
        let spots = (self.members.iter())
            .filter(|member| member.place == self.extractor.place)
            .filter_map(|member| member.at.as_deref()?.split_last());
        spots.filter_map(move |(last, above)| match last {
            Step::Member(name)
                if Some(above) == parent && !problem.fields.contains(&name.as_str()) =>
            {
                Some(name.as_str())
            }
            _ => None,
        })
    }

    fn missing_in_path(&self, field: &str, problem: &Problem) -> Note {
        let has = match &self.mounted.parameters[..] {
            [] => "none".to_owned(),
            names => words::list(names, "and"),
        };
        let text =
            format!("the handler requires the path parameter `{field}`, and the route has {has}");
        let note = Note::mismatch(field, text);
        let spare = self.unread_siblings(problem).next();
        match spare.and_then(|name| self.member_at(&[Step::Member(name.to_owned())])) {
            Some(_) if self.mounted.has_router => {
                note.help("give the field and the router's parameter the same name")
            }
            Some(member) => {
                let schema = Schema {
                    place: Some(Place::Path),
                    wire: Some(field.to_owned()),
                    ..member.schema.clone()
                };
                let help = format!(
                    "this test has no router, so it goes by the catalog's names; if the router calls it `{field}`, write"
                );
                paste_entry(note, &help, &member.path, &schema)
            }
            None => note.help("check that `rest` is this handler's whole route"),
        }
    }

    fn unknown(&self, member: &Member<'_>, problem: &Problem) -> Note {
        let text = format!(
            "the handler has no field for `{}`, and refuses a call that sends it",
            member.path
        );
        let note = Note::mismatch(&member.path, text).because(&problem.message);
        suggest_field(note, self.mounted, member, self.members, problem.fields)
    }

    fn value(&self, member: &Member<'_>, problem: &Problem) -> Option<Note> {
        // Outside JSON, a list's items have no spots of their own.
        let is_about_list = matches!(problem.cause, Cause::WrongType | Cause::RepeatedField);
        let item = self.members.iter().find(|item| {
            item.at.is_none() && item.is_item() && is_within(&item.path, &member.path)
        });
        let member = item.filter(|_| !is_about_list).unwrap_or(member);
        let (path, wanted) = (member.path.as_str(), &problem.wanted);
        let shown = match member.is_private {
            true => "a value".to_owned(),
            false => format!("`{}`", words::clip(member.json.text())),
        };
        // In a query, the type that is found for a list is the whole list's.
        let place_of_line = if item.is_some() {
            path.trim_end_matches("[]")
        } else {
            path
        };
        let written = self
            .members
            .iter()
            .find(|other| other.path == place_of_line)
            .unwrap_or(member)
            .schema;
        let answered = |note: Note| {
            if member.is_private {
                note
            } else {
                note.because(&problem.message)
            }
        };
        let retyped =
            |note: Note, help: &str| match wanted.is_found && wanted.schema.kind != Kind::Any {
                true => paste_entry(
                    note,
                    help,
                    place_of_line,
                    &with_type(written, &wanted.schema),
                ),
                false => note,
            };
        let is_union = !member
            .schema
            .resolve(self.mounted.operation.0.types())
            .branches()
            .is_empty();

        Some(
            if self.case.is_unbounded && is_within(&self.case.focus, path) {
                let focus = &self.case.focus;
                let note = Note::unchecked(
                    focus,
                    format!("the handler reads `{focus}` as a narrower integer than the catalog's"),
                );
                if focus == path {
                    retyped(note, "state its bounds")
                } else {
                    note
                }
            } else if problem.cause == Cause::Panic {
                let note = Note::unchecked(
                    path,
                    format!("the handler's `Deserialize` panicked on `{path}`"),
                );
                note.help("a REST client can cause the same panic, so return an error there")
            } else if member.json.is_null() {
                let note = answered(Note::mismatch(
                    path,
                    format!("the handler refuses null for `{path}`, which the catalog allows"),
                ));
                paste_entry(
                    note,
                    "make the field an `Option`, or write",
                    path,
                    &Schema {
                        nullable: false,
                        ..written.clone()
                    },
                )
            } else if item.is_some() && is_about_list && !self.extractor.typed.reads_lists {
                let note = Note::mismatch(
                    path,
                    format!(
                        "`{path}` is a list, and axum's `Query` and `Form` cannot read a name that is repeated"
                    ),
                );
                note.help("take axum-extra's extractor and a `Vec`, or send one text with commas by adding `explode: false`")
            } else if is_union && matches!(problem.cause, Cause::WrongType | Cause::NoVariant) {
                let text =
                    format!("the handler refuses the branch of `{path}` that admits {shown}");
                answered(Note::mismatch(path, text)).help("remove that branch from the catalog, or give the handler's enum a variant for it")
            } else if matches!(
                problem.cause,
                Cause::WrongType | Cause::NoVariant | Cause::RepeatedField
            ) || has_other_format(member, &wanted.schema)
            {
                let text = format!(
                    "the catalog sends `{path}` as {}, and the handler reads another type",
                    noun(member.fitting)
                );
                retyped(answered(Note::mismatch(path, text)), "write")
            } else if member.is_stated() {
                let text =
                    format!("the handler refuses {shown} for `{path}`, which the catalog allows");
                let note = answered(Note::mismatch(path, text));
                match (problem.cause, member.json.as_str()) {
                _ if member.fitting.constant.is_some() => note.help("remove that value's branch from the catalog, or spell it as the handler does"),
                (Cause::UnknownVariant(variants), Some(word)) if !member.is_private => match words::closest(&word, variants) {
                    Some(near) => retyped(note.help(format!("did you mean `{near}`?")), "write"),
                    None => retyped(note, "write"),
                },
                _ if member.json.json_type() == JsonType::Number => retyped(note, "narrow its bounds"),
                _ => note.help("remove that value from the catalog"),
            }
            } else if member.schema.from.is_some() && wanted.is_found {
                return None;
            } else {
                let text = format!(
                    "the handler refuses the value that the check made up for `{path}`, so it is stricter than the catalog says"
                );
                let note = answered(Note::unchecked(path, text));
                let is_more_exact =
                    wanted.schema.format.is_some() || !wanted.schema.values.is_empty();
                match (is_more_exact, wanted.is_found) {
                (true, _) => retyped(note, "write"),
                (false, true) => note.help("give it `examples` that the handler accepts"),
                (false, false) => note.help("give it `examples` that the handler accepts; until then, a field that is missing beside it may go unseen"),
            }
            },
        )
    }
}

/// Each of these formats has one spelling, so a type that accepts one and refuses another is another type.
fn has_other_format(member: &Member<'_>, wanted: &Schema) -> bool {
    let is_exact = |format| matches!(format, Some(Format::Uuid | Format::Date | Format::DateTime));
    is_exact(member.fitting.format)
        && is_exact(wanted.format)
        && member.fitting.format != wanted.format
}

/// The type that the handler wants, with all that the catalog says of the argument's place and use.
fn with_type(written: &Schema, wanted: &Schema) -> Schema {
    Schema {
        description: written.description.clone(),
        optional: !written.is_required(),
        nullable: written.nullable && wanted.optional,
        private: written.private,
        place: written.place,
        wire: written.wire.clone(),
        ..wanted.clone()
    }
}

fn noun(schema: &Schema) -> String {
    match (&schema.kind, schema.format) {
        (Kind::String, Some(format)) => format.describe().0.to_owned(),
        (Kind::Any, _) => "any value".to_owned(),
        (Kind::Bytes, _) => "base64 text".to_owned(),
        (kind @ (Kind::Integer | Kind::Array | Kind::Object), _) => format!("an {}", kind.as_str()),
        (kind, _) => format!("a {}", kind.as_str()),
    }
}
