//! Mismatches that no value is needed to see: the kind of body, and the path's parameters.

use toolroute_model::definition::Encoding;
use toolroute_model::schema::Place;
use toolroute_model::words;

use super::arguments::Arguments;
use super::extractor::Extractor;
use super::report::Note;
use crate::handlers::decode::Node;
use crate::handlers::record::parameter::{IfAbsent, Parameter, Reads, Source};
use crate::handlers::record::signature::Handler;
use crate::handlers::request::{Mounted, SAMPLE_ID, catalog_parameters};
use crate::wire::body::is_json;

/// Why `extractor` can read no call of this route at all, if that is so.
pub(super) fn obstacle(mounted: &Mounted, extractor: &Extractor) -> Option<Note> {
    let note = match extractor.place {
        Place::Path => wrong_arity(mounted, extractor),
        Place::Body if mounted.route.0.plan.has_body => wrong_encoding(mounted, extractor),
        Place::Body => no_body(mounted, extractor),
        _ => None,
    };
    note.map(|note| note.about(extractor.parameter))
}

fn wrong_arity(mounted: &Mounted, extractor: &Extractor) -> Option<Note> {
    let names = &mounted.parameters;
    let tree = Node::from_path(
        names
            .iter()
            .map(|name| (name.clone(), SAMPLE_ID.to_owned())),
    );
    extractor.typed.decoder.trace(&tree);
    let wanted = tree
        .asked()
        .arity()
        .filter(|&wanted| wanted != names.len())?;
    if names.is_empty() && extractor.typed.if_absent != IfAbsent::Refused {
        return None;
    }
    let problem = format!(
        "the handler takes {}, and `{}` has {}, so every call would be refused",
        words::count(wanted, "path parameter", "path parameters"),
        mounted.route,
        match names.len() {
            0 => "none".to_owned(),
            count => format!("{count}: {}", words::list(names, "and")),
        }
    );
    let help = "check that `rest` is this handler's whole route, with the parameters of any `nest`";
    Some(Note::mismatch("", problem).help(help))
}

fn wrong_encoding(mounted: &Mounted, extractor: &Extractor) -> Option<Note> {
    let definition = mounted.operation.0.definition();
    let sent = definition.body_content_type();
    let media_type = sent.split(';').next().unwrap_or_default().trim();
    let (wanted, has_media_type) = match extractor.typed.source {
        Source::Form => (
            Encoding::Form,
            media_type == Encoding::Form.usual_content_type(),
        ),
        _ => (
            Encoding::Json,
            is_json(media_type) && media_type.starts_with("application/"),
        ),
    };
    if !has_media_type {
        let problem = format!(
            "the catalog sends the body as `{sent}`, and the handler reads `{}`, so every call would be refused",
            wanted.usual_content_type()
        );
        let help = match definition.content_type {
            Some(_) => "remove `content_type`, and write in the operation",
            None => "write in the operation",
        };
        return Some(Note::mismatch("", problem).paste(help, &format!("encoding: {wanted}")));
    }
    (definition.body_encoding() != wanted).then(|| {
        let problem =
            "the catalog does not describe what is inside the body that the handler decodes";
        Note::unchecked("", problem).help(format!(
            "declare its fields under `input`, with `encoding: {wanted}`"
        ))
    })
}

const GETS_AN_ERROR: &str =
    "a call without a body gives the handler an `Err`, and the check cannot see what it does then";

/// What it means for `extractor` that a call leaves out an optional `payload`.
pub(super) fn body_left_out(extractor: &Extractor) -> Option<Note> {
    let note = match extractor.typed.if_absent {
        IfAbsent::Refused => Note::mismatch(
            "",
            "the handler requires a body, and the catalog lets its `payload` argument be left out",
        ),
        IfAbsent::Error => Note::unchecked("", GETS_AN_ERROR),
        IfAbsent::Accepted => return None,
    };
    let help = "remove that argument's `optional`, or take the extractor inside an `Option`";
    Some(note.about(extractor.parameter).help(help))
}

fn no_body(mounted: &Mounted, extractor: &Extractor) -> Option<Note> {
    let problem =
        "the handler requires a body, and the catalog sends none, so every call would be refused";
    if extractor.typed.if_absent == IfAbsent::Accepted {
        return None;
    }
    let arguments = Arguments::of(mounted, extractor);
    let mut note = match extractor.typed.if_absent {
        IfAbsent::Error if !arguments.has_required() => Note::unchecked("", GETS_AN_ERROR),
        _ => Note::mismatch("", problem),
    };
    if let Some(encoding) = arguments.encoding {
        note = note.paste("write in the operation", &format!("encoding: {encoding}"));
    }
    Some(match arguments.entries.is_empty() {
        true => note,
        false => note.paste("write under `input`", &arguments.lines()),
    })
}

/// Why `parameter` can read no call of this route, if it takes a multipart body and none is sent.
pub(super) fn no_multipart_body(mounted: &Mounted, parameter: Parameter) -> Option<Note> {
    let Reads::Multipart(if_absent) = parameter.reads else {
        return None;
    };
    let definition = mounted.operation.0.definition();
    let sent = match (mounted.route.0.plan.has_body, if_absent) {
        (true, _) if definition.body_content_type().starts_with("multipart/") => return None,
        (true, _) => format!("`{}`", definition.body_content_type()),
        (false, IfAbsent::Accepted) => return None,
        (false, IfAbsent::Refused | IfAbsent::Error) => "none".to_owned(),
    };
    let problem = format!(
        "the handler reads a multipart body, and the catalog sends {sent}, so every call would be refused"
    );
    let help = "declare each part under `input`, a file as `bytes`, and write in the operation";
    Some(
        Note::mismatch("", problem)
            .about(parameter)
            .paste(help, "encoding: multipart"),
    )
}

/// The finding for the `Input` of an operation of this catalog that is on another route.
/// For a marked function, rustc has already said so.
pub(super) fn misplaced_input(
    mounted: &Mounted,
    handler: &Handler,
    parameter: Parameter,
) -> Option<Note> {
    let Reads::Input(input) = parameter.reads else {
        return None;
    };
    let (other, own) = (input.operation, Handler::key(mounted.route));
    let is_misplaced = std::ptr::eq(other.0.types(), mounted.operation.0.types())
        && other.routes().all(|route| Handler::key(route) != own);
    let problem = format!(
        "the handler takes the `Input` of `{}`, which is on another route",
        other.name()
    );
    is_misplaced.then(|| take_input(Note::mismatch("", problem).about(parameter), handler))
}

/// Adds the advice to read the request with the route's own `Input`.
pub(super) fn take_input(note: Note, handler: &Handler) -> Note {
    match handler.input {
        (_, "") => note,
        (_, request) => note.help(format!("take `Input<{request}>`")),
    }
}

/// The router has the catalog's names in another order, so each value would arrive under another's name.
pub(super) fn swapped_parameters(mounted: &Mounted) -> Option<Note> {
    let stated = catalog_parameters(mounted.route);
    let mut pairs = stated.iter().zip(&mounted.parameters);
    let (name, real) = pairs.find(|(name, real)| {
        name != real && stated.contains(real) && mounted.parameters.contains(name)
    })?;
    let problem = format!(
        "`{}` has `{{{name}}}` where the router has `{{{real}}}`",
        mounted.route
    );
    let mut names = mounted.parameters.iter().cloned();
    let route = &mounted.route.0.route;
    let path = route.mounted_path(|_| names.next().unwrap_or_default());
    let line = format!("rest: {} {path}", route.method);
    Some(Note::mismatch(name, problem).paste("write in the operation", &line))
}
