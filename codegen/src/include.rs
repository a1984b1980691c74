//! `include`: adds the types, operations and ceremonies of other files to a catalog, before anything is checked.

use std::collections::HashMap;
use std::path::Path;

use toolroute_model::words;

use crate::diagnostic::{Diagnostic, Diagnostics, Sources, Span};
use crate::written::{CatalogFile, Field, FromYaml, IncludedFile, Map, Spanned};
use crate::yaml::{self, MAX_NODES, Node, Value};

/// Gives the name by which diagnostics call an included file, and its text. Its argument is as `include` has it.
pub type ReadIncluded<'a> = &'a mut dyn FnMut(&str) -> Result<(String, String), Box<Diagnostic>>;

/// `limit` is the most bytes of all files together. Gives whether each file could be read.
pub fn add_files(
    file: &mut CatalogFile,
    (sources, limit): (&mut Sources, usize),
    read: ReadIncluded<'_>,
    diagnostics: &mut Diagnostics,
) -> bool {
    let mut nodes = 0;
    let Field::Present(Spanned { value: names, .. }) = std::mem::take(&mut file.include) else {
        return true;
    };
    let mut is_whole = true;
    for (index, name) in names.iter().enumerate() {
        diagnostics.subject = None;
        let text = if Path::new(&name.value).has_root() {
            Err(Diagnostic::unplaced(
                "this path is absolute",
                "write it from the catalog's folder, as in `billing.yaml`",
            )
            .into())
        } else if names[..index]
            .iter()
            .any(|earlier| earlier.value == name.value)
        {
            Err(Diagnostic::unplaced("this file is included twice", "remove one").into())
        } else {
            read(&name.value)
        };
        let root = text
            .map_err(|fault| {
                diagnostics.push(Diagnostic {
                    span: Some(name.span),
                    ..*fault
                })
            })
            .ok()
            .and_then(|(path, text)| {
                let (start, document) = (sources.add(&path, &text), yaml::parse(&text, limit));
                for fault in document.faults {
                    diagnostics.push(Diagnostic {
                        span: Some(moved(fault.span.unwrap_or_default(), start)),
                        ..fault
                    });
                }
                document.root.map(|root| shifted(&root, start, &mut nodes))
            });
        if sources.bytes() > limit || nodes > MAX_NODES {
            diagnostics.error(
                name.span,
                "with this file, the catalog is larger than one file may be",
                "make two catalogs of it",
            );
            return false;
        }
        match root.and_then(|root| IncludedFile::from_yaml(&root, diagnostics)) {
            Some(IncludedFile {
                types,
                operations,
                ceremonies,
                at,
            }) => {
                if at.keys.is_empty() {
                    diagnostics.warning(
                        name.span,
                        "this file adds nothing",
                        "give it `types`, `operations` or `ceremonies`",
                    );
                }
                merge(&mut file.types, types, sources, diagnostics);
                merge(&mut file.operations, operations, sources, diagnostics);
                merge(&mut file.ceremonies, ceremonies, sources, diagnostics);
            }
            None => is_whole = false,
        }
    }
    is_whole
}

fn merge<T>(
    all: &mut Field<Map<T>>,
    added: Field<Map<T>>,
    sources: &Sources,
    diagnostics: &mut Diagnostics,
) {
    let Field::Present(added) = added else { return };
    let Field::Present(Spanned {
        value: Map(entries),
        ..
    }) = all
    else {
        return *all = Field::Present(added);
    };
    let known: HashMap<_, _> = entries
        .iter()
        .map(|(name, _)| (name.value.clone(), name.span))
        .collect();
    for (name, value) in added.value.0 {
        match known.get(&name.value) {
            None => entries.push((name, value)),
            Some(&first) => diagnostics.error(
                name.span,
                format!(
                    "`{}` is already in {}",
                    words::clip(&name.value),
                    sources.path_of(first)
                ),
                "all files make one catalog, so rename or remove one of the two",
            ),
        }
    }
}

fn moved(span: Span, by: usize) -> Span {
    Span {
        start: span.start + by,
        end: span.end + by,
    }
}

/// The same tree, with the spans that it has among all the sources. `count` gains its nodes.
fn shifted(node: &Node, by: usize, count: &mut usize) -> Node {
    *count += 1;
    let mut child = |child| shifted(child, by, count);
    let value = match &node.value {
        Value::Sequence(items) => Value::Sequence(items.iter().map(child).collect()),
        Value::Mapping(entries) => Value::Mapping(
            entries
                .iter()
                .map(|(key, value)| (child(key), child(value)))
                .collect(),
        ),
        scalar => scalar.clone(),
    };
    Node {
        span: moved(node.span, by),
        value,
    }
}
