//! Generates the served catalogs, each with a module that serves it.

use std::fs::{self, File};
use std::path::PathBuf;
use std::time::SystemTime;

fn main() -> std::io::Result<()> {
    let out_dir = PathBuf::from(std::env::var_os("OUT_DIR").expect("Cargo sets it"));
    toolroute_codegen::build("../tests/catalogs/costly.yaml");
    toolroute_codegen::build("features.yaml");
    for (name, tools, has_scopes) in [
        ("tools20", 20, true),
        ("tools100", 100, true),
        ("tools2000", 2000, true),
        ("unscoped", 100, false),
    ] {
        let path = out_dir.join(format!("{name}.yaml"));
        fs::write(&path, shapes::served(name, tools, has_scopes))?;
        // Dated back, so that Cargo does not rerun this script for a file that it wrote.
        File::options()
            .write(true)
            .open(&path)?
            .set_modified(SystemTime::UNIX_EPOCH)?;
        toolroute_codegen::build(&path);
        let fillers: String = (0..tools - shapes::MEASURED)
            .map(|index| format!("op{index} "))
            .collect();
        let way = if has_scopes { "by_scope" } else { "by_route" };
        fs::write(
            out_dir.join(format!("{name}.rs")),
            format!("toolroute_bench::served!({way} {name:?}, {tools}, {fillers});"),
        )?;
    }
    Ok(())
}
