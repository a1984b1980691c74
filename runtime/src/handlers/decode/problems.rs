//! Finds everything that a type refuses in one value.
//!
//! serde stops at the first error. So each error is noted and then mended, by putting in a value
//! that the type accepts, until the whole is accepted.

use super::decoder::{Attempt, Decoder};
use super::describe::Wanted;
use super::node::{Asked, Node, Step, Value, member_of};
use super::refusal::{Cause, Refusal};

const MAX_PROBLEMS: usize = 128;

pub(crate) struct Problem {
    /// The value that is refused, or the place of the field that is missing.
    pub at: Vec<Step>,
    pub cause: Cause,
    pub message: String,
    /// What the type takes there.
    pub wanted: Wanted,
    /// What the type asked of the object that holds it.
    pub parent: Asked,
    /// Whether the value was replaced or removed, so that the tree no longer holds what was sent there.
    pub is_mended: bool,
    /// Whether the variants of an untagged enum refused nothing but an integer outside their range.
    pub is_out_of_range: bool,
}

impl Decoder {
    /// Lists the problems, and leaves `root` as nearly acceptable as it can be made.
    pub(crate) fn problems(self, root: &mut Node) -> Vec<Problem> {
        let mut problems: Vec<Problem> = Vec::new();
        while problems.len() < MAX_PROBLEMS {
            let Attempt { refusal, raised } = self.attempt(root);
            let Some(refusal) = refusal else { break };
            let at = self.locate(root, &refusal);
            if problems.iter().any(|earlier| earlier.at == at) {
                break;
            }
            let parent = at.split_last().and_then(|(_, parent)| root.get(parent));
            let parent = parent.map_or(Asked::Nothing, Node::asked);
            if let Cause::RepeatedField(_) = refusal.cause {
                root.remove(&at);
            }
            let cause = match refusal.cause {
                // Some variant had the right shape, and only disliked a value.
                Cause::NoVariant if raised.iter().any(|own| own.cause == Cause::WrongValue) => {
                    Cause::WrongValue
                }
                cause => cause,
            };
            let is_out_of_range = refusal.cause == Cause::NoVariant
                && cause == Cause::WrongValue
                && (raised.iter().filter(|own| own.cause == Cause::WrongValue))
                    .all(|own| own.message.starts_with("invalid value: integer"));
            // A struct with a rule about all its fields has read each of them, so it is left as it is.
            let is_struct = root
                .get(&at)
                .is_some_and(|node| !node.asked().fields().is_empty());
            let is_mended = !(is_struct && cause == Cause::WrongValue);
            let wanted = match is_mended {
                true => self.mend(root, &at, cause),
                false => Wanted::default(),
            };
            problems.push(Problem {
                at,
                cause,
                message: refusal.message,
                wanted,
                parent,
                is_mended,
                is_out_of_range,
            });
        }
        problems
    }

    /// Puts a value that the type accepts at `at`, or else takes the refused one out.
    fn mend(self, root: &mut Node, at: &[Step], cause: Cause) -> Wanted {
        if cause == Cause::UnknownField {
            root.remove(at);
            return Wanted::default();
        }
        let before = root.clone();
        let wanted = self.describe(root, at);
        if !wanted.is_found {
            *root = before;
            // A path's parameter has to stay, or those after it would shift.
            if !matches!(root.value, Value::Parameters(_)) {
                root.remove(at);
            }
        }
        wanted
    }

    fn locate(self, root: &Node, refusal: &Refusal) -> Vec<Step> {
        let (mut at, mut node) = (Vec::new(), root);
        while let Some((step, child)) = node.children().find(|(_, child)| child.has_failed.get()) {
            at.push(step);
            node = child;
        }
        match refusal.cause {
            Cause::MissingField(name) => {
                let object = self.object_that_lacks(root, &at, name, refusal);
                member_of(&object.unwrap_or(at), name)
            }
            Cause::RepeatedField(name) => member_of(&at, name),
            _ => self.culprit(root, at, refusal),
        }
    }

    fn changes_outcome(
        self,
        root: &Node,
        refusal: &Refusal,
        change: impl FnOnce(&mut Node),
    ) -> bool {
        let mut changed = root.clone();
        change(&mut changed);
        self.attempt(&changed).refusal.as_ref() != Some(refusal)
    }

    /// The object, at `at` or in a copy kept below it, where adding `name` makes a difference.
    fn object_that_lacks(
        self,
        root: &Node,
        at: &[Step],
        name: &str,
        refusal: &Refusal,
    ) -> Option<Vec<Step>> {
        let inner = kept_children(root, at)
            .find_map(|child| self.object_that_lacks(root, &child, name, refusal));
        let field = member_of(at, name);
        let add = |tree: &mut Node| tree.set(&field, Value::Unreadable);
        inner.or_else(|| {
            (root.get(&field).is_none() && self.changes_outcome(root, refusal, add))
                .then(|| at.to_vec())
        })
    }

    /// An error in a copy that the type kept is noted on the whole copy. Its cause is the last
    /// value whose removal makes a difference: removing a later one leaves the same first error.
    fn culprit(self, root: &Node, at: Vec<Step>, refusal: &Refusal) -> Vec<Step> {
        let is_involved =
            |child: &Vec<Step>| self.changes_outcome(root, refusal, |tree| tree.remove(child));
        let is_named = |child: &Vec<Step>| {
            child
                .last()
                .is_some_and(|name| refusal.message.contains(&format!("`{name}`")))
        };
        let involved: Vec<_> = kept_children(root, &at).filter(is_involved).collect();
        let named = involved
            .iter()
            .find(|child| refusal.cause == Cause::UnknownField && is_named(child));
        match (named, involved.last()) {
            (Some(child), _) => child.clone(),
            (None, Some(child)) => self.culprit(root, child.clone(), refusal),
            (None, None) => at,
        }
    }
}

/// The values inside `at` that the type copied, to decode them later. A struct's fields are no such copies.
fn kept_children(root: &Node, at: &[Step]) -> impl Iterator<Item = Vec<Step>> {
    let parent = root
        .get(at)
        .filter(|node| matches!(node.asked(), Asked::Any | Asked::Map));
    let children = parent.into_iter().flat_map(Node::children);
    children
        .filter(|(_, child)| child.asked() == Asked::Any)
        .map(move |(step, _)| [at, &[step]].concat())
}
