//! The JSON Schema Test Suite, put into the catalog's language where that can say the same.
//!
//! A schema without `type` admits every type, so it becomes an `anyOf` with a
//! branch for each. Objects are opened, and properties made optional, to match
//! JSON Schema's defaults.

use std::path::Path;

use serde_json::{Map, Value, json};

/// One value, and the suite's verdict on it.
pub struct Case {
    /// Its file, schema and value, in the suite's words.
    pub name: String,
    /// The operation whose argument `value` has the schema; `None` if the catalog cannot express it.
    pub operation: Option<String>,
    /// The value.
    pub data: Value,
    /// Whether it fits.
    pub valid: bool,
}

const KEYWORDS: &[(&str, &[&str])] = &[
    ("string", &["minLength", "maxLength", "pattern", "format"]),
    (
        "number",
        &[
            "minimum",
            "maximum",
            "exclusiveMinimum",
            "exclusiveMaximum",
            "multipleOf",
        ],
    ),
    ("array", &["items", "minItems", "maxItems", "uniqueItems"]),
    (
        "object",
        &[
            "properties",
            "required",
            "additionalProperties",
            "minProperties",
            "maxProperties",
        ],
    ),
    ("boolean", &[]),
    ("null", &[]),
];

fn catalog(operations: Map<String, Value>) -> Value {
    json!({ "version": 1, "name": "suite", "operations": operations })
}

/// Reads the suite in `folder`. `is_accepted` says whether the checker accepts a catalog.
pub fn read(
    folder: Option<&Path>,
    is_accepted: impl Fn(&Value) -> bool,
) -> std::io::Result<(Value, Vec<Case>)> {
    let mut files = Vec::new();
    for folder in folder
        .iter()
        .flat_map(|root| ["", "optional", "optional/format"].map(|inner| root.join(inner)))
    {
        files.extend(
            std::fs::read_dir(folder)?
                .flatten()
                .map(|entry| entry.path())
                .filter(|path| path.extension().is_some_and(|end| end == "json")),
        );
    }
    files.sort();
    let (mut operations, mut cases) = (Map::new(), Vec::new());
    for file in files {
        let groups: Vec<Value> = serde_json::from_slice(&std::fs::read(&file)?)?;
        for group in groups {
            let name = format!("op{}", operations.len());
            let operation = translate(&group["schema"])
                .map(|schema| json!({ "description": "A case.", "sensitivity": "write", "input": { "value": schema }, "rest": format!("POST /{name}") }))
                .filter(|operation| is_accepted(&catalog(Map::from_iter([(name.clone(), operation.clone())]))));
            cases.extend(
                group["tests"]
                    .as_array()
                    .into_iter()
                    .flatten()
                    .map(|test| Case {
                        name: format!(
                            "{}: {}: {}",
                            file.file_name().unwrap_or_default().display(),
                            group["description"],
                            test["description"]
                        ),
                        operation: operation.as_ref().map(|_| name.clone()),
                        data: test["data"].clone(),
                        valid: test["valid"] == true,
                    }),
            );
            operations.extend(operation.map(|operation| (name, operation)));
        }
    }
    Ok((catalog(operations), cases))
}

fn translate(schema: &Value) -> Option<Value> {
    let mut keywords = if *schema == true {
        Map::new()
    } else {
        schema.as_object()?.clone()
    };
    keywords.retain(|key, _| !["$schema", "$comment", "description"].contains(&key.as_str()));
    let mut common = Map::new();
    for key in ["enum", "const", "default"] {
        common.extend(keywords.remove_entry(key));
    }
    for key in ["oneOf", "anyOf"] {
        if let Some(branches) = keywords.remove(key) {
            common.insert(
                key.into(),
                branches
                    .as_array()?
                    .iter()
                    .map(translate)
                    .collect::<Option<_>>()?,
            );
        }
    }
    let stated = keywords.remove("type");
    if keywords
        .keys()
        .any(|key| KEYWORDS.iter().all(|(_, own)| !own.contains(&key.as_str())))
    {
        return None;
    }
    let types: Vec<&str> = match &stated {
        Some(Value::Array(types)) => types.iter().filter_map(Value::as_str).collect(),
        Some(one) => vec![one.as_str()?],
        None if keywords.is_empty() && common.keys().all(|key| key == "default") => vec!["any"],
        None if keywords.is_empty() => return Some(common.into()),
        None => KEYWORDS.iter().map(|(name, _)| *name).collect(),
    };
    let mut branches: Vec<_> = types
        .iter()
        .map(|name| typed(name, &keywords))
        .collect::<Option<_>>()?;
    let mut own = if branches.len() == 1 {
        branches.pop()?
    } else {
        Map::from_iter([("anyOf".to_owned(), branches.into())])
    };
    common
        .into_iter()
        .all(|(key, value)| own.insert(key, value).is_none())
        .then(|| own.into())
}

/// The schema for the values of one type.
fn typed(name: &str, keywords: &Map<String, Value>) -> Option<Map<String, Value>> {
    if name == "null" {
        return Some(Map::from_iter([("const".to_owned(), Value::Null)]));
    }
    let applicable = KEYWORDS
        .iter()
        .find(|(own, _)| *own == name.replace("integer", "number"))
        .map_or(&[][..], |(_, keys)| keys);
    let mut schema: Map<_, _> = keywords
        .clone()
        .into_iter()
        .filter(|(key, _)| applicable.contains(&key.as_str()))
        .collect();
    schema.insert("type".into(), name.into());
    if let Some(items) = schema.get_mut("items") {
        *items = translate(items)?;
    }
    if name == "object" {
        let others = match schema.get("additionalProperties") {
            Some(Value::Bool(false)) => false.into(),
            others => translate(others.unwrap_or(&true.into()))?,
        };
        let mut properties = Map::new();
        for (name, property) in schema
            .get("properties")
            .and_then(Value::as_object)
            .into_iter()
            .flatten()
        {
            properties.entry(name).or_insert(translate(property)?)["optional"] = true.into();
        }
        for name in schema
            .remove("required")
            .iter()
            .filter_map(Value::as_array)
            .flatten()
        {
            properties
                .entry(name.as_str()?)
                .or_insert(others.clone())
                .as_object_mut()?
                .remove("optional");
        }
        schema.extend([
            ("properties".to_owned(), properties.into()),
            ("additionalProperties".to_owned(), others),
        ]);
    }
    Some(schema)
}
