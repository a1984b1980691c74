//! Values that fit a catalog's schema, or nearly do.

use fastrand::Rng;
use serde_json::{Map, Value, json};

/// Makes values for one catalog.
pub struct Values<'c> {
    rng: Rng,
    types: &'c Value,
    /// One choice in this many ignores the schema.
    slip_odds: u32,
}

impl<'c> Values<'c> {
    /// Values for the schemas of `catalog`.
    pub fn new(catalog: &'c Value, seed: u64) -> Self {
        Self {
            rng: Rng::with_seed(seed),
            types: &catalog["types"],
            slip_odds: 30,
        }
    }

    /// Arguments for an operation whose `input` is `properties`.
    pub fn arguments(&mut self, properties: &Value) -> Value {
        self.object(&json!({ "properties": properties }), 0)
    }

    fn slips(&mut self) -> bool {
        self.rng.u32(..self.slip_odds) == 0
    }

    fn pick(&mut self, choices: &Value) -> Value {
        let choices = choices.as_array().map_or(&[][..], Vec::as_slice);
        self.rng.choice(choices).cloned().unwrap_or_default()
    }

    /// Mostly one of `good`, and sometimes one of `near`.
    fn mostly(&mut self, good: Value, near: Value) -> Value {
        if self.rng.u8(..8) == 0 {
            self.pick(&near)
        } else {
            self.pick(&good)
        }
    }

    fn anything(&mut self) -> Value {
        self.pick(&json!([null, true, 0, 1.5, "", "20", "red", [], [1, 1.0], {}, { "a": null }, { "kind": "red" }]))
    }

    fn value(&mut self, schema: &Value, depth: u8) -> Value {
        if self.slips() || depth > 8 {
            return self.anything();
        }
        if schema["nullable"] == true && self.rng.u8(..4) == 0 {
            return Value::Null;
        }
        if let Some(constant) = schema.get("const") {
            return constant.clone();
        }
        if let Some(listed) = schema.get("enum") {
            return self.pick(listed);
        }
        if let Some(branches) = schema.get("oneOf").or(schema.get("anyOf")) {
            let branch = self.pick(branches);
            return self.value(&branch, depth + 1);
        }
        match schema["type"].as_str().or(schema.as_str()).unwrap_or("any") {
            "string" => self.string(schema),
            "integer" if schema.get("maximum").or(schema.get("minimum")).is_some() => {
                self.mostly(json!([0, 5, 5.0]), json!([-3, -2, 9, 10, 15, 0.5]))
            }
            "integer" => self.mostly(
                json!([0, 7, 10.0, 1e3, 9007199254740993i64, i64::MAX]),
                json!([-1, i64::MIN, 1.5]),
            ),
            "number" => self.mostly(
                json!([0.25, 1, 2.5, 2.0]),
                json!([0, 0.1, 2.75, -1e-7, 1e15]),
            ),
            "boolean" => self.rng.bool().into(),
            "bytes" => self.pick(&json!(["aGk=", "+/+/", "AA=="])),
            "array" => (0..self.rng.u8(if depth > 3 { 0..1 } else { 0..4 }))
                .map(|_| self.value(&schema["items"], depth + 1))
                .collect(),
            "object" => self.object(schema, depth),
            "any" => self.anything(),
            name => self.value(&self.types[name], depth + 1),
        }
    }

    fn string(&mut self, schema: &Value) -> Value {
        match schema["format"].as_str() {
            Some("date") => self.mostly(
                json!(["2024-02-29", "1999-12-31"]),
                json!(["2023-02-29", "2024-1-01", "20240101"]),
            ),
            Some(_) => self.mostly(
                json!(["123e4567-e89b-42d3-a456-426614174000"]),
                json!(["123e4567e89b42d3a456426614174000", "x"]),
            ),
            None if schema.get("pattern").is_some() => {
                self.mostly(json!(["12", "00c"]), json!(["12d", "1", "১২", "12\n"]))
            }
            None => self.mostly(
                json!([
                    "ab", "a+b", "a&b=", "50%", "true", "12", "a/b", "a?#", "[1]", "\"q\""
                ]),
                json!(["", "é", "🙂🙂", "a b,c|d", "..", "a\nb", "null"]),
            ),
        }
    }

    fn object(&mut self, schema: &Value, depth: u8) -> Value {
        let mut object = Map::new();
        for (name, property) in schema["properties"].as_object().into_iter().flatten() {
            let is_optional = property["optional"] == true || property.get("default").is_some();
            let is_left_out = if is_optional {
                depth > 3 || self.rng.bool()
            } else {
                self.slips()
            };
            if !is_left_out {
                object.insert(name.clone(), self.value(property, depth + 1));
            }
        }
        let others = &schema["additionalProperties"];
        let extra = if others.is_object() && depth <= 3 {
            self.rng.usize(..4)
        } else {
            usize::from(self.slips())
        };
        for name in &["x y", "é&=", "z"][..extra] {
            object.insert((*name).to_owned(), self.value(others, depth + 1));
        }
        object.into()
    }
}
