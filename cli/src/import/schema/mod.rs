//! OpenAPI's schemas as a catalog's.
//!
//! A result may admit more than its source, and then a loss is noted. It never
//! admits less, except that an object with `properties` is closed.

mod containers;
mod named;
mod parts;
mod scalars;
mod settle;
mod unions;

use std::collections::HashMap;

use indexmap::IndexMap;
use toolroute_codegen::__private::yaml::Node;
use toolroute_model::json::{Json, Literal};
use toolroute_model::pattern::Pattern;
use toolroute_model::schema::{Kind, Schema, Types};
use toolroute_model::words;

use named::Named;
pub use named::references;
use parts::{CONDITIONS, Part};

use super::document::Document;
use super::node::Lookup;
use super::notes::{Notes, remark};

/// Each level takes up to two of the 128 that a catalog may nest.
const MAX_DEPTH: usize = 40;
/// The work that one operation or type may take. Merged unions multiply.
const MAX_STEPS: usize = 200_000;

pub struct Converter<'c, 'd> {
    pub document: &'c Document<'d>,
    pub types: Types,
    pub type_notes: IndexMap<String, Notes>,
    /// On the operation or type at hand.
    pub notes: Notes,
    /// Whether the schema at hand is of a body that carries bytes as they are.
    pub carries_bytes: bool,
    named: Named<'d>,
    patterns: HashMap<&'d str, Pattern>,
    /// The sources of each schema that is being written out, to notice recursion.
    open: Vec<Vec<usize>>,
    steps: usize,
    steps_left_in_all: usize,
}

impl<'c, 'd> Converter<'c, 'd> {
    pub fn new(document: &'c Document<'d>, file_bytes: usize) -> Self {
        Self {
            document,
            types: Types::new(),
            type_notes: IndexMap::new(),
            notes: Notes::default(),
            carries_bytes: false,
            named: Named::new(document),
            patterns: HashMap::new(),
            open: Vec::new(),
            steps: 0,
            steps_left_in_all: 5 * MAX_STEPS + file_bytes / 2,
        }
    }

    /// Hands over the notes, and starts on the next operation or type.
    pub fn take_notes(&mut self) -> Notes {
        self.steps = 0;
        std::mem::take(&mut self.notes)
    }

    /// A finished schema, whose named types are all in `types`.
    pub fn schema(&mut self, node: Option<&'d Node>, at: &str) -> Schema {
        let mut schema = self.or_any(node.as_slice(), at);
        self.convert_named_types();
        settle::settle(&mut schema, &self.types, at, &mut self.notes);
        schema
    }

    /// Like [`Self::schema`], with a named type at the top written out.
    pub fn written_out(&mut self, mut node: Option<&'d Node>) -> Schema {
        if let Some(Ok(target)) = node.map(|node| self.document.follow(node)) {
            node = Some(target);
        }
        self.schema(node, "")
    }

    fn or_any(&mut self, nodes: &[&'d Node], at: &str) -> Schema {
        (self.convert(nodes, &[], at))
            .unwrap_or_else(|| self.give_up(at, "no value meets the schema"))
    }

    fn give_up(&mut self, at: &str, cause: &str) -> Schema {
        self.notes.loosen(at, format!("{cause}, so it is `any`"));
        Schema::default()
    }

    /// The values that meet all of `nodes` and `context`; `None` if there are none.
    /// The context, which is what stands beside a union, gives no description.
    fn convert(&mut self, nodes: &[&'d Node], context: &[Part<'d>], at: &str) -> Option<Schema> {
        if self.steps > MAX_STEPS || self.steps_left_in_all == 0 || self.open.len() > MAX_DEPTH {
            return Some(self.give_up(at, "the schema is too large or too deep to write out"));
        }
        let own = self.flatten(nodes, context);
        self.spend(1 + own.len() + context.len());
        if let Some(reference) = self.reference(&own, context) {
            return Some(reference);
        }
        let all = [context, &own].concat();
        self.spend(all.iter().map(Part::copying_cost).sum());
        let sources: Vec<_> = all.iter().map(|part| part.node.address()).collect();
        if !own.is_empty() && self.open.contains(&sources) {
            return Some(self.give_up(at, "the schema holds itself and has no name"));
        }
        self.open.push(sources);
        let schema = self.merged(all, !context.is_empty(), at);
        self.open.pop();
        Some(annotated(schema?, &own))
    }

    fn spend(&mut self, steps: usize) {
        self.steps += steps;
        self.steps_left_in_all = self.steps_left_in_all.saturating_sub(steps);
    }

    fn flatten(&mut self, nodes: &[&'d Node], known: &[Part<'d>]) -> Vec<Part<'d>> {
        parts::flatten(self.document, nodes, known).unwrap_or_else(|fault| {
            self.notes.fault.get_or_insert(fault);
            Vec::new()
        })
    }

    fn merged(&mut self, mut parts: Vec<Part<'d>>, is_branch: bool, at: &str) -> Option<Schema> {
        if parts.iter().any(|part| part.node.flag() == Some(false)) {
            return None;
        }
        let mut unenforced = Vec::new();
        if let Some(union) = self.next_union(&mut parts, &mut unenforced) {
            let mut schema = self.union(&union, &parts, at)?;
            self.describe_unenforced(&mut schema, unenforced, at);
            return Some(schema);
        }
        let stated = parts::common_types(&parts);
        let mut schema = match self.listed(&parts, stated.as_deref(), at) {
            Some(listed) => scalars::enumeration(listed)?,
            None => {
                let types = stated
                    .clone()
                    .unwrap_or_else(|| parts::implied_types(&parts));
                if types.is_empty() && stated.is_none() {
                    unenforced.extend(parts::values(&parts, "format").map(|node| ("format", node)));
                    Schema::default()
                } else {
                    let typed = types
                        .iter()
                        .filter_map(|word| self.typed(word, &parts, is_branch, at));
                    unions::any_of(typed.collect())?
                }
            }
        };
        for key in CONDITIONS {
            unenforced.extend(parts::values(&parts, key).map(|node| (key, node)));
        }
        self.describe_unenforced(&mut schema, unenforced, at);
        Some(schema)
    }

    fn typed(
        &mut self,
        word: &str,
        parts: &[Part<'d>],
        is_branch: bool,
        at: &str,
    ) -> Option<Schema> {
        match word {
            "null" => Some(null()),
            "object" => self.object(parts, is_branch, at),
            "array" => self.array(parts, at),
            "string" => self.string(parts, at),
            "boolean" => Some(Schema::of(Kind::Boolean)),
            _ => self.number(Kind::from_word(word), parts, at),
        }
    }

    /// Moves keywords into the description, where a model can still read them.
    fn describe_unenforced<'k>(
        &mut self,
        schema: &mut Schema,
        keywords: impl IntoIterator<Item = (&'k str, &'d Node)>,
        at: &str,
    ) {
        for (key, value) in keywords {
            if let Some(format) = value.text().filter(|_| key == "format") {
                remark(schema, &format!("Format: {format}."));
                self.notes.loosen(
                    at,
                    format!("the format `{}` is not enforced", words::clip(format)),
                );
            } else {
                let json = value.text().map_or_else(|| value.json(), str::to_owned);
                let shown = &json[..json.floor_char_boundary(400)];
                let cut = if shown.len() < json.len() { "…" } else { "" };
                remark(schema, &format!("Must also meet `{key}: {shown}{cut}`."));
                self.notes
                    .loosen(at, format!("this `{key}` is not enforced"));
            }
        }
    }
}

pub fn null() -> Schema {
    Schema {
        constant: Literal::new(Json::NULL).ok(),
        ..Schema::default()
    }
}

/// Adds what `parts` say about a value without constraining it.
fn annotated(mut schema: Schema, parts: &[Part<'_>]) -> Schema {
    let word = |key| parts.iter().find_map(|part| part.node.word(key));
    // A constant's title is its only name.
    let title = word("title").filter(|_| parts.iter().any(|part| part.node.has("const")));
    let description = match (title, word("description")) {
        (Some(title), Some(description)) => Some(format!("{title}: {description}")),
        (title, description) => title.or(description).map(str::to_owned),
    };
    let remarks = std::mem::replace(&mut schema.description, description);
    if parts.iter().any(|part| part.node.is("deprecated")) {
        remark(&mut schema, "Deprecated.");
    }
    if let Some(remarks) = remarks {
        remark(&mut schema, &remarks);
    }
    if let Some(default) = parts::values(parts, "default")
        .next()
        .filter(|node| !node.is_null())
    {
        remark(&mut schema, &format!("Default: {}.", default.json()));
    }
    let examples = parts.iter().flat_map(|part| {
        part.node
            .list("examples")
            .iter()
            .chain(part.node.get("example"))
    });
    schema.examples = examples
        .filter(|node| node.text().is_some())
        .take(3)
        .filter_map(Node::literal)
        .collect();
    schema
}
