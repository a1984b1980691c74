//! The verbs that APIs use for one another. Words of a subject belong in a catalog's `keywords`.

use std::sync::LazyLock;

use super::terms::stem;

const GROUPS: [&[&str]; 5] = [
    &["create", "add", "make", "insert"],
    &["get", "fetch", "retrieve", "read"],
    &["update", "edit", "change", "modify"],
    &["delete", "remove", "erase", "destroy"],
    &["search", "find", "lookup"],
];

static STEMS: LazyLock<[Vec<String>; GROUPS.len()]> = LazyLock::new(|| {
    GROUPS.map(|group| group.iter().map(|word| stem(word).into_owned()).collect())
});

/// The other terms that mean the same as `term`.
pub fn synonyms(term: &str) -> impl Iterator<Item = &'static str> {
    let group = (STEMS.iter()).find(|group| group.iter().any(|member| member == term));
    let members = group.into_iter().flatten().map(String::as_str);
    members.filter(move |member| *member != term)
}
