//! Why toolroute cannot start.

use std::fmt;

/// Everything that is wrong with a set-up, such as each route that is not mounted.
pub struct SetupError(pub(crate) Vec<String>);

impl SetupError {
    pub(crate) fn new(fault: impl Into<String>) -> Self {
        Self(vec![fault.into()])
    }
}

impl fmt::Display for SetupError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("toolroute cannot start:")?;
        self.0
            .iter()
            .try_for_each(|fault| write!(formatter, "\n  - {}", fault.replace('\n', "\n    ")))
    }
}

/// The same as `Display`, because `main` and `unwrap` print this one.
impl fmt::Debug for SetupError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl std::error::Error for SetupError {}
