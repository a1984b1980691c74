//! Reads a query or a form, in OpenAPI's styles.

use std::collections::BTreeMap;

use percent_encoding::percent_decode_str;
use toolroute_model::schema::{Kind, Schema, Style, Types};

use super::text::{MAX_BRACKETS, Text, first_fitting};

/// The values of each name, still encoded, since only a raw comma separates items.
pub(super) struct RawPairs<'a>(BTreeMap<String, Vec<&'a str>>);

fn decode(raw: &str) -> Option<String> {
    percent_decode_str(&raw.replace('+', " "))
        .decode_utf8()
        .ok()
        .map(String::from)
}

fn decode_all<'r>(raw: impl IntoIterator<Item = &'r str>) -> Vec<String> {
    raw.into_iter().filter_map(decode).collect()
}

impl<'a> RawPairs<'a> {
    /// `None` if a name or a value is not UTF-8.
    pub fn parse(text: &'a str) -> Option<Self> {
        let mut pairs: BTreeMap<String, Vec<&str>> = BTreeMap::new();
        for pair in text.split('&').filter(|pair| !pair.is_empty()) {
            let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
            percent_decode_str(value).decode_utf8().ok()?;
            pairs.entry(decode(name)?).or_default().push(value);
        }
        Some(Self(pairs))
    }

    /// Takes the pairs of the argument `name`, and gives them as JSON. An open
    /// object takes all that are left, so ask for it last.
    pub fn take(&mut self, types: &Types, name: &str, schema: &Schema) -> Option<String> {
        let wire = schema.wire_name(name);
        if schema.style == Style::DeepObject {
            return self.take_deep(wire).map(|text| text.to_json(types, schema));
        }
        let spread = schema.spread(types, name);
        if let Some(raw) = spread
            .names
            .contains(&wire)
            .then(|| self.0.get(wire))
            .flatten()
            && !schema
                .alternatives(types)
                .iter()
                .all(|branch| branch.kind == Kind::Object && schema.explodes())
        {
            let readings = schema.alternatives(types).into_iter().map(|branch| {
                (
                    branch,
                    delimited(schema, branch, raw).to_json(types, branch),
                )
            });
            let json = first_fitting(types, readings);
            self.0.remove(wire);
            return json;
        }
        let mut members: BTreeMap<_, _> = spread
            .names
            .iter()
            .filter_map(|name| self.0.remove_entry(*name))
            .collect();
        if spread.is_open {
            members.append(&mut self.0);
        }
        (!members.is_empty()).then(|| Self(members).into_text().to_json(types, schema))
    }

    /// `name[a][b]=c`. A name that does not fit stays, to be refused as unknown.
    fn take_deep(&mut self, wire: &str) -> Option<Text> {
        if let Some(raw) = self.0.remove(wire) {
            return Some(Text::Values(decode_all(raw)));
        }
        let mut root = Text::Members(BTreeMap::new());
        let before = self.0.len();
        self.0.retain(|name, raw| {
            let keys = name
                .strip_prefix(wire)
                .and_then(|rest| rest.strip_prefix('[')?.strip_suffix(']'));
            keys.and_then(|keys| insert(&mut root, keys, decode_all(raw.iter().copied())))
                .is_none()
        });
        (self.0.len() < before).then_some(root)
    }

    pub fn into_text(self) -> Text {
        Text::Members(self.into_rest().collect())
    }

    pub fn into_rest(self) -> impl Iterator<Item = (String, Text)> {
        self.0
            .into_iter()
            .map(|(name, raw)| (name, Text::Values(decode_all(raw))))
    }
}

fn insert(root: &mut Text, keys: &str, mut values: Vec<String>) -> Option<()> {
    if keys.matches("][").count() >= MAX_BRACKETS {
        return None;
    }
    let mut node = root;
    // `name[]=a&name[]=b` is a list.
    for key in keys.split("][").filter(|key| !key.is_empty()) {
        let Text::Members(members) = node else {
            return None;
        };
        node = members
            .entry(key.to_owned())
            .or_insert_with(|| Text::Members(BTreeMap::new()));
    }
    matches!(node, Text::Members(members) if members.is_empty())
        .then(|| *node = Text::Values(std::mem::take(&mut values)))
}

/// The values of one name, split if `argument` does not explode and `branch` is no scalar.
fn delimited(argument: &Schema, branch: &Schema, raw: &[&str]) -> Text {
    if argument.explodes() || !matches!(branch.kind, Kind::Array | Kind::Object) {
        return Text::Values(decode_all(raw.iter().copied()));
    }
    let split_decoded = |separator: char| {
        decode_all(raw.iter().copied())
            .iter()
            .flat_map(|value| value.split(separator))
            .map(String::from)
            .collect()
    };
    let items: Vec<String> = match argument.style {
        Style::SpaceDelimited => split_decoded(' '),
        Style::PipeDelimited => split_decoded('|'),
        Style::Form | Style::DeepObject => {
            decode_all(raw.iter().flat_map(|value| value.split(',')))
        }
    };
    let (pairs, odd) = items.as_chunks();
    let members: BTreeMap<_, _> = pairs
        .iter()
        .map(|[name, value]| (name.clone(), Text::one(value)))
        .collect();
    if branch.kind == Kind::Object && odd.is_empty() && members.len() == pairs.len() {
        Text::Members(members)
    } else {
        Text::Values(items)
    }
}
