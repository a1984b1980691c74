//! Writes a `multipart/form-data` body.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};

use base64::prelude::{BASE64_STANDARD, Engine};
use toolroute_model::json::{Json, JsonType};
use toolroute_model::part::PartDetail;
use toolroute_model::schema::{Kind, Schema, Types};

use super::pairs::{check_name, fitting};
use super::sent::TOO_LARGE;
use super::text::bare;

/// The bytes around every part, beside its boundary and its name.
const FRAME_BYTES: usize = "--\r\nContent-Disposition: form-data; name=\"\"\r\n\r\n\r\n".len();
/// The most that goes with a file name or a media type, as in `; filename=""`.
const DETAIL_BYTES: usize = "\r\nContent-Type: ".len();

/// Collects the parts, and writes them at the end, since a file's name or type may follow the file.
pub(super) struct Multipart {
    boundary: String,
    fields: Vec<Field>,
    /// The file names and media types that other values gave, by the part that they are for.
    details: HashMap<(PartDetail, String), String>,
    /// At least the size of the parts once they are written.
    size: usize,
    limit: usize,
}

/// The parts that share a name.
struct Field {
    name: String,
    parts: Vec<Part>,
}

struct Part {
    content: Vec<u8>,
    is_file: bool,
    usual_type: Option<&'static str>,
}

impl Multipart {
    pub fn new(limit: usize) -> Self {
        let random = |salt: u8| RandomState::new().hash_one(salt);
        Self {
            boundary: format!("toolroute-{:016x}{:016x}", random(0), random(1)),
            fields: Vec::new(),
            details: HashMap::new(),
            size: 0,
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
        if let Some((detail, part)) = PartDetail::given_by(schema) {
            return self.add_detail(detail, part, json);
        }
        if check_name(name)?
            .contains(|character: char| character.is_control() || matches!(character, '"' | '\\'))
        {
            return Err(
                "is a part of a multipart body, whose name cannot hold a quote, a backslash or a line break",
            );
        }
        let details =
            [PartDetail::ContentType, PartDetail::Filename].map(|own| self.detail(own, name));
        let details = details
            .into_iter()
            .flatten()
            .map(|text| DETAIL_BYTES + text.len());
        let head = FRAME_BYTES + self.boundary.len() + name.len() + details.sum::<usize>();
        let mut parts = Vec::new();
        let mut add_part = |schema: &Schema, json: Json<'_>| -> Result<(), &'static str> {
            parts.extend(self.part(name, schema, json, head)?);
            Ok(())
        };
        match (json.json_type(), fitting(types, schema, json)) {
            (JsonType::Array, array) => json
                .items()
                .try_for_each(|item| add_part(fitting(types, array.item_schema(), item), item))?,
            (_, schema) => add_part(schema, json)?,
        }
        let name = name.to_owned();
        self.fields.push(Field { name, parts });
        Ok(())
    }

    fn add_detail(
        &mut self,
        detail: PartDetail,
        part: &str,
        json: Json<'_>,
    ) -> Result<(), &'static str> {
        // Null is sent as absent.
        let Some(text) = json.as_str() else {
            return Ok(());
        };
        detail.check(&text)?;
        let earlier = self.fields.iter().filter(|field| field.name == part);
        self.grow(
            (DETAIL_BYTES + text.len()) * earlier.map(|field| field.parts.len()).sum::<usize>(),
        )?;
        self.details
            .insert((detail, part.to_owned()), text.into_owned());
        Ok(())
    }

    fn detail(&self, detail: PartDetail, part: &str) -> Option<&str> {
        self.details
            .get(&(detail, part.to_owned()))
            .map(String::as_str)
    }

    fn grow(&mut self, bytes: usize) -> Result<(), &'static str> {
        self.size += bytes;
        if self.size > self.limit {
            Err(TOO_LARGE)
        } else {
            Ok(())
        }
    }

    /// The part for one value, whose frame and given details take `head` bytes. Null has none.
    fn part(
        &mut self,
        name: &str,
        schema: &Schema,
        json: Json<'_>,
        head: usize,
    ) -> Result<Option<Part>, &'static str> {
        let text = bare(json);
        let is_file = json.json_type() == JsonType::String && schema.kind == Kind::Bytes;
        let (usual_type, content) = match json.json_type() {
            JsonType::Null => return Ok(None),
            _ if is_file => (
                Some("application/octet-stream"),
                BASE64_STANDARD.decode(&*text).unwrap_or_default(),
            ),
            JsonType::Array | JsonType::Object => {
                (Some("application/json"), text.into_owned().into())
            }
            _ => (None, text.into_owned().into()),
        };
        // The boundary is random, but safety must not rest on its being hard to guess.
        if content
            .windows(self.boundary.len())
            .any(|window| window == self.boundary.as_bytes())
        {
            return Err("holds the multipart body's boundary; send it again");
        }
        let usual = usual_type.into_iter().chain(is_file.then_some(name));
        self.grow(
            head + usual.map(|text| DETAIL_BYTES + text.len()).sum::<usize>() + content.len(),
        )?;
        Ok(Some(Part {
            content,
            is_file,
            usual_type,
        }))
    }

    pub fn finish(self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.size + self.boundary.len() + 6);
        for Field { name, parts } in &self.fields {
            let filename = self.detail(PartDetail::Filename, name);
            // A key of an open object names its part, and must not lead a handler out of its folder.
            let usual_name = PartDetail::Filename.check(name).map_or("file", |()| name);
            let media_type = self.detail(PartDetail::ContentType, name);
            for part in parts {
                let mut head = format!(
                    "--{}\r\nContent-Disposition: form-data; name=\"{name}\"",
                    self.boundary
                );
                if let Some(filename) = filename.or(part.is_file.then_some(usual_name)) {
                    head.extend(["; filename=\"", filename, "\""]);
                }
                if let Some(media_type) = media_type.or(part.usual_type) {
                    head.extend(["\r\nContent-Type: ", media_type]);
                }
                for piece in [head.as_bytes(), b"\r\n\r\n", &part.content, b"\r\n"] {
                    bytes.extend_from_slice(piece);
                }
            }
        }
        bytes.extend_from_slice(format!("--{}--\r\n", self.boundary).as_bytes());
        bytes
    }
}
