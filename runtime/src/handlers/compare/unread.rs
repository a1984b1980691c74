//! Finds the arguments that a handler never sees.

use toolroute_model::definition::OPERATION_KEY;
use toolroute_model::json::Json;
use toolroute_model::schema::Place;
use toolroute_model::words;

use super::advice::{move_to, suggest_field, unsent_fields};
use super::extractor::Extractor;
use super::lost::dropped;
use super::report::Note;
use super::unknown::maybe_read_elsewhere;
use crate::handlers::decode::{Node, Reading, Step};
use crate::handlers::members::{Member, OTHER_MEMBER};
use crate::handlers::record::signature::Handler;
use crate::handlers::request::Mounted;

/// One call, as each typed extractor decoded it.
pub(super) struct Decoded<'a> {
    pub mounted: &'a Mounted,
    pub handler: &'a Handler,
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
        let is_known_header = member.place == Place::Header
            && (self.handler.parameters.iter().flatten())
                .any(|parameter| parameter.reads_header(member.schema.wire_name(&member.path)));
        if is_for_middleware || is_known_header || member.is_item() {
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
            Some((Reading::Needs(field), extractor, _)) => {
                only_together(member, field).about(extractor.parameter)
            }
            Some((Reading::Ignored, extractor, tree)) => self.ignored(member, extractor, tree, at),
            None => maybe_read_elsewhere(self.mounted, self.handler, member)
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
        if let Some(note) =
            maybe_read_elsewhere(self.mounted, self.handler, member).filter(|_| !is_misspelt)
        {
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
        let extractors = (self.handler.parameters.iter().flatten())
            .filter_map(|&parameter| Extractor::new(parameter, self.mounted));
        let mut others = extractors
            .filter(|other| is_movable && ![member.place, Place::Path].contains(&other.place));
        others
            .find(|other| other.describe().schema.properties.contains_key(name))
            .map(|other| other.place)
    }
}

/// The handler reads `member` into a struct that is an `Option` under `flatten`, or a variant of an untagged enum.
fn only_together(member: &Member<'_>, field: &str) -> Note {
    let path = &member.path;
    let problem = format!(
        "`{path}` is read only together with `{field}`, so a call that sends it alone would complete without it"
    );
    Note::mismatch(path, problem)
        .help(format!("declare both, and make them required; or make `{field}` an `Option` in the handler's type"))
        .or_exempt("if a call never sends one alone")
}

/// The fields of the struct that holds the spot `at`. Empty where serde does not reveal them.
fn fields_beside(tree: &Node, at: &[Step]) -> &'static [&'static str] {
    let parent = at.split_last().and_then(|(_, parent)| tree.get(parent));
    parent.map_or(&[], |parent| parent.asked().fields())
}
