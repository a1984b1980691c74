//! Generates the catalogs of the compile-fail cases, and the awkward corpus.

use std::path::PathBuf;

use toolroute_codegen::__private::write_if_changed;

fn main() -> std::io::Result<()> {
    let out_dir = PathBuf::from(std::env::var_os("OUT_DIR").expect("Cargo sets it"));
    println!("cargo::rerun-if-env-changed=TOOLROUTE_SOAK");
    toolroute_codegen::build("catalogs/shop.yaml");
    toolroute_codegen::build("catalogs/checked.yaml");
    toolroute_codegen::build("catalogs/linted.yaml");
    toolroute_codegen::build("catalogs/typed.yaml");
    write_if_changed(
        &out_dir.join("awkward.rs"),
        &toolroute_corpus::awkward_modules(toolroute_codegen::build)?,
    )
    .map(drop)
}
