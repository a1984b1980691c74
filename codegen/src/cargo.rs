//! The build script's side: where output goes, and what Cargo is told.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use crate::{emit, load, output};

/// Checks the catalog at `path` and generates its code, for `toolroute::catalog!` to include.
///
/// Call it from a build script, once for each catalog. A relative path starts
/// at the package's root. Cargo runs the script again when the catalog or a file that it includes
/// changes, and shows its warnings.
///
/// With the feature `openapi`, it also writes the catalog's OpenAPI document, which the crate gets as
/// `include_str!(env!("TOOLROUTE_OPENAPI_NAME"))`, with the catalog's `name` for `NAME`.
///
/// If the catalog has faults, this prints all of them and ends the process,
/// which fails the build.
pub fn build(path: impl AsRef<Path>) {
    if let Err(message) = try_build(path.as_ref()) {
        // A panic would bury the diagnostics under its own text.
        eprintln!("{message}");
        std::process::exit(1);
    }
}

fn try_build(path: &Path) -> Result<(), String> {
    let out_dir = std::env::var_os("OUT_DIR").ok_or(
        "error: `toolroute_codegen::build` runs in a build script, and OUT_DIR is not set\n  \
         = help: elsewhere, run `toolroute generate`",
    )?;
    // Cargo refuses the newer `cargo::` form from a crate whose `rust-version` is below 1.77.
    println!("cargo:rerun-if-changed={}", path.display());
    let loaded = load::load(path);
    for included in loaded.report.paths().skip(1) {
        println!("cargo:rerun-if-changed={included}");
    }
    let report = loaded.report.render(false);
    let catalog = loaded.catalog.ok_or(report.as_str())?;
    for line in report.lines() {
        println!("cargo:warning={line}");
    }
    let name = &catalog.definition.name;
    claim_name(name, path)?;
    let write = |variable: &str, extension: &str, text: String| {
        let file = Path::new(&out_dir)
            .join("toolroute")
            .join(format!("{name}.{extension}"));
        output::write_if_changed(&file, &text)
            .map_err(|error| format!("error: cannot write {}: {error}", file.display()))?;
        println!("cargo:rustc-env={variable}_{name}={}", file.display());
        Ok::<_, String>(())
    };
    #[cfg(feature = "openapi")]
    write(
        "TOOLROUTE_OPENAPI",
        "json",
        emit::openapi::openapi(&catalog),
    )?;
    write("TOOLROUTE_CATALOG", "rs", emit::rust(&catalog))
}

/// Keeps a second catalog from silently replacing the first one's output.
fn claim_name(name: &str, path: &Path) -> Result<(), String> {
    static BUILT: Mutex<Vec<(String, PathBuf)>> = Mutex::new(Vec::new());
    let mut built = BUILT
        .lock()
        .unwrap_or_else(|poisoned| poisoned.into_inner());
    if let Some((_, first)) = built
        .iter()
        .find(|(own, first)| own.eq_ignore_ascii_case(name) && first != path)
    {
        return Err(format!(
            "error: {} and {} are both named `{name}`\n  = help: give each catalog its own `name`",
            first.display(),
            path.display()
        ));
    }
    built.push((name.to_owned(), path.to_owned()));
    Ok(())
}
