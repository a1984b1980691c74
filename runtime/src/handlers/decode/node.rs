//! One part of a request as a tree, which remembers how it was last decoded.

use std::cell::Cell;
use std::fmt;

use toolroute_model::json::{Json, JsonType};
use toolroute_model::number::Number;

#[derive(Clone)]
pub(crate) struct Node {
    pub(super) value: Value,
    pub(super) asked: Cell<Asked>,
    /// Whether the type asked for an `Option` here.
    pub(super) is_option: Cell<bool>,
    /// Whether an error came out of this node, or out of one inside it.
    pub(super) has_failed: Cell<bool>,
}

#[derive(Clone)]
pub(super) enum Value {
    Null,
    Boolean(bool),
    Number(Number),
    String(String),
    /// A value in a path, a query or a form, which is parsed as whatever the type asks for.
    Text {
        text: String,
        may_be_list: bool,
    },
    List(Vec<Node>),
    Object(Vec<(String, Node)>),
    /// A path's parameters, which can be read by name, by position, or as one value.
    Parameters(Vec<(String, Node)>),
    /// Bytes that no ordinary type accepts. Decoding succeeds only if nothing looks at them.
    Unreadable,
}

/// What the type asked the deserializer for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Asked {
    /// Decoding did not get this far.
    Nothing,
    /// The type skipped the value.
    Skip,
    /// The type took whatever was there. `Value` does that, and so do `flatten` and
    /// tagged or untagged enums, which keep a copy and decode it out of our sight.
    Any,
    Boolean,
    Integer(i128, i128),
    Float,
    String,
    Unit,
    List,
    Tuple(usize),
    Map,
    Struct(&'static [&'static str]),
    Enum(&'static [&'static str]),
}

impl Asked {
    /// A struct's fields. Empty for any other type, and where serde does not reveal them.
    pub(crate) fn fields(self) -> &'static [&'static str] {
        match self {
            Self::Struct(fields) => fields,
            _ => &[],
        }
    }

    /// How many path parameters the type needs. `None` if it takes any number.
    pub(crate) fn arity(self) -> Option<usize> {
        match self {
            Self::Nothing | Self::Skip | Self::Unit | Self::List | Self::Map | Self::Struct(_) => {
                None
            }
            Self::Tuple(length) => Some(length),
            Self::Any
            | Self::Boolean
            | Self::Integer(..)
            | Self::Float
            | Self::String
            | Self::Enum(_) => Some(1),
        }
    }
}

/// One step from a node to a node inside it.
#[derive(Clone, PartialEq)]
pub(crate) enum Step {
    Member(String),
    Item(usize),
}

impl fmt::Display for Step {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Member(name) => name.fmt(formatter),
            Self::Item(index) => index.fmt(formatter),
        }
    }
}

/// `at`, followed by the member `name`.
pub(super) fn member_of(at: &[Step], name: &str) -> Vec<Step> {
    [at, &[Step::Member(name.to_owned())]].concat()
}

impl From<Value> for Node {
    fn from(value: Value) -> Self {
        Self {
            value,
            asked: Cell::new(Asked::Nothing),
            is_option: Cell::new(false),
            has_failed: Cell::new(false),
        }
    }
}

impl Node {
    pub(crate) fn from_json(json: Json<'_>) -> Self {
        let string = |json: Json<'_>| json.as_str().unwrap_or_default().into_owned();
        Self::from(match json.json_type() {
            JsonType::Null => Value::Null,
            JsonType::Boolean => Value::Boolean(json.text() == "true"),
            JsonType::Number => json.as_number().map_or(Value::Null, Value::Number),
            JsonType::String => Value::String(string(json)),
            JsonType::Array => Value::List(json.items().map(Self::from_json).collect()),
            JsonType::Object => Value::Object(
                (json.members())
                    .map(|(key, value)| (string(key), Self::from_json(value)))
                    .collect(),
            ),
        })
    }

    /// A query or a form. With `reads_lists`, the values of a repeated name become a list.
    pub(crate) fn from_pairs(pairs: &[u8], reads_lists: bool) -> Self {
        let mut members: Vec<(String, Self)> = Vec::new();
        for (name, text) in form_urlencoded::parse(pairs) {
            let node = Self::from(Value::Text {
                text: text.into_owned(),
                may_be_list: reads_lists,
            });
            match members
                .last_mut()
                .filter(|(last, _)| reads_lists && *last == name)
            {
                Some((_, earlier)) => match &mut earlier.value {
                    Value::List(items) => items.push(node),
                    _ => *earlier = Value::List(vec![earlier.clone(), node]).into(),
                },
                None => members.push((name.into_owned(), node)),
            }
        }
        Value::Object(members).into()
    }

    pub(crate) fn from_path(parameters: impl Iterator<Item = (String, String)>) -> Self {
        let may_be_list = false;
        let member = |(name, text)| (name, Value::Text { text, may_be_list }.into());
        Value::Parameters(parameters.map(member).collect()).into()
    }

    pub(crate) fn asked(&self) -> Asked {
        self.asked.get()
    }

    pub(crate) fn members(&self) -> &[(String, Self)] {
        match &self.value {
            Value::Object(members) | Value::Parameters(members) => members,
            _ => &[],
        }
    }

    fn items(&self) -> &[Self] {
        match &self.value {
            Value::List(items) => items,
            _ => &[],
        }
    }

    pub(super) fn children(&self) -> impl DoubleEndedIterator<Item = (Step, &Self)> {
        let members =
            (self.members().iter()).map(|(name, node)| (Step::Member(name.clone()), node));
        let items =
            (self.items().iter().enumerate()).map(|(index, node)| (Step::Item(index), node));
        members.chain(items)
    }

    pub(crate) fn get(&self, at: &[Step]) -> Option<&Self> {
        at.iter().try_fold(self, |node, step| match step {
            Step::Member(name) => (node.members().iter())
                .find(|(key, _)| key == name)
                .map(|(_, node)| node),
            Step::Item(index) => node.items().get(*index),
        })
    }

    fn get_mut(&mut self, at: &[Step]) -> Option<&mut Self> {
        at.iter()
            .try_fold(self, |node, step| match (&mut node.value, step) {
                (Value::Object(members) | Value::Parameters(members), Step::Member(name)) => {
                    (members.iter_mut())
                        .find(|(key, _)| key == name)
                        .map(|(_, node)| node)
                }
                (Value::List(items), Step::Item(index)) => items.get_mut(*index),
                _ => None,
            })
    }

    pub(super) fn members_mut(&mut self, at: &[Step]) -> Option<&mut Vec<(String, Self)>> {
        match &mut self.get_mut(at)?.value {
            Value::Object(members) | Value::Parameters(members) => Some(members),
            _ => None,
        }
    }

    /// Replaces the node at `at`, or adds it if it is a member that its object lacks.
    pub(crate) fn set(&mut self, at: &[Step], node: impl Into<Self>) {
        if let Some(present) = self.get_mut(at) {
            *present = node.into();
        } else if let Some((Step::Member(name), parent)) = at.split_last()
            && let Some(members) = self.members_mut(parent)
        {
            members.push((name.clone(), node.into()));
        }
    }

    /// Removes the node at `at`, with any repetition of its name.
    pub(super) fn remove(&mut self, at: &[Step]) {
        let Some((last, parent)) = at.split_last() else {
            return;
        };
        match (self.get_mut(parent).map(|node| &mut node.value), last) {
            (Some(Value::Object(members) | Value::Parameters(members)), Step::Member(name)) => {
                members.retain(|(key, _)| key != name);
            }
            (Some(Value::List(items)), Step::Item(index)) if *index < items.len() => {
                items.remove(*index);
            }
            _ => {}
        }
    }

    /// Forgets the last decoding.
    pub(super) fn reset(&self) {
        self.asked.set(Asked::Nothing);
        self.is_option.set(false);
        self.has_failed.set(false);
        self.members().iter().for_each(|(_, node)| node.reset());
        self.items().iter().for_each(Self::reset);
    }
}
