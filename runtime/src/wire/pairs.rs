//! Writes a query or a form, in OpenAPI's styles.

use std::collections::HashSet;

use toolroute_model::json::{Json, JsonType, Outline};
use toolroute_model::schema::{Schema, Style, Types};
use toolroute_model::validate::{Validator, Violation};

use super::sent::{Sent, TOO_LARGE};
use super::text::{MAX_BRACKETS, bare};

pub(super) const TAKEN: &str = "uses a name that belongs to another value of this request";

/// A name is written once for each element under it, so a long one would multiply the request.
const MAX_NAME_BYTES: usize = 512;
const LONG_NAME: &str = "has a key that is too long for a query or a form";

pub(super) struct Pairs<'a> {
    types: &'static Types,
    text: Encoded,
    declared: &'a HashSet<String>,
    /// The names that open objects have used.
    others: HashSet<String>,
}

impl<'a> Pairs<'a> {
    pub fn new(types: &'static Types, declared: &'a HashSet<String>, limit: usize) -> Self {
        Self {
            types,
            text: Encoded::new(limit),
            declared,
            others: HashSet::new(),
        }
    }

    pub fn finish(self) -> String {
        self.text.text
    }

    pub fn add(&mut self, value: Sent<'_>) -> Result<(), Violation> {
        self.try_add(value).map_err(|message| value.refuse(message))
    }

    fn try_add(&mut self, value: Sent<'_>) -> Result<(), &'static str> {
        let Sent { schema, json, .. } = value;
        let name = value.wire_name();
        if !value.is_declared {
            self.claim(name)?;
            return self.text.repeated(name, json);
        }
        match json.json_type() {
            _ if schema.style == Style::DeepObject => {
                self.text.deep(name, json, &Outline::new(json), 0)
            }
            JsonType::Object => match fitting(self.types, schema, json) {
                // `any` declares no names to spread over.
                object if object.kind.json_type().is_none() => self.text.pair(name, json),
                object if schema.explodes() => self.spread(object, json),
                _ => {
                    let members = json.members().filter(|(_, member)| !member.is_null());
                    self.text.joined(
                        name,
                        schema.style,
                        members.flat_map(|(key, member)| [key, member]),
                    )
                }
            },
            JsonType::Array if !schema.explodes() => self.text.joined(
                name,
                schema.style,
                json.items().filter(|item| !item.is_null()),
            ),
            _ => self.text.repeated(name, json),
        }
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
            self.text.repeated(&name, member)?;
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
pub(super) fn members(object: Json<'_>, limit: usize) -> Result<String, &'static str> {
    let mut form = Encoded::new(limit);
    for (key, member) in object.members() {
        form.repeated(check_name(&bare(key))?, member)?;
    }
    Ok(form.text)
}

pub(super) fn check_name(name: &str) -> Result<&str, &'static str> {
    if name.len() > MAX_NAME_BYTES {
        Err(LONG_NAME)
    } else {
        Ok(name)
    }
}

/// `name=value` pairs. Every byte goes through `push`, which stops at the limit.
struct Encoded {
    text: String,
    limit: usize,
}

impl Encoded {
    fn new(limit: usize) -> Self {
        Self {
            text: String::new(),
            limit,
        }
    }

    fn push(&mut self, separator: &str, text: &str) -> Result<(), &'static str> {
        for piece in
            std::iter::once(separator).chain(form_urlencoded::byte_serialize(text.as_bytes()))
        {
            if self.text.len() + piece.len() > self.limit {
                return Err(TOO_LARGE);
            }
            self.text.push_str(piece);
        }
        Ok(())
    }

    fn pair(&mut self, name: &str, json: Json<'_>) -> Result<(), &'static str> {
        if json.is_null() {
            return Ok(());
        }
        self.push(if self.text.is_empty() { "" } else { "&" }, name)?;
        self.push("=", &bare(json))
    }

    /// A pair for each element of an array, and one for anything else.
    fn repeated(&mut self, name: &str, json: Json<'_>) -> Result<(), &'static str> {
        match json.json_type() {
            JsonType::Array => json.items().try_for_each(|item| self.pair(name, item)),
            _ => self.pair(name, json),
        }
    }

    /// One pair for all the items.
    fn joined<'j>(
        &mut self,
        name: &str,
        style: Style,
        items: impl Iterator<Item = Json<'j>>,
    ) -> Result<(), &'static str> {
        for (index, item) in items.enumerate() {
            let text = bare(item);
            // A comma inside an item is encoded, so it differs from the one between items. A space
            // or a `|` is encoded in both places, so no item may hold one.
            let separator = match style {
                Style::SpaceDelimited if text.contains(' ') => {
                    return Err("is sent with spaces between its items, so no item may hold one");
                }
                Style::PipeDelimited if text.contains('|') => {
                    return Err("is sent with `|` between its items, so no item may hold one");
                }
                Style::SpaceDelimited => "%20",
                Style::PipeDelimited => "%7C",
                Style::Form | Style::DeepObject => ",",
            };
            match index {
                0 => self.pair(name, item)?,
                _ => self.push(separator, &text)?,
            }
        }
        Ok(())
    }

    /// A pair for each scalar, as in `name[key][0]=value`.
    fn deep(
        &mut self,
        name: &str,
        json: Json<'_>,
        outline: &Outline,
        depth: usize,
    ) -> Result<(), &'static str> {
        check_name(name)?;
        if !json.is_container() {
            return self.pair(name, json);
        }
        if depth == MAX_BRACKETS {
            return Err("nests too deeply for a query or a form");
        }
        for (index, item) in outline.items(json).enumerate() {
            self.deep(&format!("{name}[{index}]"), item, outline, depth + 1)?;
        }
        for (key, member) in outline.members(json) {
            let key = bare(key);
            if key.is_empty() || key.contains(['[', ']']) {
                return Err(
                    "is sent as `name[key]`, so no key may be empty or hold a square bracket",
                );
            }
            self.deep(&format!("{name}[{key}]"), member, outline, depth + 1)?;
        }
        Ok(())
    }
}
