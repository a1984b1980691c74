//! The document's schemas, with the named types as its components.
//!
//! An object of a request is closed, and one of an answer is open, since `output` lists only what
//! a model may see. So a type that serves both has a second component.

use std::collections::{HashMap, HashSet};

use toolroute_model::publish::with_references;
use toolroute_model::schema::{Kind, Schema, Types};

use super::json::{object, unused_name};
use crate::checked::Catalog;

const FOLDER: &str = "#/components/schemas/";

pub struct Components<'c> {
    pub catalog_types: &'c Types,
    /// The catalog's types, with those of answers opened.
    types: Types,
    /// The second name of each type that serves both a request and an answer.
    answer_names: HashMap<&'c str, String>,
    /// The types that a published schema names itself.
    named: Vec<String>,
    refusal_name: String,
}

fn names_in(schema: &Schema) -> Vec<&str> {
    let mut names = Vec::new();
    schema.walk(&mut |own| {
        if let Kind::Named(name) = &own.kind {
            names.push(name.as_str());
        }
    });
    names
}

/// `names`, and the names of the types that those reach.
fn reached<'s>(types: &'s Types, mut names: Vec<&'s str>) -> HashSet<&'s str> {
    let mut found = HashSet::new();
    while let Some(name) = names.pop() {
        if found.insert(name) {
            names.extend(types.get(name).into_iter().flat_map(names_in));
        }
    }
    found
}

impl<'c> Components<'c> {
    pub fn new(catalog: &'c Catalog) -> Self {
        let (types, operations) = (&catalog.definition.types, catalog.operations.iter());
        let in_requests = operations.clone().flat_map(|own| {
            let values = own
                .definition
                .supplied
                .values()
                .chain([&own.definition.input]);
            values.flat_map(names_in).chain(own.input_type.as_deref())
        });
        let in_answers = operations
            .flat_map(|own| own.definition.answers())
            .flat_map(names_in);
        let in_requests = reached(types, in_requests.collect());
        let in_answers = reached(types, in_answers.collect());
        let to_open = types.iter().filter(|(name, schema)| {
            let may_hold_object = |own: &&Schema| matches!(own.kind, Kind::Object | Kind::Array);
            in_answers.contains(name.as_str())
                && schema.alternatives(types).iter().any(may_hold_object)
        });
        let mut taken = types.keys().cloned().collect();
        let mut components = Self {
            catalog_types: types,
            types: types.clone(),
            answer_names: (to_open.clone())
                .filter(|(name, _)| in_requests.contains(name.as_str()))
                .map(|(name, _)| {
                    (
                        name.as_str(),
                        unused_name(format!("{name}Output"), &mut taken),
                    )
                })
                .collect(),
            named: Vec::new(),
            refusal_name: unused_name("ToolrouteRefusal".to_owned(), &mut taken),
        };
        for (name, schema) in to_open {
            let mut schema = schema.clone();
            components.open(&mut schema);
            let name = components.answer_names.get(name.as_str()).unwrap_or(name);
            components.types.insert(name.clone(), schema);
        }
        components
    }

    /// A schema of a request, as JSON Schema.
    pub fn request(&mut self, schema: &Schema) -> String {
        self.named
            .extend(names_in(schema).into_iter().map(str::to_owned));
        with_references(&self.types, schema, FOLDER)
    }

    /// A schema of an answer, as JSON Schema.
    pub fn answer(&mut self, schema: &Schema) -> String {
        let mut schema = schema.clone();
        self.open(&mut schema);
        self.request(&schema)
    }

    /// A reference to the schema of toolroute's own refusals.
    pub fn refusal(&self) -> String {
        format!(r#"{{"$ref":"{FOLDER}{}"}}"#, self.refusal_name)
    }

    /// The components that the document refers to.
    pub fn finish(&self, refusal: String) -> String {
        let used = reached(&self.types, self.named.iter().map(String::as_str).collect());
        let types = (self.types.iter()).filter(|(name, _)| used.contains(name.as_str()));
        let types = types.map(|(name, own)| (name, with_references(&self.types, own, FOLDER)));
        object(types.chain([(&self.refusal_name, refusal)]))
    }

    fn open(&self, schema: &mut Schema) {
        if let Kind::Named(name) = &mut schema.kind
            && let Some(second) = self.answer_names.get(name.as_str())
        {
            name.clone_from(second);
        }
        if schema.describes_members() {
            schema.additional_properties.get_or_insert_default();
        }
        // Nothing fills a default into an answer.
        schema.optional |= schema.default.take().is_some();
        // Further members may pass this bound, and may make a value fit two branches.
        schema.max_properties = None;
        schema.any_of.append(&mut schema.one_of);
        let inner = (schema.properties.values_mut())
            .chain(schema.additional_properties.as_deref_mut())
            .chain(schema.items.as_deref_mut())
            .chain(&mut schema.any_of);
        inner.for_each(|own| self.open(own));
    }
}
