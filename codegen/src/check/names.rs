//! The forms that a name in a catalog may have.

/// Whether `name` is `[a-z][a-z0-9_]*`, in at most 64 characters.
pub(super) fn is_snake_name(name: &str) -> bool {
    name.len() <= 64
        && name.starts_with(|first: char| first.is_ascii_lowercase())
        && name
            .bytes()
            .all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'_')
}

/// Whether `name` is 1 to `limit` of `A-Za-z0-9_.-`.
pub(super) fn is_plain_name(name: &str, limit: usize) -> bool {
    (1..=limit).contains(&name.len())
        && name
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte))
}
