//! The error that the test kit's checks return.

use std::fmt;

/// Everything that [`Coverage`](super::Coverage) or [`Parity`](super::Parity) found wrong.
///
/// `Debug` shows it as `Display` does, so `unwrap` prints it readably.
pub struct Findings {
    pub(super) title: String,
    pub(super) items: Vec<String>,
}

impl Findings {
    pub(super) fn into_result(title: String, items: Vec<String>) -> Result<(), Self> {
        if items.is_empty() {
            Ok(())
        } else {
            Err(Self { title, items })
        }
    }

    /// Each finding.
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.items.iter().map(String::as_str)
    }
}

impl fmt::Display for Findings {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:", self.title)?;
        self.items
            .iter()
            .try_for_each(|item| write!(formatter, "\n  - {}", item.replace('\n', "\n    ")))
    }
}

impl fmt::Debug for Findings {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl std::error::Error for Findings {}

/// The start of a body, for a finding.
pub(super) fn excerpt(text: &str) -> &str {
    &text[..text.floor_char_boundary(400)]
}
