//! Generates the fixtures' catalogs, the seeded ones, and the one made of the JSON Schema Test Suite.

use std::path::{Path, PathBuf};

use toolroute_codegen::__private::{load, load_text, rust, write_if_changed};
use toolroute_codegen::build;
use toolroute_corpus::{
    awkward_modules, catalog_with_defaults, compiled_random_catalog, mutations, operation_list,
    suite, write_for_build,
};

/// For a catalog that earns warnings on purpose, which `build` would print in every build.
fn build_without_warnings(path: &Path, out_dir: &Path) -> std::io::Result<()> {
    let loaded = load(path);
    let catalog = (loaded.catalog).unwrap_or_else(|| panic!("{}", loaded.report.render(false)));
    let name = &catalog.definition.name;
    let file = out_dir.join(format!("{name}_catalog.rs"));
    println!(
        "cargo::rustc-env=TOOLROUTE_CATALOG_{name}={}",
        file.display()
    );
    write_if_changed(&file, &rust(&catalog)).map(drop)
}

fn main() -> std::io::Result<()> {
    let out_dir = PathBuf::from(std::env::var_os("OUT_DIR").expect("Cargo sets it"));
    println!("cargo::rerun-if-env-changed=TOOLROUTE_SOAK");
    println!("cargo::rerun-if-env-changed=TOOLROUTE_DATA");
    // For a test of `bearer_from_env`, which cannot set a variable without `unsafe`.
    println!("cargo::rustc-env=TOOLROUTE_TEST_TOKEN=admin");
    for name in [
        "accounts",
        "agreeing",
        "answers",
        "approval",
        "bare",
        "conformance",
        "delegated",
        "drifted",
        "drifts",
        "costly",
        "endpoint",
        "files",
        "invitations",
        "kit",
        "language",
        "long",
        "loose_types",
        "notes",
        "own_types",
        "start_up",
        "unchecked",
        "results",
        "patterns",
        "scopes",
        "search",
    ] {
        build(format!("catalogs/{name}.yaml"));
    }
    println!("cargo::rerun-if-changed=catalogs/wire.yaml");
    build_without_warnings(Path::new("catalogs/wire.yaml"), &out_dir)?;
    build("../catalog.yaml");

    // Without the data folder the suite's catalog is empty, and its test is ignored.
    let folder =
        std::env::var_os("TOOLROUTE_DATA").map(|data| PathBuf::from(data).join("json-schema"));
    let (suite, _) = suite::read(folder.as_deref(), |catalog| {
        load_text("", &catalog.to_string()).catalog.is_some()
    })?;
    for (name, catalog) in [("random", compiled_random_catalog()), ("suite", suite)] {
        build_without_warnings(&write_for_build(&catalog)?, &out_dir)?;
        write_if_changed(
            &out_dir.join(format!("{name}.rs")),
            &format!("echo_api!({name:?}; {});", operation_list(&catalog)),
        )?;
    }
    let defaults = catalog_with_defaults();
    build(write_for_build(&defaults)?);
    let names = defaults["operations"].as_object().into_iter().flatten();
    let names: String = names.map(|(name, _)| format!("{name}, ")).collect();
    write_if_changed(
        &out_dir.join("defaults.rs"),
        &format!("toolroute::mounted!({names}catalog = self::catalog);"),
    )?;
    for check_handlers in [true, false] {
        build(write_for_build(&mutations::catalog(check_handlers))?);
    }
    write_if_changed(&out_dir.join("mutations.rs"), &mutations::handlers())?;
    write_if_changed(&out_dir.join("awkward.rs"), &awkward_modules(build)?).map(drop)
}
