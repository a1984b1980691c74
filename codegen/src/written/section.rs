//! Mappings with fixed keys, and the macros that declare the written types.

use toolroute_model::words;

use super::hints;
use super::read::{Field, FromYaml, Spanned, entries, placed};
use crate::diagnostic::{Diagnostics, Span};
use crate::yaml::Node;

/// A mapping with fixed keys, whose unknown and missing keys have been reported.
pub struct Section {
    found: Vec<(&'static str, Span, Option<Node>)>,
}

impl Section {
    pub fn read(
        node: &Node,
        noun: &str,
        known: &'static [&'static str],
        required: &[&str],
        diagnostics: &mut Diagnostics,
    ) -> Option<Self> {
        let mut found = Vec::new();
        let mut misspelt = Vec::new();
        for (key, value) in entries(node, noun, diagnostics)? {
            let word = key.text().unwrap_or_default();
            if let Some(&name) = known.iter().find(|&&name| name == word) {
                found.push((name, key.span, Some(placed(key, value))));
                continue;
            }
            let meant = words::closest(word, known).copied();
            let rule = format!("`{}` is not a key of {noun}", words::clip(word));
            diagnostics.error(
                key.span,
                rule,
                hints::unknown_key(word, value, meant, known),
            );
            misspelt.extend(meant.map(|name| (name, key.span, None)));
        }
        found.extend(misspelt);
        for key in required
            .iter()
            .filter(|&&key| found.iter().all(|(name, ..)| *name != key))
        {
            let subject = diagnostics
                .subject
                .as_ref()
                .map_or("this one".to_owned(), |name| {
                    format!("`{}`", words::clip(name))
                });
            diagnostics.error(
                node.span,
                format!("{noun} needs `{key}`, and {subject} has none"),
                hints::missing_key(key),
            );
        }
        Some(Self { found })
    }

    pub fn field<T: FromYaml>(&self, key: &str, diagnostics: &mut Diagnostics) -> Field<T> {
        match self.found.iter().find(|(name, ..)| *name == key) {
            None => Field::Absent,
            Some((.., node)) => node
                .as_ref()
                .and_then(|node| Spanned::from_yaml(node, diagnostics))
                .map_or(Field::Broken, Field::Present),
        }
    }

    pub fn keys(&self) -> Vec<(&'static str, Span)> {
        self.found
            .iter()
            .filter(|(.., node)| node.is_some())
            .map(|&(name, span, _)| (name, span))
            .collect()
    }
}

/// Declares a mapping with fixed keys.
macro_rules! section {
    ($(#[$meta:meta])* pub struct $name:ident as $noun:literal, requires [$($required:literal),*] {
        $($(#[$inner:meta])* $key:literal $field:ident: $type:ty,)*
    }) => {
        $(#[$meta])*
        #[cfg_attr(
            feature = "editor-schema",
            derive(schemars::JsonSchema),
            schemars(deny_unknown_fields, transform = editor::Requires(&[$($required),*]))
        )]
        pub struct $name {
            $($(#[$inner])* #[cfg_attr(feature = "editor-schema", schemars(rename = $key))] pub $field: Field<$type>,)*
            /// The whole mapping, and each key that it has.
            #[cfg_attr(feature = "editor-schema", schemars(skip))]
            pub at: Positions,
        }

        impl FromYaml for $name {
            fn from_yaml(node: &Node, diagnostics: &mut crate::diagnostic::Diagnostics) -> Option<Self> {
                let section = section::Section::read(node, $noun, &[$($key),*], &[$($required),*], diagnostics)?;
                let at = Positions { whole: node.span, keys: section.keys() };
                Some(Self { $($field: section.field($key, diagnostics),)* at })
            }
        }
    };
}
pub(super) use section;

/// Declares a value that is either a word or a mapping.
macro_rules! either {
    ($(#[$meta:meta])* pub enum $name:ident { $word:ident($text:ty), $mapping:ident($keys:ty) }) => {
        $(#[$meta])*
        #[cfg_attr(feature = "editor-schema", derive(schemars::JsonSchema), schemars(untagged))]
        pub enum $name {
            $word($text),
            $mapping($keys),
        }

        impl FromYaml for $name {
            fn from_yaml(node: &Node, diagnostics: &mut crate::diagnostic::Diagnostics) -> Option<Self> {
                match node.scalar() {
                    Some(crate::yaml::Scalar::Null) | None => FromYaml::from_yaml(node, diagnostics).map(Self::$mapping),
                    Some(_) => FromYaml::from_yaml(node, diagnostics).map(Self::$word),
                }
            }
        }
    };
}
pub(super) use either;

pub struct Positions {
    pub whole: Span,
    pub keys: Vec<(&'static str, Span)>,
}

impl Positions {
    /// Where `key` stands, or else the whole mapping.
    pub fn key(&self, key: &str) -> Span {
        self.keys
            .iter()
            .find(|(name, _)| *name == key)
            .map_or(self.whole, |&(_, span)| span)
    }
}
