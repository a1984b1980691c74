//! The catalog reader's tests, in one binary.

mod build_script;
mod diagnostics;
mod fuzz;
mod json;
mod limits;
mod rust_forms;
mod saved_files;

use toolroute_codegen::__private::{Catalog, load_text, review, rust, tools_json};

/// The diagnostics of a catalog, and all that it generates if it is valid.
fn process(text: &str) -> (String, Option<String>) {
    let loaded = load_text("catalog.yaml", text);
    let output =
        |catalog: Catalog| [rust(&catalog), tools_json(&catalog), review(&catalog)].concat();
    (loaded.report.render(false), loaded.catalog.map(output))
}
