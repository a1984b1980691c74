//! An operation's successful responses, and the `output` that covers them all.

use toolroute_codegen::__private::yaml::Node;
use toolroute_model::definition::Encoding;
use toolroute_model::json_schema::{Converter, Document, Lookup, is_file, stated_or_implied_types};
use toolroute_model::output::{NOTE, is_wrapped};
use toolroute_model::schema::Schema;
use toolroute_model::words;

use super::endpoints::Endpoint;
use super::media::encoding_of;

/// One 2xx response.
pub struct Success<'d> {
    pub status: &'d str,
    pub content: Content<'d>,
    /// The media types that it has besides.
    others: Vec<&'d str>,
}

pub enum Content<'d> {
    /// JSON with this schema.
    Json(&'d Node),
    /// JSON of which nothing is said.
    AnyJson,
    /// A file, or text, of this media type.
    Other(&'d str),
    /// The status is one that has no body.
    Empty,
    Undescribed,
}

pub fn successes<'d>(
    document: &Document<'d>,
    endpoint: &Endpoint<'d>,
) -> Result<Vec<Success<'d>>, String> {
    let responses = endpoint.operation.map("responses");
    let success = |(status, response): (&'d str, &'d Node)| {
        let mut offered = Vec::new();
        for (media_type, media) in document.follow(response)?.map("content") {
            offered.push((
                media_type,
                content(document, media_type, document.follow(media)?),
            ));
        }
        offered.sort_by_key(|(media_type, content)| match content {
            Content::Json(_) => (0, *media_type != "application/json"),
            Content::AnyJson => (1, false),
            _ => (2, false),
        });
        let mut offered = offered.into_iter();
        let absent = if status == "204" {
            Content::Empty
        } else {
            Content::Undescribed
        };
        Ok(Success {
            status,
            content: offered.next().map_or(absent, |(_, content)| content),
            others: offered.map(|(media_type, _)| media_type).collect(),
        })
    };
    (responses
        .filter(|(status, _)| status.starts_with('2'))
        .map(success))
    .collect()
}

fn content<'d>(document: &Document<'d>, media_type: &'d str, media: &'d Node) -> Content<'d> {
    let schema = media.get("schema");
    // Spring lists its JSON under `*/*`.
    let is_json = encoding_of(media_type) == Encoding::Json
        || media_type.contains('*')
            && (stated_or_implied_types(document, schema).iter())
                .any(|own| ["object", "array"].contains(own));
    match schema {
        _ if !is_json || is_file(document, schema) => Content::Other(media_type),
        Some(schema) => Content::Json(schema),
        None => Content::AnyJson,
    }
}

/// The schema of an answer, with its named types in the converter's.
pub fn answer_schema<'d>(converter: &mut Converter<'_, 'd>, node: &'d Node) -> Schema {
    converter.is_response = true;
    let schema = converter.schema(Some(node), "output");
    converter.is_response = false;
    schema
}

/// The `output`, unless an answer has no body or is one that it would withhold. Each response is used, or gets a note.
pub fn output<'d>(
    converter: &mut Converter<'_, 'd>,
    endpoint: &Endpoint<'d>,
) -> Result<Option<Schema>, String> {
    let successes = successes(converter.document, endpoint)?;
    let mut omissions = Vec::new();
    let (mut branches, mut covers_all) = (Vec::new(), true);
    for Success {
        status,
        content,
        others,
    } in &successes
    {
        let status = words::clip(status);
        let uncovered = match content {
            Content::Json(node) => {
                let schema = answer_schema(converter, node);
                let is_any = schema.resolve(&converter.types).says_nothing();
                branches.extend((!branches.contains(&schema)).then_some(schema));
                is_any.then(|| "any JSON".to_owned())
            }
            Content::AnyJson => Some("any JSON".to_owned()),
            Content::Other(media_type) if encoding_of(media_type) == Encoding::Json => {
                Some("a file".to_owned())
            }
            Content::Other(media_type) => Some(format!("`{}`", words::clip(media_type))),
            Content::Empty => None,
            Content::Undescribed => {
                omissions.push(format!("the {status} answer, whose body is not described"));
                None
            }
        };
        covers_all &= uncovered.is_none();
        omissions
            .extend(uncovered.map(|what| format!("an `output`, as the {status} answer is {what}")));
        let unused =
            |other: &&str| format!("the {status} answer's media type `{}`", words::clip(other));
        omissions.extend(others.iter().map(unused));
    }
    let statuses: Vec<_> = successes
        .iter()
        .map(|own| words::clip(own.status))
        .collect();
    match &statuses[..] {
        [] => omissions.push("an `output`, as no 2xx answer is described".to_owned()),
        [only] if only == "200" => {}
        _ => (converter.notes.advice).push(format!("It answers {}.", words::join(statuses, "or"))),
    }
    converter.notes.omissions.extend(omissions);
    Ok(match branches.len() {
        _ if !covers_all => None,
        0 | 1 => branches.pop().map(|only| without_note(converter, only)),
        _ => Some(Schema {
            any_of: branches,
            ..Schema::default()
        }),
    })
}

fn without_note(converter: &mut Converter<'_, '_>, output: Schema) -> Schema {
    let object = output.resolve(&converter.types);
    if is_wrapped(&converter.types, &output) || !object.properties.contains_key(NOTE) {
        return output;
    }
    // The named type keeps the member, since it may also stand deeper in an answer.
    let mut object = object.clone();
    object.properties.shift_remove(NOTE);
    converter.inherit_notes(&output, "output");
    let omission = format!("the answer's member `{NOTE}`, whose name toolroute uses");
    converter.notes.omit(omission);
    object
}
