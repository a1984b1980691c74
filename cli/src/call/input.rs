//! The tool's arguments, from the command line, a file or standard input.

use std::io::Read;
use std::path::Path;

use serde_json::value::RawValue;
use toolroute_model::json::{Json, JsonType, quote};

const KEY: &str = "operation_key";

pub struct ToolArguments {
    pub json: Box<RawValue>,
    pub key: Option<String>,
}

pub fn read_file(path: &Path) -> Result<Vec<u8>, String> {
    std::fs::read(path).map_err(|error| format!("cannot read {}: {error}", path.display()))
}

fn read_source(source: &str) -> Result<Vec<u8>, String> {
    if source == "-" {
        let mut bytes = Vec::new();
        let read = std::io::stdin().read_to_end(&mut bytes);
        read.map_err(|error| format!("cannot read standard input: {error}"))?;
        return Ok(bytes);
    }
    match source.strip_prefix('@') {
        Some(path) => read_file(Path::new(path)),
        None => Ok(source.into()),
    }
}

impl ToolArguments {
    /// Reads `source`, and adds `key` to it.
    pub fn read(source: Option<&str>, key: Option<&str>) -> Result<Self, String> {
        let text = String::from_utf8(read_source(source.unwrap_or("{}"))?)
            .map_err(|_| "the arguments are not UTF-8 text")?;
        let json = Json::parse(text.trim_start_matches('\u{feff}')).map_err(|error| {
            format!("the arguments are not JSON: {error}\nhelp: quote one object, as in '{{\"limit\": 5}}'")
        })?;
        if !matches!(json.json_type(), JsonType::Object | JsonType::Null) {
            let found = json.json_type().noun();
            return Err(format!("the arguments must be a JSON object, not {found}"));
        }

        let own = json.get(KEY).map(|own| own.as_str().unwrap_or_default());
        let text = match (key, &own) {
            (Some(key), None) => {
                let members = json.members();
                let members =
                    members.map(|(name, value)| format!("{}:{},", name.text(), value.text()));
                format!(
                    "{{{}\"{KEY}\":{}}}",
                    members.collect::<String>(),
                    quote(key)
                )
            }
            (Some(key), Some(own)) if key != own => {
                return Err(format!("--key and the argument `{KEY}` differ"));
            }
            _ => json.text().to_owned(),
        };
        Ok(Self {
            json: RawValue::from_string(text).map_err(|error| error.to_string())?,
            key: (key.or(own.as_deref()).filter(|key| !key.is_empty())).map(str::to_owned),
        })
    }
}
