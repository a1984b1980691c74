//! Whether a type reads one member of an object, or ignores it.

use super::decoder::{Attempt, Decoder};
use super::node::{Asked, Node, Step, Value};
use super::refusal::{Cause, Refusal};

/// Ordered by how much it says: of two extractors' answers, the greater holds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reading {
    Ignored,
    /// The type reads the member, and loses it because this other field is not sent.
    Needs(&'static str),
    /// The type refuses the member's type, and goes on without it.
    DroppedType,
    /// The type refuses this value of the member, and goes on without it.
    DroppedValue,
    /// Decoding fails before it could tell.
    Unknown,
    /// A map or a `Value` keeps the member, as it would keep one of any name.
    KeptByAnyName,
    Read,
}

impl Decoder {
    /// What the type does with the member at `at`. `root` must hold the notes of a decoding.
    pub(crate) fn reading(self, root: &Node, at: &[Step]) -> Reading {
        if let Some(reading) = as_noted(root, at) {
            return reading;
        }
        let Some((Step::Member(name), parent)) = at.split_last() else {
            return Reading::Read;
        };
        let mut tree = root.clone();
        move_to_front(&mut tree, at);
        let control = self.attempt(&tree);
        if let Some(reading) = as_noted(&tree, at) {
            return reading;
        }
        let is_noticed = |changed: &Node| {
            let Attempt { refusal, raised } = self.attempt(changed);
            refusal != control.refusal || raised.len() > control.raised.len()
        };

        // Under `flatten` or in an enum, the member is decoded out of our sight. But a derived
        // type refuses a repeated field that it knows, and accepts one that it ignores.
        let mut repeated = tree.clone();
        if let (Some(members), Some(node)) = (repeated.members_mut(parent), tree.get(at)) {
            members.insert(1, (name.clone(), node.clone()));
        }
        if is_noticed(&repeated) {
            return Reading::Read;
        }
        // A map accepts a repeated key too, but it does look at the value.
        tree.set(at, Value::Unreadable);
        match (is_noticed(&tree), &control.refusal) {
            (true, _) => Reading::KeptByAnyName,
            (false, Some(_)) => Reading::Unknown,
            (false, None) if control.raised.is_empty() => Reading::Ignored,
            (false, None) => {
                let [unreadable, repeated] =
                    [tree, repeated].map(|tree| self.attempt(&tree).raised);
                by_hidden_errors(&control.raised, &unreadable, &repeated)
            }
        }
    }
}

/// Judges a member by the errors that the type raised and then discarded: with the member as it was
/// sent, with a value that nothing accepts, and with the member twice.
fn by_hidden_errors(sent: &[Refusal], unreadable: &[Refusal], repeated: &[Refusal]) -> Reading {
    let is_about_a_value =
        |error: &Refusal| matches!(error.cause, Cause::WrongValue | Cause::UnknownVariant(_));
    if repeated != sent {
        // The type read the member, and lost it with a neighbour, whose value may only be made up.
        let missing = sent.iter().find_map(|error| match error.cause {
            Cause::MissingField(name) => Some(name),
            _ => None,
        });
        return match sent.iter().any(is_about_a_value) {
            true => Reading::Unknown,
            false => missing.map_or(Reading::Ignored, Reading::Needs),
        };
    }
    match sent
        .iter()
        .zip(unreadable)
        .find(|(own, other)| own != other)
    {
        Some((own, _)) if is_about_a_value(own) => Reading::DroppedValue,
        Some(_) => Reading::DroppedType,
        None => Reading::Ignored,
    }
}

/// The answer, where the deserializer saw it for itself.
fn as_noted(root: &Node, at: &[Step]) -> Option<Reading> {
    let parent = root.get(at.split_last()?.1)?;
    match (parent.asked(), root.get(at)?.asked()) {
        (Asked::Unit, _) | (_, Asked::Skip) => Some(Reading::Ignored),
        (_, Asked::Nothing) => None,
        (Asked::Any, _) if matches!(parent.value, Value::Parameters(_)) => Some(Reading::Read),
        (Asked::Any | Asked::Map, _) => None,
        _ => Some(Reading::Read),
    }
}

/// Puts the member first at each level, so that no other member's error hides it.
fn move_to_front(root: &mut Node, at: &[Step]) {
    for (depth, step) in at.iter().enumerate() {
        if let (Step::Member(name), Some(members)) = (step, root.members_mut(&at[..depth])) {
            members.sort_by_key(|(key, _)| key != name);
        }
    }
}
