//! `toolroute generate`.

use std::path::{Path, PathBuf};

use toolroute_codegen::__private::{
    OPENAPI_MARK, is_current, openapi, review, rust, tools_json, write_if_changed,
};

use crate::terminal::{self, Exit};

const OPENAPI: &str = "openapi.json";

#[derive(clap::Args)]
pub struct Arguments {
    /// The catalog to generate from
    #[arg(default_value = "catalog.yaml")]
    catalog: PathBuf,
    /// The folder to write to
    #[arg(long, value_name = "DIR", default_value = "generated")]
    out: PathBuf,
    /// Write nothing, and exit 1 if a file is missing or stale
    #[arg(long)]
    check: bool,
}

pub fn run(arguments: &Arguments) -> Exit {
    let Some(catalog) = terminal::load_catalog(&arguments.catalog) else {
        return Exit::Failure;
    };
    let files = [
        ("catalog.rs", rust(&catalog)),
        ("tools.json", tools_json(&catalog)),
        (OPENAPI, openapi(&catalog)),
        ("REVIEW.md", review(&catalog)),
    ];
    let mut exit = Exit::Success;
    let mut output = String::new();
    for (name, text) in files {
        let path = arguments.out.join(name);
        let written = match arguments.check {
            _ if name == OPENAPI && is_the_users_own(&path) => Err(format!(
                "{} was not written by toolroute; move it, or choose another `--out`",
                path.display()
            )),
            true if is_current(&path, &text) => Ok(false),
            true => Err(format!("{} is stale or missing", path.display())),
            false => write_if_changed(&path, &text)
                .map_err(|error| format!("cannot write {}: {error}", path.display())),
        };
        match written {
            Ok(true) => output += &format!("wrote {}\n", path.display()),
            Ok(false) => output += &format!("{} is up to date\n", path.display()),
            Err(message) => exit = terminal::fail(&message),
        }
    }
    if arguments.check && exit == Exit::Failure {
        let (catalog, out) = (arguments.catalog.display(), arguments.out.display());
        terminal::note(&format!(
            "help: run `toolroute generate {catalog} --out {out}`"
        ));
    }
    terminal::print(&output, exit)
}

/// Many APIs keep a specification of their own under this name.
fn is_the_users_own(path: &Path) -> bool {
    std::fs::read(path).is_ok_and(|bytes| !String::from_utf8_lossy(&bytes).contains(OPENAPI_MARK))
}
