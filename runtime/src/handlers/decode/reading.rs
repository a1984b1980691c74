//! Whether a type reads one member of an object, or ignores it.

use super::decoder::{Attempt, Decoder};
use super::node::{Asked, Node, Step, Value};
use super::refusal::Cause;

/// Ordered by how much it says: of two extractors' answers, the greater holds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reading {
    Ignored,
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
                tree.remove(at);
                let [without, repeated] = [tree, repeated].map(|tree| self.attempt(&tree).raised);
                by_hidden_errors(&control.raised, &without, &repeated)
            }
        }
    }
}

/// Judges a member by the errors that the type raised and then discarded: with the member as it was
/// sent, without it, and with it twice.
fn by_hidden_errors(sent: &[Cause], without: &[Cause], repeated: &[Cause]) -> Reading {
    let is_about_a_value =
        |cause: &Cause| matches!(cause, Cause::WrongValue | Cause::UnknownVariant(_));
    let count = |causes: &[Cause], cause| causes.iter().filter(|own| *own == cause).count();
    let own = || (sent.iter()).filter(|&cause| count(sent, cause) > count(without, cause));
    if own().any(is_about_a_value) {
        Reading::DroppedValue
    } else if own().any(|cause| *cause == Cause::WrongType) {
        Reading::DroppedType
    } else if repeated != sent && sent.iter().any(is_about_a_value) {
        // The type has the field, and it is lost only with a neighbour whose value was refused.
        Reading::Unknown
    } else {
        Reading::Ignored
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
