//! Reads a flag's value that must not be empty.

/// An empty value is most often a shell variable that was not set.
pub fn words(text: &str) -> Result<String, &'static str> {
    (!text.trim().is_empty())
        .then(|| text.to_owned())
        .ok_or("it is empty")
}
