//! The JSON Schema and the MCP tool that callers are shown.
//!
//! Named types are written out where they are used, which every provider
//! accepts. Only those marked `shared` go under `$defs`.

use std::borrow::Cow;

use indexmap::IndexMap;
use serde::Serialize;

use crate::definition::{OperationDefinition, Sensitivity};
use crate::format::Format;
use crate::job::{WAIT, wait_schema};
use crate::json::{Json, ObjectWriter};
use crate::number::Number;
use crate::output::{INCLUDE, output_schema};
use crate::portable_pattern::portable;
use crate::schema::{Kind, Schema, Types};
use crate::tags::Tags;
use crate::validate::Validator;

trait Members {
    fn value(&mut self, name: &str, value: impl Serialize);

    fn optional(&mut self, name: &str, value: Option<impl Serialize>) {
        if let Some(value) = value {
            self.value(name, value);
        }
    }
}

impl Members for ObjectWriter {
    fn value(&mut self, name: &str, value: impl Serialize) {
        self.member(name, &serde_json::to_string(&value).unwrap_or_default());
    }
}

/// The description that a model reads.
pub fn description(operation: &OperationDefinition) -> String {
    let description = &operation.description;
    match operation.deprecated.as_deref() {
        None => description.clone(),
        Some("") => format!("Deprecated. {description}"),
        Some(advice) => format!(
            "Deprecated. {}. {description}",
            advice.trim_end_matches('.')
        ),
    }
}

/// The budget of a result that a model reads, unless the catalog has another. Claude Code and Codex
/// cut a result again from about 48,000 bytes.
pub const MODEL_RESULT_BYTES: usize = 40_000;

/// The key, in a tool's `_meta`, of what the catalog says about it.
pub const FACTS_KEY: &str = "toolroute/tool";

/// One element of `tools/list`. Revision 2025-03-26 has a title only in `annotations`, and no `outputSchema`.
pub fn tool(types: &Types, operation: &OperationDefinition, is_after_march_2025: bool) -> String {
    let is_read = operation.sensitivity == Sensitivity::Read;
    let mut annotations = ObjectWriter::default();
    annotations.optional("title", operation.title.as_ref());
    annotations.value("readOnlyHint", is_read);
    annotations.value(
        "destructiveHint",
        operation.sensitivity == Sensitivity::Destructive,
    );
    annotations.value("idempotentHint", operation.is_hinted_idempotent());
    annotations.value("openWorldHint", operation.external);

    let mut facts = ObjectWriter::default();
    facts.value("sensitivity", operation.sensitivity);
    // A client is told that a person must agree, whoever it is that asks them.
    let approval = match operation.approval.asks_a_person() {
        true => "required",
        false => "none",
    };
    facts.value("approval", approval);
    facts.value("operationKey", operation.idempotency.takes_key());
    let wait = operation.job.as_ref().map(|job| job.wait_seconds);
    facts.optional(
        "maxSeconds",
        operation
            .timeout_seconds
            .into_iter()
            .chain(wait)
            .reduce(u64::saturating_add),
    );
    let mut meta = ObjectWriter::default();
    meta.member(FACTS_KEY, &facts.finish());
    if operation.approval.is_left_to_client() {
        meta.value("anthropic/requiresUserInteraction", true);
    }
    // Claude Code would put a longer result in a file, and show only its start.
    let budget = operation
        .max_result_bytes
        .filter(|&bytes| bytes > MODEL_RESULT_BYTES as u64);
    meta.optional("anthropic/maxResultSizeChars", budget);

    let mut tool = ObjectWriter::default();
    tool.value("name", &operation.name);
    tool.optional(
        "title",
        operation.title.as_ref().filter(|_| is_after_march_2025),
    );
    tool.value("description", description(operation));
    tool.member(
        "inputSchema",
        &input_schema(types, operation, &operation.input),
    );
    if let Some(output) = operation.result_schema().filter(|_| is_after_march_2025) {
        tool.member("outputSchema", &output_schema(types, output));
    }
    tool.member("annotations", &annotations.finish());
    tool.member("_meta", &meta.finish());
    tool.finish()
}

/// The schema of a call's arguments: `input`, which is the operation's own or a part of it, and those that toolroute adds.
pub fn input_schema(types: &Types, operation: &OperationDefinition, input: &Schema) -> String {
    let added = [
        (INCLUDE, operation.include.clone()),
        (WAIT, wait_schema(&operation.waits_for)),
    ];
    let mut input = Cow::Borrowed(input);
    for (name, schema) in added {
        if let Some(schema) = schema {
            input.to_mut().properties.insert(name.to_owned(), schema);
        }
    }
    schema(types, &input)
}

/// `root` as a JSON Schema that resolves on its own.
pub fn schema(types: &Types, root: &Schema) -> String {
    let mut publisher = Publisher {
        types,
        shared: IndexMap::new(),
        omits_patterns: omits_a_pattern(types, root),
        unions_matter: true,
        folder: None,
    };
    let mut object = publisher.keywords(root);
    let mut definitions = ObjectWriter::default();
    let mut written = 0;
    while let Some((&name, &schema)) = publisher.shared.get_index(written) {
        definitions.member(name, &publisher.keywords(schema).finish());
        written += 1;
    }
    if written > 0 {
        object.member("$defs", &definitions.finish());
    }
    object.finish()
}

/// `schema` as JSON Schema, in which each named type is a reference into `folder`.
pub fn with_references(types: &Types, schema: &Schema, folder: &str) -> String {
    let mut publisher = Publisher {
        types,
        shared: IndexMap::new(),
        omits_patterns: true,
        unions_matter: true,
        folder: Some(folder),
    };
    publisher.keywords(schema).finish()
}

/// The length of `schema` where it is written out.
pub fn inline_size(types: &Types, schema: &Schema) -> usize {
    Publisher {
        types,
        shared: IndexMap::new(),
        omits_patterns: false,
        unions_matter: false,
        folder: None,
    }
    .keywords(schema)
    .finish()
    .len()
}

/// The schema's pattern, if clients could not compile it. It is then stated in the description.
fn omitted_pattern(schema: &Schema) -> Option<&str> {
    let source = schema.pattern.as_ref()?.source();
    portable(source).is_none().then_some(source)
}

/// Whether `root`, or a schema that it reaches, has such a pattern.
fn omits_a_pattern(types: &Types, root: &Schema) -> bool {
    root.reaches(types, |schema| omitted_pattern(schema).is_some())
}

/// Whether any validator tells `branches` apart: by their JSON types, or by a tag.
fn are_plainly_apart(types: &Types, branches: &[Schema]) -> bool {
    let mut seen = Vec::new();
    let has_own_type = |branch: &Schema| {
        let own = branch.resolve(types).kind.json_type();
        let is_new = own.is_some() && !seen.contains(&own);
        seen.push(own);
        is_new
    };
    branches.iter().all(has_own_type)
        || Tags::find(&Vec::from_iter(branches), types).is_some_and(|tags| {
            let mut sharing = branches.iter().map(|branch| tags.sharing(branch, types));
            sharing.all(|positions| positions.is_some_and(|positions| positions.len() == 1))
        })
}

struct Publisher<'a> {
    types: &'a Types,
    shared: IndexMap<&'a str, &'a Schema>,
    /// Whether any pattern is omitted. Most inputs have none, and their unions need no search for one.
    omits_patterns: bool,
    /// `false` where only the length is wanted, which is the same for `oneOf` and `anyOf`.
    unions_matter: bool,
    /// Where every named type is, if none is to be written out.
    folder: Option<&'a str>,
}

impl<'a> Publisher<'a> {
    fn keywords(&mut self, written: &'a Schema) -> ObjectWriter {
        let (mut schema, mut nullable, mut description) =
            (written, written.nullable, written.description.as_ref());
        let is_written_out = |target: &&Schema| !target.shared && self.folder.is_none();
        while let Some(target) = schema.target(self.types).filter(is_written_out) {
            schema = target;
            nullable |= target.nullable;
            description = description.or(target.description.as_ref());
        }
        // Null has to be added only where it would not pass already.
        let adds_null = nullable && !self.admits_null_unaided(schema);
        let needs_wrapper = !schema.one_of.is_empty() || matches!(schema.kind, Kind::Named(_));
        let mut object = ObjectWriter::default();
        if adds_null && needs_wrapper {
            self.assertions(schema, false, &mut object);
            let inner = std::mem::take(&mut object).finish();
            object.member("anyOf", &format!(r#"[{inner},{{"type":"null"}}]"#));
        } else {
            self.assertions(schema, adds_null, &mut object);
        }
        let rule = omitted_pattern(schema).map(|source| {
            let before = description
                .map(|text| format!("{text} "))
                .unwrap_or_default();
            format!("{before}Must match the regular expression `{source}`.")
        });
        object.optional("description", rule.as_ref().or(description));
        object.optional("default", written.default.as_ref());
        object.optional(
            "examples",
            Some(&schema.examples).filter(|examples| !examples.is_empty()),
        );
        object
    }

    fn admits_null_unaided(&self, schema: &Schema) -> bool {
        let mut validator = Validator::new(self.types);
        match schema.target(self.types) {
            Some(target) => validator.fits(target, Json::NULL),
            None => {
                schema.kind == Kind::Any
                    && validator.fits(
                        &Schema {
                            nullable: false,
                            ..schema.clone()
                        },
                        Json::NULL,
                    )
            }
        }
    }

    fn assertions(&mut self, schema: &'a Schema, adds_null: bool, object: &mut ObjectWriter) {
        // Every field is named, so that a new keyword does not compile until it is published here.
        let Schema {
            kind,
            format,
            pattern,
            min_length,
            max_length,
            minimum,
            maximum,
            exclusive_minimum,
            exclusive_maximum,
            multiple_of,
            min_items,
            max_items,
            unique_items,
            min_properties,
            max_properties,
            one_of,
            any_of,
            // `listed_values` and `members` write these, and the items are written below.
            values: _,
            constant: _,
            items: _,
            properties: _,
            additional_properties: _,
            optional: _,
            // `keywords` handles these.
            description: _,
            nullable: _,
            default: _,
            examples: _,
            shared: _,
            // Callers are not told how a value travels, nor what is hidden or checked on the server.
            private: _,
            on_request: _,
            place: _,
            wire: _,
            style: _,
            explode: _,
            fixed: _,
            from: _,
            content_type_of: _,
            filename_of: _,
        } = schema;
        match kind {
            Kind::Named(name) => {
                self.shared.extend(
                    schema
                        .target(self.types)
                        .map(|target| (name.as_str(), target)),
                );
                let folder = self.folder.unwrap_or("#/$defs/");
                return object.value("$ref", format!("{folder}{name}"));
            }
            Kind::Any => {}
            kind => {
                let word = if *kind == Kind::Bytes {
                    "string"
                } else {
                    kind.as_str()
                };
                if adds_null {
                    object.value("type", [word, "null"])
                } else {
                    object.value("type", word)
                }
            }
        }
        listed_values(schema, adds_null, object);
        object.optional(
            "contentEncoding",
            (*kind == Kind::Bytes).then_some("base64"),
        );
        // OpenAPI's tools know base64 by this name.
        let is_byte = *kind == Kind::Bytes && self.folder.is_some();
        object.optional("format", is_byte.then_some("byte"));
        object.optional("format", *format);
        object.optional(
            "pattern",
            (pattern.as_ref()).and_then(|pattern| portable(pattern.source())),
        );
        object.optional("minLength", *min_length);
        object.optional("maxLength", *max_length);
        object.optional("minimum", published_minimum(*format, *minimum));
        object.optional("maximum", *maximum);
        object.optional("exclusiveMinimum", *exclusive_minimum);
        object.optional("exclusiveMaximum", *exclusive_maximum);
        object.optional("multipleOf", *multiple_of);
        // Without their patterns, two branches may both admit a value, and `oneOf` would refuse it.
        let may_overlap =
            self.omits_patterns && !one_of.is_empty() && omits_a_pattern(self.types, schema);
        // Nor do most validators check base64 or a format, so any string fits such a branch for them.
        let is_unchecked = |own: &Schema| {
            own.kind == Kind::Bytes || own.kind == Kind::String && own.format.is_some()
        };
        let may_overlap = may_overlap
            || self.unions_matter
                && !are_plainly_apart(self.types, one_of)
                && schema.reaches(self.types, is_unchecked);
        let exclusive = if may_overlap { "anyOf" } else { "oneOf" };
        for (keyword, branches) in [(exclusive, one_of), ("anyOf", any_of)] {
            if !branches.is_empty() {
                let mut branches: Vec<_> = branches
                    .iter()
                    .map(|branch| self.keywords(branch).finish())
                    .collect();
                branches.extend(adds_null.then(|| r#"{"type":"null"}"#.to_owned()));
                object.member(keyword, &format!("[{}]", branches.join(",")));
            }
        }
        if schema.kind == Kind::Array {
            object.member("items", &self.keywords(schema.item_schema()).finish());
        }
        object.optional("minItems", *min_items);
        object.optional("maxItems", *max_items);
        object.optional("uniqueItems", unique_items.then_some(true));
        if schema.describes_members() {
            self.members(schema, object);
        }
        object.optional("minProperties", *min_properties);
        object.optional("maxProperties", *max_properties);
    }

    fn members(&mut self, schema: &'a Schema, object: &mut ObjectWriter) {
        let mut properties = ObjectWriter::default();
        for (name, property) in &schema.properties {
            properties.member(name, &self.keywords(property).finish());
        }
        object.member("properties", &properties.finish());
        let required: Vec<_> = schema
            .properties
            .iter()
            .filter(|(_, property)| property.is_required())
            .map(|(name, _)| name)
            .collect();
        object.optional("required", Some(required).filter(|names| !names.is_empty()));
        match &schema.additional_properties {
            // Some models take `{}` for the value itself, and send only that.
            Some(others) => match self.keywords(others).finish().as_str() {
                "{}" => object.value("additionalProperties", true),
                keywords => object.member("additionalProperties", keywords),
            },
            None => object.value("additionalProperties", false),
        }
    }
}

fn listed_values(schema: &Schema, adds_null: bool, object: &mut ObjectWriter) {
    let mut values: Vec<&str> = schema.listed().iter().map(|value| value.text()).collect();
    match &schema.constant {
        _ if values.is_empty() => {}
        Some(constant) if !adds_null => object.value("const", constant),
        _ => {
            if adds_null && !values.contains(&"null") {
                values.push("null");
            }
            object.member("enum", &format!("[{}]", values.join(",")));
        }
    }
}

/// Few validators know `uint64`, so its lower bound is stated too.
fn published_minimum(format: Option<Format>, minimum: Option<Number>) -> Option<Number> {
    let zero = Number::Integer(0);
    match format {
        Some(Format::Uint64) => minimum.filter(|&minimum| minimum > zero).or(Some(zero)),
        _ => minimum,
    }
}
