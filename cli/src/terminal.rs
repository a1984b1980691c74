//! Output and exit codes, the same for every subcommand.

use std::io::{ErrorKind, Write};
use std::path::Path;

use toolroute_codegen::__private::{Catalog, Report, load};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Success = 0,
    Failure = 1,
    Usage = 2,
    Uncertain = 3,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
}

/// Prints a result, and returns `exit`. A reader that has left, as `head` does, is no failure.
pub fn print(text: &str, exit: Exit) -> Exit {
    let mut stdout = std::io::stdout().lock();
    match stdout
        .write_all(text.as_bytes())
        .and_then(|()| stdout.flush())
    {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            fail(&format!("cannot write the output: {error}"))
        }
        _ => exit,
    }
}

/// Prints a line to standard error. Colour reaches only a terminal.
pub fn note(text: &str) {
    // With standard error gone, there is nowhere left to complain.
    let _ = writeln!(anstream::stderr(), "{text}");
}

pub fn fail(message: &str) -> Exit {
    note(&format!("error: {message}"));
    Exit::Failure
}

pub fn show(report: &Report) {
    if !report.diagnostics.is_empty() {
        note(&report.render(true));
    }
}

/// Loads a catalog, and shows its errors and warnings.
pub fn load_catalog(path: &Path) -> Option<Catalog> {
    let loaded = load(path);
    show(&loaded.report);
    loaded.catalog
}
