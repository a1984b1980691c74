//! `toolroute openapi`.

use std::path::PathBuf;

use toolroute_codegen::__private::openapi;

use crate::terminal::{self, Exit};

#[derive(clap::Args)]
pub struct Arguments {
    /// The catalog to describe
    #[arg(default_value = "catalog.yaml")]
    catalog: PathBuf,
}

pub fn run(arguments: &Arguments) -> Exit {
    match terminal::load_catalog(&arguments.catalog) {
        Some(catalog) => terminal::print(&openapi(&catalog), Exit::Success),
        None => Exit::Failure,
    }
}
