//! Generates the catalog's code.

fn main() {
    toolroute_codegen::build("catalog.yaml");
}
