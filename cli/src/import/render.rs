//! The catalog's text, in its short forms.

use indexmap::IndexMap;
use toolroute_model::definition::Ceremony;
use toolroute_model::schema::{Kind, Schema, Style};

use super::notes::Notes;
use super::operation::Tool;
use super::yaml::Yaml;
use crate::text::printable;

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
    /// Where each type and operation starts, and `None` for what follows them.
    starts: Vec<(usize, Option<Owner>)>,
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
            starts: Vec::new(),
        }
    }

    pub fn owner_at(&self, offset: usize) -> Option<&Owner> {
        let after = self.starts.partition_point(|(start, _)| *start <= offset);
        self.starts[..after].last()?.1.as_ref()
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
        self.starts.push((self.text.len(), owner));
        for comment in comments {
            self.text.extend(["  # ", &printable(&comment), "\n"]);
        }
        value.write(name, 2, &mut self.text);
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

fn schema(own: &Schema) -> Yaml {
    let kind = Yaml::text(own.kind.as_str());
    let is_implied = own.kind == Kind::Any
        && (!own.listed().is_empty() || !own.branches().is_empty() || own.fixed.is_some());
    let mut keys = Keys::default();
    keys.add("type", (!is_implied).then_some(kind));
    keys.add("format", own.format.map(Yaml::text));
    keys.list("enum", &own.values, Yaml::literal);
    keys.add("const", own.constant.as_ref().map(Yaml::literal));
    keys.add("fixed", own.fixed.as_ref().map(Yaml::literal));
    keys.add(
        "pattern",
        own.pattern
            .as_ref()
            .map(|pattern| Yaml::text(pattern.source())),
    );
    for (key, size) in [
        ("minLength", own.min_length),
        ("maxLength", own.max_length),
        ("minItems", own.min_items),
        ("maxItems", own.max_items),
        ("minProperties", own.min_properties),
        ("maxProperties", own.max_properties),
    ] {
        keys.add(key, size.map(Yaml::bare));
    }
    for (key, bound) in [
        ("minimum", own.minimum),
        ("exclusiveMinimum", own.exclusive_minimum),
        ("maximum", own.maximum),
        ("exclusiveMaximum", own.exclusive_maximum),
        ("multipleOf", own.multiple_of),
    ] {
        keys.add(key, bound.map(Yaml::bare));
    }
    keys.flag("uniqueItems", own.unique_items);
    keys.flag("optional", own.optional);
    keys.flag("nullable", own.nullable);
    keys.flag("private", own.private);
    keys.add("in", own.place.map(Yaml::text));
    keys.add("wire", own.wire.as_ref().map(Yaml::text));
    keys.add(
        "style",
        (own.style != Style::Form).then(|| Yaml::text(own.style)),
    );
    keys.add("explode", own.explode.map(Yaml::bare));
    keys.add("description", own.description.as_deref().map(prose));
    keys.list("examples", &own.examples, Yaml::literal);
    keys.add("items", own.items.as_deref().map(schema));
    keys.add("properties", properties(own));
    let others = own.additional_properties.as_deref();
    keys.add(
        "additionalProperties",
        others.map(|others| {
            if others == Schema::any() {
                Yaml::bare(true)
            } else {
                schema(others)
            }
        }),
    );
    keys.list("oneOf", &own.one_of, schema);
    keys.list("anyOf", &own.any_of, schema);
    match &keys.0[..] {
        [(key, _)] if key == "type" => Yaml::text(own.kind.as_str()),
        _ => Yaml::Map(keys.0),
    }
}
