//! Finds the arguments that a handler never sees.

use toolroute_model::definition::OPERATION_KEY;
use toolroute_model::json::Json;
use toolroute_model::schema::Place;
use toolroute_model::words;

use super::advice::{move_to, suggest_field, unsent_fields};
use super::extractor::Extractor;
use super::lost::dropped;
use super::report::Note;
use crate::handlers::decode::{Node, Reading, Step};
use crate::handlers::members::{Member, OTHER_MEMBER};
use crate::handlers::record::parameter::{Parameter, Reads};
use crate::handlers::request::Mounted;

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
    Reported(Box<Note>),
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
            Some((reading @ (Reading::DroppedType | Reading::DroppedValue), extractor, _)) => {
                match dropped(member, reading, false) {
                    Some(note) => note.about(extractor.parameter),
                    None => return Fate::Read,
                }
            }
            Some((Reading::Ignored, extractor, tree)) => self.ignored(member, extractor, tree, at),
            None => self
                .maybe_read_elsewhere(member)
                .unwrap_or_else(|| self.unreadable(member)),
        };
        Fate::Reported(Box::new(note))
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
                Reads::RawBody | Reads::Multipart(_) => place == Place::Body,
                Reads::Unknown { may_read_body } => may_read_body || place != Place::Body,
                Reads::Nothing | Reads::Header(_) | Reads::Typed(_) | Reads::Input(..) => false,
            })?;
        let name = reader.type_name.short();
        let note = Note::unchecked(
            path,
            format!("only `{name}` could read `{path}`, and the check cannot see inside it"),
        );
        let crate_name = reader
            .type_name
            .full()
            .split("::")
            .next()
            .unwrap_or_default();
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
    let parent = at.split_last().and_then(|(_, parent)| tree.get(parent));
    parent.map_or(&[], |parent| parent.asked().fields())
}
