//! Identifiers, secrets and times.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// Gives each kind of id a type of its own, so that two cannot be swapped.
macro_rules! ids {
    ($($(#[$docs:meta])* $name:ident,)*) => {$(
        $(#[$docs])*
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        pub struct $name(pub String);
    )*};
}

ids! {
    /// The id of an inbox.
    InboxId,
    /// The id of a message.
    MessageId,
    /// The id of an attachment.
    AttachmentId,
}

fn random_hex<const BYTES: usize>() -> String {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes).expect("the operating system provides random bytes");
    hex::encode(bytes)
}

/// An id that sorts by the time it was made.
pub fn new_id(prefix: &str) -> String {
    format!(
        "{prefix}_{:014x}{}",
        Timestamp::now().as_microsecond(),
        random_hex::<6>()
    )
}

pub fn new_secret(prefix: &str) -> String {
    format!("{prefix}_{}", random_hex::<24>())
}

/// What is stored of a secret. Secrets are random and long, so a fast hash is enough.
pub fn hash(secret: &str) -> String {
    hex::encode(Sha256::digest(secret))
}

/// A time as text of fixed width, which sorts as times do.
pub fn format_time(time: Timestamp) -> String {
    format!("{time:.3}")
}

pub fn now() -> String {
    format_time(Timestamp::now())
}
