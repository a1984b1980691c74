//! What a build script tells Cargo.

use std::process::Command;

const NAME: &str = "build_script::a_crate_with_an_old_rust_version_builds";

/// Building a real script would compile the generator again. So this test runs itself as the
/// script, and has Cargo judge those lines from a script that only repeats them.
#[test]
fn a_crate_with_an_old_rust_version_builds() {
    if let Some(catalog) = std::env::var_os("TOOLROUTE_TEST_CATALOG") {
        println!();
        return toolroute_codegen::build(catalog);
    }
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    write(
        "catalog.yaml",
        "version: 1\nname: shop\ninclude: [types.yaml]\noperations: {}",
    );
    write("types.yaml", "types: { Unused: string }");
    let script = Command::new(std::env::current_exe().unwrap())
        .args([NAME, "--exact", "--nocapture"])
        .env("TOOLROUTE_TEST_CATALOG", folder.path().join("catalog.yaml"))
        .env("OUT_DIR", folder.path())
        .output()
        .unwrap();
    let lines = String::from_utf8(script.stdout).unwrap();
    let watched = format!(
        "cargo:rerun-if-changed={}\n",
        folder.path().join("types.yaml").display()
    );
    assert!(lines.contains(&watched), "{lines}");
    write(
        "build.rs",
        &format!("fn main() {{ print!(\"{{}}\", {lines:?}); }}"),
    );
    write(
        "lib.rs",
        "pub const GENERATED: &str = include_str!(env!(\"TOOLROUTE_CATALOG_shop\"));",
    );
    write(
        "Cargo.toml",
        "[package]\nname = 'old'\nedition = '2021'\nrust-version = '1.75'\n[lib]\npath = 'lib.rs'\n[workspace]",
    );

    let built = Command::new(env!("CARGO"))
        .args(["check", "--offline", "--target-dir", "target"])
        .current_dir(&folder)
        .output()
        .unwrap();

    let said = String::from_utf8_lossy(&built.stderr);
    assert!(built.status.success(), "{said}");
    assert!(
        said.contains("no operation uses the type `Unused`"),
        "{said}"
    );
}
