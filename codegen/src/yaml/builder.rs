//! Builds the tree, within the limits on its size, on nesting and on what aliases stand for.

use std::collections::{HashMap, HashSet};

use toolroute_model::tree::{Node, Value};

use super::document::{Document, MAX_NESTING, MAX_NODES};
use crate::diagnostic::{Diagnostic, Span};

/// What a node weighs besides its text, when aliases are measured.
const NODE_BYTES: usize = 16;

pub(super) enum Collection {
    Sequence,
    Mapping,
}

/// A finished node, with its size and depth once aliases are expanded.
#[derive(Clone)]
struct Measured {
    node: Node,
    bytes: usize,
    depth: usize,
}

/// A collection whose end has not been read yet.
struct Open {
    span: Span,
    anchor: usize,
    children: Vec<Node>,
    bytes: usize,
    depth: usize,
}

/// Takes a file's nodes in order. The parser numbers anchors from 1, and 0 means no anchor.
#[derive(Default)]
pub(super) struct Builder {
    root: Option<Node>,
    open: Vec<Open>,
    anchors: HashMap<usize, Measured>,
    alias_budget: usize,
    nodes: usize,
    pub faults: Vec<Diagnostic>,
}

pub(super) type Fallible<T> = Result<T, Box<Diagnostic>>;

pub(super) fn fatal<T>(span: Span, rule: impl Into<String>, help: &str) -> Fallible<T> {
    Err(Diagnostic::error(span, rule, help).into())
}

impl Builder {
    pub fn new(alias_budget: usize) -> Self {
        Self {
            alias_budget,
            ..Self::default()
        }
    }

    pub fn scalar(&mut self, value: Value, span: Span, anchor: usize) -> Fallible<()> {
        let node = Node { span, value };
        let bytes = NODE_BYTES + node.text().map_or(0, str::len);
        self.attach(
            Measured {
                node,
                bytes,
                depth: 0,
            },
            span,
            anchor,
        )
    }

    pub fn open(&mut self, span: Span, anchor: usize) -> Fallible<()> {
        if self.open.len() == MAX_NESTING {
            return Err(too_deep(span).into());
        }
        self.open.push(Open {
            span,
            anchor,
            children: Vec::new(),
            bytes: NODE_BYTES,
            depth: 1,
        });
        Ok(())
    }

    pub fn close(&mut self, collection: Collection, span: Span) -> Fallible<()> {
        let Some(open) = self.open.pop() else {
            return Ok(());
        };
        let value = match collection {
            Collection::Sequence => Value::Sequence(open.children.into()),
            Collection::Mapping => Value::Mapping(self.entries(open.children).into()),
        };
        let node = Node {
            span: Span {
                start: open.span.start,
                end: span.end,
            },
            value,
        };
        let finished = Measured {
            node,
            bytes: open.bytes,
            depth: open.depth,
        };
        self.attach(finished, span, open.anchor)
    }

    pub fn alias(&mut self, anchor: usize, span: Span) -> Fallible<()> {
        let Some(target) = self.anchors.get(&anchor) else {
            return fatal(
                span,
                "an alias cannot stand inside its own anchor",
                "for recursion, name a type under `types`",
            );
        };
        let Some(left) = self.alias_budget.checked_sub(target.bytes) else {
            return fatal(
                span,
                "the aliases expand past the limit on the file's size",
                "name what repeats under `types`, which is not copied",
            );
        };
        self.alias_budget = left;
        self.attach(target.clone(), span, 0)
    }

    /// Ends the document. `read` holds the fault that stopped the reading, if one did.
    pub fn finish(mut self, read: Fallible<()>) -> Document {
        let empty = || {
            fatal(
                Span::default(),
                "the file is empty",
                "check that it was saved",
            )
        };
        let root = read.and_then(|()| self.root.take().map_or_else(empty, Ok));
        Document {
            root: root.map_err(|fault| self.faults.push(*fault)).ok(),
            faults: self.faults,
        }
    }

    /// Adds a finished node to its parent. `span` is its last token.
    fn attach(&mut self, finished: Measured, span: Span, anchor: usize) -> Fallible<()> {
        self.nodes += 1;
        if self.nodes > MAX_NODES {
            let rule = format!("the file has more than the limit of {MAX_NODES} keys and values");
            return fatal(
                span,
                rule,
                "remove what is not needed, such as large examples",
            );
        }
        if anchor != 0 {
            self.anchors.insert(anchor, finished.clone());
        }
        if finished.depth + self.open.len() > MAX_NESTING {
            return Err(too_deep(span).into());
        }
        match self.open.last_mut() {
            Some(parent) => {
                parent.bytes += finished.bytes;
                parent.depth = parent.depth.max(finished.depth + 1);
                parent.children.push(finished.node);
            }
            // A `---` at either end makes an empty document.
            None if finished.node.is_null() => {}
            None if self.root.is_some() => {
                return fatal(
                    finished.node.span,
                    "the file holds a second document",
                    "remove the `---` above this, or move the rest to its own file",
                );
            }
            None => self.root = Some(finished.node),
        }
        Ok(())
    }

    /// Pairs keys with values. A merged entry stands where its `<<` does, and any
    /// other entry with its key replaces it.
    fn entries(&mut self, children: Vec<Node>) -> Vec<(Node, Node)> {
        let is_merge = |key: &Node| matches!(&key.value, Value::Plain(text) if &**text == "<<");
        let mut seen: HashSet<&str> = HashSet::with_capacity(children.len() / 2);
        let mut written = Vec::with_capacity(children.len() / 2);
        for [key, value] in children.as_chunks().0 {
            match key.text() {
                Some(text) if is_merge(key) || seen.insert(text) => written.push((key, value)),
                Some(text) => self.faults.push(Diagnostic::error(
                    key.span,
                    format!("`{text}` is a duplicate key in this mapping"),
                    "remove or rename one of the two",
                )),
                None => self.faults.push(Diagnostic::error(
                    key.span,
                    "a key is text, and this is not",
                    "put it in quotes",
                )),
            }
        }
        let mut entries = Vec::with_capacity(written.len());
        for (key, value) in written {
            if !is_merge(key) {
                entries.push((key.clone(), value.clone()));
                continue;
            }
            let sources = if let Value::Sequence(list) = &value.value {
                list
            } else {
                std::slice::from_ref(value)
            };
            for source in sources {
                match &source.value {
                    Value::Mapping(merged) => {
                        entries.extend(
                            merged
                                .iter()
                                .filter(|(key, _)| seen.insert(key.text().unwrap_or_default()))
                                .cloned(),
                        );
                    }
                    _ => self.faults.push(Diagnostic::error(
                        key.span,
                        "`<<` merges mappings only",
                        "write `<<: *anchor`",
                    )),
                }
            }
        }
        entries
    }
}

pub(super) fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::error(
        span,
        format!("the file nests deeper than the limit of {MAX_NESTING} levels"),
        "name the inner parts under `types`",
    )
}
