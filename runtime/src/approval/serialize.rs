//! Actions and events as JSON. Each member is listed here, so a field that they gain stays out.

use std::time::SystemTime;

use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::value::RawValue;

use super::action::Action;
use super::event::{Event, EventKind};

/// RFC 3339 in UTC, to the millisecond. A time beyond the year 9999 stands for never.
fn text(time: SystemTime) -> String {
    let time = jiff::Timestamp::try_from(time).unwrap_or(jiff::Timestamp::MAX);
    format!("{time:.3}")
}

impl Serialize for Action {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let proposal = self.proposal();
        let masked = proposal.masked_arguments(self.operation.as_slice());
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("id", &proposal.id)?;
        map.serialize_entry("name", &proposal.operation)?;
        map.serialize_entry("tenant", proposal.principal.tenant())?;
        map.serialize_entry("principal", proposal.principal.id())?;
        map.serialize_entry("state", &self.state())?;
        map.serialize_entry("needs_approval", &proposal.needs_approval)?;
        map.serialize_entry(
            "arguments",
            &masked.and_then(|json| RawValue::from_string(json).ok()),
        )?;
        map.serialize_entry("replaces", &proposal.replaces)?;
        map.serialize_entry("created_at", &text(proposal.at))?;
        map.serialize_entry("expires_at", &proposal.expires.map(text))?;
        map.serialize_entry("events", self.events())?;
        map.end()
    }
}

impl Serialize for Event {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("at", &text(self.at))?;
        match &self.kind {
            EventKind::Granted {
                person,
                interface,
                expires,
            } => {
                map.serialize_entry("kind", "granted")?;
                map.serialize_entry("person", person)?;
                map.serialize_entry("interface", interface)?;
                map.serialize_entry("expires_at", &text(*expires))?;
            }
            EventKind::Refused { person, interface } => {
                map.serialize_entry("kind", "refused")?;
                map.serialize_entry("person", person)?;
                map.serialize_entry("interface", interface)?;
            }
            EventKind::Replaced => map.serialize_entry("kind", "replaced")?,
            EventKind::Blocked { code } => {
                map.serialize_entry("kind", "blocked")?;
                map.serialize_entry("code", code)?;
            }
            EventKind::Started { deadline } => {
                map.serialize_entry("kind", "started")?;
                map.serialize_entry("deadline", &text(*deadline))?;
            }
            EventKind::Ended {
                outcome,
                code,
                replayed,
            } => {
                map.serialize_entry("kind", "ended")?;
                map.serialize_entry("outcome", outcome)?;
                map.serialize_entry("code", code)?;
                map.serialize_entry("replayed", replayed)?;
            }
        }
        map.end()
    }
}
