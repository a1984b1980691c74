//! Seeded pairs of a struct and a catalog entry, which agreed until one field of one was changed.

use fastrand::Rng;
use serde_json::{Map, Value, json};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Type {
    Text,
    Byte,
    Integer,
    Number,
    Boolean,
    TwoWords,
    ThreeWords,
}

const TYPES: [Type; 7] = [
    Type::Text,
    Type::Byte,
    Type::Integer,
    Type::Number,
    Type::Boolean,
    Type::TwoWords,
    Type::ThreeWords,
];

impl Type {
    /// Its Rust type, its schema, and the values that a caller tries.
    fn forms(self) -> (&'static str, Value, Value) {
        let integer =
            |least: i32, most: i32| json!({ "type": "integer", "minimum": least, "maximum": most });
        match self {
            Self::Text => ("String", json!({ "type": "string" }), json!(["some text"])),
            Self::Byte => ("u8", integer(0, 200), json!([7, 0, 200])),
            Self::Integer => ("i32", integer(-5, 70_000), json!([7, -5, 300, 70_000])),
            Self::Number => ("f64", json!({ "type": "number" }), json!([7, 2.5])),
            Self::Boolean => ("bool", json!({ "type": "boolean" }), json!([true, false])),
            Self::TwoWords => ("TwoWords", json!({ "enum": ["A", "B"] }), json!(["A", "B"])),
            Self::ThreeWords => (
                "ThreeWords",
                json!({ "enum": ["A", "B", "C"] }),
                json!(["A", "B", "C"]),
            ),
        }
    }
}

/// Where the fields are in the request.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Layout {
    Json,
    Nested,
    InList,
    Flattened,
    Tagged,
    Untagged,
    Query,
    Form,
}

#[derive(Clone, Debug)]
struct Field {
    /// Pairs a field of the struct with the catalog's, whatever each is called.
    id: usize,
    name: String,
    of: Type,
    is_optional: bool,
    is_nullable: bool,
    alias: Option<String>,
}

/// One operation and its handler.
#[derive(Debug)]
pub struct Mutation {
    /// The operation's name.
    pub name: String,
    layout: Layout,
    denies_unknown: bool,
    in_catalog: Vec<Field>,
    in_struct: Vec<Field>,
}

/// The mutations that the tests compile.
pub fn mutations() -> Vec<Mutation> {
    (0..crate::count(96, 1_200)).map(Mutation::new).collect()
}

fn field(id: usize, rng: &mut Rng) -> Field {
    Field {
        id,
        name: format!("field{id}"),
        of: TYPES[rng.usize(..TYPES.len())],
        is_optional: rng.bool(),
        is_nullable: false,
        alias: None,
    }
}

impl Mutation {
    fn new(seed: usize) -> Self {
        use Layout::*;
        let rng = &mut Rng::with_seed(seed as u64);
        let layout = [
            Json, Nested, InList, Flattened, Tagged, Untagged, Query, Form,
        ][seed % 8];
        let count = rng.usize(2..5);
        let mut in_catalog: Vec<_> = (0..count).map(|id| field(id, rng)).collect();
        let mut in_struct = in_catalog.clone();
        let side = if rng.bool() {
            &mut in_catalog
        } else {
            &mut in_struct
        };
        let (index, other) = (rng.usize(..count), field(count, rng));
        let changed = &mut side[index];
        match rng.usize(..8) {
            0 => changed.name.push_str("_renamed"),
            1 => changed.alias = Some(std::mem::replace(&mut changed.name, "aliased".to_owned())),
            2 => changed.is_optional ^= true,
            3 => changed.is_nullable = true,
            4 => drop(side.remove(index)),
            5 => side.push(other),
            _ => changed.of = other.of,
        }
        // Any text read as an enum refuses only a made-up string, which is unchecked by design.
        for (sent, read) in in_catalog.iter().zip(&mut in_struct) {
            if sent.id == read.id
                && sent.of == Type::Text
                && matches!(read.of, Type::TwoWords | Type::ThreeWords)
            {
                read.of = Type::Boolean;
            }
        }
        Self {
            name: format!("op{seed}"),
            layout,
            denies_unknown: layout != Flattened && rng.usize(..4) == 0,
            in_catalog,
            in_struct,
        }
    }

    fn operation(&self) -> Value {
        let property = |field: &Field| {
            let mut schema = field.of.forms().1;
            schema["optional"] = field.is_optional.into();
            schema["nullable"] = field.is_nullable.into();
            (field.name.clone(), schema)
        };
        let mut properties: Map<_, _> = self.in_catalog.iter().map(property).collect();
        if self.layout == Layout::Tagged {
            properties.insert("kind".to_owned(), json!({ "const": "Fields" }));
        }
        let object = json!({ "type": "object", "properties": properties });
        let mut operation = json!({ "description": "Echo.", "sensitivity": "write", "rest": format!("POST /{}", self.name) });
        operation["input"] = match self.layout {
            Layout::Nested | Layout::Tagged | Layout::Untagged => json!({ "inner": object }),
            Layout::InList => json!({ "inner": { "type": "array", "items": object } }),
            _ => properties.into(),
        };
        if self.layout == Layout::Query {
            operation["sensitivity"] = "read".into();
            operation["rest"] = format!("GET /{}", self.name).into();
        } else if self.layout == Layout::Form {
            operation["encoding"] = "form".into();
        }
        operation
    }

    /// A module whose handler answers with each field that it received, at the position of the field's id.
    fn handler(&self) -> String {
        let declaration = |field: &Field| {
            let alias = field
                .alias
                .as_ref()
                .map(|alias| format!("#[serde(alias = {alias:?})]"));
            let of = match (field.is_optional, field.of.forms().0) {
                (true, of) => format!("Option<{of}>"),
                (false, of) => of.to_owned(),
            };
            format!("{} {}: {of},", alias.unwrap_or_default(), field.name)
        };
        let fields: String = self.in_struct.iter().map(declaration).collect();
        let echo = |field: &Field| {
            format!(
                "echo[{}] = serde_json::json!(fields.{});",
                field.id, field.name
            )
        };
        let echoes: String = self.in_struct.iter().map(echo).collect();
        let deny = if self.denies_unknown {
            "#[serde(deny_unknown_fields)]"
        } else {
            ""
        };
        let (extractor, fields_of_body) = match self.layout {
            Layout::Json => ("axum::Json<Fields>", "&body.0"),
            Layout::Nested => ("axum::Json<Nested<Fields>>", "&body.inner"),
            Layout::InList => ("axum::Json<Nested<Vec<Fields>>>", "&body.inner[0]"),
            Layout::Flattened => ("axum::Json<Flattened<Fields>>", "&body.inner"),
            Layout::Tagged => (
                "axum::Json<Nested<Tagged<Fields>>>",
                "{ let Tagged::Fields(fields) = &body.inner; fields }",
            ),
            Layout::Untagged => (
                "axum::Json<Nested<Untagged<Fields>>>",
                "{ let Untagged::Fields(fields) = &body.inner; fields }",
            ),
            Layout::Query => ("axum::extract::Query<Fields>", "&body.0"),
            Layout::Form => ("axum::Form<Fields>", "&body.0"),
        };
        let name = &self.name;
        format!(
            "mod {name} {{
                #[allow(unused_imports)] use super::shapes::*;
                #[derive(serde::Deserialize)] {deny} struct Fields {{ {fields} }}
                #[toolroute::handler({name}, catalog = super::checked)]
                #[toolroute::handler({name}, catalog = super::served)]
                async fn handler(body: {extractor}) -> String {{
                    let (fields, mut echo) = ({fields_of_body}, serde_json::Value::from(vec![(); 8]));
                    {echoes}
                    echo.to_string()
                }}
            }}\n"
        )
    }

    /// Valid calls that try each value of each field, with what each sends for each field's id.
    pub fn calls(&self) -> Vec<(Value, Vec<(usize, Value)>)> {
        let required = self.in_catalog.iter().filter(|field| !field.is_optional);
        let simplest: Vec<_> = required
            .map(|field| (field, field.of.forms().2[0].clone()))
            .collect();
        let mut calls = vec![simplest.clone()];
        for field in &self.in_catalog {
            let values = field.of.forms().2.as_array().cloned().unwrap_or_default();
            for value in values
                .into_iter()
                .chain(field.is_nullable.then_some(Value::Null))
            {
                let others = simplest
                    .iter()
                    .filter(|(other, _)| other.id != field.id)
                    .cloned();
                calls.push(others.chain([(field, value)]).collect());
            }
        }
        let call = |sent: Vec<(&Field, Value)>| {
            let mut object: Map<_, _> = (sent.iter())
                .map(|(field, value)| (field.name.clone(), value.clone()))
                .collect();
            if self.layout == Layout::Tagged {
                object.insert("kind".to_owned(), "Fields".into());
            }
            let arguments = match self.layout {
                Layout::Nested | Layout::Tagged | Layout::Untagged => json!({ "inner": object }),
                Layout::InList => json!({ "inner": [object] }),
                _ => object.into(),
            };
            (
                arguments,
                sent.into_iter()
                    .map(|(field, value)| (field.id, value))
                    .collect(),
            )
        };
        calls.into_iter().map(call).collect()
    }
}

/// The catalog `mutations_checked` or `mutations_served`.
pub fn catalog(check_handlers: bool) -> Value {
    let operations: Map<_, _> = (mutations().iter())
        .map(|mutation| (mutation.name.clone(), mutation.operation()))
        .collect();
    let name = if check_handlers {
        "mutations_checked"
    } else {
        "mutations_served"
    };
    json!({ "version": 1, "name": name, "check_handlers": check_handlers, "operations": operations })
}

/// The Rust source of all the handlers.
pub fn handlers() -> String {
    let shapes = r#"mod shapes {
        #[derive(serde::Serialize, serde::Deserialize)] pub enum TwoWords { A, B }
        #[derive(serde::Serialize, serde::Deserialize)] pub enum ThreeWords { A, B, C }
        #[derive(serde::Deserialize)] pub struct Nested<T> { pub inner: T }
        #[derive(serde::Deserialize)] pub struct Flattened<T> { #[serde(flatten)] pub inner: T }
        #[derive(serde::Deserialize)] #[serde(tag = "kind")] pub enum Tagged<T> { Fields(T) }
        #[derive(serde::Deserialize)] #[serde(untagged)] pub enum Untagged<T> { Fields(T) }
    }"#;
    mutations()
        .iter()
        .map(Mutation::handler)
        .fold(shapes.to_owned(), |source, handler| source + &handler)
}
