//! Checks that you run on your own API, to prove that no tool bypasses it.
//!
//! - [`Coverage`] calls every operation for every scope, with arguments that it
//!   builds from the catalog. It needs no edit when an operation is added.
//! - [`Parity`] makes one call through REST and through MCP, and compares the
//!   answers and the resulting state.

mod coverage;
mod difference;
mod parity;
mod samples;
mod trial;

use std::fmt;

pub use coverage::{Coverage, Covered};
pub use parity::{Agreement, Fixture, Parity};

/// What a check found. `Debug` shows it as `Display` does, so `unwrap` prints it readably.
pub struct Findings {
    title: String,
    items: Vec<String>,
}

impl Findings {
    fn into_result(title: String, items: Vec<String>) -> Result<(), Self> {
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
fn excerpt(text: &str) -> &str {
    &text[..text.floor_char_boundary(400)]
}
