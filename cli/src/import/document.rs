//! An OpenAPI file: reading it, and following its local references.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::Path;

use percent_encoding::percent_decode_str;
use toolroute_codegen::__private::yaml::{self, Node};
use toolroute_codegen::__private::{Diagnostic, Level, Report, read_text};
use toolroute_model::json::Json;
use toolroute_model::words;

use super::node::Lookup;

/// The largest public specifications have about 40 MB.
const MAX_BYTES: usize = 64 << 20;
const MAX_REFERENCE_CHAIN: usize = 64;
const CUT_SHORT: &str = "if the file was cut short, export or download it again";

pub struct Source {
    /// `None` if the report holds an error.
    pub root: Option<Node>,
    pub bytes: usize,
    pub report: Report,
}

pub fn read(path: &Path) -> Source {
    let name = path.display().to_string();
    let text = match read_text(path, MAX_BYTES) {
        Ok(text) => text,
        Err(mut fault) => {
            if name.contains("://") {
                fault.help = "the import fetches nothing; download the file first".into();
            } else if !path.is_file() {
                fault.help = "give the path of an OpenAPI file, in JSON or YAML".into();
            }
            let report = Report::new(&name, "", vec![*fault]);
            return Source {
                root: None,
                bytes: 0,
                report,
            };
        }
    };
    let yaml::Document { root, mut faults } = match Json::parse(&text) {
        Ok(json) => yaml::from_json(&text, json),
        Err(_) => yaml::parse(&text, MAX_BYTES),
    };
    match &root {
        Some(root) => {
            // Real files repeat keys and hold tags, mostly in examples.
            for fault in &mut faults {
                fault.level = Level::Warning;
            }
            faults.extend(unsupported(root).or_else(|| dangling(root)));
        }
        None => {
            faults.drain(..faults.len().saturating_sub(1));
            for fault in &mut faults {
                reword(fault, &text);
            }
        }
    }
    let report = Report::new(&name, &text, faults);
    Source {
        root: root.filter(|_| report.count(Level::Error) == 0),
        bytes: text.len(),
        report,
    }
}

/// The reader's advice is for catalogs.
fn reword(fault: &mut Diagnostic, text: &str) {
    if fault.help.contains("`types`") {
        fault.help = "move those parts under `components`, and refer to them with `$ref`".into();
    } else if text.trim_start().starts_with('{') {
        fault.rule = fault.rule.replace("valid YAML", "valid JSON");
        fault.help = CUT_SHORT.into();
    } else if fault.rule.contains("valid YAML") {
        fault.help = format!("{}; {CUT_SHORT}", fault.help);
    }
}

fn unsupported(root: &Node) -> Option<Diagnostic> {
    let (rule, help) = match root.word("openapi") {
        _ if root.has("swagger") => (
            "this is Swagger 2.0, and the import reads OpenAPI 3.0 and 3.1".to_owned(),
            "convert it first, for example with `npx swagger2openapi FILE -o openapi.json`",
        ),
        None => (
            "this is not an OpenAPI file: it has no `openapi` key".to_owned(),
            "give an OpenAPI 3.0 or 3.1 file, in JSON or YAML",
        ),
        Some(version) if version.split('.').next() != Some("3") => (
            format!(
                "the import reads OpenAPI 3.0 and 3.1, not {}",
                words::clip(version)
            ),
            "export the specification as OpenAPI 3.1",
        ),
        Some(_) if root.map("paths").next().is_none() => (
            "the specification has no `paths`, so there is nothing to import".to_owned(),
            CUT_SHORT,
        ),
        Some(_) => return None,
    };
    Some(Diagnostic::unplaced(rule, help))
}

/// YAML that is cut short is often still YAML, but its references give it away.
fn dangling(root: &Node) -> Option<Diagnostic> {
    let document = Document::new(root);
    let (mut pending, mut lost, mut found) = (vec![root], Vec::new(), 0);
    while let Some(node) = pending.pop() {
        if let Some(reference) = node
            .word("$ref")
            .filter(|text| text.starts_with("#/components/"))
        {
            match document.target(reference) {
                Ok(_) => found += 1,
                Err(_) => lost.push((node.get("$ref")?.span, reference)),
            }
        }
        pending.extend(node.entries().map(|(_, value)| value).chain(node.items()));
    }
    let &(span, first) = lost.iter().min()?;
    let rule = match lost.len() - 1 {
        0 => format!("`{}` is not in the file", words::clip(first)),
        more => format!(
            "`{}` is not in the file, nor is the target of {}",
            words::clip(first),
            words::count(more, "other reference", "other references")
        ),
    };
    let is_mostly_lost = lost.len() > found.max(1);
    Some(Diagnostic {
        level: if is_mostly_lost {
            Level::Error
        } else {
            Level::Warning
        },
        ..Diagnostic::error(span, rule, CUT_SHORT)
    })
}

pub struct Document<'d> {
    pub root: &'d Node,
    /// The keys of each mapping that a reference has passed, by its address.
    indexes: RefCell<HashMap<usize, HashMap<&'d str, &'d Node>>>,
}

impl<'d> Document<'d> {
    pub fn new(root: &'d Node) -> Self {
        Self {
            root,
            indexes: RefCell::default(),
        }
    }

    /// What a `$ref` names, or why it cannot be followed.
    pub fn target(&self, reference: &str) -> Result<&'d Node, String> {
        let shown = || words::clip(reference);
        if !reference.starts_with('#') {
            return Err(format!(
                "`{}` is in another file, and the import fetches nothing; bundle the files \
                 into one, for example with `npx @redocly/cli bundle`",
                shown()
            ));
        }
        let mut indexes = self.indexes.borrow_mut();
        let found = steps(reference).iter().try_fold(self.root, |node, step| {
            let index = (indexes.entry(node.address())).or_insert_with(|| node.entries().collect());
            let member = index.get(step.as_str()).copied();
            member.or_else(|| node.items().get(step.parse::<usize>().ok()?))
        });
        found
            .filter(|_| reference.starts_with("#/"))
            .ok_or_else(|| format!("`{}` is not in the file", shown()))
    }

    /// A parameter, a body or a path item, which may be given by reference.
    pub fn follow(&self, mut node: &'d Node) -> Result<&'d Node, String> {
        for _ in 0..MAX_REFERENCE_CHAIN {
            match node.word("$ref") {
                Some(reference) => node = self.target(reference)?,
                None => return Ok(node),
            }
        }
        Err("its references go round in a circle".to_owned())
    }
}

/// The steps of a local reference.
pub fn steps(reference: &str) -> Vec<String> {
    let pointer = percent_decode_str(reference).decode_utf8_lossy();
    let steps = pointer.split('/').skip(1);
    steps
        .map(|step| step.replace("~1", "/").replace("~0", "~"))
        .collect()
}
