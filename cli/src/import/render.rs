//! The catalog's text, in its short forms.

use std::ops::Range;

use indexmap::IndexMap;
use toolroute_model::definition::Ceremony;
use toolroute_model::json_schema::Notes;
use toolroute_model::schema::Schema;
use toolroute_model::yaml::{Keys, Yaml, properties, prose, schema};

use super::operation::Tool;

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
        value.write_commented(&comments, name, &mut self.text);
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

fn operation(tool: &Tool) -> Yaml {
    let definition = &tool.definition;
    let mut keys = Keys::default();
    keys.add("description", Some(prose(&definition.description)));
    keys.add("sensitivity", Some(Yaml::text(definition.sensitivity)));
    keys.add("group", definition.group.as_ref().map(Yaml::text));
    keys.flag("deprecated", definition.deprecated.is_some());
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
