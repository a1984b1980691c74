//! Valid names for what a specification may call anything.

use std::collections::{HashMap, HashSet};

use deunicode::deunicode_char;
use heck::{ToSnakeCase, ToUpperCamelCase};
use toolroute_model::schema::Kind;

const MAX_LENGTH: usize = 64;

/// How names are made. The first release's names stay the default, since callers depend on them.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Naming {
    #[default]
    Literal,
    /// As a person would write them: `floating_ips_get`, `delete_issue`, `base_head`.
    Tidy,
}

impl Naming {
    /// The name of a tool with this `operationId`.
    pub fn tool(self, id: &str) -> Option<String> {
        if self == Self::Literal {
            return snake(id);
        }
        let name = snake(&with_plain_acronyms(id))?;
        Some(
            name.strip_suffix("_handler")
                .map_or(name.clone(), str::to_owned),
        )
    }

    /// The name of the argument for a path's parameter. It has no dot, since `{key.id}` means an id of the key.
    pub fn path_argument(self, wire: &str) -> String {
        match self {
            Self::Tidy if wire.contains('{') => snake(wire).unwrap_or_else(|| argument(wire)),
            _ => argument(&wire.replace('.', "_")),
        }
    }
}

/// `IPs` as `Ips`, `IPv6` as `Ipv6` and `OAuth` as `Oauth`, so that each stays one word.
fn with_plain_acronyms(id: &str) -> String {
    let mut letters: Vec<char> = id.replace("OAuth", "Oauth").chars().collect();
    for end in 2..letters.len() {
        let next = letters.get(end + 1);
        let is_ending = letters[end] == 's' && !next.is_some_and(char::is_ascii_lowercase)
            || letters[end] == 'v' && next.is_some_and(char::is_ascii_digit);
        if is_ending {
            let capitals = letters[..end]
                .iter()
                .rev()
                .take_while(|own| own.is_ascii_uppercase());
            let start = end - capitals.count().saturating_sub(1);
            letters[start..end]
                .iter_mut()
                .for_each(char::make_ascii_lowercase);
        }
    }
    letters.into_iter().collect()
}

fn is_plain(character: char) -> bool {
    character.is_ascii_alphanumeric() || "_.-".contains(character)
}

/// Latin letters lose their accents. Other scripts become gaps, since their
/// readings depend on a language that the specification does not name.
fn ascii(text: &str) -> String {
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

fn shortened(name: String) -> String {
    if name.len() > MAX_LENGTH {
        marked(&name, &name)
    } else {
        name
    }
}

/// A name for a tool or a catalog; `None` if `text` has no letter or digit to give.
pub fn snake(text: &str) -> Option<String> {
    let name = ascii(text).to_snake_case();
    let prefix = if name.chars().next()?.is_ascii_digit() {
        "n"
    } else {
        ""
    };
    Some(shortened(format!("{prefix}{name}")))
}

pub fn is_argument(name: &str) -> bool {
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

/// Gives each owner the first of its candidates that no other owner wants, so that
/// the order of the owners decides nothing.
pub fn distinct<const N: usize>(candidates: &[[Option<String>; N]]) -> Vec<String> {
    let mut taken = Taken::default();
    let mut names: Vec<Option<String>> = vec![None; candidates.len()];
    for round in 0..N {
        let waiting: Vec<_> = (candidates.iter().enumerate())
            .filter(|(index, _)| names[*index].is_none())
            .filter_map(|(index, own)| Some((index, own[round].as_deref()?)))
            .collect();
        let mut demand: HashMap<&str, usize> = HashMap::new();
        for (_, name) in &waiting {
            *demand.entry(name).or_default() += 1;
        }
        for (index, name) in waiting {
            if round == N - 1 {
                names[index] = Some(taken.take(name));
            } else if demand[name] == 1 && taken.claim(name) {
                names[index] = Some(name.to_owned());
            }
        }
    }
    names.into_iter().map(Option::unwrap_or_default).collect()
}
