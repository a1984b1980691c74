//! Writes YAML as a person would: on one line what fits, and quotes only where needed.

use crate::json::{self, Literal};
use crate::number::Number;
use crate::visible::{inline, is_hidden, push_escape};

const WIDTH: usize = 100;

pub enum Yaml {
    /// A number, a boolean or JSON, written as it is.
    Bare(String),
    Text(String),
    List(Vec<Yaml>),
    /// A list with a line for each item, however short.
    Lines(Vec<Yaml>),
    Map(Vec<(String, Yaml)>),
    /// A map with a line for each entry, however short.
    Block(Vec<(String, Yaml)>),
}

impl Yaml {
    pub fn text(text: impl ToString) -> Self {
        Self::Text(text.to_string())
    }

    pub fn bare(value: impl ToString) -> Self {
        Self::Bare(value.to_string())
    }

    /// An integer past 64 bits gets an exponent, since `serde_yaml` refuses a file that spells it out.
    pub fn number(number: Number) -> Self {
        match number {
            Number::Integer(integer) if !(i64::MIN.into()..=u64::MAX.into()).contains(&integer) => {
                let point = if format!("{integer:e}").contains('.') {
                    ""
                } else {
                    ".0"
                };
                Self::Bare(format!("{integer:e}").replace('e', &format!("{point}e+")))
            }
            _ => Self::bare(number),
        }
    }

    pub fn literal(value: &Literal) -> Self {
        value
            .json()
            .as_str()
            .map_or_else(|| Self::Bare(escape_unprintable(value.text())), Self::text)
    }

    /// How much of `room` the value's text leaves. This spares writing a line that cannot fit.
    fn room_left(&self, room: usize) -> Option<usize> {
        let room = room.checked_sub(1)?;
        match self {
            Self::Bare(text) | Self::Text(text) => room.checked_sub(text.len()),
            Self::List(items) | Self::Lines(items) => {
                (items.iter()).try_fold(room, |room, item| item.room_left(room))
            }
            Self::Map(entries) | Self::Block(entries) => (entries.iter())
                .try_fold(room, |room, (key, value)| {
                    value.room_left(room.checked_sub(key.len())?)
                }),
        }
    }

    /// The value on one line, if it may stand on one.
    fn flow(&self, is_inner: bool) -> Option<String> {
        Some(match self {
            Self::Bare(text) => text.clone(),
            Self::Text(text) if is_block(text) => return None,
            Self::Text(text) => scalar(text, is_inner),
            Self::Map(entries) | Self::Block(entries) if entries.is_empty() => "{}".to_owned(),
            Self::Lines(_) | Self::Block(_) => return None,
            Self::List(items) => {
                let items: Option<Vec<_>> = items.iter().map(|item| item.flow(true)).collect();
                format!("[{}]", items?.join(", "))
            }
            Self::Map(entries) => {
                let entry = |(key, value): &(String, Yaml)| {
                    Some(format!("{}: {}", scalar(key, true), value.flow(true)?))
                };
                let entries: Option<Vec<_>> = entries.iter().map(entry).collect();
                format!("{{ {} }}", entries?.join(", "))
            }
        })
    }

    /// `key: value`, without a line break at its end.
    pub fn entry(&self, key: &str) -> String {
        let mut text = String::new();
        self.write(key, 0, &mut text);
        text.trim_end().to_owned()
    }

    /// Writes a type or an operation, below its comments.
    pub fn write_commented(&self, comments: &[String], name: &str, out: &mut String) {
        for comment in comments {
            out.extend(["  # ", &inline(comment), "\n"]);
        }
        self.write(name, 2, out);
    }

    /// Writes `key: value` at `indent`.
    pub fn write(&self, key: &str, indent: usize, out: &mut String) {
        self.write_after(
            &format!("{:indent$}{}:", "", scalar(key, false)),
            indent,
            out,
        );
    }

    fn write_after(&self, lead: &str, indent: usize, out: &mut String) {
        let is_scalar = matches!(self, Self::Bare(_) | Self::Text(_));
        if let Some(line) = (is_scalar || self.room_left(WIDTH).is_some())
            .then(|| self.flow(false))
            .flatten()
            .filter(|line| is_scalar || line.len() < 3 || lead.len() + line.len() < WIDTH)
        {
            return out.extend([lead, " ", &line, "\n"]);
        }
        let inner = " ".repeat(indent + 2);
        match self {
            Self::Bare(text) | Self::Text(text) => {
                out.extend([lead, " |-\n"]);
                for line in text.lines() {
                    out.extend([if line.is_empty() { "" } else { &inner }, line, "\n"]);
                }
            }
            Self::List(items) | Self::Lines(items) => {
                out.extend([lead, "\n"]);
                items
                    .iter()
                    .for_each(|item| item.write_after(&format!("{inner}-"), indent + 2, out));
            }
            Self::Map(entries) | Self::Block(entries) => {
                let mut entries = entries.iter();
                match entries.as_slice().first().filter(|_| lead.ends_with('-')) {
                    Some((key, value)) => {
                        value.write_after(
                            &format!("{lead} {}:", scalar(key, false)),
                            indent + 2,
                            out,
                        );
                        entries.next();
                    }
                    None => out.extend([lead, "\n"]),
                }
                entries.for_each(|(key, value)| value.write(key, indent + 2, out));
            }
        }
    }
}

pub fn escape_unprintable(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        match is_hidden(character) {
            true => push_escape(&mut escaped, character),
            false => escaped.push(character),
        }
    }
    escaped
}

fn is_block(text: &str) -> bool {
    text.contains('\n')
        && text.trim() == text
        && !text.contains(|character| character != '\n' && is_hidden(character))
}

/// `text`, in quotes unless YAML reads it as the same text without them. `is_inner` says that it stands in braces or brackets.
pub fn scalar(text: &str, is_inner: bool) -> String {
    // YAML 1.1's words too, for the other tools that read a catalog.
    const WORDS: [&str; 9] = ["true", "false", "null", "yes", "no", "on", "off", "y", "n"];
    let is_plain = text.starts_with(|first: char| first.is_alphabetic() || "_/$(".contains(first))
        && !text.ends_with(|last: char| last == ':' || last.is_whitespace())
        && !text.contains(": ")
        && !text.contains(" #")
        && !text.contains(|character| {
            is_hidden(character) || is_inner && ",[]{}:?".contains(character)
        })
        && !WORDS.iter().any(|word| word.eq_ignore_ascii_case(text));
    if is_plain {
        text.to_owned()
    } else if text.contains(['"', '\\']) && !text.contains(is_hidden) {
        format!("'{}'", text.replace('\'', "''"))
    } else {
        escape_unprintable(&json::quote(text))
    }
}

/// The entries of a map, as they are collected.
#[derive(Default)]
pub struct Keys(pub Vec<(String, Yaml)>);

impl Keys {
    pub fn add(&mut self, key: &str, value: Option<Yaml>) {
        self.0.extend(value.map(|value| (key.to_owned(), value)));
    }

    pub fn flag(&mut self, key: &str, is_set: bool) {
        self.add(key, is_set.then(|| Yaml::bare(true)));
    }

    pub fn list<T>(&mut self, key: &str, items: &[T], item: impl Fn(&T) -> Yaml) {
        self.add(
            key,
            (!items.is_empty()).then(|| Yaml::List(items.iter().map(item).collect())),
        );
    }
}

/// Text with the line ends of its file made plain.
pub fn prose(text: &str) -> Yaml {
    Yaml::Text(text.replace("\r\n", "\n"))
}
