//! A person's decision on an action.

use std::time::Duration;

use crate::record::digest::is_identifier;
use crate::{Error, ErrorKind};

pub(crate) const MAX_GRANT_TIME: Duration = Duration::from_secs(30 * 24 * 3600);

/// Who grants or refuses an action, and where. The journal keeps both for good.
#[derive(Clone, Debug)]
#[must_use]
pub struct Decision {
    pub(super) person: String,
    pub(super) interface: String,
    pub(super) valid_for: Duration,
    /// What the person was shown beside the arguments, as JSON.
    pub(crate) seen: Option<String>,
}

impl Decision {
    /// A decision of `person`, whom the API has authenticated, through an `interface` such as `console`.
    ///
    /// Never make one from an API key, a model's output or a transcript.
    pub fn new(person: impl Into<String>, interface: impl Into<String>) -> Self {
        Self {
            // PostgreSQL refuses a NUL.
            person: person.into().replace('\0', "\u{fffd}"),
            interface: interface.into(),
            valid_for: Duration::from_secs(15 * 60),
            seen: None,
        }
    }

    /// How long a grant lasts: 15 minutes by default, and at most 30 days.
    pub fn valid_for(self, valid_for: Duration) -> Self {
        Self { valid_for, ..self }
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        let message = if self.person.trim().is_empty() || self.person.len() > 512 {
            "a decision names its person in 1 to 512 bytes"
        } else if !is_identifier(&self.interface) {
            "a decision's interface is 1 to 128 of `A-Za-z0-9_.:-`"
        } else if self.valid_for > MAX_GRANT_TIME {
            "a grant lasts at most 30 days"
        } else {
            return Ok(());
        };
        Err(Error::new(ErrorKind::Invalid, message))
    }
}
