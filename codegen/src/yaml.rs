//! YAML text to a tree that remembers positions. The only user of the parser.
//!
//! A scalar keeps its text as typed, so that its reader decides whether `1.10`
//! is a number. Aliases share their target, and count at its full size.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use granit_parser::{Event, Parser, ScalarStyle, ScanError, Tag};

use crate::diagnostic::{Diagnostic, Span};

/// The most collections that may be open at once, aliases expanded.
pub const MAX_NESTING: usize = 128;
/// What a node weighs besides its text, when aliases are measured.
const NODE_BYTES: usize = 16;

#[derive(Clone, Debug)]
pub struct Node {
    pub span: Span,
    pub value: Value,
}

#[derive(Clone, Debug)]
pub enum Value {
    /// Unquoted text, which may spell null, a boolean or a number.
    Plain(Rc<str>),
    /// Quoted or block text, which is always a string.
    Quoted(Rc<str>),
    Sequence(Rc<[Node]>),
    /// Keys are scalars and unique; merge keys are applied.
    Mapping(Rc<[(Node, Node)]>),
}

/// What YAML 1.2 takes a scalar for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar<'a> {
    Null,
    Boolean(bool),
    /// As typed, which may not be how JSON spells it: `007`, `0x1F`, `.5`, `.inf`.
    Number(&'a str),
    Text(&'a str),
}

impl Node {
    /// A scalar's text, as typed.
    pub fn text(&self) -> Option<&str> {
        match &self.value {
            Value::Plain(text) | Value::Quoted(text) => Some(text),
            Value::Sequence(_) | Value::Mapping(_) => None,
        }
    }

    pub fn scalar(&self) -> Option<Scalar<'_>> {
        let Value::Plain(text) = &self.value else {
            return self.text().map(Scalar::Text);
        };
        Some(match &**text {
            "" | "~" | "null" | "Null" | "NULL" => Scalar::Null,
            "true" | "True" | "TRUE" => Scalar::Boolean(true),
            "false" | "False" | "FALSE" => Scalar::Boolean(false),
            text if is_number(text) => Scalar::Number(text),
            text => Scalar::Text(text),
        })
    }

    pub fn is_null(&self) -> bool {
        self.scalar() == Some(Scalar::Null)
    }

    pub fn noun(&self) -> &'static str {
        match (&self.value, self.scalar()) {
            (Value::Sequence(_), _) => "a list",
            (Value::Mapping(_), _) => "a mapping",
            (_, Some(Scalar::Null)) => "nothing",
            (_, Some(Scalar::Boolean(_))) => "a boolean",
            (_, Some(Scalar::Number(_))) => "a number",
            _ => "text",
        }
    }
}

fn is_number(text: &str) -> bool {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    if !unsigned.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
        return false;
    }
    let has_radix = |prefix: &str, radix: u32| {
        text.strip_prefix(prefix).is_some_and(|digits| {
            !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix))
        })
    };
    unsigned.parse::<f64>().is_ok()
        || has_radix("0x", 16)
        || has_radix("0o", 8)
        || [".inf", ".nan"]
            .iter()
            .any(|word| unsigned.eq_ignore_ascii_case(word))
}

pub struct Document {
    /// `None` after a fault that ends the reading.
    pub root: Option<Node>,
    pub faults: Vec<Diagnostic>,
}

/// Reads one document, whose aliases may stand for `alias_bytes` in all.
pub fn parse(source: &str, alias_bytes: usize) -> Document {
    let mut builder = Builder {
        alias_budget: alias_bytes,
        ..Builder::default()
    };
    let root = builder
        .document(source)
        .map_err(|fault| builder.faults.push(*fault))
        .ok();
    Document {
        root,
        faults: builder.faults,
    }
}

/// A finished node, with its size and depth once aliases are expanded.
#[derive(Clone)]
struct Measured {
    node: Node,
    bytes: usize,
    depth: usize,
}

struct Open {
    span: Span,
    anchor: usize,
    children: Vec<Node>,
    bytes: usize,
    depth: usize,
}

#[derive(Default)]
struct Builder {
    open: Vec<Open>,
    anchors: HashMap<usize, Measured>,
    alias_budget: usize,
    faults: Vec<Diagnostic>,
}

type Fallible<T> = Result<T, Box<Diagnostic>>;

fn fatal<T>(span: Span, rule: impl Into<String>, help: &str) -> Fallible<T> {
    Err(Diagnostic::error(span, rule, help).into())
}

impl Builder {
    fn document(&mut self, source: &str) -> Fallible<Node> {
        let mut root: Option<Node> = None;
        // The parser would take a NUL for the end of the file.
        if let Some(start) = source.find('\0') {
            return fatal(
                Span {
                    start,
                    end: start + 1,
                },
                "the file holds a NUL byte",
                "save it as UTF-8 text, not UTF-16",
            );
        }
        for step in Parser::new_from_str(source) {
            let (event, span) = step.map_err(|error| syntax_error(source, &error))?;
            let range = span.byte_range().unwrap_or_default();
            let span = Span {
                start: range.start,
                end: range.end,
            };
            let Some(finished) = self.event(event, span)? else {
                continue;
            };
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
                None if root.is_some() => {
                    return fatal(
                        finished.node.span,
                        "the file holds a second document",
                        "remove the `---` above this, or move the rest to its own file",
                    );
                }
                None => root = Some(finished.node),
            }
        }
        root.map_or_else(
            || {
                fatal(
                    Span::default(),
                    "the file is empty",
                    "check that it was saved",
                )
            },
            Ok,
        )
    }

    /// The node that `event` finishes, if it finishes one.
    fn event(&mut self, event: Event<'_>, span: Span) -> Fallible<Option<Measured>> {
        let (anchor, finished) = match event {
            Event::Scalar {
                value,
                style,
                anchor_id,
                tag,
                ..
            } => {
                let is_text = self.tag_means_text(tag.as_deref(), span)
                    || !matches!(style, ScalarStyle::Plain { .. });
                let bytes = NODE_BYTES + value.len();
                let value = if is_text {
                    Value::Quoted(value.into())
                } else {
                    Value::Plain(value.into())
                };
                (
                    anchor_id,
                    Measured {
                        node: Node { span, value },
                        bytes,
                        depth: 0,
                    },
                )
            }
            Event::SequenceStart { anchor_id, tag, .. }
            | Event::MappingStart { anchor_id, tag, .. } => {
                self.tag_means_text(tag.as_deref(), span);
                if self.open.len() == MAX_NESTING {
                    return Err(too_deep(span).into());
                }
                self.open.push(Open {
                    span,
                    anchor: anchor_id,
                    children: Vec::new(),
                    bytes: NODE_BYTES,
                    depth: 1,
                });
                return Ok(None);
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let Some(open) = self.open.pop() else {
                    return Ok(None);
                };
                let value = match event {
                    Event::SequenceEnd { .. } => Value::Sequence(open.children.into()),
                    _ => Value::Mapping(self.entries(open.children).into()),
                };
                let node = Node {
                    span: Span {
                        start: open.span.start,
                        end: span.end,
                    },
                    value,
                };
                (
                    open.anchor,
                    Measured {
                        node,
                        bytes: open.bytes,
                        depth: open.depth,
                    },
                )
            }
            Event::Alias { anchor_id, .. } => return self.alias(anchor_id, span).map(Some),
            _ => return Ok(None),
        };
        if anchor != 0 {
            self.anchors.insert(anchor, finished.clone());
        }
        Ok(Some(finished))
    }

    fn alias(&mut self, anchor: usize, span: Span) -> Fallible<Measured> {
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
        Ok(target.clone())
    }

    fn tag_means_text(&mut self, tag: Option<&Tag>, span: Span) -> bool {
        match tag.map(|tag| (tag, tag.core_suffix())) {
            Some((_, Some(suffix))) => suffix == "str",
            Some((tag, None)) => {
                let rule = format!(
                    "YAML reads `{}` as a tag, and tags are not supported",
                    tag.original()
                );
                self.faults.push(Diagnostic::error(
                    span,
                    rule,
                    "put text that starts with `!` in quotes",
                ));
                true
            }
            None => false,
        }
    }

    /// Pairs keys with values. A merged entry stands where its `<<` does, and yields to any other.
    fn entries(&mut self, children: Vec<Node>) -> Vec<(Node, Node)> {
        let is_merge = |key: &Node| matches!(&key.value, Value::Plain(text) if &**text == "<<");
        let mut seen: HashSet<&str> = HashSet::with_capacity(children.len() / 2);
        let mut own = Vec::with_capacity(children.len() / 2);
        for [key, value] in children.as_chunks().0 {
            match key.text() {
                Some(text) if is_merge(key) || seen.insert(text) => own.push((key, value)),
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
        let mut entries = Vec::with_capacity(own.len());
        for (key, value) in own {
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

fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::error(
        span,
        format!("the file nests deeper than the limit of {MAX_NESTING} levels"),
        "name the inner parts under `types`",
    )
}

fn syntax_error(source: &str, error: &ScanError) -> Diagnostic {
    let start = source.floor_char_boundary(error.marker().byte_offset().unwrap_or(source.len()));
    let span = Span {
        start,
        end: source.ceil_char_boundary(start + 1),
    };
    let line = source[source[..start].rfind('\n').map_or(0, |end| end + 1)..]
        .lines()
        .next()
        .unwrap_or_default();
    let indentation = &line[..line.len() - line.trim_start().len()];
    let cause = error.info();
    let help = if cause.contains("recursion limit") {
        return too_deep(span);
    } else if indentation.contains('\t') {
        "this line is indented with a tab; YAML wants spaces"
    } else if line.contains('\u{a0}') || source[..start].contains(":\u{a0}") {
        "there is a no-break space here or after a colon above, as in copied text; YAML wants ordinary spaces"
    } else if line.starts_with("```") {
        "this is a Markdown code fence; remove both fence lines"
    } else if cause.contains("escape") {
        "inside double quotes a backslash starts an escape; use single quotes"
    } else if line.contains(['{', '[']) {
        "an unquoted `{` or `[` starts a collection; put text that holds one in quotes"
    } else if line.matches(": ").count() > 1 {
        "put text that holds `: ` in quotes"
    } else {
        "check the indentation and the quotes here and on the line above"
    };
    Diagnostic::error(span, format!("this is not valid YAML: {cause}"), help)
}
