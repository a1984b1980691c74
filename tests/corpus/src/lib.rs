//! Seeded catalogs and values, shared by build scripts and the tests that use their output.

mod catalogs;
pub mod mutations;
mod names;
pub mod suite;
mod values;

pub use catalogs::{awkward_catalog, random_catalog};
use serde_json::Value;
pub use values::Values;

/// `small` in an ordinary run, and `large` under `scripts/soak.sh`.
pub fn count(small: usize, large: usize) -> usize {
    if std::env::var_os("TOOLROUTE_SOAK").is_some() {
        large
    } else {
        small
    }
}

/// The random catalog that the tests compile. Some of its lists admit values that their places cannot carry.
pub fn compiled_random_catalog() -> Value {
    let mut catalog = random_catalog(1, count(60, 400));
    let operations = catalog["operations"].as_object_mut().into_iter().flatten();
    for (index, (_, operation)) in operations.enumerate() {
        let place = match index % 8 {
            1 => "query",
            3 => "header",
            5 => "body",
            _ => continue,
        };
        if place != "body" || operation["encoding"] == "form" {
            let items = serde_json::json!({ "type": "integer", "nullable": true });
            operation["input"]["listed"] =
                serde_json::json!({ "type": "array", "items": items, "default": [7], "in": place });
        }
    }
    catalog
}

/// A random catalog whose operations take only a JSON body, with many defaults and exclusive bounds.
pub fn catalog_with_defaults() -> Value {
    fn add_defaults(schema: &mut Value) {
        let is_plain = |schema: &Value| {
            let keys = schema
                .as_object()
                .into_iter()
                .flatten()
                .map(|(key, _)| key.as_str());
            keys.into_iter()
                .all(|key| ["type", "optional", "private", "description"].contains(&key))
        };
        let default = match schema["type"].as_str().filter(|_| is_plain(schema)) {
            Some("boolean") => Some(Value::from(true)),
            Some("integer") => Some(7.into()),
            Some("string") => Some("ab".into()),
            Some("number") => {
                schema["exclusiveMaximum"] = 1.into();
                None
            }
            _ => None,
        };
        if let Some(default) = default.filter(|_| schema["optional"] == true) {
            schema["default"] = default;
        }
        match schema {
            Value::Object(members) => members.values_mut().for_each(add_defaults),
            Value::Array(items) => items.iter_mut().for_each(add_defaults),
            _ => {}
        }
    }

    let mut catalog = random_catalog(5, count(60, 400));
    catalog["name"] = "defaults".into();
    if let Some(operations) = catalog["operations"].as_object_mut() {
        operations.retain(|_, operation| operation["input"].get("p").is_none());
    }
    add_defaults(&mut catalog);
    catalog
}

/// Each operation of a catalog whose names are `op0`, `op1` and so on, with its struct, as a macro's arguments.
pub fn operation_list(catalog: &Value) -> String {
    let names = catalog["operations"]
        .as_object()
        .into_iter()
        .flat_map(|operations| operations.keys());
    names
        .map(|name| format!("{name} O{},", &name[1..]))
        .collect()
}

/// Writes `catalog` into `OUT_DIR`, and returns its path. The file is dated
/// back, so that Cargo does not rerun the script for it.
pub fn write_for_build(catalog: &Value) -> std::io::Result<std::path::PathBuf> {
    let folder = std::env::var_os("OUT_DIR").ok_or(std::io::ErrorKind::NotFound)?;
    let path = std::path::Path::new(&folder).join(format!(
        "{}.json",
        catalog["name"].as_str().unwrap_or_default()
    ));
    std::fs::write(&path, format!("{catalog:#}"))?;
    std::fs::File::options()
        .write(true)
        .open(&path)?
        .set_modified(std::time::SystemTime::UNIX_EPOCH)?;
    Ok(path)
}

/// For a build script: generates each awkward catalog with `build`, and returns
/// a module for each, in which every route has a handler.
pub fn awkward_modules(build: fn(std::path::PathBuf)) -> std::io::Result<String> {
    let mut source = String::new();
    for seed in 0..count(1, 6) as u64 {
        let catalog = awkward_catalog(seed);
        build(write_for_build(&catalog)?);
        let operations = catalog["operations"].as_object().into_iter().flatten();
        let names: String = operations
            .map(|(name, operation)| {
                format!(
                    "{name}{},",
                    if operation["rest"].is_object() {
                        "::self"
                    } else {
                        ""
                    }
                )
            })
            .collect();
        source += &format!(
            "pub mod awkward{seed} {{
                ::toolroute::catalog!(pub mod catalog = \"awkward{seed}\", state = ());
                #[::toolroute::handler({names} catalog = self::catalog)]
                async fn state() {{}}
                pub fn router() -> ::axum::Router {{ catalog::router() }}
            }}\n"
        );
    }
    Ok(source)
}
