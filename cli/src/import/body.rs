//! A request body as arguments: one for each property, or one for the whole.

use toolroute_codegen::__private::yaml::Node;
use toolroute_model::definition::Encoding;
use toolroute_model::json::{Json, Literal};
use toolroute_model::schema::{Kind, Place, Schema};

use super::endpoints::Endpoint;
use super::node::Lookup;
use super::parameters::{Value, make_present, may_be, set_style};
use super::schema::Converter;

#[derive(Default)]
pub struct Body {
    pub values: Vec<Value>,
    pub encoding: Option<Encoding>,
    pub content_type: Option<String>,
    /// The named type whose properties are exactly `values`.
    pub type_name: Option<String>,
    /// The schema whose properties became `values`, if they did.
    pub source: Option<Schema>,
}

/// The encoding of a media type, after its rank: the lowest is preferred.
fn encoding_of(media_type: &str) -> (u8, Encoding) {
    let essence = media_type
        .split(';')
        .next()
        .unwrap_or_default()
        .trim()
        .to_ascii_lowercase();
    match essence.as_str() {
        "application/json" => (0, Encoding::Json),
        json if json.ends_with("+json") || json.ends_with("/json") => (1, Encoding::Json),
        "application/x-www-form-urlencoded" => (2, Encoding::Form),
        "multipart/form-data" => (3, Encoding::Multipart),
        _ => (4, Encoding::Raw),
    }
}

pub fn body<'d>(
    converter: &mut Converter<'_, 'd>,
    endpoint: &Endpoint<'d>,
) -> Result<Body, String> {
    let Some(written) = endpoint.operation.get("requestBody") else {
        return Ok(Body::default());
    };
    let request = converter.document.follow(written)?;
    let Some((media_type, media)) = request
        .map("content")
        .min_by_key(|(name, _)| encoding_of(name).0)
    else {
        return Ok(Body::default());
    };
    // Elsewhere `properties: {}` is how generators write a map. Here it means no fields.
    let is_empty = media.get("schema").is_some_and(|node| {
        let is_plain = |(key, value): (&str, &Node)| match key {
            "properties" => value.entries().next().is_none(),
            "additionalProperties" => value.flag() == Some(false),
            _ => ["type", "title", "description"].contains(&key),
        };
        node.has("properties") && node.entries().all(is_plain)
    });
    if is_empty && ["GET", "DELETE"].contains(&endpoint.method.as_str()) && !request.is("required")
    {
        return Ok(Body::default());
    }
    if endpoint.method == "GET" {
        if request.is("required") {
            return Err("it needs a body, and a GET has none".to_owned());
        }
        converter
            .notes
            .omissions
            .push("the optional body, as a GET has none".to_owned());
        return Ok(Body::default());
    }
    let mut encoding = encoding_of(media_type).1;
    converter.carries_bytes = matches!(encoding, Encoding::Multipart | Encoding::Raw);
    let mut schema = match encoding {
        _ if is_empty => Schema::of(Kind::Object),
        Encoding::Multipart => converter.written_out(media.get("schema")),
        _ => converter.schema(media.get("schema"), ""),
    };
    converter.carries_bytes = false;
    let is_structured = may_be(&schema, &converter.types, &[Kind::Object, Kind::Array]);
    if media_type.contains('*') && is_structured {
        encoding = Encoding::Json;
    }
    if encoding != Encoding::Json {
        schema.nullable = false;
    }
    if matches!(encoding, Encoding::Form | Encoding::Multipart)
        && *schema.resolve(&converter.types) == Schema::default()
    {
        schema = Schema {
            additional_properties: Some(Box::default()),
            ..Schema::of(Kind::Object)
        };
    }
    let only = |kinds: &[Kind]| {
        (schema.alternatives(&converter.types).iter()).all(|own| kinds.contains(&own.kind))
    };
    if encoding == Encoding::Multipart && !only(&[Kind::Object]) {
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
    let is_usual = media_type.contains('*')
        || media_type == encoding.usual_content_type()
        || encoding == Encoding::Multipart;
    let mut body = Body {
        encoding: (encoding != Encoding::Json).then_some(encoding),
        content_type: (!is_usual).then(|| media_type.to_owned()),
        ..Body::default()
    };
    if let Some(fields) = fields(converter, &schema, request, media, encoding) {
        let object = schema.resolve(&converter.types);
        let is_unchanged = fields
            .iter()
            .map(|field| &field.schema)
            .eq(object.properties.values());
        body.type_name = (schema.target(&converter.types))
            .filter(|_| is_unchanged)
            .map(|_| schema.kind.as_str().to_owned());
        body.values = fields;
        body.source = Some(schema);
        // No argument says that there is a body, so `encoding` does; a DELETE needs a value.
        if body.values.is_empty() && endpoint.method == "DELETE" {
            let fixed = Literal::new(Json::EMPTY_OBJECT).ok();
            body.values.push(whole(Schema {
                fixed,
                ..Schema::of(Kind::Object)
            }));
        } else if body.values.is_empty() {
            body.encoding = Some(encoding);
        }
        return Ok(body);
    }
    if let Some(description) = request
        .word("description")
        .filter(|_| schema.description.is_none())
    {
        schema.description = Some(description.to_owned());
    }
    schema.optional = !request.is("required");
    body.values.push(whole(schema));
    Ok(body)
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
                toolroute_model::words::list(described.properties.keys(), "and")
            );
        }
        super::notes::remark(&mut raw, &sentence);
        converter.notes.loosen(
            "",
            format!("a body of `{media_type}` is sent as given, unchecked"),
        );
    }
    raw
}
