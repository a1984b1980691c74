//! Reads a catalog as a git commit has it.

use std::path::Path;
use std::process::Command;

/// The text of `file` in the commit that `reference` names, or `None` if the commit lacks it.
///
/// An unknown reference is an error. Taken for an empty catalog, it would hide every removal.
pub fn read(reference: &str, file: &Path) -> Result<Option<String>, String> {
    let file = (file.canonicalize())
        .map_err(|error| format!("cannot read {}: {error}", file.display()))?;
    let folder = file.parent().unwrap_or(&file);
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let git = |arguments: &[&str]| {
        let output = Command::new("git")
            .arg("--literal-pathspecs")
            .args(arguments)
            .current_dir(folder)
            .output()
            .map_err(|error| format!("`--base` needs git, which cannot be run: {error}"))?;
        if !output.status.success() {
            return Err(format!(
                "git cannot read `{reference}`: {}\nhelp: name a commit of the catalog's \
                 repository; in a shallow clone, fetch it first",
                String::from_utf8_lossy(&output.stderr).trim()
            ));
        }
        String::from_utf8(output.stdout).map_err(|_| format!("{reference}:{name} is not UTF-8"))
    };
    let commit = format!("{reference}^{{commit}}");
    let commit = git(&["rev-parse", "--verify", "--end-of-options", &commit])?;
    let commit = commit.trim();
    if git(&["ls-tree", commit, "--", &name])?.is_empty() {
        return Ok(None);
    }
    git(&["cat-file", "blob", &format!("{commit}:./{name}")]).map(Some)
}
