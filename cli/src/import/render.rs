//! The catalog's text, in its short forms.

use std::ops::Range;

use indexmap::IndexMap;
use toolroute_model::definition::Ceremony;
use toolroute_model::schema::{Kind, Schema, Style};

use super::notes::Notes;
use super::operation::Tool;
use super::yaml::Yaml;
use toolroute_model::visible;

const PREAMBLE: &str = "\
# Imported from OpenAPI. Review each operation: `sensitivity` is a guess from its method
# and name, and only you know which need `external`, `approval`, `idempotency` or `redact`.
version: 1
";

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Owner {
    Type(String),
    Tool(String),
}

pub struct Text {
    pub text: String,
    /// Where each type and operation stands, with its comments.
    places: Vec<(Range<usize>, Owner)>,
}

impl Text {
    pub fn new(name: &str, description: Option<&str>) -> Self {
        let mut text = PREAMBLE.to_owned();
        Yaml::text(name).write("name", 0, &mut text);
        if let Some(description) = description {
            prose(description).write("description", 0, &mut text);
        }
        Self {
            text,
            places: Vec::new(),
        }
    }

    pub fn owner_at(&self, offset: usize) -> Option<&Owner> {
        let index = self
            .places
            .partition_point(|(place, _)| place.end <= offset);
        let (place, owner) = self.places.get(index)?;
        place.contains(&offset).then_some(owner)
    }

    /// The text of each type or operation that `is_wanted`.
    pub fn entries(&self, is_wanted: impl Fn(&Owner) -> bool) -> Vec<&str> {
        let wanted = self.places.iter().filter(|(_, owner)| is_wanted(owner));
        wanted.map(|(place, _)| &self.text[place.clone()]).collect()
    }

    fn entry(
        &mut self,
        section: Option<&str>,
        owner: Option<Owner>,
        comments: Vec<String>,
        name: &str,
        value: &Yaml,
    ) {
        self.text.push('\n');
        self.text
            .extend(section.into_iter().flat_map(|section| [section, ":\n"]));
        let start = self.text.len();
        for comment in comments {
            self.text.extend(["  # ", &visible::inline(&comment), "\n"]);
        }
        value.write(name, 2, &mut self.text);
        self.places
            .extend(owner.map(|owner| (start..self.text.len(), owner)));
    }

    pub fn types<'t>(&mut self, types: impl Iterator<Item = (&'t str, &'t Schema, &'t Notes)>) {
        let mut section = Some("types");
        for (name, written, notes) in types {
            self.entry(
                section.take(),
                Some(Owner::Type(name.to_owned())),
                notes.comments(),
                name,
                &schema(written),
            );
        }
    }

    pub fn operations(&mut self, tools: &[Tool]) {
        let mut section = Some("operations");
        for tool in tools {
            let name = &tool.definition.name;
            self.entry(
                section.take(),
                Some(Owner::Tool(name.clone())),
                tool.notes.comments(),
                name,
                &operation(tool),
            );
        }
        if tools.is_empty() {
            self.text.push_str("\noperations: {}\n");
        }
    }

    pub fn ceremonies(&mut self, ceremonies: &IndexMap<String, Ceremony>) {
        let mut section = Some("ceremonies");
        for (name, ceremony) in ceremonies {
            let mut keys = Keys::default();
            keys.add("reason", Some(Yaml::text(&ceremony.reason)));
            keys.add(
                "routes",
                Some(Yaml::Lines(
                    ceremony.routes.iter().map(Yaml::text).collect(),
                )),
            );
            self.entry(section.take(), None, Vec::new(), name, &Yaml::Block(keys.0));
        }
    }
}

#[derive(Default)]
struct Keys(Vec<(String, Yaml)>);

impl Keys {
    fn add(&mut self, key: &str, value: Option<Yaml>) {
        self.0.extend(value.map(|value| (key.to_owned(), value)));
    }

    fn flag(&mut self, key: &str, is_set: bool) {
        self.add(key, is_set.then(|| Yaml::bare(true)));
    }

    fn list<T>(&mut self, key: &str, items: &[T], item: impl Fn(&T) -> Yaml) {
        self.add(
            key,
            (!items.is_empty()).then(|| Yaml::List(items.iter().map(item).collect())),
        );
    }
}

/// Text with the line ends of its file made plain.
fn prose(text: &str) -> Yaml {
    Yaml::Text(text.replace("\r\n", "\n"))
}

fn operation(tool: &Tool) -> Yaml {
    let definition = &tool.definition;
    let mut keys = Keys::default();
    keys.add("description", Some(prose(&definition.description)));
    keys.add("sensitivity", Some(Yaml::text(definition.sensitivity)));
    keys.add("group", definition.group.as_ref().map(Yaml::text));
    keys.flag("deprecated", definition.deprecated);
    keys.add("reviewed", tool.reviewed.as_ref().map(Yaml::text));
    keys.add(
        "input",
        (tool.input_type.as_ref().map(Yaml::text)).or_else(|| properties(&definition.input)),
    );
    keys.add("encoding", definition.encoding.map(Yaml::text));
    keys.add(
        "content_type",
        definition.content_type.as_ref().map(Yaml::text),
    );
    keys.add("output", definition.output.as_ref().map(schema));
    keys.add("rest", definition.rest.first().map(Yaml::text));
    Yaml::Block(keys.0)
}

fn properties(object: &Schema) -> Option<Yaml> {
    let entries = object
        .properties
        .iter()
        .map(|(name, inner)| (name.clone(), schema(inner)));
    (!object.properties.is_empty()).then(|| Yaml::Block(entries.collect()))
}

fn schema(written: &Schema) -> Yaml {
    // There is no `..` here, so that the compiler asks for each new keyword to be imported.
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
        // The function `properties` writes these.
        properties: _,
        // OpenAPI knows nothing of a caller's key.
        from: _,
        // Only a person can say which members a model rarely needs.
        on_request: _,
        // The checker works this out.
        shared: _,
    } = written;
    let is_implied = *kind == Kind::Any
        && (!written.listed().is_empty() || !written.branches().is_empty() || fixed.is_some());
    let mut keys = Keys::default();
    keys.add("type", (!is_implied).then(|| Yaml::text(kind.as_str())));
    keys.add("format", format.map(Yaml::text));
    keys.list("enum", values, Yaml::literal);
    keys.add("const", constant.as_ref().map(Yaml::literal));
    keys.add("fixed", fixed.as_ref().map(Yaml::literal));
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
