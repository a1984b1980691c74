//! The stored form of an action. Every later release must read version 1.

use std::borrow::Cow;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::action::{Action, State};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stored<'a> {
    #[serde(deserialize_with = "known_version")]
    version: u32,
    action: Cow<'a, State>,
    originals: Vec<Cow<'a, State>>,
}

fn known_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    match u32::deserialize(deserializer)? {
        VERSION => Ok(VERSION),
        other => Err(D::Error::custom(format!(
            "this action is stored in version {other}, and this release of toolroute reads version {VERSION}"
        ))),
    }
}

impl Serialize for Action {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let originals = self.originals.iter();
        Stored {
            version: VERSION,
            action: Cow::Borrowed(&self.state),
            originals: originals.map(|old| Cow::Borrowed(&old.state)).collect(),
        }
        .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Action {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let stored = Stored::deserialize(deserializer)?;
        let restore = |state: Cow<State>, originals| Self {
            state: state.into_owned(),
            originals,
        };
        let originals = stored.originals.into_iter();
        let originals = originals.map(|old| restore(old, Vec::new())).collect();
        Ok(restore(stored.action, originals))
    }
}
