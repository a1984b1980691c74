//! Whether a route can carry each value, and no two values meet on the wire.

use std::collections::HashMap;

use toolroute_model::definition::{Encoding, OperationDefinition};
use toolroute_model::json::Json;
use toolroute_model::plan::{Plan, Source};
use toolroute_model::route::{Method, Route};
use toolroute_model::schema::{Kind, Place, Schema, Style, Types};
use toolroute_model::validate::Validator;
use toolroute_model::{headers, words};

use super::Checker;
use super::arguments::Arguments;
use super::names::is_plain_name;
use super::parts::check_part_details;
use crate::diagnostic::Diagnostics;
use crate::written::{self, Spanned};

/// One operation on one route.
struct Wire<'w> {
    types: &'w Types,
    operation: &'w OperationDefinition,
    route: &'w Spanned<&'w Route>,
    plan: Plan,
    arguments: &'w Arguments<'w>,
    diagnostics: &'w mut Diagnostics,
}

impl Checker<'_> {
    pub(super) fn wire(
        &mut self,
        route: &Spanned<&Route>,
        written: &written::Operation,
        operation: &OperationDefinition,
        arguments: &Arguments<'_>,
    ) {
        let plan = Plan::new(operation, route.value);
        check_part_details(
            &self.definition.types,
            operation,
            &plan,
            arguments,
            self.diagnostics,
        );
        let mut wire = Wire {
            types: &self.definition.types,
            operation,
            route,
            plan,
            arguments,
            diagnostics: self.diagnostics,
        };
        let parameters_are_known = wire.parameters();
        for (index, (name, schema)) in operation.values().enumerate() {
            match wire.plan.places[index] {
                Place::Path if !parameters_are_known => {}
                Place::Path => wire.path_value(index, name, schema),
                Place::Header => wire.header(name, schema),
                Place::Query | Place::Body | Place::Payload => {}
            }
            wire.style(wire.plan.places[index], name, schema);
            wire.empty_values(wire.plan.places[index], name, schema);
        }
        wire.body(written);
        wire.collisions();
    }
}

impl Wire<'_> {
    /// Reports at the argument's `key`, or at its name where it has no such key.
    fn refuse(&mut self, name: &str, key: &str, rule: impl Into<String>, help: impl Into<String>) {
        self.diagnostics.error(
            self.arguments
                .key(name, key)
                .unwrap_or(self.arguments.span(name)),
            rule,
            help,
        );
    }

    fn may_be(&self, schema: &Schema, kinds: &[Kind]) -> bool {
        schema
            .alternatives(self.types)
            .iter()
            .any(|alternative| kinds.contains(&alternative.kind))
    }

    fn parameters(&mut self) -> bool {
        let mut are_known = true;
        for parameter in self
            .route
            .value
            .parameters()
            .filter(|name| Source::of(name, self.operation).is_none())
        {
            are_known = false;
            let names = self.operation.values().map(|(name, _)| name.as_str());
            let near = words::closest(parameter, names.clone())
                .or_else(|| names.clone().find(|name| name.contains(parameter)));
            let help = match near {
                Some(name) if name == parameter => format!(
                    "remove `in` from `{name}`; for one name in two places, add an argument with `wire: {name}`"
                ),
                Some(name) => format!("write `{{{name}}}`, or declare `{parameter}` under `input`"),
                None => format!(
                    "declare `{parameter}` under `input`, or take it from the caller's key with `{{key.{parameter}}}`"
                ),
            };
            self.diagnostics.error(
                self.route.span,
                format!("each path parameter needs an argument, and `{{{parameter}}}` has none"),
                help,
            );
        }
        are_known
    }

    fn path_value(&mut self, index: usize, name: &str, schema: &Schema) {
        if !self.plan.sources.contains(&Some(Source::Value(index))) {
            let rule = format!(
                "`{name}` is `in: path`, and `{}` has no `{{{name}}}`",
                self.route.value
            );
            self.refuse(
                name,
                "in",
                rule,
                format!("add `{{{name}}}` to the route, or remove `in`"),
            );
        } else if schema.may_be_absent() || schema.is_nullable(self.types) {
            let rule = format!(
                "a path needs each of its parameters, so `{name}` cannot be optional or null"
            );
            self.refuse(
                name,
                "optional",
                rule,
                "make it required, or give it a `default`",
            );
        } else if self.may_be(schema, &[Kind::Array, Kind::Object]) {
            self.refuse(
                name,
                "type",
                format!("a path segment cannot carry `{name}`, which is no scalar"),
                "make it a string, a number or a boolean",
            );
        } else if schema
            .wire
            .as_ref()
            .is_some_and(|wire| !is_plain_name(wire, 64))
        {
            self.refuse(
                name,
                "wire",
                "a router cannot name a parameter this",
                "remove `wire`; a path parameter's name is never sent",
            );
        }
        self.stated_text(name, schema, headers::is_safe_segment, "a path segment");
    }

    fn header(&mut self, name: &str, schema: &Schema) {
        let header = schema.wire_name(name);
        let is_nested =
            |schema: &&Schema| self.may_be(schema.item_schema(), &[Kind::Array, Kind::Object]);
        if !headers::is_valid_name(header) {
            self.refuse(
                name,
                "wire",
                format!("`{}` is not a header's name", words::clip(header)),
                "use letters, digits and `-`",
            );
        } else if let Some(reason) = headers::reserved_because(header) {
            let rule = format!("the header `{header}` cannot be an argument: {reason}");
            self.refuse(name, "wire", rule, "remove it; to pass on a header of the caller's, use `forward_header` on the builder");
        } else if self.may_be(schema, &[Kind::Object])
            || schema.alternatives(self.types).iter().any(is_nested)
        {
            self.refuse(
                name,
                "in",
                format!("a header cannot carry `{name}`"),
                "make it a scalar or an array of scalars, or move it to the body",
            );
        }
        self.stated_text(name, schema, headers::is_valid_value, "a header");
    }

    /// A `fixed` or `default` value that every call would be refused for.
    fn stated_text(
        &mut self,
        name: &str,
        schema: &Schema,
        is_valid: fn(&str) -> bool,
        carrier: &str,
    ) {
        for (key, value) in [("fixed", &schema.fixed), ("default", &schema.default)] {
            let Some(json) = value.as_ref().map(|value| value.json()) else {
                continue;
            };
            let is_carried = json.as_str().map_or(
                schema.kind != Kind::Any || !json.is_container() && !json.is_null(),
                |text| is_valid(&text),
            );
            if !is_carried {
                self.refuse(
                    name,
                    key,
                    format!("{carrier} cannot carry this value"),
                    "use plain text that is not empty, `.` or `..`",
                );
            }
        }
    }

    /// Outside JSON, null and `[]` are sent as nothing, and a call is refused where that means something else.
    fn empty_values(&mut self, place: Place, name: &str, schema: &Schema) {
        let is_json = matches!(place, Place::Body | Place::Payload)
            && self.operation.body_encoding() == Encoding::Json;
        let is_argument = self.operation.input.properties.contains_key(name);
        if is_json || place == Place::Path || !is_argument || self.diagnostics.errors() > 0 {
            return;
        }
        let types = self.types;
        let is_refused = |schema: &Schema, empty: &str| {
            let empty = Json::assume(empty);
            !schema.says_nothing()
                && Validator::new(types).fits(schema, empty)
                && !schema.reads_absence_as(types, empty)
        };
        let problem = |schema: &Schema| {
            let arrays = schema.alternatives(types);
            if (arrays.iter())
                .any(|own| own.kind == Kind::Array && own.item_schema().is_nullable(types))
            {
                Some(("null as an item", "remove `nullable` from the items"))
            } else if schema.is_nullable(types) && is_refused(schema, "null") {
                Some(("null", "remove `nullable` or the `default`"))
            } else if self.may_be(schema, &[Kind::Array]) && is_refused(schema, "[]") {
                Some(("`[]`", "add `minItems: 1`"))
            } else {
                None
            }
        };
        let is_split = self.operation.is_in_pairs(place);
        let members = (schema.resolve(types).properties.iter().filter(|_| is_split))
            .map(|(member, schema)| (format!("{name}.{member}"), schema));
        let found = (std::iter::once((name.to_owned(), schema)).chain(members))
            .find_map(|(path, schema)| Some((path, problem(schema)?)));
        if let Some((path, (value, help))) = found {
            let place = match place {
                Place::Body | Place::Payload => format!("{} body", self.operation.body_encoding()),
                _ => place.to_string(),
            };
            self.diagnostics.warning(
                self.arguments.span(name),
                format!("`{path}` admits {value}, which the {place} cannot carry, so such a call is refused"),
                format!("{help}, or send it in a JSON body"),
            );
        }
    }

    fn style(&mut self, place: Place, name: &str, schema: &Schema) {
        for key in ["style", "explode"]
            .into_iter()
            .filter(|key| self.arguments.key(name, key).is_some())
        {
            if !self.operation.is_in_pairs(place) || place == Place::Payload {
                self.refuse(
                    name,
                    key,
                    format!("`{key}` applies in a query or a form, and `{name}` is in neither"),
                    format!("remove `{key}`"),
                );
            } else if !self.may_be(schema, &[Kind::Array, Kind::Object, Kind::Any]) {
                self.refuse(
                    name,
                    key,
                    format!("`{key}` applies to arrays and objects"),
                    format!("remove `{key}`"),
                );
            } else if schema.style == Style::DeepObject && !schema.explodes() {
                self.refuse(
                    name,
                    "explode",
                    "`deepObject` always explodes",
                    "remove `explode`",
                );
            }
        }
        if schema.wire.as_deref() == Some("") || schema.wire.is_some() && place == Place::Payload {
            self.refuse(
                name,
                "wire",
                format!("`{name}` would have no name on the wire"),
                "remove `wire`",
            );
        }
    }

    fn body(&mut self, written: &written::Operation) {
        let operation = self.operation;
        let placed = operation.values().zip(self.plan.places.clone());
        let in_body: Vec<_> = placed
            .filter(|(_, place)| matches!(place, Place::Body | Place::Payload))
            .collect();
        let payload = in_body
            .iter()
            .find(|(_, place)| *place == Place::Payload)
            .map(|(value, _)| *value);
        for ((name, _), _) in &in_body {
            if self.route.value.method == Method::Get {
                self.refuse(
                    name,
                    "in",
                    "a GET has no body",
                    "remove `in`, or use a POST with `sensitivity: read`",
                );
            } else if let Some((payload, _)) = payload.filter(|(payload, _)| payload != name) {
                let rule =
                    format!("`{payload}` is the whole body, so `{name}` cannot go there too");
                self.refuse(
                    name,
                    "in",
                    rule,
                    format!("give `{name}` `in: query` or `in: header`"),
                );
            }
        }
        if let Some((name, _)) = payload.filter(|_| {
            operation.input.additional_properties.is_some() && self.plan.usual_place == Place::Body
        }) {
            self.refuse(
                name,
                "in",
                format!("`{name}` is the whole body, so the input cannot be open"),
                "remove `additionalProperties`",
            );
        }
        let only = |schema: &Schema, kinds: &[Kind]| {
            schema
                .alternatives(self.types)
                .iter()
                .all(|own| kinds.contains(&own.kind))
        };
        let key = if written.encoding.is_absent() {
            "content_type"
        } else {
            "encoding"
        };
        let (rule, help) = match (operation.body_encoding(), payload) {
            _ if operation.encoding.is_none() && operation.content_type.is_none() => return,
            _ if !self.plan.has_body => (
                format!("`{key}` describes a body, and this route has none"),
                format!("remove `{key}`, or give an argument `in: body`"),
            ),
            (Encoding::Raw, payload)
                if !payload
                    .is_some_and(|(_, schema)| only(schema, &[Kind::String, Kind::Bytes])) =>
            {
                (
                    "a raw body is one argument's text or bytes".into(),
                    "declare a `string` or `bytes` argument with `in: payload`".into(),
                )
            }
            (encoding @ (Encoding::Form | Encoding::Multipart), Some((name, schema)))
                if !only(schema, &[Kind::Object]) =>
            {
                (
                    format!("a {encoding} body has named fields, and `{name}` is no object"),
                    "make it an object, or use `encoding: raw`".into(),
                )
            }
            (Encoding::Multipart, _)
                if !operation.body_content_type().starts_with("multipart/") =>
            {
                (
                    "a multipart body needs a `multipart/` media type".into(),
                    "remove `content_type`".into(),
                )
            }
            _ => return,
        };
        self.diagnostics.error(written.at.key(key), rule, help);
    }

    fn collisions(&mut self) {
        let operation = self.operation;
        let mut owners: HashMap<(Place, String), &str> = HashMap::new();
        let mut open: HashMap<Place, &str> = HashMap::new();
        let placed: Vec<_> = operation.values().zip(self.plan.places.clone()).collect();
        let deep: HashMap<_, _> = (placed
            .iter()
            .filter(|((_, schema), _)| schema.style == Style::DeepObject))
        .map(|((name, schema), place)| ((*place, schema.wire_name(name)), name.as_str()))
        .collect();
        for &((name, schema), place) in placed
            .iter()
            .filter(|(_, place)| !matches!(place, Place::Path | Place::Payload))
        {
            let mut wires = vec![schema.wire_name(name)];
            if self.operation.is_in_pairs(place) {
                let spread = schema.spread(self.types, name);
                if spread.is_open
                    && let Some(first) = open.insert(place, name)
                {
                    let rule = format!(
                        "`{first}` and `{name}` are both open objects whose members spread over the {place}"
                    );
                    self.refuse(name, "", rule, "give one `style: deepObject`");
                }
                wires = spread.names;
            }
            for wire in wires {
                let key = if place == Place::Header {
                    wire.to_ascii_lowercase()
                } else {
                    wire.to_owned()
                };
                let under_deep = wire
                    .split_once('[')
                    .and_then(|(base, _)| deep.get(&(place, base)).copied());
                if let Some(first) = owners
                    .insert((place, key), name)
                    .or(under_deep)
                    .filter(|first| first != name)
                {
                    let rule = format!(
                        "`{first}` and `{name}` both land on `{}` in the {place}",
                        words::clip(wire)
                    );
                    self.refuse(
                        name,
                        "wire",
                        rule,
                        "give one of them another `wire` name or another place",
                    );
                }
            }
        }
    }
}
