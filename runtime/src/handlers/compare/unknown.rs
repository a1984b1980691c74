//! Words the finding for an argument that only an extractor without a known type could read.

use toolroute_model::definition::Encoding;
use toolroute_model::schema::Place;
use toolroute_model::words;

use super::report::Note;
use crate::handlers::members::Member;
use crate::handlers::record::parameter::{Parameter, Reads};
use crate::handlers::record::signature::Handler;
use crate::handlers::record::type_name::{crate_of, first_argument, short, unwrapped};
use crate::handlers::request::Mounted;

/// The crates whose other extractors hand over a part of the request as it is.
const LIBRARIES: [&str; 4] = ["axum", "axum_core", "axum_extra", "http"];

pub(super) fn maybe_read_elsewhere(
    mounted: &Mounted,
    handler: &Handler,
    member: &Member<'_>,
) -> Option<Note> {
    let (path, place) = (member.path.as_str(), member.place);
    let may_read = |parameter: &&Parameter| match parameter.reads {
        _ if !member.is_top_level => false,
        Reads::Headers => place == Place::Header,
        Reads::RawBody | Reads::Multipart(_) => place == Place::Body,
        Reads::Unknown { may_read_body } => may_read_body || place != Place::Body,
        Reads::Nothing | Reads::Header(_) | Reads::Typed(_) | Reads::Input(..) => false,
    };
    let readers: Vec<_> = handler
        .parameters
        .iter()
        .flatten()
        .filter(may_read)
        .collect();
    let names = words::list(readers.iter().map(|reader| reader.type_name.short()), "or");
    let problem = format!("only {names} could read `{path}`, and the check cannot see inside it");
    let advise = |note, reader: &&Parameter| match reader.reads {
        Reads::Unknown { .. } => describe(note, mounted, handler, reader, member),
        _ => note,
    };
    let note = readers.iter().fold(Note::unchecked(path, problem), advise);
    (!readers.is_empty()).then(|| note.or_exempt("to accept this"))
}

/// Adds how to tell the check what `reader` reads.
fn describe(
    note: Note,
    mounted: &Mounted,
    handler: &Handler,
    reader: &Parameter,
    member: &Member<'_>,
) -> Note {
    let full = unwrapped(reader.type_name.full());
    let name = short(full);
    let argument = first_argument(full).filter(|own| !own.starts_with('\''));
    let like = match member.place {
        Place::Header => None,
        Place::Path => Some("Path"),
        Place::Query => Some("Query"),
        _ => match mounted.operation.0.definition().body_encoding() {
            Encoding::Json => Some("Json"),
            Encoding::Form => Some("Form"),
            Encoding::Multipart | Encoding::Raw => None,
        },
    };
    let like = like.map(|like| format!("{like}<{}>", argument.map_or("TYPE".to_owned(), short)));
    match crate_of(full) {
        "axum_extra" if !cfg!(feature = "axum-extra") && argument.is_some() => {
            note.help("turn on toolroute's feature `axum-extra`")
        }
        library if LIBRARIES.contains(&library) => note,
        own if own == handler.crate_name() => {
            let line = |items: &str| {
                format!("impl toolroute::handlers::ReadsLike for {name} {{ {items} }}")
            };
            let note = match like {
                Some(like) => note.paste(
                    format!("if `{name}` reads it as a `{like}` would, write"),
                    &line(&format!("type Extractor = {like};")),
                ),
                None if member.place == Place::Header => {
                    let header = member.schema.wire_name(&member.path);
                    note.paste(
                        format!("if `{name}` reads that header, write"),
                        &line(&format!(
                            "type Extractor = (); const HEADERS: &[&str] = &[{header:?}];"
                        )),
                    )
                }
                None => note,
            };
            note.paste(
                format!("if `{name}` reads no argument, write"),
                &line("type Extractor = ();"),
            )
        }
        // Only its own crate could implement the trait for it.
        _ => {
            let claim = |instead: Option<&String>| {
                let others =
                    handler
                        .parameters
                        .iter()
                        .flatten()
                        .filter_map(|own| match own.reads {
                            _ if own.type_name.full() == reader.type_name.full() => {
                                instead.cloned()
                            }
                            Reads::Nothing => None,
                            _ => Some(own.type_name.short()),
                        });
                format!(
                    "{}({})",
                    handler.signature.route_name,
                    Vec::from_iter(others).join(", ")
                )
            };
            let verb = "list the extractors in the macro that names the route";
            let note = match &like {
                Some(like) => note.paste(
                    format!("if `{name}` reads it as a `{like}` would, {verb}"),
                    &claim(Some(like)),
                ),
                None => note,
            };
            note.paste(
                format!("if `{name}` reads no argument, {verb}"),
                &claim(None),
            )
        }
    }
}
