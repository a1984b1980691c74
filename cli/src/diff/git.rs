//! Reads a catalog as a git commit has it.

use std::path::Path;
use std::process::Command;

const MAX_LINKS: usize = 16;
/// How `git ls-tree` marks a symbolic link.
const LINK_MODE: &str = "120000";

/// The text of `file`, whose path starts at `folder`, in the commit that `reference` names, or `None` if the commit lacks it.
///
/// An unknown reference is an error. Taken for an empty catalog, it would hide every removal.
pub fn read(reference: &str, folder: &Path, file: &Path) -> Result<Option<String>, String> {
    match (
        read_as_named(reference, folder, file),
        folder.join(file).canonicalize(),
    ) {
        // Only the file system can follow a link to a folder, or one that is absolute or not committed.
        (Ok(None) | Err(_), Ok(target)) => {
            let name = Path::new(target.file_name().unwrap_or_default());
            read_as_named(reference, target.parent().unwrap_or(folder), name)
        }
        (read, _) => read,
    }
}

fn read_as_named(reference: &str, folder: &Path, file: &Path) -> Result<Option<String>, String> {
    let (folder, mut name) = (
        Path::new(".").join(folder),
        file.to_string_lossy().into_owned(),
    );
    let git = |arguments: &[&str]| {
        let output = Command::new("git")
            .arg("--literal-pathspecs")
            .args(arguments)
            .current_dir(&folder)
            // A hook gets these, and with them git would take `folder` for the repository's root.
            .env_remove("GIT_DIR")
            .env_remove("GIT_WORK_TREE")
            .output()
            .map_err(|error| format!("`--base` needs git, which cannot be run: {error}"))?;
        if !output.status.success() {
            return Err(format!(
                "git cannot read `{reference}`: {}\nhelp: name a commit of the catalog's \
                 repository; in a shallow clone, fetch it first",
                String::from_utf8_lossy(&output.stderr).trim()
            ));
        }
        String::from_utf8(output.stdout)
            .map_err(|_| format!("{reference}:{} is not UTF-8", file.display()))
    };
    let commit = format!("{reference}^{{commit}}");
    let commit = git(&["rev-parse", "--verify", "--end-of-options", &commit])?;
    let commit = commit.trim();
    // A symbolic link is followed in that commit, since the change may be to where it points.
    for _ in 0..MAX_LINKS {
        let entry = git(&["ls-tree", commit, "--", &name])?;
        if entry.is_empty() {
            return Ok(None);
        }
        let content = git(&["cat-file", "blob", &format!("{commit}:./{name}")])?;
        if !entry.starts_with(LINK_MODE) {
            return Ok(Some(content));
        }
        name.replace_range(name.rfind('/').map_or(0, |slash| slash + 1).., &content);
    }
    Err(format!(
        "in `{reference}`, {} is a link that never ends",
        file.display()
    ))
}
