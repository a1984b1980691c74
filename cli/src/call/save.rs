//! Writes a result's media to files. The server has no say in their names.

use std::fs::OpenOptions;
use std::io::Write;
use std::path::{Path, PathBuf};

use toolroute::report::{Report, Verdict};

use crate::terminal;

pub struct Destination<'a>(&'a Path);

fn cannot_write(path: &Path, error: &std::io::Error) -> String {
    format!("{} cannot be written: {error}", path.display())
}

impl<'a> Destination<'a> {
    /// Tries the path before the call, whose media may not be had twice. Leaves it as it was.
    pub fn check(path: &'a Path) -> Result<Self, String> {
        let is_new = path.symlink_metadata().is_err();
        let opened = OpenOptions::new().append(true).create(true).open(path);
        opened.map_err(|error| cannot_write(path, &error))?;
        if is_new {
            std::fs::remove_file(path).map_err(|error| cannot_write(path, &error))?;
        }
        Ok(Self(path))
    }

    /// Adds each file that it writes to `saved`.
    pub fn save(&self, report: &Report, saved: &mut Vec<String>) -> Result<(), String> {
        let Verdict::Completed(output) = report.verdict() else {
            return Ok(());
        };
        for (index, media) in output.media().enumerate() {
            let path = self.path(index);
            // Only the file that the user named may be replaced.
            OpenOptions::new()
                .write(true)
                .create(true)
                .truncate(true)
                .create_new(index > 0)
                .open(&path)
                .and_then(|mut file| file.write_all(media.bytes()))
                .map_err(|error| cannot_write(&path, &error))?;
            saved.push(path.display().to_string());
        }
        if saved.is_empty() {
            terminal::note("warning: the result holds no media, so nothing was saved");
        }
        Ok(())
    }

    fn path(&self, index: usize) -> PathBuf {
        if index == 0 {
            return self.0.into();
        }
        let mut name = self.0.file_stem().unwrap_or_default().to_owned();
        name.push(format!("-{}", index + 1));
        if let Some(extension) = self.0.extension() {
            name.push(".");
            name.push(extension);
        }
        self.0.with_file_name(name)
    }
}
