//! A request body as arguments: one for each property, or one for the whole.

use toolroute_codegen::__private::yaml::Node;
use toolroute_model::definition::Encoding;
use toolroute_model::json::{Json, Literal};
use toolroute_model::json_schema::{Converter, Lookup, is_file, remark};
use toolroute_model::schema::{Kind, Place, Schema};
use toolroute_model::words;

use super::endpoints::Endpoint;
use super::keywords::{Object, note_unknown};
use super::media::{self, encoding_of};
use super::parameters::{Value, make_present, may_be, set_style};

/// How a body is sent, and where its values came from.
#[derive(Default)]
pub struct Body {
    /// Every media type that the operation takes.
    pub media_types: Vec<String>,
    pub is_required: bool,
    pub encoding: Option<Encoding>,
    pub content_type: Option<String>,
    /// The named type whose properties are exactly the values.
    pub type_name: Option<String>,
    /// The schema whose properties became the values, if they did.
    pub source: Option<Schema>,
    /// The fields of a form that are objects, and are sent as JSON text.
    pub as_json: Vec<String>,
}

/// Reads an endpoint's body as values. If it takes the media type `wanted`, that one is read.
pub fn read<'d>(
    converter: &mut Converter<'_, 'd>,
    endpoint: &Endpoint<'d>,
    wanted: Option<&str>,
) -> Result<(Body, Vec<Value>), String> {
    let Some(written) = endpoint.operation.get("requestBody") else {
        return Ok(Default::default());
    };
    let request = converter.document.follow(written)?;
    note_unknown(Object::RequestBody, request, "", &mut converter.notes);
    let Some((media_type, media)) = media::choose(converter.document, request, wanted) else {
        if request.is("required") {
            (converter.notes).loosen(
                "",
                "a body is `required` and not described, so none is sent",
            );
        }
        return Ok(Default::default());
    };
    let media = converter.document.follow(media)?;
    note_unknown(Object::MediaType, media, "", &mut converter.notes);
    for (other, _) in request
        .map("content")
        .filter(|(other, _)| *other != media_type)
    {
        let (other, sent) = (words::clip(other), words::clip(media_type));
        (converter.notes).omit(format!(
            "the body's media type `{other}`, as a call sends `{sent}`"
        ));
    }
    if ["GET", "DELETE"].contains(&endpoint.method.as_str())
        && !request.is("required")
        && media.get("schema").is_some_and(has_no_fields)
    {
        converter
            .notes
            .omit("the optional body, which has no fields");
        return Ok(Default::default());
    }
    if endpoint.method == "GET" {
        if request.is("required") {
            return Err("it needs a body, and a GET has none".to_owned());
        }
        let omission = "the optional body, as a GET has none";
        converter.notes.omit(omission);
        return Ok(Default::default());
    }
    let (schema, encoding) = schema_and_encoding(converter, media_type, media)?;
    let usual = encoding.usual_content_type();
    let is_usual =
        media_type.contains('*') || media_type == usual || encoding == Encoding::Multipart;
    if media_type.contains("/*") && !media_type.contains('+') && !media::covers(media_type, usual) {
        let reason = format!(
            "it takes `{media_type}`, and a call sends `{usual}` until you set `content_type`"
        );
        converter.notes.loosen("", reason);
    }
    let mut body = Body {
        media_types: request
            .map("content")
            .map(|(name, _)| name.to_owned())
            .collect(),
        is_required: request.is("required"),
        encoding: (encoding != Encoding::Json).then_some(encoding),
        content_type: (!is_usual).then(|| media_type.to_owned()),
        ..Body::default()
    };
    let Some(mut fields) = fields(converter, &schema, request, media, encoding) else {
        let objects = schema.alternatives(&converter.types);
        for (name, entry) in part_encodings(media, encoding) {
            for field in objects
                .iter()
                .filter_map(|object| object.member_schema(name))
            {
                media::note_unmet_encoding(
                    entry,
                    encoding,
                    (name, field),
                    false,
                    &converter.types,
                    &mut converter.notes,
                );
            }
        }
        let mut payload = whole(schema);
        let description = request.word("description").map(str::to_owned);
        payload.schema.description = payload.schema.description.or(description);
        payload.schema.optional = !request.is("required");
        return Ok((body, vec![payload]));
    };
    for field in fields.iter_mut().filter(|_| encoding == Encoding::Form) {
        let entry = media.get("encoding").and_then(|all| all.get(&field.wire));
        let has_style = entry.is_some_and(|own| {
            ["style", "explode", "allowReserved"]
                .iter()
                .any(|key| own.has(key))
        });
        if !has_style && may_be(&field.schema, &converter.types, &[Kind::Object]) {
            field.schema = json_text(converter, &field.schema, &field.wire);
            body.as_json.push(field.wire.clone());
        }
    }
    for (name, entry) in part_encodings(media, encoding) {
        let Some(field) = fields.iter().find(|field| field.wire == name) else {
            continue;
        };
        let (field, types) = ((name, &field.schema), &converter.types);
        let part_type =
            media::part_type(entry, field, types).filter(|_| encoding == Encoding::Multipart);
        // An optional argument may be left out while its file is sent.
        let has_its_type = part_type.as_ref().is_some_and(|own| !own.may_be_absent())
            || body.as_json.iter().any(|own| own == name)
                && entry.word("contentType").map(encoding_of) == Some(Encoding::Json);
        media::note_unmet_encoding(
            entry,
            encoding,
            field,
            has_its_type,
            types,
            &mut converter.notes,
        );
        if let Some(schema) = part_type {
            let mut wire = format!("{name}_type");
            while fields.iter().any(|field| field.wire == wire) {
                wire.push('_');
            }
            fields.push(Value {
                wire,
                place: Place::Body,
                schema,
            });
        }
    }
    let properties = schema.resolve(&converter.types).properties.values();
    let is_unchanged = fields.iter().map(|field| &field.schema).eq(properties);
    body.type_name = (schema.target(&converter.types))
        .filter(|_| is_unchanged)
        .map(|_| schema.kind.as_str().to_owned());
    body.source = Some(schema);
    // With no argument in the body, `encoding` says that there is one. A DELETE needs a value for that.
    if fields.is_empty() && endpoint.method == "DELETE" {
        let fixed = Literal::new(Json::EMPTY_OBJECT).ok();
        fields.push(whole(Schema {
            fixed,
            ..Schema::of(Kind::Object)
        }));
    } else if fields.is_empty() {
        body.encoding = Some(encoding);
    }
    Ok((body, fields))
}

/// Whether a schema is an object with an empty `properties` and nothing else.
/// Generators give such a body to a GET or a DELETE that takes none.
fn has_no_fields(schema: &Node) -> bool {
    schema.has("properties")
        && schema.entries().all(|(key, value)| match key {
            "properties" => value.entries().next().is_none(),
            "additionalProperties" => value.flag() == Some(false),
            _ => ["type", "title", "description"].contains(&key),
        })
}

/// The entries of `encoding`, which OpenAPI ignores outside a form or a multipart body.
fn part_encodings(media: &Node, encoding: Encoding) -> impl Iterator<Item = (&str, &Node)> {
    let applies = matches!(encoding, Encoding::Form | Encoding::Multipart);
    media.map("encoding").filter(move |_| applies)
}

/// A list of JSON Patch's operations, for a specification that describes something else.
fn json_patch(converter: &mut Converter<'_, '_>) -> Schema {
    let reason = "JSON Patch is an array and its schema is not, so any list of objects is sent";
    converter.notes.loosen("", reason);
    Schema {
        description: Some("JSON Patch operations, each with `op` and `path`.".to_owned()),
        items: Some(Box::new(free_object())),
        ..Schema::of(Kind::Array)
    }
}

fn free_object() -> Schema {
    Schema {
        additional_properties: Some(Box::default()),
        ..Schema::of(Kind::Object)
    }
}

fn schema_and_encoding<'d>(
    converter: &mut Converter<'_, 'd>,
    media_type: &str,
    media: &'d Node,
) -> Result<(Schema, Encoding), String> {
    let mut encoding = match is_file(converter.document, media.get("schema")) {
        true if encoding_of(media_type) == Encoding::Json => Encoding::Raw,
        _ => encoding_of(media_type),
    };
    converter.carries_bytes = matches!(encoding, Encoding::Multipart | Encoding::Raw);
    let mut schema = match encoding {
        _ if media::is_misdescribed_patch(converter.document, media_type, media) => {
            json_patch(converter)
        }
        Encoding::Multipart => converter.written_out(media.get("schema")),
        _ => converter.schema(media.get("schema"), ""),
    };
    converter.carries_bytes = false;
    if encoding == Encoding::Multipart {
        mark_files(&mut schema, media);
    }
    let is_structured = may_be(&schema, &converter.types, &[Kind::Object, Kind::Array]);
    if media_type.contains('*') && is_structured {
        encoding = Encoding::Json;
    }
    if encoding != Encoding::Json {
        schema.nullable = false;
    }
    if encoding == Encoding::Form && *schema.resolve(&converter.types) == Schema::default() {
        schema = free_object();
    }
    let only = |kinds: &[Kind]| {
        (schema.alternatives(&converter.types).iter()).all(|own| kinds.contains(&own.kind))
    };
    // A part of any name can be text, but no file.
    let names_a_part = |object: &&Schema| {
        let others = object.additional_properties.as_deref();
        !object.properties.is_empty() || others.is_some_and(|own| !own.says_nothing())
    };
    if encoding == Encoding::Multipart
        && !(only(&[Kind::Object])
            && schema
                .alternatives(&converter.types)
                .iter()
                .any(names_a_part))
    {
        let advice =
            "list them under `properties` in the specification, or write this entry by hand";
        return Err(format!("its multipart body names no fields; {advice}"));
    }
    if encoding == Encoding::Raw && !only(&[Kind::String, Kind::Bytes])
        || encoding == Encoding::Form && !only(&[Kind::Object])
    {
        encoding = Encoding::Raw;
        schema = raw(converter, &schema, media_type);
    }
    Ok((schema, encoding))
}

/// Marks the files among the parts of a multipart body, and among those of each of its branches.
fn mark_files(body: &mut Schema, media: &Node) {
    for (name, field) in &mut body.properties {
        media::mark_file(media.get("encoding").and_then(|all| all.get(name)), field);
    }
    (body.one_of.iter_mut().chain(&mut body.any_of)).for_each(|branch| mark_files(branch, media));
}

/// An object in a form is JSON text unless its `encoding` gives a style. A catalog sends only `any` in that way.
fn json_text(converter: &mut Converter<'_, '_>, field: &Schema, name: &str) -> Schema {
    let object = field.resolve(&converter.types);
    let mut text = Schema {
        description: field.description.clone().or(object.description.clone()),
        optional: field.optional,
        private: field.is_private(&converter.types),
        ..Schema::default()
    };
    let members = match words::list(object.properties.keys(), "and") {
        names if names.is_empty() => names,
        names => format!(" with {names}"),
    };
    remark(&mut text, &format!("An object{members}."));
    (converter.notes).loosen(name, "an object in a form is sent as JSON text, unchecked");
    text
}

fn whole(schema: Schema) -> Value {
    Value {
        wire: "body".to_owned(),
        place: Place::Payload,
        schema,
    }
}

/// The body's properties, if they can stand as arguments with nothing lost.
fn fields(
    converter: &mut Converter<'_, '_>,
    schema: &Schema,
    request: &Node,
    media: &Node,
    encoding: Encoding,
) -> Option<Vec<Value>> {
    let types = &converter.types;
    let object = schema.resolve(types);
    // Most authors who leave `required` out mean a body with required properties to be sent.
    let may_be_absent = request.get("required").and_then(Node::flag) == Some(false)
        && object.properties.values().any(Schema::is_required);
    if !object.describes_members()
        || object.additional_properties.is_some()
        || object.min_properties.or(object.max_properties).is_some()
        || schema.is_nullable(types)
        || may_be_absent
    {
        return None;
    }
    let properties = object.properties.clone();
    let fields = properties.into_iter().map(|(wire, mut schema)| {
        let style = media.get("encoding").and_then(|all| all.get(&wire));
        if let Some(style) = style.filter(|_| encoding == Encoding::Form) {
            set_style(&mut schema, style, &converter.types);
        }
        if encoding != Encoding::Json && schema.is_required() {
            make_present(converter, &mut schema, &wire);
        }
        Value {
            wire,
            place: Place::Body,
            schema,
        }
    });
    Some(fields.collect())
}

/// A body that only its caller can write, such as XML.
fn raw(converter: &mut Converter<'_, '_>, schema: &Schema, media_type: &str) -> Schema {
    let described = schema.resolve(&converter.types);
    let is_text = media_type.starts_with("text/")
        || ["xml", "json", "yaml", "urlencoded", "graphql"]
            .iter()
            .any(|word| media_type.contains(word));
    let mut raw = Schema::of(if is_text { Kind::String } else { Kind::Bytes });
    raw.description = schema.description.clone().or(described.description.clone());
    if described.kind != Kind::Any || !described.branches().is_empty() {
        let mut sentence = format!("The whole body, as {media_type}.");
        if !described.properties.is_empty() {
            sentence += &format!(
                " It has {}.",
                words::list(described.properties.keys(), "and")
            );
        }
        remark(&mut raw, &sentence);
        converter.notes.loosen(
            "",
            format!("a body of `{media_type}` is sent as given, unchecked"),
        );
    }
    raw
}
