//! `toolroute generate`.

use std::path::PathBuf;

use toolroute_codegen::__private::{is_current, review, rust, tools_json, write_if_changed};

use crate::terminal::{self, Exit};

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
        ("REVIEW.md", review(&catalog)),
    ];
    let mut exit = Exit::Success;
    let mut output = String::new();
    for (name, text) in files {
        let path = arguments.out.join(name);
        let written = match arguments.check {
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
