//! Writes a `multipart/form-data` body.

use std::hash::{BuildHasher, RandomState};

use base64::prelude::{BASE64_STANDARD, Engine};
use toolroute_model::json::{Json, JsonType};
use toolroute_model::schema::{Kind, Schema, Types};

use super::pairs::{check_name, fitting};
use super::sent::TOO_LARGE;
use super::text::bare;

pub(super) struct Multipart {
    boundary: String,
    bytes: Vec<u8>,
    limit: usize,
}

impl Multipart {
    pub fn new(limit: usize) -> Self {
        let random = |salt: u8| RandomState::new().hash_one(salt);
        Self {
            boundary: format!("toolroute-{:016x}{:016x}", random(0), random(1)),
            bytes: Vec::new(),
            limit,
        }
    }

    pub fn boundary(&self) -> &str {
        &self.boundary
    }

    /// An array is a part for each element, and `bytes` is a file.
    pub fn add(
        &mut self,
        types: &Types,
        name: &str,
        schema: &Schema,
        json: Json<'_>,
    ) -> Result<(), &'static str> {
        if check_name(name)?
            .contains(|character: char| character.is_control() || matches!(character, '"' | '\\'))
        {
            return Err(
                "is a part of a multipart body, whose name cannot hold a quote, a backslash or a line break",
            );
        }
        match (json.json_type(), fitting(types, schema, json)) {
            (JsonType::Array, array) => json.items().try_for_each(|item| {
                self.part(name, fitting(types, array.item_schema(), item), item)
            }),
            (_, schema) => self.part(name, schema, json),
        }
    }

    fn part(&mut self, name: &str, schema: &Schema, json: Json<'_>) -> Result<(), &'static str> {
        let text = bare(json);
        let (detail, content) = match json.json_type() {
            JsonType::Null => return Ok(()),
            JsonType::String if schema.kind == Kind::Bytes => (
                format!("; filename=\"{name}\"\r\nContent-Type: application/octet-stream"),
                BASE64_STANDARD.decode(&*text).unwrap_or_default(),
            ),
            JsonType::Array | JsonType::Object => (
                "\r\nContent-Type: application/json".to_owned(),
                text.into_owned().into(),
            ),
            _ => (String::new(), text.into_owned().into()),
        };
        // The boundary is random, but safety must not rest on its being hard to guess.
        if content
            .windows(self.boundary.len())
            .any(|window| window == self.boundary.as_bytes())
        {
            return Err("holds the multipart body's boundary; send it again");
        }
        let head = format!(
            "--{}\r\nContent-Disposition: form-data; name=\"{name}\"{detail}\r\n\r\n",
            self.boundary
        );
        if self.bytes.len() + head.len() + content.len() > self.limit {
            return Err(TOO_LARGE);
        }
        for piece in [head.as_bytes(), &content, b"\r\n"] {
            self.bytes.extend_from_slice(piece);
        }
        Ok(())
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.bytes
            .extend_from_slice(format!("--{}--\r\n", self.boundary).as_bytes());
        self.bytes
    }
}
