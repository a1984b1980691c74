//! Each command, on catalogs of 200 and of 2,000 operations.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use crate::{Result, print_row};

const SIZES: [usize; 2] = [200, 2000];

/// Each command's arguments. What `openapi` prints is the input of those after it.
const COMMANDS: [&str; 6] = [
    "check",
    "generate --out generated",
    "openapi",
    "check --against openapi.txt",
    "import openapi.txt --all",
    "diff catalog.yaml changed.yaml",
];

/// The least of three runs.
fn milliseconds(toolroute: &str, arguments: &str, folder: &Path) -> Result<f64> {
    let mut least = f64::MAX;
    for _ in 0..3 {
        let started = Instant::now();
        let output = Command::new(toolroute)
            .args(arguments.split(' '))
            .current_dir(folder)
            .output()?;
        least = least.min(started.elapsed().as_secs_f64() * 1000.0);
        // The changed catalog fails the gate.
        if output.status.code() != Some(arguments.starts_with("diff").into()) {
            return Err(String::from_utf8_lossy(&output.stderr).into());
        }
        fs::write(folder.join(format!("{arguments}.txt")), output.stdout)?;
    }
    Ok(least)
}

pub fn measure(toolroute: &str) -> Result<()> {
    let programs = std::env::current_exe()?;
    let folders = SIZES.map(|size| programs.with_file_name(format!("catalog{size}")));
    for (folder, size) in folders.iter().zip(SIZES) {
        let catalog = shapes::served("large", size, false);
        fs::create_dir_all(folder)?;
        fs::write(
            folder.join("changed.yaml"),
            catalog.replace("maximum: 1000", "maximum: 2000"),
        )?;
        fs::write(folder.join("catalog.yaml"), catalog)?;
    }
    for arguments in COMMANDS {
        let [small, large] = folders
            .each_ref()
            .map(|folder| milliseconds(toolroute, arguments, folder));
        print_row(
            &format!("`{arguments}`, {} operations", SIZES[0]),
            [small?, large?],
        );
    }
    Ok(())
}
