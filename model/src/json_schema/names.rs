//! Valid names for what a schema may call anything.

use std::collections::{HashMap, HashSet};

use deunicode::deunicode_char;
use heck::ToUpperCamelCase;

use crate::schema::Kind;

const MAX_LENGTH: usize = 64;

fn is_plain(character: char) -> bool {
    character.is_ascii_alphanumeric() || "_.-".contains(character)
}

/// Latin letters lose their accents. Other scripts become gaps, since their
/// readings depend on a language that the specification does not name.
pub fn ascii(text: &str) -> String {
    let spell = |character: char| match character {
        '\u{300}'..='\u{36f}' => Some(""),
        ' '..='~' | '\u{c0}'..='\u{24f}' | '\u{1e00}'..='\u{1eff}' => deunicode_char(character),
        _ => None,
    };
    (text
        .chars()
        .map(|character| spell(character).unwrap_or(" ")))
    .collect()
}

/// FNV-1a, because a name must be the same in every release.
fn fingerprint(text: &str) -> String {
    let hash = (text.bytes()).fold(0x811c_9dc5_u32, |hash, byte| {
        (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
    });
    format!("{:06x}", hash >> 8)
}

/// The start of an ASCII `name`, with a mark of `origin` to keep it apart.
pub fn marked(name: &str, origin: &str) -> String {
    let start = &name[..name.len().min(MAX_LENGTH - 7)];
    format!("{}_{}", start.trim_end_matches('_'), fingerprint(origin))
}

pub fn shortened(name: String) -> String {
    if name.len() > MAX_LENGTH {
        marked(&name, &name)
    } else {
        name
    }
}

fn is_argument(name: &str) -> bool {
    (1..=MAX_LENGTH).contains(&name.len()) && name.chars().all(is_plain)
}

pub fn argument(wire: &str) -> String {
    if is_argument(wire) {
        return wire.to_owned();
    }
    // Twilio's `DateSent<` and `DateSent>` differ in nothing else.
    let spelt = ascii(wire).replace("<=", " lte").replace(">=", " gte");
    let spelt = spelt.replace('<', " lt").replace('>', " gt");
    let words = spelt.split(|character| !is_plain(character));
    match words
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("_")
    {
        name if name.is_empty() => marked("value", wire),
        name => shortened(name),
    }
}

pub fn type_name(written: &str) -> String {
    let starts_well = |name: &str| name.starts_with(|first: char| first.is_ascii_alphabetic());
    if is_argument(written) && starts_well(written) && !Kind::BUILT_IN.contains(&written) {
        return written.to_owned();
    }
    match ascii(written).to_upper_camel_case() {
        name if starts_well(&name) => shortened(name),
        name => shortened(format!("Type{name}")),
    }
}

/// Names that are in use.
#[derive(Default)]
pub struct Taken {
    names: HashSet<String>,
    /// The last number given to each wanted name, so that many equal ones stay linear.
    numbers: HashMap<String, usize>,
}

impl Taken {
    /// Takes `name`, if it is free.
    pub fn claim(&mut self, name: &str) -> bool {
        self.names.insert(name.to_owned())
    }

    /// Takes `wanted`, or it with the first free number from 2.
    pub fn take(&mut self, wanted: &str) -> String {
        let mut name = shortened(wanted.to_owned());
        while !self.claim(&name) {
            let number = self.numbers.entry(wanted.to_owned()).or_insert(1);
            *number += 1;
            name = shortened(format!("{wanted}_{number}"));
        }
        name
    }
}
