//! The messages that a client writes and reads. The decoder of reports reads them too.

pub(crate) mod incoming;
pub(crate) mod outgoing;
pub(crate) mod results;
