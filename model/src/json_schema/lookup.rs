//! Lenient reading of a tree: what has the wrong shape reads as absent.

use crate::json::{self, Json, Literal, ObjectWriter};
use crate::number::Number;
use crate::tree::{Node, Scalar, Value};

pub trait Lookup {
    fn entries(&self) -> impl Iterator<Item = (&str, &Node)>;
    fn items(&self) -> &[Node];
    fn flag(&self) -> Option<bool>;
    fn number(&self) -> Option<Number>;
    fn json(&self) -> String;
    /// Tells this node from every other of its document.
    fn address(&self) -> usize;

    fn get(&self, key: &str) -> Option<&Node> {
        let mut entries = self.entries();
        entries.find_map(|(own, value)| (own == key).then_some(value))
    }

    fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    fn is(&self, key: &str) -> bool {
        self.get(key).and_then(Node::flag) == Some(true)
    }

    /// The text under `key`, unless it is blank.
    fn word(&self, key: &str) -> Option<&str> {
        let text = self.get(key).filter(|node| !node.is_null())?.text()?;
        Some(text.trim()).filter(|text| !text.is_empty())
    }

    fn list(&self, key: &str) -> &[Node] {
        self.get(key).map_or(&[], Node::items)
    }

    fn map(&self, key: &str) -> impl Iterator<Item = (&str, &Node)> {
        self.get(key).into_iter().flat_map(Node::entries)
    }

    /// A length or a number of items.
    fn count(&self) -> Option<u64> {
        self.number()?.to_string().parse().ok()
    }

    fn literal(&self) -> Option<Literal> {
        Literal::new(Json::assume(&self.json())).ok()
    }
}

impl Lookup for Node {
    fn entries(&self) -> impl Iterator<Item = (&str, &Node)> {
        let entries = match &self.value {
            Value::Mapping(entries) => &entries[..],
            _ => &[],
        };
        (entries.iter()).filter_map(|(key, value)| Some((key.text()?, value)))
    }

    fn items(&self) -> &[Node] {
        match &self.value {
            Value::Sequence(items) => items,
            _ => &[],
        }
    }

    fn flag(&self) -> Option<bool> {
        self.text()?.to_ascii_lowercase().parse().ok()
    }

    fn number(&self) -> Option<Number> {
        let text = self.text()?;
        match text.strip_prefix("0x") {
            Some(digits) => i128::from_str_radix(digits, 16).ok().map(Number::Integer),
            None => Number::parse(text).filter(|_| text.contains(|c: char| c.is_ascii_digit())),
        }
    }

    fn json(&self) -> String {
        match (&self.value, self.scalar()) {
            (Value::Sequence(items), _) => {
                let items: Vec<_> = items.iter().map(Node::json).collect();
                format!("[{}]", items.join(","))
            }
            (Value::Mapping(_), _) => {
                let mut object = ObjectWriter::default();
                (self.entries()).for_each(|(key, value)| object.member(key, &value.json()));
                object.finish()
            }
            (_, Some(Scalar::Number(typed))) => self
                .number()
                .map_or_else(|| json::quote(typed), |number| number.to_string()),
            (_, Some(Scalar::Boolean(flag))) => flag.to_string(),
            (_, Some(Scalar::Text(text))) => json::quote(text),
            (_, Some(Scalar::Null) | None) => "null".to_owned(),
        }
    }

    fn address(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }
}
