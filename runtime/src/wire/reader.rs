//! Collects arguments from each part of a REST request: its path, headers, query and body.

use std::collections::BTreeMap;

use axum::http::request::Parts;
use toolroute_model::definition::{Encoding, OPERATION_KEY};
use toolroute_model::json::{Json, JsonType, ObjectWriter};
use toolroute_model::plan::Source;
use toolroute_model::schema::{Kind, Place, Schema};
use toolroute_model::validate::{MAX_VIOLATIONS, Violation};

use super::body::{is_json, media_type};
use super::read_pairs::RawPairs;
use super::text::{Text, bare};
use super::wire_names::stray;
use crate::generated::catalog::{Entry, Mapping};

pub(super) struct Reader {
    pub entry: &'static Entry,
    pub mapping: &'static Mapping,
    pub object: ObjectWriter,
    /// By the arguments' names.
    pub violations: Vec<Violation>,
    /// What a REST caller is told, in place of those, of each name that does not belong.
    pub strays: Vec<Violation>,
    pub supplied: BTreeMap<&'static str, String>,
}

impl Reader {
    /// Keeps what was sent for each supplied value in `place`, which `find` gives by its wire name.
    fn note_supplied(&mut self, place: Place, find: impl Fn(&str) -> Option<String>) {
        let definition = self.entry.definition();
        let values = definition.values().zip(&self.mapping.plan.places);
        for ((name, schema), its_place) in values.skip(definition.input.properties.len()) {
            if *its_place == place {
                self.supplied
                    .extend(find(schema.wire_name(name)).map(|text| (name.as_str(), text)));
            }
        }
    }

    /// The arguments in some places.
    pub fn placed<F: Fn(Place) -> bool>(
        &self,
        is_wanted: F,
    ) -> impl Iterator<Item = (&'static String, &'static Schema)> + use<F> {
        let arguments = self
            .entry
            .definition()
            .input
            .properties
            .iter()
            .zip(&self.mapping.plan.places);
        arguments
            .filter(move |(_, place)| is_wanted(**place))
            .map(|(argument, _)| argument)
    }

    fn add(&mut self, name: &str, schema: &Schema, json: Option<String>) {
        if let Some(json) = json
            .as_deref()
            .or_else(|| schema.unsent(self.entry.types()))
        {
            self.object.member(name, json);
        }
    }

    /// Adds what no argument claimed, for the validator to judge. It must not pass for an argument.
    fn add_other(&mut self, place: Place, name: &str, json: &str) {
        let input = &self.entry.definition().input;
        let is_open = input.additional_properties.is_some();
        let is_misplaced = input.properties.contains_key(name)
            || is_open && place != self.mapping.plan.usual_place;
        if !is_misplaced {
            self.object.member(name, json);
        }
        if (is_misplaced || !is_open) && self.strays.len() < MAX_VIOLATIONS {
            let stray = stray(self.entry, self.mapping, place, name);
            self.violations.extend(is_misplaced.then(|| stray.clone()));
            self.strays.push(stray);
        }
    }

    /// On the operation's own route, values bind by position, whatever the router calls them. On
    /// another route, they bind by name wherever the names match.
    pub fn path(&mut self, parameters: &[(&str, &str)], is_on_route: impl Fn() -> bool) {
        let segments = self
            .mapping
            .route
            .segments
            .iter()
            .zip(&self.mapping.plan.sources);
        let sourced = segments.filter_map(|(segment, source)| Some((segment, source.as_ref()?)));
        let mut from_the_end = parameters.iter().rev();
        for (segment, source) in sourced.rev() {
            let by_position = from_the_end.next();
            let Source::Value(index) = source else {
                continue;
            };
            let Some((name, schema)) = self.entry.definition().input.properties.get_index(*index)
            else {
                continue;
            };
            let by_name = (parameters.iter())
                .rfind(|(parameter, _)| *parameter == name || *parameter == schema.wire_name(name))
                .filter(|&found| Some(found) != by_position && !is_on_route());
            let Some((_, text)) = by_name.or(by_position) else {
                continue;
            };
            if !text.ends_with(&segment.suffix) {
                self.violations.push(Violation::of_argument(
                    name,
                    format!("must be followed by `{}` in the path", segment.suffix),
                ));
            }
            let text = Text::one(text.strip_suffix(&segment.suffix).unwrap_or(text));
            self.object
                .member(name, &text.to_json(self.entry.types(), schema));
        }
    }

    pub fn headers(&mut self, parts: &Parts) {
        self.note_supplied(Place::Header, |name| {
            Some(String::from_utf8_lossy(parts.headers.get(name)?.as_bytes()).into_owned())
        });
        let types = self.entry.types();
        for (name, schema) in self.placed(|place| place == Place::Header) {
            let Ok(lines) = parts
                .headers
                .get_all(schema.wire_name(name))
                .iter()
                .map(|line| line.to_str())
                .collect::<Result<Vec<_>, _>>()
            else {
                self.violations
                    .push(Violation::of_argument(name, "must be printable ASCII"));
                continue;
            };
            let readings = schema
                .alternatives(types)
                .into_iter()
                .filter(|_| !lines.is_empty())
                .map(|branch| {
                    let values = match branch.kind {
                        Kind::Array => lines
                            .iter()
                            .flat_map(|line| line.split(','))
                            .map(|item| item.trim().to_owned())
                            .collect(),
                        // The IETF draft quotes the key; Stripe's convention does not.
                        _ if name == OPERATION_KEY => {
                            lines.iter().map(|line| unquoted(line).to_owned()).collect()
                        }
                        _ => lines.iter().map(|&line| line.to_owned()).collect(),
                    };
                    (branch, Text::Values(values).to_json(types, branch))
                });
            let json = super::text::first_fitting(types, readings);
            self.add(name, schema, json);
        }
    }

    pub fn pairs(&mut self, place: Place, text: &str) -> Result<(), Violation> {
        let (types, definition) = (self.entry.types(), self.entry.definition());
        let mut pairs = RawPairs::parse(text)
            .ok_or_else(|| Violation::new("", format!("has a {place} that is not UTF-8")))?;
        let mut values: Vec<_> = definition
            .values()
            .zip(&self.mapping.plan.places)
            .filter(|(_, its_place)| **its_place == place)
            .map(|(value, _)| value)
            .collect();
        values.sort_by_cached_key(|(name, schema)| schema.spread(types, name).is_open);
        for (name, schema) in values {
            let json = pairs.take(types, name, schema);
            if !definition.supplied.contains_key(name) {
                self.add(name, schema, json);
            } else if let Some(json) = json {
                self.supplied
                    .insert(name, bare(Json::assume(&json)).into_owned());
            }
        }
        let other_schema = definition
            .input
            .additional_properties
            .as_deref()
            .unwrap_or(Schema::any());
        pairs.into_rest().for_each(|(name, text)| {
            self.add_other(place, &name, &text.to_json(types, other_schema))
        });
        Ok(())
    }

    pub fn body(&mut self, parts: &Parts, body: &[u8]) -> Result<(), Violation> {
        let definition = self.entry.definition();
        let (sent, wanted) = (
            media_type(&parts.headers),
            definition
                .body_content_type()
                .split(';')
                .next()
                .unwrap_or_default()
                .trim(),
        );
        let is_form = definition.body_encoding() == Encoding::Form;
        // A browser sends other types across sites without asking first.
        if !(body.is_empty() || sent.eq_ignore_ascii_case(wanted) || !is_form && is_json(sent)) {
            return Err(Violation::new(
                "",
                format!("must be sent with `Content-Type: {wanted}`"),
            ));
        }
        let text = std::str::from_utf8(body)
            .map_err(|_| Violation::new("", "has a body that is not UTF-8"))?;
        let payload = self.placed(|place| place == Place::Payload).next();
        match (payload, is_form) {
            (None, true) => self.pairs(Place::Body, text)?,
            (Some(_), true) if sent.is_empty() => {}
            (Some((name, schema)), true) => {
                let pairs = RawPairs::parse(text)
                    .ok_or(Violation::new("", "has a body that is not UTF-8"))?;
                self.object
                    .member(name, &pairs.into_text().to_json(self.entry.types(), schema));
            }
            _ if text.trim_ascii().is_empty() => {}
            (Some((name, _)), false) => self.object.member(name, parse(text)?.text()),
            // A payload that is `fixed` is no argument.
            (None, false) if self.mapping.plan.places.contains(&Place::Payload) => {
                self.note_supplied(Place::Payload, |_| {
                    Some(bare(parse(text).ok()?).into_owned())
                });
            }
            (None, false) => self.json_members(parse(text)?)?,
        }
        Ok(())
    }

    fn json_members(&mut self, body: Json<'_>) -> Result<(), Violation> {
        if body.json_type() != JsonType::Object {
            return Err(Violation::new("", "must have a JSON object as its body"));
        }
        self.note_supplied(Place::Body, |name| Some(bare(body.get(name)?).into_owned()));
        for (key, value) in body.members() {
            let wire = key.as_str().ok_or(Violation::new(
                "",
                "has a key with half of a surrogate pair",
            ))?;
            match self
                .placed(|place| place == Place::Body)
                .find(|(name, schema)| schema.wire_name(name) == wire)
            {
                Some((name, _)) => self.object.member(name, value.text()),
                None if self.mapping.body_names.contains(&*wire) => {}
                None => self.add_other(Place::Body, &wire, value.text()),
            }
        }
        Ok(())
    }
}

fn parse(text: &str) -> Result<Json<'_>, Violation> {
    Json::parse(text).map_err(|error| {
        Violation::new(
            "",
            format!(
                "has a body that is not JSON, at line {}, column {}",
                error.line(),
                error.column()
            ),
        )
    })
}

fn unquoted(text: &str) -> &str {
    text.strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
        .unwrap_or(text)
}
