//! Finds the arguments that a handler never sees, and suggests the field that was meant.

use toolroute_model::definition::OPERATION_KEY;
use toolroute_model::json::Json;
use toolroute_model::schema::{Place, Schema};
use toolroute_model::words;

use super::extractor::Extractor;
use super::report::Note;
use crate::handlers::decode::{Asked, Node, Reading, Step};
use crate::handlers::members::{Member, OTHER_MEMBER};
use crate::handlers::record::parameter::{Parameter, Reads};
use crate::handlers::request::Mounted;
use crate::handlers::yaml;

/// One call, as each typed extractor decoded it.
pub(super) struct Decoded<'a> {
    pub mounted: &'a Mounted,
    pub parameters: &'a [Parameter],
    pub trees: &'a [(Extractor, Node)],
    pub members: &'a [Member<'a>],
}

pub(super) enum Fate {
    Read,
    /// This call does not show it, as when a null in a query is not sent.
    NotSent,
    Reported(Note),
}

impl Decoded<'_> {
    pub fn fate(&self, member: &Member<'_>) -> Fate {
        // The ledger reads the key's header, and the catalog's fixed headers are meant for middleware.
        let is_for_middleware =
            member.place == Place::Header && (member.path == OPERATION_KEY || member.is_supplied());
        let Some(at) = member.at.as_deref() else {
            return if member.is_item() {
                Fate::Read
            } else {
                Fate::NotSent
            };
        };
        if is_for_middleware || member.is_item() {
            return Fate::Read;
        }
        let mut best: Option<(Reading, &Extractor, &Node)> = None;
        for (extractor, tree) in self
            .trees
            .iter()
            .filter(|(extractor, _)| extractor.place == member.place)
        {
            let reading = match tree.get(at) {
                Some(_) if !at.is_empty() => self.reading(extractor, tree, member, at),
                // An object that is spread over pairs is read through its members.
                _ if member.json.members().next().is_some() || at.is_empty() => Reading::Read,
                _ if member.fitting.describes_members() => Reading::Read,
                _ => return Fate::NotSent,
            };
            if best.is_none_or(|(known, ..)| reading > known) {
                best = Some((reading, extractor, tree));
            }
        }
        let path = member.path.as_str();
        let note = match best {
            Some((Reading::Read, ..)) => return Fate::Read,
            Some((Reading::KeptByAnyName, ..)) if path.ends_with(OTHER_MEMBER) => {
                return Fate::Read;
            }
            Some((Reading::KeptByAnyName, extractor, _)) => {
                let problem = format!(
                    "the handler keeps `{path}` in a map or a `Value`, so nothing shows that it uses that name"
                );
                Note::unchecked(path, problem)
                    .about(extractor.parameter)
                    .or_exempt("read it into a struct; or, to accept this")
            }
            Some((Reading::Unknown, extractor, _)) => {
                let problem =
                    format!("decoding stops before it shows whether the handler reads `{path}`");
                Note::unchecked(path, problem).about(extractor.parameter)
            }
            Some((Reading::Ignored, extractor, tree)) => self.ignored(member, extractor, tree, at),
            None => self
                .maybe_read_elsewhere(member)
                .unwrap_or_else(|| self.unreadable(member)),
        };
        Fate::Reported(note)
    }

    /// A field of one variant is ignored by the others, so each value of a tag beside it is tried too.
    fn reading(
        &self,
        extractor: &Extractor,
        tree: &Node,
        member: &Member<'_>,
        at: &[Step],
    ) -> Reading {
        let decoder = extractor.typed.decoder;
        let reading = decoder.reading(tree, at);
        let parent = &at[..at.len() - 1];
        if reading != Reading::Ignored || !fields_beside(tree, at).is_empty() {
            return reading;
        }
        let tags = self
            .members
            .iter()
            .filter(|tag| tag.place == member.place && tag.path != member.path);
        let mut variants = tags
            .filter_map(|tag| {
                Some((
                    tag.at
                        .as_deref()
                        .filter(|spot| spot.len() == at.len() && spot.starts_with(parent))?,
                    tag,
                ))
            })
            .flat_map(|(spot, tag)| {
                tag.fitting
                    .values
                    .iter()
                    .map(move |value| (spot, value.json()))
            });
        let is_read_with = |(spot, value): (&[Step], Json<'_>)| {
            let mut variant = tree.clone();
            variant.set(spot, Node::from_json(value));
            decoder.trace(&variant);
            decoder.reading(&variant, at) == Reading::Read
        };
        if variants.any(is_read_with) {
            Reading::Read
        } else {
            reading
        }
    }

    fn ignored(
        &self,
        member: &Member<'_>,
        extractor: &Extractor,
        tree: &Node,
        at: &[Step],
    ) -> Note {
        let (path, fields) = (member.path.as_str(), fields_beside(tree, at));
        let unsent = unsent_fields(self.mounted, member, self.members, fields);
        // A field of nearly this name is a renamed one, whatever else the handler takes.
        let is_misspelt = at
            .last()
            .is_some_and(|name| words::closest(&name.to_string(), &unsent).is_some());
        if let Some(note) = self.maybe_read_elsewhere(member).filter(|_| !is_misspelt) {
            return note;
        }
        let problem = match path
            .strip_suffix(OTHER_MEMBER)
            .map(|object| object.trim_end_matches('.'))
        {
            Some("") => {
                "the catalog admits arguments of any name, and the handler ignores them".to_owned()
            }
            Some(object) => format!(
                "the catalog admits members of any name in `{object}`, and the handler ignores them"
            ),
            None => format!("the handler ignores `{path}`, so a call would complete without it"),
        };
        let note = Note::mismatch(path, problem).about(extractor.parameter);
        let note = match self.other_place(member) {
            _ if path.ends_with(OTHER_MEMBER) => note.help("remove `additionalProperties`"),
            Some(place) => move_to(note, member, place),
            None => suggest_field(note, self.mounted, member, self.members, fields),
        };
        note.or_exempt("if something else reads it, such as middleware")
    }

    fn unreadable(&self, member: &Member<'_>) -> Note {
        let (path, place) = (member.path.as_str(), member.place);
        let problem = format!(
            "the catalog sends `{path}` in the {place}, and the handler has no extractor that reads the {place}"
        );
        let note = Note::mismatch(path, problem);
        let note = match self.other_place(member) {
            Some(place) => move_to(note, member, place),
            None => note.help(format!(
                "check that this is the handler of `{}`",
                self.mounted.route
            )),
        };
        note.or_exempt("if middleware reads it")
    }

    /// Another part of the request, in which the handler does have a field of this argument's name.
    fn other_place(&self, member: &Member<'_>) -> Option<Place> {
        let name = member.schema.wire_name(&member.path);
        let is_movable = member.is_top_level && member.place != Place::Path;
        let extractors = self
            .parameters
            .iter()
            .filter_map(|&parameter| Extractor::new(parameter, self.mounted));
        let mut others = extractors
            .filter(|other| is_movable && ![member.place, Place::Path].contains(&other.place));
        others
            .find(|other| other.describe().schema.properties.contains_key(name))
            .map(|other| other.place)
    }

    /// An extractor that has no type, or that the check does not know, may be the one that reads it.
    fn maybe_read_elsewhere(&self, member: &Member<'_>) -> Option<Note> {
        let (path, place) = (member.path.as_str(), member.place);
        let reader = self
            .parameters
            .iter()
            .rfind(|parameter| match parameter.reads {
                _ if !member.is_top_level => false,
                Reads::Headers => place == Place::Header,
                Reads::RawBody => place == Place::Body,
                Reads::Unknown { may_read_body } => may_read_body || place != Place::Body,
                Reads::Nothing | Reads::Typed(_) | Reads::Input(..) => false,
            })?;
        let name = reader.short_name();
        let note = Note::unchecked(
            path,
            format!("only `{name}` could read `{path}`, and the check cannot see inside it"),
        );
        let crate_name = (reader.type_name)().split("::").next().unwrap_or_default();
        Some(match reader.reads {
            _ if crate_name == "axum_extra" && !cfg!(feature = "axum-extra") => {
                note.help("turn on toolroute's feature `axum-extra`")
            }
            Reads::Unknown { .. } if !["axum", "axum_extra", "http"].contains(&crate_name) => {
                let (generics, base) = match name.split_once('<') {
                    Some((base, _)) => ("<T>", format!("{base}<T>")),
                    None => ("", name),
                };
                let like = match place {
                    _ if generics.is_empty() => "()",
                    Place::Path => "Path<T>",
                    Place::Query => "Query<T>",
                    _ => "Json<T>",
                };
                let line = format!(
                    "impl{generics} toolroute::handlers::ReadsLike for {base} {{ type Extractor = {like}; }}"
                );
                note.paste(
                    "name the extractor that it reads like, or `()` if it reads no argument",
                    &line,
                )
            }
            _ => note.or_exempt("to accept this"),
        })
    }
}

/// The fields of the struct that holds the spot `at`. Empty where serde does not reveal them.
fn fields_beside(tree: &Node, at: &[Step]) -> &'static [&'static str] {
    match at
        .split_last()
        .and_then(|(_, parent)| tree.get(parent))
        .map(Node::asked)
    {
        Some(Asked::Struct(fields)) => fields,
        _ => &[],
    }
}

/// Those of `fields` that the catalog declares nothing for, beside `member`.
fn unsent_fields(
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
    note: Note,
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
    let only = unsent.first().filter(|_| unsent.len() == 1);
    let Some(&field) = words::closest(&name, &unsent).or(only) else {
        return match unsent.is_empty() {
            true => note.help("remove it from the catalog, or add the field to the handler's type"),
            false => note.help(format!(
                "the fields that the catalog does not send are {}",
                words::list(unsent, "and")
            )),
        };
    };
    let help = format!("did you mean its field `{field}`? Then write");
    match member.path.rsplit_once('.').filter(|_| {
        !mounted
            .operation
            .0
            .definition()
            .input
            .properties
            .contains_key(&member.path)
    }) {
        _ if member.place == Place::Path && mounted.has_router => {
            note.help(format!("did you mean its field `{field}`?"))
        }
        Some((parent, _)) => paste_entry(note, &help, &format!("{parent}.{field}"), member.schema),
        None => {
            let place = member
                .schema
                .place
                .or((member.place == Place::Path).then_some(Place::Path));
            let schema = Schema {
                place,
                wire: Some(field.to_owned()),
                ..member.schema.clone()
            };
            paste_entry(note, &help, &member.path, &schema)
        }
    }
}

fn move_to(note: Note, member: &Member<'_>, place: Place) -> Note {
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
        &yaml::entry(
            name,
            &Schema {
                fixed,
                ..schema.clone()
            },
        ),
    )
}
