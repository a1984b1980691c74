//! The catalog's name for each schema that a specification has named.

use std::collections::{HashMap, HashSet};

use super::document::{self, Document};
use super::lookup::Lookup;
use super::names::{self, Taken};
use crate::tree::Node;

#[derive(Default)]
pub struct TypeNames<'d> {
    by_address: HashMap<usize, String>,
    /// For the name of a type, that of its form in answers.
    in_answers: HashMap<String, String>,
    taken: Taken,
    /// For a schema's address, the components whose `allOf` refers to it, with their written names.
    extensions: HashMap<usize, Vec<(&'d str, &'d Node)>>,
}

impl<'d> TypeNames<'d> {
    /// Names every component at once, so that no name depends on the selection.
    pub fn new(document: &Document<'d>, reserved: &HashSet<String>) -> Self {
        let mut names = Self::default();
        for name in reserved {
            names.taken.claim(name);
        }
        let components = document.root.get("components");
        let mut schemas: Vec<_> = components
            .iter()
            .flat_map(|all| all.map("schemas"))
            .collect();
        for &(written, node) in &schemas {
            let node = document.in_its_file(node);
            let references = node
                .list("allOf")
                .iter()
                .filter_map(|part| part.word("$ref"));
            for parent in references.filter_map(|reference| document.target(reference).ok()) {
                names
                    .extensions
                    .entry(document.in_its_file(parent).address())
                    .or_default()
                    .push((written, node));
            }
        }
        schemas.sort_by_cached_key(|&(written, _)| (names::type_name(written) != written, written));
        for (written, node) in schemas {
            let name = names.taken.take(&names::type_name(written));
            names.by_address.insert(node.address(), name);
        }
        names
    }

    /// The name of `target`, if `reference` leads to a component, a definition or a file's schema.
    pub fn name(&mut self, reference: &str, target: &Node) -> Option<String> {
        if let Some(name) = self.by_address.get(&target.address()) {
            return Some(name.clone());
        }
        let (file, _) = document::split(reference);
        let steps = document::steps(reference);
        let written = match &steps[..] {
            [.., parent, name]
                if ["$defs", "definitions", "schemas"].contains(&parent.as_str()) =>
            {
                name
            }
            [name] if !file.is_empty() => name,
            [] => std::path::Path::new(file).file_stem()?.to_str()?,
            _ => return None,
        };
        let name = self.taken.take(&names::type_name(written));
        self.by_address.insert(target.address(), name.clone());
        Some(name)
    }

    /// The name of a type's form in answers, which has other properties than it has in requests.
    pub fn in_answers(&mut self, name: String) -> String {
        let entry = self.in_answers.entry(name);
        (entry.or_insert_with_key(|name| self.taken.take(&format!("{name}Output")))).clone()
    }

    pub fn is_for_answers(&self, name: &str) -> bool {
        self.in_answers.values().any(|own| own == name)
    }

    pub fn extensions_of(&self, parent: &Node) -> &[(&'d str, &'d Node)] {
        self.extensions
            .get(&parent.address())
            .map_or(&[], Vec::as_slice)
    }
}
