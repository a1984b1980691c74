//! Reads YAML nodes into the written types, and goes on after a fault.

use toolroute_model::definition::{Approval, Encoding, Idempotency, Sensitivity};
use toolroute_model::format::Format;
use toolroute_model::json::Json;
use toolroute_model::number::Number;
use toolroute_model::schema::{Place, Style};
use toolroute_model::words;

use super::{Additional, Bound, Keyword, SchemaForm, hints};
use crate::diagnostic::{Diagnostics, Span};
use crate::yaml::{Node, Scalar, Value};

pub trait FromYaml: Sized {
    /// `None` only after an error has been raised.
    fn from_yaml(node: &Node, diagnostics: &mut Diagnostics) -> Option<Self>;
}

pub struct Spanned<T> {
    pub value: T,
    pub span: Span,
}

/// A key's value. One that is broken has been reported, and causes no second fault.
#[derive(Default)]
pub enum Field<T> {
    #[default]
    Absent,
    Broken,
    Present(Spanned<T>),
}

impl<T> Field<T> {
    pub fn spanned(&self) -> Option<&Spanned<T>> {
        match self {
            Self::Present(spanned) => Some(spanned),
            Self::Absent | Self::Broken => None,
        }
    }

    pub fn get(&self) -> Option<&T> {
        self.spanned().map(|spanned| &spanned.value)
    }

    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Absent)
    }
}

impl Field<bool> {
    pub fn is_true(&self) -> bool {
        self.get() == Some(&true)
    }
}

impl<T: Copy> Field<Keyword<T>> {
    pub fn word(&self) -> Option<T> {
        self.get().map(|keyword| keyword.0)
    }
}

impl<T> Field<Map<T>> {
    pub fn entries(&self) -> &[(Spanned<String>, Option<T>)] {
        self.get().map_or(&[], |map| &map.0)
    }
}

/// Names and their values, in order. A broken value keeps its name known.
pub struct Map<T>(pub Vec<(Spanned<String>, Option<T>)>);

fn expected<T>(wanted: &str, node: &Node, help: &str, diagnostics: &mut Diagnostics) -> Option<T> {
    diagnostics.error(
        node.span,
        format!("expected {wanted}, found {}", node.noun()),
        help,
    );
    None
}

pub fn entries<'n>(
    node: &'n Node,
    wanted: &str,
    diagnostics: &mut Diagnostics,
) -> Option<&'n [(Node, Node)]> {
    match &node.value {
        Value::Mapping(entries) => Some(entries),
        _ if node.is_null() => Some(&[]),
        _ => expected(
            wanted,
            node,
            "write `key: value` lines, with a space after each colon",
            diagnostics,
        ),
    }
}

/// An empty value has no text to point at, so its key stands in.
pub fn placed(key: &Node, value: &Node) -> Node {
    Node {
        span: if value.is_null() {
            key.span
        } else {
            value.span
        },
        value: value.value.clone(),
    }
}

impl<T: FromYaml> FromYaml for Map<T> {
    fn from_yaml(node: &Node, diagnostics: &mut Diagnostics) -> Option<Self> {
        let is_outermost = diagnostics.subject.is_none();
        let entries = entries(node, "names with their values", diagnostics)?
            .iter()
            .map(|(key, value)| {
                let name = key.text().unwrap_or_default().to_owned();
                if is_outermost {
                    diagnostics.subject = Some(name.clone());
                }
                (
                    Spanned {
                        value: name,
                        span: key.span,
                    },
                    T::from_yaml(&placed(key, value), diagnostics),
                )
            });
        let map = Self(entries.collect());
        diagnostics.subject.take_if(|_| is_outermost);
        Some(map)
    }
}

impl<T: FromYaml> FromYaml for Vec<T> {
    fn from_yaml(node: &Node, diagnostics: &mut Diagnostics) -> Option<Self> {
        match &node.value {
            Value::Sequence(items) => {
                let items: Vec<_> = items
                    .iter()
                    .map(|item| T::from_yaml(item, diagnostics))
                    .collect();
                items.into_iter().collect()
            }
            _ if node.is_null() => Some(Vec::new()),
            _ => expected(
                "a list",
                node,
                "write `[one, two]`, or a line with `- ` for each",
                diagnostics,
            ),
        }
    }
}

impl<T: FromYaml> FromYaml for Spanned<T> {
    fn from_yaml(node: &Node, diagnostics: &mut Diagnostics) -> Option<Self> {
        T::from_yaml(node, diagnostics).map(|value| Self {
            value,
            span: node.span,
        })
    }
}

impl<T: FromYaml> FromYaml for Box<T> {
    fn from_yaml(node: &Node, diagnostics: &mut Diagnostics) -> Option<Self> {
        T::from_yaml(node, diagnostics).map(Box::new)
    }
}

impl FromYaml for super::Verbatim {
    fn from_yaml(node: &Node, _: &mut Diagnostics) -> Option<Self> {
        Some(Self(node.clone()))
    }
}

impl FromYaml for String {
    fn from_yaml(node: &Node, diagnostics: &mut Diagnostics) -> Option<Self> {
        let help = match node.text() {
            Some(text) if !node.is_null() => return Some(text.to_owned()),
            Some(_) => {
                "write the text, in quotes if it is `null` or starts with `#`; for a value that may be null, use `nullable: true`"
            }
            None => "give one value, in quotes if it starts with `{` or `[` or holds `: `",
        };
        expected("text", node, help, diagnostics)
    }
}

impl FromYaml for bool {
    fn from_yaml(node: &Node, diagnostics: &mut Diagnostics) -> Option<Self> {
        match node.scalar() {
            Some(Scalar::Boolean(flag)) => Some(flag),
            _ => expected(
                "a boolean",
                node,
                "write `true` or `false`, without quotes",
                diagnostics,
            ),
        }
    }
}

impl FromYaml for Number {
    fn from_yaml(node: &Node, diagnostics: &mut Diagnostics) -> Option<Self> {
        let Some(Scalar::Number(text)) = node.scalar() else {
            return expected(
                "a number",
                node,
                "write digits only, without quotes or separators",
                diagnostics,
            );
        };
        let number = Json::parse(text).ok().and_then(Json::as_number);
        if number.is_none() {
            let rule = format!("`{}` is not a number as JSON spells one", words::clip(text));
            diagnostics.error(
                node.span,
                rule,
                "write it in decimal, as in `7` or `0.5`; if it is text, put it in quotes",
            );
        }
        number
    }
}

impl FromYaml for Bound {
    fn from_yaml(node: &Node, diagnostics: &mut Diagnostics) -> Option<Self> {
        Number::from_yaml(node, diagnostics).map(Self)
    }
}

impl FromYaml for u64 {
    fn from_yaml(node: &Node, diagnostics: &mut Diagnostics) -> Option<Self> {
        let count = match Number::from_yaml(node, diagnostics)? {
            Number::Integer(integer) => integer.try_into().ok(),
            Number::Float(_) => None,
        };
        if count.is_none() {
            diagnostics.error(
                node.span,
                "expected a whole number that is not negative",
                "write a count, such as `1`",
            );
        }
        count
    }
}

impl FromYaml for Additional {
    fn from_yaml(node: &Node, diagnostics: &mut Diagnostics) -> Option<Self> {
        match node.scalar() {
            Some(Scalar::Boolean(flag)) => Some(Self::Flag(flag)),
            _ => SchemaForm::from_yaml(node, diagnostics).map(Self::Schema),
        }
    }
}

/// A model enum whose words the catalog uses.
pub trait Vocabulary: Sized {
    const NOUN: &str;
    const WORDS: &[&str];

    fn parse(word: &str) -> Option<Self>;
}

macro_rules! vocabularies {
    ($($name:ident $noun:literal),*) => {$(
        impl Vocabulary for $name {
            const NOUN: &str = $noun;
            const WORDS: &[&str] = $name::WORDS;

            fn parse(word: &str) -> Option<Self> {
                $name::from_word(word)
            }
        }
    )*};
}
vocabularies!(Sensitivity "sensitivity", Idempotency "idempotency", Approval "approval", Encoding "encoding", Format "format", Place "in", Style "style");

impl<T: Vocabulary> FromYaml for Keyword<T> {
    fn from_yaml(node: &Node, diagnostics: &mut Diagnostics) -> Option<Self> {
        let word = String::from_yaml(node, diagnostics)?;
        let keyword = T::parse(&word).map(Self);
        if keyword.is_none() {
            let help = diagnostics
                .suggest(&word, T::WORDS)
                .or_else(|| hints::unknown_word(T::NOUN).map(str::to_owned))
                .unwrap_or_else(|| format!("use {}", words::list(T::WORDS, "or")));
            diagnostics.error(
                node.span,
                format!("`{}` is not a value of `{}`", words::clip(&word), T::NOUN),
                help,
            );
        }
        keyword
    }
}
