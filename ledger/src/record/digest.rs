//! Ids and digests. All are stored, so no formula may ever change.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use hmac::{Hmac, KeyInit, Mac};
use sha2::{Digest, Sha256};

use crate::{Caller, Error, ErrorKind};

pub(crate) fn hex(bytes: &[u8]) -> String {
    let digit = |nibble: u8| char::from(b"0123456789abcdef"[usize::from(nibble)]);
    bytes
        .iter()
        .flat_map(|byte| [digit(byte >> 4), digit(byte & 15)])
        .collect()
}

/// Hashes each part's length before the part, so that no two lists share a digest.
pub(crate) fn digest<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_be_bytes());
        hasher.update(part);
    }
    hex(&hasher.finalize())
}

pub(crate) fn key_digest(caller: &Caller, key: &str) -> String {
    digest(["key", &caller.tenant, &caller.principal, key].map(str::as_bytes))
}

/// Names "the same call". `arguments` and `request` are as an action's proposal has them.
pub(crate) fn call_digest(caller: &Caller, tool: &str, arguments: &str, request: &str) -> String {
    let parts = [
        "binding",
        &caller.tenant,
        &caller.principal,
        tool,
        arguments,
        request,
    ];
    digest(parts.map(str::as_bytes))
}

pub(crate) fn task_digest(tenant: &str, task: &str) -> String {
    digest(["task", tenant, task].map(str::as_bytes))
}

/// To confirm a guess at the arguments takes both the salt, which is not in
/// the journal, and the operation key, which is not in the database.
pub(crate) fn fingerprint(salt: &str, key: &str, request_digest: &str) -> String {
    let secret = digest([salt, key].map(str::as_bytes));
    let mac =
        Hmac::<Sha256>::new_from_slice(secret.as_bytes()).expect("HMAC takes a key of any length");
    hex(&mac.chain_update(request_digest).finalize().into_bytes())
}

/// 128 random bits.
pub(crate) fn random() -> Result<String, Error> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(no_randomness)?;
    Ok(hex(&bytes))
}

/// A random key in the form of a UUID, which also suits an API that declares its key to be one.
pub(crate) fn random_key() -> Result<String, Error> {
    toolroute::__private::ledger::uuid().map_err(no_randomness)
}

fn no_randomness(error: impl std::fmt::Display) -> Error {
    Error::new(
        ErrorKind::Database,
        format!("the system gave no random bytes: {error}"),
    )
}

/// Later ids sort after earlier ones.
pub(crate) fn new_id(prefix: &str) -> Result<String, Error> {
    let now = SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .unwrap_or_default();
    Ok(first_id_at(prefix, now) + &random()?[..18])
}

/// What each id starts with that is made this long after 1970.
pub(crate) fn first_id_at(prefix: &str, time: Duration) -> String {
    format!("{prefix}_{:014x}", time.as_micros().min((1 << 56) - 1))
}

/// Whether `text` may stand in the journal: no prose, address or URL passes.
pub(crate) fn is_identifier(text: &str) -> bool {
    (1..=128).contains(&text.len())
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"_-.:".contains(&byte))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// If one changed, each stored key would run a second time or be refused.
    #[test]
    fn the_stored_formulas_stay_as_they_are() {
        assert_eq!(
            key_digest(&Caller::new("t", "p"), "k"),
            "7825b70eb5c13110fd69244ed0389b1c5a6bdab03c64ca4d1f8f51a938f6bdee"
        );
        assert_eq!(
            task_digest("t", "k"),
            "ea53cd47c4fa7896004d310dfedc22791e613b9774d4676eb5dce26bd831991f"
        );
        assert_eq!(
            fingerprint("s", "k", "r"),
            "c4948f2a4ee05345593a3ae52dea2c38470d9866d8d4c6f79e06853141d8b4df"
        );
    }
}
