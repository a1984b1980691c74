//! Each link of the manual leads to a file, and to a heading that it has.

use std::path::Path;

/// The text of a page outside its code blocks.
fn prose(page: &Path) -> String {
    let text = std::fs::read_to_string(page).unwrap();
    text.split("\n```").step_by(2).collect()
}

fn anchor(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase();
    let kept = words
        .chars()
        .filter(|&own| own.is_alphanumeric() || " _-".contains(own));
    String::from_iter(kept).replace(' ', "-")
}

#[test]
fn each_link_leads_somewhere() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let docs = root
        .join("docs")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let pages =
        docs.chain(["README.md", "CHANGELOG.md", "example/README.md"].map(|name| root.join(name)));
    let (mut links, mut broken) = (0, Vec::new());
    for page in pages.filter(|path| path.extension().is_some_and(|end| end == "md")) {
        let text = prose(&page);
        let targets = text
            .split("](")
            .skip(1)
            .map(|rest| rest.split(')').next().unwrap());
        for target in targets.filter(|target| !target.contains("://")) {
            let (file, heading) = target.split_once('#').unwrap_or((target, ""));
            let file = if file.is_empty() {
                page.clone()
            } else {
                page.with_file_name(file)
            };
            let has_heading = || {
                prose(&file)
                    .lines()
                    .any(|line| line.starts_with('#') && anchor(line) == heading)
            };
            links += 1;
            if !file.exists() || !heading.is_empty() && !has_heading() {
                broken.push(format!("{}: {target}", page.display()));
            }
        }
    }

    assert!(links > 100 && broken.is_empty(), "{links} {broken:#?}");
}
