//! Reads an OpenAPI file, and says what is wrong with one that cannot be used.

use std::path::Path;

use toolroute_codegen::__private::yaml::{self, Node};
use toolroute_codegen::__private::{Diagnostic, Level, Report, read_text};
use toolroute_model::json_schema::{Document, Files, Lookup};
use toolroute_model::words;

use super::files::{self, MAX_BYTES};

const CUT_SHORT: &str = "if the file was cut short, export or download it again";

pub struct Source {
    root: Option<Node>,
    files: Files,
    bytes: usize,
    pub report: Report,
}

impl Source {
    /// The specification, or `None` if the report holds an error.
    pub fn document(&self) -> Option<Document<'_>> {
        Some(Document::new(self.root.as_ref()?, &self.files, self.bytes))
    }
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
                files: Files::new(),
                bytes: 0,
                report,
            };
        }
    };
    let yaml::Document { root, mut faults } = files::parse(&text);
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
    let mut root = root.filter(|_| report.count(Level::Error) == 0);
    let mut bytes = text.len();
    let files = root
        .as_mut()
        .map(|root| files::read_all(path, root, &mut bytes));
    Source {
        root,
        files: files.unwrap_or_default(),
        bytes,
        report,
    }
}

/// Replaces the YAML reader's advice, which is meant for catalogs.
fn reword(fault: &mut Diagnostic, text: &str) {
    if fault.help.contains("`types`") {
        fault.help = "move those parts under `components`, and refer to them with `$ref`".into();
    } else if fault.rule.contains("valid YAML") && text.trim_start().starts_with('{') {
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

/// Reports references that lead nowhere. YAML that is cut short is often still
/// valid, and they are the only sign of it.
fn dangling(root: &Node) -> Option<Diagnostic> {
    let no_files = Files::new();
    let document = Document::new(root, &no_files, 0);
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
        ..Diagnostic::error(
            span,
            rule,
            format!(
                "{CUT_SHORT}; if it comes from code, register that type, as with utoipa's `components(schemas(…))`"
            ),
        )
    })
}
