//! Rust identifiers for the catalog's names, told apart where they would meet.
//!
//! Users' code holds these names, so a change to a rule here breaks it.

use std::collections::{HashMap, HashSet};

use heck::{ToSnakeCase, ToUpperCamelCase};
use proc_macro2::{Ident, Span};

/// The strict and reserved keywords of editions 2021 and 2024.
const KEYWORDS: &[&str] = &[
    "abstract", "as", "async", "await", "become", "box", "break", "const", "continue", "do", "dyn",
    "else", "enum", "extern", "false", "final", "fn", "for", "gen", "if", "impl", "in", "let",
    "loop", "macro", "match", "mod", "move", "mut", "override", "priv", "pub", "ref", "return",
    "static", "struct", "trait", "true", "try", "type", "typeof", "unsafe", "unsized", "use",
    "virtual", "where", "while", "yield",
];

pub fn ident(name: &str) -> Ident {
    if KEYWORDS.contains(&name) {
        Ident::new_raw(name, Span::call_site())
    } else {
        Ident::new(name, Span::call_site())
    }
}

/// Other scripts would trip rustc's lints on confusable names.
fn ascii(name: &str) -> String {
    name.replace(|character: char| !character.is_ascii(), " ")
}

pub fn field_name(name: &str) -> String {
    match ascii(name).to_snake_case() {
        snake if snake.is_empty() => "field".to_owned(),
        snake if matches!(snake.as_str(), "self" | "super" | "crate") => snake + "_",
        snake if snake.starts_with(|first: char| first.is_ascii_digit()) => format!("_{snake}"),
        snake => snake,
    }
}

/// `name` in upper camel case, which may be empty or start with a digit.
pub fn camel(name: &str) -> String {
    ascii(name).to_upper_camel_case()
}

/// The name of a named type: as written, if Rust would write it so.
pub fn type_name(name: &str) -> String {
    let is_camel = name.starts_with(|first: char| first.is_ascii_uppercase())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric());
    match if is_camel {
        name.to_owned()
    } else {
        camel(name)
    } {
        name if name == "Self" => "SelfType".to_owned(),
        name => name,
    }
}

pub fn variant_name(value: &str) -> String {
    let sign = match value.as_bytes().first() {
        None => "Empty",
        Some(b'+') => "Plus",
        Some(b'-') => "Minus",
        Some(_) => "",
    };
    match format!("{sign}{}", camel(value)) {
        name if name.is_empty() => "Value".to_owned(),
        name if name == "Self" => "SelfValue".to_owned(),
        name if name.starts_with(|first: char| first.is_ascii_digit()) => format!("V{name}"),
        name => name,
    }
}

/// The names of one Rust namespace.
#[derive(Default)]
pub struct Namespace {
    taken: HashSet<String>,
    /// The last number given to each wanted name, so that many equal ones stay linear.
    numbers: HashMap<String, usize>,
}

impl Namespace {
    pub fn with(reserved: &[&str]) -> Self {
        Self {
            taken: reserved.iter().map(|&name| name.to_owned()).collect(),
            ..Self::default()
        }
    }

    pub fn contains(&self, name: &str) -> bool {
        self.taken.contains(name)
    }

    /// `wanted`, or it with `separator` and the first free number from 2.
    pub fn take(&mut self, wanted: &str, separator: &str) -> String {
        let mut name = wanted.to_owned();
        while !self.taken.insert(name.clone()) {
            let number = self.numbers.entry(wanted.to_owned()).or_insert(1);
            *number += 1;
            name = format!("{}{separator}{number}", wanted.trim_end_matches('_'));
        }
        name
    }

    /// Names all of `written` at once. One that needs no conversion keeps its name.
    pub fn take_all<T: AsRef<str>>(
        &mut self,
        written: impl IntoIterator<Item = T>,
        convert: impl Fn(&str) -> String,
        separator: &str,
    ) -> Vec<String> {
        let mut wanted: Vec<(String, bool)> = (written.into_iter())
            .map(|name| {
                let converted = convert(name.as_ref());
                let is_settled = converted == name.as_ref() && self.taken.insert(converted.clone());
                (converted, is_settled)
            })
            .collect();
        for (name, is_settled) in wanted.iter_mut().filter(|(_, is_settled)| !is_settled) {
            *is_settled = self.taken.insert(name.clone());
        }
        wanted
            .into_iter()
            .map(|(name, is_settled)| {
                if is_settled {
                    name
                } else {
                    self.take(&name, separator)
                }
            })
            .collect()
    }
}
