//! Generates the mailroom's tools from the catalog at the repository's root.

fn main() {
    toolroute_codegen::build("../catalog.yaml");
}
