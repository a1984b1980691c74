//! Values as text outside JSON, as in a path or a query, and back.
//!
//! What arrives as text gets the JSON type that its schema names. Text that does not spell the wanted type stays a string, for the validator to refuse.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use toolroute_model::json::{Json, JsonType, ObjectWriter, nests_deeper_than, quote};
use toolroute_model::schema::{Kind, Schema, Types};
use toolroute_model::validate::{MAX_NESTING, Validator};

/// How far `deepObject` nests.
pub(super) const MAX_BRACKETS: usize = 16;

/// A value as text outside JSON: a string bare, and anything else as JSON spells it.
pub(super) fn bare(json: Json<'_>) -> Cow<'_, str> {
    json.as_str().unwrap_or_else(|| {
        if json.is_container() {
            json.canonical()
        } else {
            json.text().into()
        }
    })
}

pub(super) enum Text {
    /// What one name was given, each time that it appeared.
    Values(Vec<String>),
    Members(BTreeMap<String, Text>),
}

impl Text {
    pub fn one(text: impl Into<String>) -> Self {
        Self::Values(vec![text.into()])
    }

    pub fn to_json(&self, types: &Types, schema: &Schema) -> String {
        Typer {
            types,
            known: HashMap::new(),
        }
        .typed(schema, self)
    }
}

/// The first reading that its branch accepts, or else the first.
pub(super) fn first_fitting<'s>(
    types: &Types,
    readings: impl Iterator<Item = (&'s Schema, String)>,
) -> Option<String> {
    let mut readings = readings.peekable();
    let (branch, first) = readings.next()?;
    let fits = |branch, json: &str| {
        !nests_deeper_than(json.as_bytes(), MAX_NESTING)
            && Validator::new(types).fits(branch, Json::assume(json))
    };
    if readings.peek().is_none() || fits(branch, &first) {
        return Some(first);
    }
    Some(
        readings
            .find(|(branch, json)| fits(branch, json))
            .map_or(first, |(_, json)| json),
    )
}

struct Typer<'t> {
    types: &'t Types,
    /// By address, so that recursive unions do not take exponential time.
    known: HashMap<(usize, usize), String>,
}

impl Typer<'_> {
    fn typed(&mut self, schema: &Schema, text: &Text) -> String {
        let types = self.types;
        let resolved = schema.resolve(types);
        let key = (
            std::ptr::from_ref(resolved).addr(),
            std::ptr::from_ref(text).addr(),
        );
        if resolved.branches().is_empty() {
            return self.read_as(resolved, text);
        }
        if let Some(json) = self.known.get(&key) {
            return json.clone();
        }
        let readings = schema
            .alternatives(types)
            .into_iter()
            .map(|branch| (branch, self.read_as(branch, text)));
        let json = first_fitting(types, readings).unwrap_or_default();
        self.known.insert(key, json.clone());
        json
    }

    fn read_as(&mut self, schema: &Schema, text: &Text) -> String {
        let items: Vec<String> = match text {
            Text::Values(values) => match &values[..] {
                [value] if schema.kind != Kind::Array => return scalar(self.types, schema, value),
                values => values
                    .iter()
                    .map(|value| scalar(self.types, schema.item_schema(), value))
                    .collect(),
            },
            Text::Members(members) => match indexed(members).filter(|_| schema.kind == Kind::Array)
            {
                Some(items) => items
                    .into_iter()
                    .map(|item| self.typed(schema.item_schema(), item))
                    .collect(),
                None => return self.object(schema, members),
            },
        };
        format!("[{}]", items.join(","))
    }

    fn object(&mut self, schema: &Schema, members: &BTreeMap<String, Text>) -> String {
        let mut object = ObjectWriter::default();
        for (name, member) in members {
            object.member(
                name,
                &self.typed(schema.member_schema(name).unwrap_or(Schema::any()), member),
            );
        }
        for (name, property) in schema
            .properties
            .iter()
            .filter(|(name, _)| !members.contains_key(*name))
        {
            if let Some(json) = property.unsent(self.types) {
                object.member(name, json);
            }
        }
        object.finish()
    }
}

/// The members in order, if each name is an index.
fn indexed(members: &BTreeMap<String, Text>) -> Option<Vec<&Text>> {
    let mut items: Vec<(usize, &Text)> = members
        .iter()
        .map(|(name, item)| Some((name.parse().ok()?, item)))
        .collect::<Option<_>>()?;
    items.sort_by_key(|(index, _)| *index);
    Some(items.into_iter().map(|(_, item)| item).collect())
}

/// One piece of text. An array or an object in it is JSON.
fn scalar(types: &Types, schema: &Schema, text: &str) -> String {
    let spelt = Json::parse(text)
        .ok()
        .filter(|json| json.text() == text && json.json_type() != JsonType::String);
    let reading = |branch: &Schema| match (branch.kind.json_type(), spelt) {
        (Some(wanted), Some(json)) if wanted == json.json_type() => text.to_owned(),
        (None, _) => branch
            .listed()
            .iter()
            .find(|value| bare(value.json()) == text)
            .map_or_else(|| quote(text), |value| value.text().to_owned()),
        _ => quote(text),
    };
    first_fitting(
        types,
        schema
            .alternatives(types)
            .into_iter()
            .map(|branch| (branch, reading(branch))),
    )
    .unwrap_or_default()
}
