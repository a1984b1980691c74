//! What the guide says about the source stays true.

use std::path::Path;

fn read(path: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

fn sources() -> Vec<(String, String)> {
    let files = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("src")).unwrap();
    let names = files.map(|file| format!("src/{}", file.unwrap().file_name().display()));
    let others = ["build.rs", "../billing/src/lib.rs"].map(str::to_owned);
    // The guide counts the API as it was before docs/long-tools.md added to it.
    names
        .filter(|name| name != "src/long.rs")
        .chain(others)
        .map(|name| (read(&name), name))
        .collect()
}

fn code(text: &str) -> impl Iterator<Item = &str> {
    text.lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with("//"))
}

#[test]
fn the_api_has_thirty_routes() {
    let count =
        |text: &str| text.matches("#[utoipa::path(").count() + text.matches(".route(\"").count();
    let api = sources()
        .into_iter()
        .filter(|(_, name)| name != "src/agents.rs");
    assert_eq!(api.map(|(text, _)| count(&text)).sum::<usize>(), 30);
}

#[test]
fn exposing_it_takes_under_15_lines_beside_the_attributes() {
    let mut added = Vec::new();
    for (text, name) in sources() {
        let is_new = ["build.rs", "src/agents.rs"].contains(&name.as_str());
        let is_added = |line: &&str| {
            is_new
                || ["toolroute", "catalog", "agents"]
                    .iter()
                    .any(|word| line.contains(word))
        };
        let lines = code(&text)
            .filter(is_added)
            .filter(|line| !line.starts_with("#[toolroute::handler("));
        added.extend(lines.map(|line| (name.clone(), line.to_owned())));
    }
    assert!(added.len() < 15, "{added:#?}");
    assert!(read("../../docs/existing-api.md").contains(&format!("{} lines of Rust", added.len())));
    let without_handlers = ["build.rs", "src/agents.rs", "src/lib.rs", "src/main.rs"];
    assert!(
        added
            .iter()
            .all(|(name, _)| without_handlers.contains(&name.as_str()))
    );
}

#[test]
fn each_excerpt_of_the_page_on_long_tools_is_in_the_source() {
    let lines = |text: &str| code(text).collect::<Vec<_>>().join("\n");
    let (source, page) = (
        lines(&(read("src/long.rs") + &read("long.yaml"))),
        read("../../docs/long-tools.md"),
    );
    let excerpts = ["```rust,ignore", "```yaml"].map(|fence| page.split(fence).skip(1));
    let excerpts = Vec::from_iter(
        excerpts
            .into_iter()
            .flatten()
            .map(|rest| lines(rest.split("```").next().unwrap())),
    );
    assert!(excerpts.len() >= 6);
    for excerpt in excerpts {
        assert!(source.contains(&excerpt), "{excerpt}");
    }
}

#[test]
fn each_excerpt_of_the_guide_is_in_the_source() {
    let lines = |text: &str| code(text).collect::<Vec<_>>().join("\n");
    let tests = [
        "tests/it/calls.rs",
        "../../tests/it/trust/verified_once.rs",
        "../../tests/it/trust/real_routers.rs",
    ]
    .map(read);
    let sources = sources().into_iter().map(|(text, _)| text).chain(tests);
    let sources: Vec<_> = sources.map(|text| lines(&text)).collect();
    let guide = read("../../docs/existing-api.md");
    let excerpts: Vec<_> = guide.split("```rust,ignore").skip(1).collect();
    assert!(!excerpts.is_empty());
    for excerpt in excerpts {
        let excerpt = lines(excerpt.split("```").next().unwrap());
        assert!(
            sources.iter().any(|source| source.contains(&excerpt)),
            "{excerpt}"
        );
    }
}
