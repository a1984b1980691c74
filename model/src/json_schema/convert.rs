//! One schema, from its parts to the catalog's form.

use super::annotations::{annotated, as_output};
use super::converter::Converter;
use super::keywords::note_unknown;
use super::lookup::Lookup;
use super::notes::remark;
use super::parts::{self, CONDITIONS, Part};
use super::scalars::{self, null};
use super::settle;
use crate::schema::{Kind, Schema};
use crate::tree::Node;
use crate::words;

const TOO_LARGE: &str = "the schema is too large or too deep to write out";

impl<'d> Converter<'_, 'd> {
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

    pub(super) fn or_any(&mut self, nodes: &[&'d Node], at: &str) -> Schema {
        (self.convert(nodes, &[], at))
            .unwrap_or_else(|| self.give_up(at, "no value meets the schema"))
    }

    pub(super) fn give_up(&mut self, at: &str, cause: &str) -> Schema {
        self.notes.loosen(at, format!("{cause}, so it is `any`"));
        Schema::default()
    }

    /// The values that meet all of `nodes` and `context`; `None` if there are none.
    /// The context, which is what stands beside a union, gives no description.
    pub(super) fn convert(
        &mut self,
        nodes: &[&'d Node],
        context: &[Part<'d>],
        at: &str,
    ) -> Option<Schema> {
        let Some(own) = self.parts_within_limits(nodes, context) else {
            return Some(self.give_up(at, TOO_LARGE));
        };
        (self.reference(&own, context, at)).or_else(|| self.write_out(&own, context, at))
    }

    /// Like [`Self::convert`], but a named type is written out, so that the caller can change it.
    pub(super) fn convert_unnamed(
        &mut self,
        nodes: &[&'d Node],
        context: &[Part<'d>],
        at: &str,
    ) -> Option<Schema> {
        match self.parts_within_limits(nodes, context) {
            Some(own) => self.write_out(&own, context, at),
            None => Some(self.give_up(at, TOO_LARGE)),
        }
    }

    fn parts_within_limits(
        &mut self,
        nodes: &[&'d Node],
        context: &[Part<'d>],
    ) -> Option<Vec<Part<'d>>> {
        if self.is_past_a_limit() {
            return None;
        }
        let own = self.flatten(nodes, context);
        self.spend(1 + own.len() + context.len());
        Some(own)
    }

    fn write_out(&mut self, own: &[Part<'d>], context: &[Part<'d>], at: &str) -> Option<Schema> {
        for part in own.iter().filter(|_| !self.is_response) {
            note_unknown(part.node, at, &mut self.notes);
        }
        let all = [context, own].concat();
        self.spend(all.iter().map(Part::copying_cost).sum());
        let sources: Vec<_> = all.iter().map(|part| part.node.address()).collect();
        if !own.is_empty() && self.open.contains(&sources) {
            return Some(self.give_up(at, "the schema holds itself and has no name"));
        }
        self.open.push(sources);
        let schema = self.merged(all, !context.is_empty(), at);
        self.open.pop();
        Some(if self.is_response {
            as_output(schema?, own)
        } else {
            annotated(schema?, own)
        })
    }

    pub(super) fn flatten(&mut self, nodes: &[&'d Node], known: &[Part<'d>]) -> Vec<Part<'d>> {
        parts::flatten(self.document, nodes, known).unwrap_or_else(|fault| {
            self.notes.fault.get_or_insert(fault);
            Vec::new()
        })
    }

    fn merged(&mut self, mut parts: Vec<Part<'d>>, is_branch: bool, at: &str) -> Option<Schema> {
        if parts.iter().any(|part| part.node.flag() == Some(false)) {
            return None;
        }
        if let Some(union) = self.union_of_children(&mut parts, at) {
            return Some(union);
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
                    let typed = types.iter().filter_map(|word| {
                        let typed = self.typed(word, &parts, is_branch, at)?;
                        Some(if self.is_response {
                            as_output(typed, &[])
                        } else {
                            typed
                        })
                    });
                    scalars::any_of(typed.collect())?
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
    pub(super) fn describe_unenforced<'k>(
        &mut self,
        schema: &mut Schema,
        keywords: impl IntoIterator<Item = (&'k str, &'d Node)>,
        at: &str,
    ) {
        // An `output` enforces no rule, so it loses none.
        for (key, value) in keywords.into_iter().filter(|_| !self.is_response) {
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
