//! When something was recorded.

use std::fmt;
use std::time::{Duration, SystemTime};

use serde::{Serialize, Serializer};

/// A time on the database's clock. It displays and serializes as RFC 3339, in UTC, to the millisecond.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Timestamp(pub(crate) i64);

impl Timestamp {
    /// Milliseconds since 1970.
    pub fn unix_millis(self) -> i64 {
        self.0
    }

    fn civil(self) -> jiff::Timestamp {
        jiff::Timestamp::from_millisecond(self.0.max(0)).unwrap_or(jiff::Timestamp::MAX)
    }
}

/// Capped, so that adding it to a time cannot overflow.
pub(crate) fn milliseconds(duration: Duration) -> i64 {
    duration.as_millis().min(1 << 53) as i64
}

impl From<Timestamp> for SystemTime {
    fn from(time: Timestamp) -> Self {
        time.civil().into()
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:.3}", self.civil())
    }
}

impl Serialize for Timestamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
