//! An operation's parameters and body, under the names and in the places that the wire has.

use indexmap::IndexMap;
use toolroute_model::definition::{Encoding, OperationDefinition};
use toolroute_model::json::{Json, JsonType, quote};
use toolroute_model::mask::mask;
use toolroute_model::part::PartDetail;
use toolroute_model::plan::{Plan, Source};
use toolroute_model::schema::{Kind, Place, Schema, Types};
use toolroute_model::validate::Validator;

use super::components::Components;
use super::json::{any_of, array, object};
use super::routes::RouteUse;

const FILE: [(&str, &str); 2] = [("type", "string"), ("format", "binary")];

/// One value, as a REST client sends it.
struct Field {
    name: String,
    place: Place,
    schema: Schema,
}

/// What one operation takes as its body.
struct Body {
    schema: String,
    /// For a form or a multipart body: how each field that needs it is written.
    encodings: Vec<(String, String)>,
    is_required: bool,
}

/// The members `parameters` and `requestBody`. Where operations share a route, they admit the requests of each.
pub fn write(
    uses: &[RouteUse<'_>],
    components: &mut Components<'_>,
) -> Vec<(&'static str, String)> {
    let mut parameters = IndexMap::<_, Vec<_>>::new();
    let mut bodies = IndexMap::<_, Vec<_>>::new();
    for own in uses {
        let definition = &own.operation.definition;
        let plan = Plan::new(definition, own.route);
        let (in_body, others): (Vec<_>, Vec<_>) = (fields(own, &plan, components.catalog_types)
            .into_iter())
        .partition(|field| matches!(field.place, Place::Body | Place::Payload));
        for field in others {
            let key = match field.place {
                Place::Header => field.name.to_ascii_lowercase(),
                _ => field.name.clone(),
            };
            parameters
                .entry((field.place, key))
                .or_default()
                .push(field);
        }
        if plan.has_body {
            let body = body(own, &plan, in_body, components);
            bodies
                .entry(definition.body_content_type())
                .or_default()
                .push(body);
        }
    }
    let mut members = Vec::new();
    if !parameters.is_empty() {
        let all = parameters
            .values()
            .map(|fields| parameter(fields, uses.len(), components));
        members.push(("parameters", array(all)));
    }
    if !bodies.is_empty() {
        let required = bodies.values().flatten().filter(|body| body.is_required);
        let is_required = required.count() == uses.len();
        let content = bodies.into_iter().map(|(media_type, bodies)| {
            let encodings =
                IndexMap::<_, _>::from_iter(bodies.iter().flat_map(|own| own.encodings.clone()));
            let schema = ("schema", any_of(bodies.into_iter().map(|own| own.schema)));
            let encoding = (!encodings.is_empty()).then(|| ("encoding", object(encodings)));
            (media_type, object([schema].into_iter().chain(encoding)))
        });
        let body = [
            ("required", is_required.to_string()),
            ("content", object(content)),
        ];
        members.push(("requestBody", object(body)));
    }
    members
}

fn fields(own: &RouteUse<'_>, plan: &Plan, types: &Types) -> Vec<Field> {
    let definition = &own.operation.definition;
    let values = Vec::from_iter(definition.values().zip(&plan.places).map(
        |((name, schema), &place)| {
            let is_json = definition.body_encoding() == Encoding::Json
                && matches!(place, Place::Body | Place::Payload);
            let mut schema = as_stated(schema, definition, types);
            if !is_json && place != Place::Payload {
                // Outside JSON, these are sent as absent.
                let is_any = schema
                    .alternatives(types)
                    .iter()
                    .any(|own| own.kind == Kind::Any && own.listed().is_empty());
                let fits = |empty| Validator::new(types).fits(&schema, Json::assume(empty));
                let may_be_empty = schema.is_nullable(types)
                    || !is_any && ["null", "[]", "{}"].into_iter().any(fits);
                (schema.optional, schema.nullable) = (schema.optional || may_be_empty, false);
                schema.default.take_if(|own| own.json().is_null());
            }
            Field {
                name: schema.wire_name(name).to_owned(),
                place,
                schema,
            }
        },
    ));
    let in_path = (own.segments.iter().zip(&plan.sources)).filter_map(|(segment, source)| {
        let schema = match source.as_ref()? {
            Source::Value(index) => values.get(*index)?.schema.clone(),
            Source::Key(id) => key_id(id),
        };
        Some(Field {
            name: segment.parameter.clone()?,
            place: Place::Path,
            schema,
        })
    });
    let mut fields = Vec::from_iter(in_path);
    fields.extend(values.into_iter().filter(|own| own.place != Place::Path));
    if definition.input.additional_properties.is_some() && plan.usual_place == Place::Query {
        // An exploded object is sent as its members, so this name never travels.
        let schema = Schema {
            optional: true,
            additional_properties: definition.input.additional_properties.clone(),
            ..Schema::of(Kind::Object)
        };
        fields.push(Field {
            name: "further parameters".to_owned(),
            place: Place::Query,
            schema,
        });
    }
    fields
}

fn key_id(id: &str) -> Schema {
    Schema {
        description: Some(format!("For a key that carries a `{id}`, its own.")),
        ..Schema::of(Kind::String)
    }
}

/// What a tool supplies, a REST client has to state. A private `fixed` value stays out of the document.
fn as_stated(schema: &Schema, definition: &OperationDefinition, types: &Types) -> Schema {
    let mut stated = schema.clone();
    if let Some(id) = &schema.from {
        (stated.kind, stated.description) =
            (Kind::String, stated.description.or(key_id(id).description));
    }
    let Some(fixed) = &schema.fixed else {
        return stated;
    };
    let is_private = definition.input.private || mask(types, schema, fixed.json()) != fixed.text();
    stated.kind = match fixed.json().json_type() {
        _ if schema.resolve(types).kind == Kind::Bytes => Kind::Bytes,
        JsonType::String => Kind::String,
        JsonType::Boolean => Kind::Boolean,
        JsonType::Number if !fixed.text().contains(['.', 'e']) => Kind::Integer,
        JsonType::Number => Kind::Number,
        JsonType::Array | JsonType::Object | JsonType::Null => Kind::Any,
    };
    Schema {
        constant: Some(fixed.clone()).filter(|_| !is_private),
        description: stated.description,
        wire: stated.wire,
        style: stated.style,
        explode: stated.explode,
        content_type_of: stated.content_type_of,
        filename_of: stated.filename_of,
        ..Schema::of(stated.kind)
    }
}

/// `style` and `explode`, for a value that may be an array or an object.
fn style(schema: &Schema, types: &Types) -> Option<[(&'static str, String); 2]> {
    let has_parts = |own: &&Schema| matches!(own.kind, Kind::Array | Kind::Object | Kind::Any);
    (schema.alternatives(types).iter().any(has_parts)).then(|| {
        [
            ("style", quote(schema.style.as_str())),
            ("explode", schema.explodes().to_string()),
        ]
    })
}

/// `fields` has an entry for each of the route's `uses` that sends this parameter.
fn parameter(fields: &[Field], uses: usize, components: &mut Components<'_>) -> String {
    let Field {
        name,
        place,
        schema,
    } = &fields[0];
    let types = components.catalog_types;
    let is_required = *place == Place::Path
        || fields.len() == uses && fields.iter().all(|own| own.schema.is_required());
    let mut members = vec![
        ("name", quote(name)),
        ("in", quote(place.as_str())),
        ("required", is_required.to_string()),
    ];
    let description = schema
        .chain(types)
        .find_map(|own| own.description.as_deref());
    members.extend(description.map(|text| ("description", quote(text))));
    if *place == Place::Query {
        members.extend(
            fields
                .iter()
                .find_map(|own| style(&own.schema, types))
                .into_iter()
                .flatten(),
        );
    }
    let schemas = (fields.iter()).map(|own| {
        components.request(&Schema {
            description: None,
            ..own.schema.clone()
        })
    });
    members.push(("schema", any_of(schemas)));
    object(members)
}

fn body(
    own: &RouteUse<'_>,
    plan: &Plan,
    fields: Vec<Field>,
    components: &mut Components<'_>,
) -> Body {
    let (definition, types) = (&own.operation.definition, components.catalog_types);
    let encoding = definition.body_encoding();
    let (details, fields): (Vec<_>, Vec<_>) =
        (fields.into_iter()).partition(|own| PartDetail::given_by(&own.schema).is_some());
    let whole = match fields.iter().find(|own| own.place == Place::Payload) {
        Some(payload) => payload.schema.clone(),
        None => Schema {
            properties: fields
                .into_iter()
                .map(|own| (own.name, own.schema))
                .collect(),
            additional_properties: (definition.input.additional_properties.clone())
                .filter(|_| plan.usual_place == Place::Body),
            ..Schema::of(Kind::Object)
        },
    };
    let encodings = match encoding {
        Encoding::Json | Encoding::Raw => Vec::new(),
        Encoding::Form => (whole.resolve(types).properties.iter())
            .filter_map(|(name, own)| Some((name.clone(), object(style(own, types)?))))
            .collect(),
        Encoding::Multipart => details
            .iter()
            .filter_map(|own| media_type_of_part(&own.schema, types))
            .collect(),
    };
    // The named type is the body only if none of its properties has another name or place.
    let named = (own.operation.input_type.clone()).filter(|name| {
        types.get(name).is_some_and(|own| {
            own.properties == whole.properties
                && own.properties.keys().eq(definition.input.properties.keys())
        })
    });
    let schema = match encoding {
        Encoding::Json | Encoding::Form => {
            components.request(&named.map_or(whole.clone(), |name| Schema::of(Kind::Named(name))))
        }
        Encoding::Multipart => multipart(&whole, components),
        Encoding::Raw => part(&whole, false, components),
    };
    Body {
        schema,
        encodings,
        is_required: whole.is_required(),
    }
}

/// The entry of `encoding` for a value with `contentTypeOf`, if it lists its media types.
fn media_type_of_part(detail: &Schema, types: &Types) -> Option<(String, String)> {
    let listed = detail.resolve(types).listed().iter();
    let listed = Vec::from_iter(listed.filter_map(|own| own.json().as_str()));
    let part = detail
        .content_type_of
        .clone()
        .filter(|_| !listed.is_empty() && !detail.may_be_absent())?;
    Some((part, object([("contentType", quote(&listed.join(", ")))])))
}

/// Written out, since `bytes` is a file here and base64 in a component.
fn multipart(whole: &Schema, components: &mut Components<'_>) -> String {
    any_of(
        whole
            .alternatives(components.catalog_types)
            .into_iter()
            .map(|own| {
                let parts = own
                    .properties
                    .iter()
                    .map(|(name, own)| (name, part(own, true, components)));
                let properties = object(parts);
                let required = own.properties.iter().filter(|(_, own)| own.is_required());
                let others = match own.additional_properties.as_deref() {
                    Some(others) => part(others, true, components),
                    None => (!own.describes_members()).to_string(),
                };
                object([
                    ("type", quote("object")),
                    ("properties", properties),
                    ("required", array(required.map(|(name, _)| quote(name)))),
                    ("additionalProperties", others),
                ])
            }),
    )
}

/// A value whose `bytes` are sent decoded. With `may_repeat`, each item of an array is such a value.
fn part(schema: &Schema, may_repeat: bool, components: &mut Components<'_>) -> String {
    let types = components.catalog_types;
    let may_be_file = |own: &Schema| {
        own.alternatives(types)
            .iter()
            .any(|own| own.kind == Kind::Bytes)
    };
    let holds_files =
        |own: &Schema| may_repeat && own.kind == Kind::Array && may_be_file(own.item_schema());
    let alternatives = schema.alternatives(types);
    if !may_be_file(schema) && !alternatives.iter().any(|own| holds_files(own)) {
        return components.request(schema);
    }
    let description = schema
        .chain(types)
        .find_map(|own| own.description.as_deref());
    any_of(alternatives.into_iter().map(|own| {
        let mut members = match own.kind {
            Kind::Bytes => Vec::from(FILE.map(|(key, word)| (key, quote(word)))),
            _ if holds_files(own) => vec![
                ("type", quote("array")),
                ("items", part(own.item_schema(), false, components)),
            ],
            _ => return components.request(own),
        };
        for (key, bound) in [("minItems", own.min_items), ("maxItems", own.max_items)] {
            members.extend(bound.map(|bound| (key, bound.to_string())));
        }
        members.extend(description.map(|text| ("description", quote(text))));
        object(members)
    }))
}
