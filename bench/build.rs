//! Generates the served catalogs, each with a module that serves it.

use std::fs::{self, File};
use std::path::PathBuf;
use std::time::SystemTime;

fn main() -> std::io::Result<()> {
    let out_dir = PathBuf::from(std::env::var_os("OUT_DIR").expect("Cargo sets it"));
    for tools in [20, 100, 2000] {
        let path = out_dir.join(format!("tools{tools}.yaml"));
        fs::write(&path, shapes::served(tools))?;
        // Dated back, so that Cargo does not rerun this script for a file that it wrote.
        File::options()
            .write(true)
            .open(&path)?
            .set_modified(SystemTime::UNIX_EPOCH)?;
        toolroute_codegen::build(&path);
        let fillers: String = (0..tools - shapes::MEASURED)
            .map(|index| format!("op{index} "))
            .collect();
        fs::write(
            out_dir.join(format!("tools{tools}.rs")),
            format!("toolroute_bench::served!(\"tools{tools}\", {tools}, {fillers});"),
        )?;
    }
    Ok(())
}
