//! From a file to a checked catalog.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::checked::Catalog;
use crate::diagnostic::{Diagnostic, Diagnostics, Report, Sources};
use crate::include::{ReadIncluded, add_files};
use crate::written::{CatalogFile, FromYaml, missing_key};
use crate::{check, yaml};

/// A catalog of 2,000 operations has about 1 MB.
pub const MAX_CATALOG_BYTES: usize = 16 << 20;

pub struct Loaded {
    /// `None` if the report holds an error.
    pub catalog: Option<Catalog>,
    pub report: Report,
}

/// Reads the files that the catalog at `path` includes.
pub fn beside(path: &Path) -> impl FnMut(&str) -> Result<(String, String), Box<Diagnostic>> {
    move |name| {
        let file = path.with_file_name(name);
        let text = read_text(&file, MAX_CATALOG_BYTES);
        let text = text.map_err(|fault| Diagnostic {
            help: "check the path, which starts at the catalog's folder, and the file".to_owned(),
            ..*fault
        })?;
        Ok((file.display().to_string(), text))
    }
}

pub fn load(path: &Path) -> Loaded {
    let name = path.display().to_string();
    match read_text(path, MAX_CATALOG_BYTES) {
        Ok(text) => load_with(&name, &text, &mut beside(path)),
        Err(fault) => Loaded {
            catalog: None,
            report: Report::new(&name, "", vec![*fault]),
        },
    }
}

/// Reads a UTF-8 file of at most `limit` bytes, without its byte order mark.
pub fn read_text(path: &Path, limit: usize) -> Result<String, Box<Diagnostic>> {
    let name = path.display();
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| {
            Diagnostic::unplaced(
                format!("cannot read {name}: {error}"),
                "check the path; in a build script it starts at the package's root",
            )
        })?;
    if bytes.len() > limit {
        let rule = format!("{name} is larger than the limit of {} MiB", limit >> 20);
        return Err(Diagnostic::unplaced(rule, "split it into smaller files").into());
    }
    let text = String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = valid.iter().filter(|&&byte| byte == b'\n').count() + 1;
        Diagnostic::unplaced(
            format!("{name} is not UTF-8, from line {line}"),
            "save it with the UTF-8 encoding",
        )
    })?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

/// Checks `text`, which diagnostics call `name`, and which is no file.
pub fn load_text(name: &str, text: &str) -> Loaded {
    let refuse = &mut |_: &str| {
        Err(Diagnostic::unplaced("this catalog has no folder", "save it as a file").into())
    };
    load_with(name, text, refuse)
}

/// The same, with the files that it includes.
pub fn load_with(name: &str, text: &str, read: ReadIncluded<'_>) -> Loaded {
    let text = text.trim_start_matches('\u{feff}');
    let mut diagnostics = Diagnostics::default();
    let document = yaml::parse(text, MAX_CATALOG_BYTES);
    document
        .faults
        .into_iter()
        .for_each(|fault| diagnostics.push(fault));
    let mut sources = Sources::new(name, text);
    let catalog = document
        .root
        .and_then(|root| CatalogFile::from_yaml(&root, &mut diagnostics))
        .and_then(|mut file| {
            if file.operations.is_absent() && file.include.is_absent() {
                let rule = "a catalog needs `operations`, and this one has none";
                diagnostics.error(file.at.whole, rule, missing_key("operations"));
            }
            // Without one of its files, each name from that file would be reported as unknown.
            let is_whole = add_files(
                &mut file,
                (&mut sources, MAX_CATALOG_BYTES),
                read,
                &mut diagnostics,
            );
            is_whole.then(|| check::catalog(&file, &mut diagnostics))
        })
        .filter(|_| diagnostics.errors() == 0);
    Loaded {
        catalog,
        report: Report::of(sources, diagnostics.into_vec()),
    }
}
