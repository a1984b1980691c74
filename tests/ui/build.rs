//! Generates the catalogs of the compile-fail cases, and the awkward corpus.
//!
//! trybuild runs no build script for a case. So each faulty catalog goes through
//! the real generator here, and its diagnostics become `compile_error!`s that the case includes.

use std::path::PathBuf;

use toolroute_codegen::__private::{compile_errors, load, write_if_changed};

fn main() -> std::io::Result<()> {
    let out_dir = PathBuf::from(std::env::var_os("OUT_DIR").expect("Cargo sets it"));
    println!("cargo::rerun-if-changed=catalogs");
    println!("cargo::rerun-if-env-changed=TOOLROUTE_SOAK");
    toolroute_codegen::build("catalogs/shop.yaml");
    for name in [
        "no_rest",
        "scope_left_out",
        "parameter_without_argument",
        "route_under_ceremony",
    ] {
        let file = out_dir.join(format!("{name}.rs"));
        write_if_changed(
            &file,
            &compile_errors(&load(format!("catalogs/{name}.yaml").as_ref()).report),
        )?;
        println!(
            "cargo::rustc-env=TOOLROUTE_CATALOG_{name}={}",
            file.display()
        );
    }
    write_if_changed(
        &out_dir.join("awkward.rs"),
        &toolroute_corpus::awkward_modules(toolroute_codegen::build)?,
    )
    .map(drop)
}
