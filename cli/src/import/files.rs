//! The other files that a specification refers to. Only those in its folder,
//! or below it, are read. Nothing is fetched.

use std::path::Path;
use std::rc::Rc;

use percent_encoding::percent_decode_str;
use toolroute_codegen::__private::yaml::{self, MAX_NODES, Node, Value};
use toolroute_codegen::__private::{Report, read_text};
use toolroute_model::json::Json;
use toolroute_model::json_schema::{Files, Lookup, is_reference, split};

/// For a specification with all its files. The largest public ones have about 40 MB.
pub const MAX_BYTES: usize = 64 << 20;

pub fn parse(text: &str) -> yaml::Document {
    match Json::parse(text) {
        Ok(json) => yaml::from_json(text, json),
        Err(_) => yaml::parse(text, MAX_BYTES),
    }
}

/// Reads every file that `root` leads to, and adds their sizes to `bytes`. Each reference
/// is rewritten to start at the specification's folder, so that it means the same anywhere.
pub fn read_all(specification: &Path, root: &mut Node, bytes: &mut usize) -> Files {
    let mut files = Files::new();
    if !refers_to_a_file(root) {
        return files;
    }
    let mut reader = Reader {
        specification,
        pending: Vec::new(),
        bytes,
        nodes: 0,
    };
    reader.rewrite(root, "", false);
    // The copy shares the root's nodes, so a type has one name however it is reached.
    let own_name = specification.file_name().unwrap_or_default();
    files.insert(own_name.to_string_lossy().into_owned(), Ok(root.clone()));
    while let Some(file) = reader.pending.pop() {
        files
            .entry(file)
            .or_insert_with_key(|file| reader.read(file));
    }
    files
}

fn refers_to_a_file(node: &Node) -> bool {
    node.word("$ref").is_some_and(|text| !text.starts_with('#'))
        || node.entries().any(|(_, value)| refers_to_a_file(value))
        || node.items().iter().any(refers_to_a_file)
}

struct Reader<'a> {
    specification: &'a Path,
    pending: Vec<String>,
    bytes: &'a mut usize,
    nodes: usize,
}

impl Reader<'_> {
    fn read(&mut self, file: &str) -> Result<Node, String> {
        const BUNDLE: &str =
            "bundle the files into one, for example with `npx @redocly/cli bundle`";
        let outside = || format!("is outside the specification's folder; {BUNDLE}");
        let unreadable = |error| format!("cannot be read: {error}");
        if file.contains(':') || file.starts_with("//") {
            return Err(format!(
                "is a URL, and the import fetches nothing; {BUNDLE}"
            ));
        } else if file.starts_with('/') || file.starts_with("../") {
            return Err(outside());
        } else if self.nodes > MAX_NODES {
            return Err(format!(
                "is past the limit of {MAX_NODES} values in all files"
            ));
        }
        let folder = self.specification.with_file_name(".");
        let folder = folder.canonicalize().map_err(unreadable)?;
        let path = folder.join(&*percent_decode_str(file).decode_utf8_lossy());
        // A symbolic link or an encoded `..` can lead outside too.
        let path = path.canonicalize().map_err(unreadable)?;
        if !path.starts_with(&folder) {
            return Err(outside());
        }
        let metadata = path.metadata().map_err(unreadable)?;
        if !metadata.is_file() {
            return Err("is not a regular file".to_owned());
        } else if metadata.len() > MAX_BYTES.saturating_sub(*self.bytes) as u64 {
            return Err(format!(
                "is past the limit of {} MiB for all files",
                MAX_BYTES >> 20
            ));
        }
        let text = read_text(&path, MAX_BYTES)
            .map_err(|fault| format!("cannot be read: {}", fault.rule))?;
        *self.bytes += text.len();
        let yaml::Document { root, mut faults } = parse(&text);
        let Some(mut root) = root else {
            let fault = faults.pop().ok_or("cannot be read")?;
            let report = Report::new(file, &text, Vec::new());
            let (line, _) = report.position(fault.span.unwrap_or_default());
            return Err(format!("cannot be read at line {line}: {}", fault.rule));
        };
        self.rewrite(&mut root, file, false);
        Ok(root)
    }

    /// Rewrites the references below `node`, which is in `file`, and queues their files.
    fn rewrite(&mut self, node: &mut Node, file: &str, is_discriminator: bool) {
        self.nodes += 1;
        match &mut node.value {
            Value::Sequence(items) => {
                for item in Rc::make_mut(items) {
                    self.rewrite(item, file, false);
                }
            }
            Value::Mapping(entries) => {
                for (key, value) in Rc::make_mut(entries) {
                    self.nodes += 1;
                    match (key.text(), &mut value.value) {
                        (Some("$ref"), Value::Plain(_) | Value::Quoted(_)) => {
                            self.rewrite_reference(value, file);
                        }
                        (Some("mapping"), Value::Mapping(targets)) if is_discriminator => {
                            for (_, target) in Rc::make_mut(targets) {
                                if target.text().is_some_and(is_reference) {
                                    self.rewrite_reference(target, file);
                                }
                            }
                        }
                        (key, _) => self.rewrite(value, file, key == Some("discriminator")),
                    }
                }
            }
            Value::Plain(_) | Value::Quoted(_) => {}
        }
    }

    fn rewrite_reference(&mut self, node: &mut Node, from: &str) {
        let (written, pointer) = split(node.text().unwrap_or_default().trim());
        let file = join(from, written);
        let reference = match pointer {
            "" if !file.is_empty() => file.clone(),
            pointer => format!("{file}#{pointer}"),
        };
        node.value = Value::Quoted(reference.into());
        self.pending.extend((!file.is_empty()).then_some(file));
    }
}

/// The path that `written` means in the file `from`.
fn join(from: &str, written: &str) -> String {
    if written.is_empty() {
        return from.to_owned();
    } else if written.contains(':') || written.starts_with('/') {
        return written.to_owned();
    }
    let mut steps: Vec<_> = from.split('/').collect();
    steps.pop();
    for step in written.split('/') {
        match step {
            "" | "." => {}
            ".." if steps.last().is_some_and(|last| *last != "..") => drop(steps.pop()),
            step => steps.push(step),
        }
    }
    steps.join("/")
}
