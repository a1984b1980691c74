//! A document of schemas with its other files, and what their references lead to.

use std::cell::RefCell;
use std::collections::HashMap;

use percent_encoding::percent_decode_str;

use super::lookup::Lookup;
use crate::tree::Node;
use crate::words;

const MAX_REFERENCE_CHAIN: usize = 64;

/// Each file's tree, or why it has none, by its path from the specification's folder.
pub type Files = HashMap<String, Result<Node, String>>;

/// A reference's file and its JSON Pointer. The file is empty for the specification itself.
pub fn split(reference: &str) -> (&str, &str) {
    reference.split_once('#').unwrap_or((reference, ""))
}

/// Whether a value of a discriminator's `mapping` is a reference, and not a component's name.
pub fn is_reference(target: &str) -> bool {
    target.contains(['#', '/'])
        || [".json", ".yaml", ".yml"]
            .iter()
            .any(|end| target.ends_with(end))
}

pub struct Document<'d> {
    pub root: &'d Node,
    /// The size of all its files.
    pub bytes: usize,
    files: &'d Files,
    /// The keys of each mapping that a reference has passed, by its address.
    indexes: RefCell<HashMap<usize, HashMap<&'d str, &'d Node>>>,
}

impl<'d> Document<'d> {
    pub fn new(root: &'d Node, files: &'d Files, bytes: usize) -> Self {
        Self {
            root,
            bytes,
            files,
            indexes: RefCell::default(),
        }
    }

    /// What a `$ref` names, or why it cannot be followed.
    pub fn target(&self, reference: &str) -> Result<&'d Node, String> {
        let shown = || words::clip(reference);
        let (file, pointer) = split(reference);
        let root = match self.files.get(file) {
            _ if file.is_empty() => self.root,
            Some(Ok(root)) => root,
            Some(Err(reason)) => {
                return Err(format!("`{}` is in another file, which {reason}", shown()));
            }
            None => {
                return Err(format!(
                    "`{}` is in another file; write it as a `$ref`",
                    shown()
                ));
            }
        };
        let mut indexes = self.indexes.borrow_mut();
        let found = steps(reference).iter().try_fold(root, |node, step| {
            let index = (indexes.entry(node.address())).or_insert_with(|| node.entries().collect());
            let member = index.get(step.as_str()).copied();
            member.or_else(|| node.items().get(step.parse::<usize>().ok()?))
        });
        found
            .filter(|_| pointer.starts_with('/') || pointer.is_empty() && !file.is_empty())
            .ok_or_else(|| format!("`{}` is not in the file", shown()))
    }

    /// `node`, then each node that its `$ref` leads to in turn.
    pub fn chain(&self, node: &'d Node) -> Result<Vec<&'d Node>, String> {
        let mut chain = vec![node];
        while let Some(reference) = chain[chain.len() - 1].word("$ref") {
            if chain.len() > MAX_REFERENCE_CHAIN {
                return Err("its references go round in a circle".to_owned());
            }
            chain.push(self.target(reference)?);
        }
        Ok(chain)
    }

    /// What a component is, if it does nothing but point to another file. Otherwise it is `node`.
    pub fn in_its_file(&self, node: &'d Node) -> &'d Node {
        let is_pointer = |link: &&Node| {
            link.entries().count() == 1
                && (link.word("$ref")).is_some_and(|reference| !split(reference).0.is_empty())
        };
        let chain = self.chain(node).unwrap_or_default();
        (chain.into_iter().find(|link| !is_pointer(link))).unwrap_or(node)
    }

    /// What a parameter, a body or the like is, when it may be given by reference.
    pub fn follow(&self, node: &'d Node) -> Result<&'d Node, String> {
        Ok(self.chain(node)?.pop().unwrap_or(node))
    }
}

/// The steps of a reference's JSON Pointer.
pub fn steps(reference: &str) -> Vec<String> {
    let pointer = percent_decode_str(split(reference).1).decode_utf8_lossy();
    let steps = pointer.split('/').skip(1);
    steps
        .map(|step| step.replace("~1", "/").replace("~0", "~"))
        .collect()
}
