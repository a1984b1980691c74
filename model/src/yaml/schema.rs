//! A schema in the catalog's short forms.

use super::value::{Keys, Yaml, prose};
use crate::schema::{Kind, Schema, Style};

/// An object's properties, each on a line of its own.
pub fn properties(object: &Schema) -> Option<Yaml> {
    let entries = object
        .properties
        .iter()
        .map(|(name, inner)| (name.clone(), schema(inner)));
    (!object.properties.is_empty()).then(|| Yaml::Block(entries.collect()))
}

pub fn schema(written: &Schema) -> Yaml {
    // There is no `..` here, so that the compiler asks for each new keyword to be written.
    let Schema {
        kind,
        description,
        optional,
        nullable,
        private,
        examples,
        values,
        constant,
        format,
        pattern,
        min_length,
        max_length,
        minimum,
        maximum,
        exclusive_minimum,
        exclusive_maximum,
        multiple_of,
        items,
        min_items,
        max_items,
        unique_items,
        additional_properties,
        min_properties,
        max_properties,
        one_of,
        any_of,
        place,
        wire,
        style,
        explode,
        fixed,
        default,
        content_type_of,
        filename_of,
        from,
        on_request,
        // The function `properties` writes these.
        properties: _,
        // The checker works this out.
        shared: _,
    } = written;
    let is_implied = *kind == Kind::Any
        && (!written.listed().is_empty()
            || !written.branches().is_empty()
            || fixed.is_some()
            || from.is_some());
    let mut keys = Keys::default();
    keys.add("type", (!is_implied).then(|| Yaml::text(kind.as_str())));
    keys.add("format", format.map(Yaml::text));
    keys.list("enum", values, Yaml::literal);
    keys.add("const", constant.as_ref().map(Yaml::literal));
    keys.add("fixed", fixed.as_ref().map(Yaml::literal));
    keys.add(
        "from",
        from.as_ref().map(|id| Yaml::text(format!("key.{id}"))),
    );
    keys.add(
        "pattern",
        pattern.as_ref().map(|pattern| Yaml::text(pattern.source())),
    );
    for (key, size) in [
        ("minLength", min_length),
        ("maxLength", max_length),
        ("minItems", min_items),
        ("maxItems", max_items),
        ("minProperties", min_properties),
        ("maxProperties", max_properties),
    ] {
        keys.add(key, size.map(Yaml::bare));
    }
    for (key, bound) in [
        ("minimum", minimum),
        ("exclusiveMinimum", exclusive_minimum),
        ("maximum", maximum),
        ("exclusiveMaximum", exclusive_maximum),
        ("multipleOf", multiple_of),
    ] {
        keys.add(key, bound.map(Yaml::number));
    }
    keys.flag("uniqueItems", *unique_items);
    keys.flag("optional", *optional);
    keys.add("default", default.as_ref().map(Yaml::literal));
    keys.flag("nullable", *nullable);
    keys.flag("private", *private);
    keys.flag("on_request", *on_request);
    keys.add("in", place.map(Yaml::text));
    keys.add("wire", wire.as_ref().map(Yaml::text));
    keys.add("style", (*style != Style::Form).then(|| Yaml::text(style)));
    keys.add("contentTypeOf", content_type_of.as_ref().map(Yaml::text));
    keys.add("filenameOf", filename_of.as_ref().map(Yaml::text));
    keys.add("explode", explode.map(Yaml::bare));
    keys.add("description", description.as_deref().map(prose));
    keys.list("examples", examples, Yaml::literal);
    keys.add("items", items.as_deref().map(schema));
    keys.add("properties", properties(written));
    let others = additional_properties
        .as_deref()
        .map(|others| match others == Schema::any() {
            true => Yaml::bare(true),
            false => schema(others),
        });
    keys.add("additionalProperties", others);
    keys.list("oneOf", one_of, schema);
    keys.list("anyOf", any_of, schema);
    match &keys.0[..] {
        [(key, _)] if key == "type" => Yaml::text(kind.as_str()),
        _ => Yaml::Map(keys.0),
    }
}
