//! Finds each value of a sample call in the request that it became.

use toolroute_model::definition::Encoding;
use toolroute_model::json::{Json, JsonType};
use toolroute_model::plan::Source;
use toolroute_model::schema::{Place, Schema, Style};

use super::decode::Step;
use super::request::Mounted;

/// Stands for a member that an open object does not name, in a path such as `labels.*`.
pub(super) const OTHER_MEMBER: &str = "*";

/// An argument, a supplied value, or any value inside one.
pub(super) struct Member<'a> {
    /// As messages spell it: `title`, `filter.owner` or `lines[].price`.
    pub path: String,
    /// The schema as it is written here, and the one that the value fits once names and unions are resolved.
    pub schema: &'static Schema,
    pub fitting: &'static Schema,
    pub json: Json<'a>,
    /// Never `Payload`, which counts as the body.
    pub place: Place,
    /// Where it is within its place. `None` if it has no spot of its own, as inside JSON text in a query.
    pub at: Option<Vec<Step>>,
    pub is_top_level: bool,
    pub is_private: bool,
    /// The address of the `fitting` of each value around it. Two branches of a union may share a named type.
    pub holders: Vec<usize>,
}

/// The path of the member `name` of the object at `parent`.
pub(super) fn join(parent: &str, name: &str) -> String {
    match parent {
        "" => name.to_owned(),
        _ => format!("{parent}.{name}"),
    }
}

/// Whether `path` is `ancestor`, or is inside it. Everything is inside the empty path.
pub(super) fn is_within(path: &str, ancestor: &str) -> bool {
    let rest = path.strip_prefix(ancestor);
    rest.is_some_and(|rest| ancestor.is_empty() || rest.is_empty() || rest.starts_with(['.', '[']))
}

/// Each path that `path` is within: the empty one, those of the values around it, and itself.
pub(super) fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    let ends = path.match_indices(['.', '[']).map(|(end, _)| end);
    ([0].into_iter().chain(ends).chain([path.len()])).map(|end| &path[..end])
}

impl Member<'_> {
    pub fn is_supplied(&self) -> bool {
        self.schema.fixed.is_some() || self.schema.from.is_some()
    }

    pub fn is_item(&self) -> bool {
        self.path.ends_with("[]")
    }

    /// Its value as a message may show it.
    pub fn shown_value(&self) -> String {
        match self.is_private {
            true => "a value".to_owned(),
            false => format!("`{}`", toolroute_model::words::clip(self.json.text())),
        }
    }

    /// Whether the catalog itself gives this value, so that the check did not make it up.
    pub fn is_stated(&self) -> bool {
        let text = self.json.text();
        let mut stated = (self.fitting.listed().iter())
            .chain(&self.fitting.examples)
            .chain(&self.schema.default)
            .chain(&self.schema.fixed);
        let is_bound = || {
            let range = self.fitting.integer_range_within_bounds();
            let has_lower = self
                .fitting
                .minimum
                .or(self.fitting.exclusive_minimum)
                .is_some();
            (text.parse().ok())
                .is_some_and(|n: i128| has_lower && n == *range.start() || n == *range.end())
        };
        match self.json.json_type() {
            JsonType::Null | JsonType::Boolean => true,
            JsonType::Number if is_bound() => true,
            _ => stated.any(|value| value.text() == text),
        }
    }
}

/// How the values inside a value are written.
#[derive(Clone, Copy, PartialEq)]
enum Nesting {
    Json,
    /// Each member is a pair under its own name.
    Spread,
    /// Each member is a pair called `name[member]`.
    Brackets,
    /// They are part of their parent's text.
    Text,
}

/// Every value that the call sends, each before those inside it.
pub(super) fn members<'a>(mounted: &Mounted, arguments: &'a str) -> Vec<Member<'a>> {
    let (entry, plan) = (mounted.operation.0, &mounted.route.0.plan);
    let (types, definition) = (entry.types(), entry.definition());
    let mut found = Vec::new();
    let mut add =
        |path: &str, wire: &str, schema: &'static Schema, json: Json<'a>, place: Place| {
            let fitting = fitting(mounted, schema, json);
            let is_object = fitting.describes_members() && json.json_type() == JsonType::Object;
            let nesting = match place {
                Place::Body | Place::Payload if definition.body_encoding() == Encoding::Json => {
                    Nesting::Json
                }
                _ if !definition.is_in_pairs(place) => Nesting::Text,
                _ if schema.style == Style::DeepObject => Nesting::Brackets,
                _ if is_object && (place == Place::Payload || schema.explodes()) => Nesting::Spread,
                _ => Nesting::Text,
            };
            let is_payload = place == Place::Payload;
            let member = Member {
                path: path.to_owned(),
                schema,
                fitting,
                json,
                place: if is_payload { Place::Body } else { place },
                at: Some(match is_payload || nesting == Nesting::Spread {
                    true => Vec::new(),
                    false => vec![Step::Member(wire.to_owned())],
                }),
                is_top_level: true,
                is_private: definition.input.private || schema.is_private(types),
                holders: Vec::new(),
            };
            add_with_inner(mounted, member, nesting, &mut found);
        };
    let mut sent = vec![None; plan.places.len()];
    let mut others = Vec::new();
    for (key, json) in Json::assume(arguments).members() {
        let name = key.as_str().unwrap_or_default();
        match definition.input.property_index(&name) {
            Some(index) => sent[index] = Some(json),
            None => others.push((name, json)),
        }
    }
    for (index, ((name, schema), &place)) in definition.values().zip(&plan.places).enumerate() {
        let fixed = schema.fixed.as_ref().map(|fixed| fixed.json());
        // This is `SAMPLE_ID` as JSON.
        let id = schema.from.as_ref().map(|_| Json::assume(r#""1""#));
        let Some(json) = sent[index].or(fixed).or(id) else {
            continue;
        };
        let mut parameters = plan.sources.iter().flatten().zip(&mounted.parameters);
        let parameter = parameters.find(|(source, _)| **source == Source::Value(index));
        let wire = parameter.map_or(schema.wire_name(name), |(_, name)| name);
        add(name, wire, schema, json, place);
    }
    for (name, json) in others {
        let schema = definition
            .input
            .member_schema(&name)
            .unwrap_or(Schema::any());
        add(OTHER_MEMBER, &name, schema, json, plan.usual_place);
    }
    found
}

fn add_with_inner<'a>(
    mounted: &Mounted,
    member: Member<'a>,
    nesting: Nesting,
    found: &mut Vec<Member<'a>>,
) {
    let types = mounted.operation.0.types();
    let (outer, json) = (member.fitting, member.json);
    let inner = |path: String, schema: &'static Schema, json: Json<'a>, step: Step| Member {
        path,
        schema,
        fitting: fitting(mounted, schema, json),
        json,
        place: member.place,
        at: member
            .at
            .as_deref()
            .and_then(|at| match (nesting, at, step) {
                (Nesting::Json | Nesting::Spread, _, step) => Some([at, &[step]].concat()),
                (Nesting::Brackets, [Step::Member(name)], step) => {
                    Some(vec![Step::Member(format!("{name}[{step}]"))])
                }
                _ => None,
            }),
        is_top_level: nesting == Nesting::Spread,
        is_private: member.is_private || schema.is_private(types),
        holders: [&member.holders[..], &[std::ptr::from_ref(outer).addr()]].concat(),
    };
    let mut inside = Vec::new();
    if outer.listed().is_empty() && outer.kind.json_type().is_some() {
        for (index, item) in json.items().enumerate() {
            let path = format!("{}[]", member.path);
            inside.push(inner(path, outer.item_schema(), item, Step::Item(index)));
        }
        for (key, value) in json.members() {
            let name = key.as_str().unwrap_or_default().into_owned();
            let shown = if outer.properties.contains_key(&name) {
                &name
            } else {
                OTHER_MEMBER
            };
            let (path, schema) = (join(&member.path, shown), outer.member_schema(&name));
            inside.push(inner(
                path,
                schema.unwrap_or(Schema::any()),
                value,
                Step::Member(name),
            ));
        }
    }
    found.push(member);
    let nesting = if nesting == Nesting::Spread {
        Nesting::Text
    } else {
        nesting
    };
    for member in inside {
        add_with_inner(mounted, member, nesting, found);
    }
}

/// The schema, among a union's, that `json` has.
fn fitting(mounted: &Mounted, schema: &'static Schema, json: Json<'_>) -> &'static Schema {
    let schema = schema.resolve(mounted.operation.0.types());
    let branch = match schema.branches() {
        [] => None,
        _ => mounted.series.borrow_mut().branch(schema, json),
    };
    branch.map_or(schema, |index| {
        fitting(mounted, &schema.branches()[index], json)
    })
}
