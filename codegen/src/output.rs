//! Generated files, left alone when their content is the same.

use std::path::Path;
use std::{fs, io};

/// Whether `path` holds `text`, with the line endings of any checkout.
pub fn is_current(path: &Path, text: &str) -> bool {
    fs::read_to_string(path)
        .is_ok_and(|stored| stored == text || stored.replace("\r\n", "\n") == text)
}

/// Returns whether it wrote. An unchanged file keeps its time, so nothing recompiles.
pub fn write_if_changed(path: &Path, text: &str) -> io::Result<bool> {
    if is_current(path, text) {
        return Ok(false);
    }
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    fs::write(path, text).map(|()| true)
}
