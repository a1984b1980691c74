//! Writes a query or a form, in OpenAPI's styles.

use std::borrow::Cow;
use std::collections::HashSet;

use toolroute_model::json::{Json, JsonType};
use toolroute_model::schema::{Schema, Style, Types};
use toolroute_model::validate::{Validator, Violation};

use super::write::Sent;
use super::{MAX_BRACKETS, bare};

pub(super) const TAKEN: &str = "uses a name that belongs to another value of this request";

/// A name is written once for each element under it, so a long one would multiply the request.
const MAX_NAME_BYTES: usize = 512;
const LONG_NAME: &str = "has a key that is too long for a query or a form";

pub(super) struct Pairs<'a> {
    types: &'static Types,
    text: String,
    declared: &'a HashSet<String>,
    /// The names that open objects have used.
    others: HashSet<String>,
}

impl<'a> Pairs<'a> {
    pub fn new(types: &'static Types, declared: &'a HashSet<String>) -> Self {
        Self {
            types,
            text: String::new(),
            declared,
            others: HashSet::new(),
        }
    }

    pub fn finish(self) -> String {
        self.text
    }

    pub fn add(&mut self, value: Sent<'_>) -> Result<(), Violation> {
        self.try_add(value).map_err(|message| value.refuse(message))
    }

    fn try_add(&mut self, value: Sent<'_>) -> Result<(), &'static str> {
        let Sent { schema, json, .. } = value;
        let name = value.wire_name();
        if !value.is_declared {
            self.claim(name)?;
            repeated(&mut self.text, name, json);
            return Ok(());
        }
        match json.json_type() {
            _ if schema.style == Style::DeepObject => return deep(&mut self.text, name, json, 0),
            JsonType::Object => match fitting(self.types, schema, json) {
                // `any` declares no names to spread over.
                object if object.kind.json_type().is_none() => pair(&mut self.text, name, json),
                object if schema.explodes() => return self.spread(object, json),
                _ => {
                    return self.joined(
                        name,
                        schema.style,
                        json.members()
                            .filter(|(_, member)| !member.is_null())
                            .flat_map(|(key, member)| [key, member]),
                    );
                }
            },
            JsonType::Array if !schema.explodes() => {
                return self.joined(
                    name,
                    schema.style,
                    json.items().filter(|item| !item.is_null()),
                );
            }
            _ => repeated(&mut self.text, name, json),
        }
        Ok(())
    }

    /// Many servers read `name[x]` as part of `name`, so that is taken too.
    fn claim(&mut self, name: &str) -> Result<(), &'static str> {
        check_name(name)?;
        let base = name.split('[').next().unwrap_or(name);
        let is_free = !self.declared.contains(name)
            && !self.declared.contains(base)
            && self.others.insert(name.to_owned());
        is_free.then_some(()).ok_or(TAKEN)
    }

    fn spread(&mut self, object: &Schema, json: Json<'_>) -> Result<(), &'static str> {
        for (key, member) in json.members() {
            let name = bare(key);
            if !object.properties.contains_key(&*name) {
                self.claim(&name)?;
            }
            repeated(&mut self.text, &name, member);
        }
        Ok(())
    }

    fn joined<'j>(
        &mut self,
        name: &str,
        style: Style,
        items: impl Iterator<Item = Json<'j>>,
    ) -> Result<(), &'static str> {
        let items: Vec<Cow<'_, str>> = items.map(bare).collect();
        // A comma inside an item is encoded, and the one between items is not. The other two are always encoded.
        let separator = match style {
            Style::SpaceDelimited if items.iter().any(|item| item.contains(' ')) => {
                return Err("is sent with spaces between its items, so no item may hold one");
            }
            Style::PipeDelimited if items.iter().any(|item| item.contains('|')) => {
                return Err("is sent with `|` between its items, so no item may hold one");
            }
            Style::SpaceDelimited => "%20",
            Style::PipeDelimited => "%7C",
            Style::Form | Style::DeepObject => ",",
        };
        for (index, item) in items.iter().enumerate() {
            if index == 0 {
                start(&mut self.text, name)
            } else {
                self.text.push_str(separator)
            }
            self.text
                .extend(form_urlencoded::byte_serialize(item.as_bytes()));
        }
        Ok(())
    }
}

/// The schema, among a union's, that `json` has.
pub(super) fn fitting<'s>(types: &'s Types, schema: &'s Schema, json: Json<'_>) -> &'s Schema {
    let mut validator = Validator::new(types);
    let mut schema = schema.resolve(types);
    while let Some(index) = (!schema.branches().is_empty())
        .then(|| validator.branch(schema, json))
        .flatten()
    {
        schema = schema.branches()[index].resolve(types);
    }
    schema
}

/// An object that is a whole form.
pub(super) fn members(object: Json<'_>) -> Result<String, &'static str> {
    let mut text = String::new();
    for (key, member) in object.members() {
        repeated(&mut text, check_name(&bare(key))?, member);
    }
    Ok(text)
}

pub(super) fn check_name(name: &str) -> Result<&str, &'static str> {
    if name.len() > MAX_NAME_BYTES {
        Err(LONG_NAME)
    } else {
        Ok(name)
    }
}

fn start(text: &mut String, name: &str) {
    if !text.is_empty() {
        text.push('&');
    }
    text.extend(form_urlencoded::byte_serialize(name.as_bytes()));
    text.push('=');
}

fn pair(text: &mut String, name: &str, json: Json<'_>) {
    if !json.is_null() {
        start(text, name);
        text.extend(form_urlencoded::byte_serialize(bare(json).as_bytes()));
    }
}

/// A pair for each element of an array, and one for anything else.
fn repeated(text: &mut String, name: &str, json: Json<'_>) {
    match json.json_type() {
        JsonType::Array => json.items().for_each(|item| pair(text, name, item)),
        _ => pair(text, name, json),
    }
}

fn deep(text: &mut String, name: &str, json: Json<'_>, depth: usize) -> Result<(), &'static str> {
    check_name(name)?;
    if !json.is_container() {
        pair(text, name, json);
        return Ok(());
    }
    if depth == MAX_BRACKETS {
        return Err("nests too deeply for a query or a form");
    }
    for (index, item) in json.items().enumerate() {
        deep(text, &format!("{name}[{index}]"), item, depth + 1)?;
    }
    for (key, member) in json.members() {
        let key = bare(key);
        if key.is_empty() || key.contains(['[', ']']) {
            return Err("is sent as `name[key]`, so no key may be empty or hold a square bracket");
        }
        deep(text, &format!("{name}[{key}]"), member, depth + 1)?;
    }
    Ok(())
}
