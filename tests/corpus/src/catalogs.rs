//! Random catalogs that are valid.

use fastrand::Rng;
use serde_json::{Map, Value, json};

use crate::names;

const PLAIN_NAMES: &[&str] = &["a", "b", "c", "d", "e", "kind"];
const PLAIN_VALUES: &[&str] = &["red", "green", "blue", "a,b", "c d"];

struct Maker {
    rng: Rng,
    /// The types that a schema may name: earlier ones anywhere, and all of them where a value may end.
    types: Vec<String>,
    finished_types: usize,
    property_names: Vec<&'static str>,
    values: &'static [&'static str],
    texts: &'static [&'static str],
}

fn extend(mut schema: Value, more: Value) -> Value {
    if let (Some(schema), Value::Object(more)) = (schema.as_object_mut(), more) {
        schema.extend(more);
    }
    schema
}

impl Maker {
    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    fn several<T: Clone>(
        &mut self,
        choices: &[T],
        count: std::ops::RangeInclusive<usize>,
    ) -> Vec<T> {
        let mut choices = choices.to_vec();
        self.rng.shuffle(&mut choices);
        choices.truncate(self.rng.usize(count));
        choices
    }

    fn one_in(&mut self, odds: u8) -> bool {
        self.rng.u8(..odds) == 0
    }

    fn scalar(&mut self) -> Value {
        let (values, most) = (self.values, self.values.len().min(12));
        let values = self.several(values, 1..=most);
        self.pick(&[
            json!({ "type": "string" }),
            json!({ "type": "string", "minLength": 2, "maxLength": 4 }),
            json!({ "type": "string", "pattern": "^\\d{2}[a-c]?$" }),
            json!({ "type": "string", "format": "date" }),
            json!({ "type": "string", "format": "uuid" }),
            json!({ "type": "string", "enum": values }),
            json!({ "const": values[0] }),
            json!({ "type": "integer" }),
            json!({ "type": "integer", "minimum": -2, "exclusiveMaximum": 10 }),
            json!({ "type": "integer", "multipleOf": 5, "maximum": 10 }),
            json!({ "type": "integer", "format": "uint64" }),
            json!({ "enum": [1, 2, 10] }),
            json!({ "type": "number" }),
            json!({ "type": "number", "exclusiveMinimum": 0, "maximum": 2.5, "multipleOf": 0.25 }),
            json!({ "type": "boolean" }),
            json!({ "type": "bytes" }),
        ])
    }

    /// `may_end` says that an enclosing schema lets a value leave this one out.
    fn schema(&mut self, depth: u8, may_end: bool) -> Value {
        let nameable = if may_end {
            self.types.len()
        } else {
            self.finished_types
        };
        let mut schema = match self.rng.u8(if depth == 0 { ..6 } else { ..13 }) {
            0 if nameable > 0 => json!({ "type": self.types[self.rng.usize(..nameable)] }),
            1 => self.pick(&[
                json!({ "type": "any" }),
                json!({ "enum": ["x", 1, [1], { "a": null }] }),
                json!({ "const": null }),
            ]),
            0..6 => self.scalar(),
            6 | 7 => {
                let bounds = self.pick(&[
                    json!({}),
                    json!({ "maxItems": 2 }),
                    json!({ "uniqueItems": true }),
                ]);
                extend(
                    json!({ "type": "array", "items": self.schema(depth - 1, true) }),
                    bounds,
                )
            }
            8 | 9 => self.object(depth - 1, may_end),
            10 => {
                json!({ "type": "object", "additionalProperties": self.schema(depth - 1, true), "maxProperties": 2 })
            }
            _ => {
                let branches: Vec<_> = (0..self.rng.usize(1..=3))
                    .map(|_| self.schema(depth - 1, false))
                    .collect();
                json!({ self.pick(&["oneOf", "anyOf"]): branches })
            }
        };
        if self.one_in(6) {
            schema["nullable"] = true.into();
        }
        if self.one_in(4) {
            schema["description"] = self.pick(self.texts).into();
        }
        schema
    }

    fn object(&mut self, depth: u8, may_end: bool) -> Value {
        let names = self.property_names.clone();
        let properties = self.properties(&names, depth, may_end);
        let others = self.one_in(4).then(|| self.schema(0, true));
        json!({ "type": "object", "properties": properties, "additionalProperties": others.unwrap_or(false.into()) })
    }

    fn properties(&mut self, names: &[&str], depth: u8, may_end: bool) -> Map<String, Value> {
        let names = self.several(names, 0..=names.len().min(4 + names.len() / 5));
        let property = |name: &str| {
            let optional = self.one_in(2);
            (
                name.to_owned(),
                extend(
                    self.schema(depth, may_end || optional),
                    json!({ "optional": optional, "private": self.one_in(8) }),
                ),
            )
        };
        names.into_iter().map(property).collect()
    }

    fn named_types(&mut self) -> Map<String, Value> {
        let mut types = Map::new();
        for name in self.types.clone() {
            // Not a bare name of a later type, which could close a cycle of names.
            types.insert(
                name,
                if self.one_in(2) {
                    self.object(1, false)
                } else {
                    self.schema(2, false)
                },
            );
            self.finished_types += 1;
        }
        types
    }

    /// An argument outside JSON, in a shape that the wire can give back unchanged.
    fn placed(&mut self, name: &str, place: &str) -> Value {
        let mut list = || json!({ "type": "array", "items": self.scalar(), "minItems": 1 });
        let (list, inner) = (list(), list());
        let record = json!({ "type": "object", "properties": { format!("{name}_x"): self.scalar(), format!("{name}_y"): extend(self.scalar(), json!({ "optional": true })) } });
        let schema = match (place, self.rng.u8(..10)) {
            ("path", _) | (_, 0..3) => self.scalar(),
            ("header", _) | (_, 3) => list,
            (_, 4) => extend(
                list,
                json!({ "explode": false, "style": self.pick(&["form", "spaceDelimited", "pipeDelimited"]) }),
            ),
            (_, 5) => record,
            (_, 6) => extend(record, json!({ "explode": false })),
            (_, 7) => {
                json!({ "type": "object", "properties": { "inner": record, "list": inner }, "style": "deepObject" })
            }
            (_, 8) => json!({ "type": "array", "items": record, "minItems": 1 }),
            _ => {
                json!({ "type": "object", "additionalProperties": self.scalar(), "minProperties": 1, "style": "deepObject" })
            }
        };
        let wire = if self.one_in(2) {
            format!("X-{name}")
        } else {
            name.to_owned()
        };
        extend(
            schema,
            json!({ "in": place, "wire": wire, "optional": place != "path" && self.one_in(2) }),
        )
    }

    fn operation(&mut self, index: usize) -> Value {
        let mut input = self.properties(PLAIN_NAMES, 2, false);
        input.insert("page".into(), json!({ "type": "integer", "default": 20 }));
        let mut operation = json!({ "description": "Random.", "sensitivity": "write", "rest": format!("POST /op{index}") });
        if index % 2 == 1 {
            if self.one_in(2) {
                input = ["f", "g"]
                    .into_iter()
                    .map(|name| (name.to_owned(), self.placed(name, "body")))
                    .collect();
                operation["encoding"] = "form".into();
            }
            for (name, place) in [
                ("p", "path"),
                ("q", "query"),
                ("r", "query"),
                ("h", "header"),
            ] {
                input.insert(name.into(), self.placed(name, place));
            }
            operation["rest"] = format!(
                "POST /op{index}/{}",
                self.pick(&["{p}", "{p}.json", "v{p}/x"])
            )
            .into();
        }
        extend(operation, json!({ "input": input }))
    }
}

/// Operations `op0`, `op1` and so on. An even one has a JSON body only; an odd one uses every place.
pub fn random_catalog(seed: u64, operations: usize) -> Value {
    let types = (0..8).map(|index| format!("T{index}")).collect();
    let mut maker = Maker {
        rng: Rng::with_seed(seed),
        types,
        finished_types: 0,
        property_names: PLAIN_NAMES.into(),
        values: PLAIN_VALUES,
        texts: &["Text."],
    };
    let types = maker.named_types();
    let operations: Map<_, _> = (0..operations)
        .map(|index| (format!("op{index}"), maker.operation(index)))
        .collect();
    json!({ "version": 1, "name": "random", "types": types, "operations": operations })
}

/// A catalog in which every name and text is one that troubles Rust. Each operation has one route of its own.
pub fn awkward_catalog(seed: u64) -> Value {
    let mut rng = Rng::with_seed(seed);
    let mut types: Vec<_> = names::TYPES.iter().map(|&name| name.to_owned()).collect();
    rng.shuffle(&mut types);
    let property_names = [names::ARGUMENTS, names::PROPERTIES].concat();
    let mut maker = Maker {
        rng,
        types,
        finished_types: 0,
        property_names,
        values: names::VALUES,
        texts: names::TEXTS,
    };
    let types = maker.named_types();
    let scopes: Map<_, _> = names::SCOPES
        .iter()
        .map(|&name| (name.to_owned(), maker.several(names::IDS, 0..=9).into()))
        .collect();
    let mut operations: Map<_, _> = Map::new();
    for (index, name) in names::OPERATIONS.iter().enumerate() {
        let mut input = maker.properties(names::ARGUMENTS, 1, false);
        input.insert(
            "named".into(),
            maker.types[index % maker.types.len()].clone().into(),
        );
        let route = format!("POST /op{index}");
        let rest = if index % 5 == 0 {
            scopes
                .keys()
                .map(|scope| (scope.clone(), route.clone()))
                .collect()
        } else {
            Value::from(route)
        };
        let operation = json!({ "description": maker.pick(names::TEXTS), "sensitivity": "write", "input": input, "rest": rest });
        operations.insert((*name).to_owned(), operation);
    }
    json!({ "version": 1, "name": format!("awkward{seed}"), "check_handlers": seed.is_multiple_of(2), "description": names::TEXTS.concat(), "scopes": scopes, "types": types, "operations": operations })
}
