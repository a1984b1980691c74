//! Corrects a rejected action, and tells a new spelling from a new effect.

use serde::Serialize;
use toolroute_model::json::{Json, JsonType, nests_deeper_than};

use super::action::{Action, Repeat};
use super::arguments::{Arguments, MAX_DEPTH, new_operation_key};
use super::error::{Error, ErrorKind};
use crate::Outcome;

/// What a correction changed.
#[must_use = "a change of effect needs review again"]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Change {
    /// The same values, spelt another way: `"20"` as `20`, or one address as a list of it.
    Representation,
    /// Anything else, such as a recipient, an account or the content.
    Effect,
}

impl Action {
    /// Replaces the arguments of a rejected action, and keeps the original in
    /// [`originals`](Self::originals).
    ///
    /// A change of representation keeps the operation key. A change of effect
    /// gets a new one, and cannot be sent before [`mark_reviewed`](Self::mark_reviewed).
    /// A different key in `arguments` is used as it is.
    ///
    /// # Errors
    ///
    /// Unless every attempt so far was rejected, or if `arguments` is not a JSON object.
    pub fn correct(&mut self, arguments: impl Serialize) -> Result<Change, Error> {
        match self.outcome() {
            Some(Outcome::Rejected) => {}
            Some(Outcome::Uncertain) => {
                let message =
                    "an uncertain action cannot be corrected: it may have taken effect as it is";
                return Err(Error::new(ErrorKind::Uncertain, message));
            }
            _ => {
                let message = "only a rejected action can be corrected";
                return Err(Error::new(ErrorKind::WrongOutcome, message));
            }
        }
        let old = &self.state.arguments;
        let mut new = Arguments::new(arguments)?;
        let (before, after) = (old.with_key(None), new.with_key(None));
        let change = match same_meaning(before.json(), after.json(), MAX_DEPTH) {
            true => Change::Representation,
            false => Change::Effect,
        };
        if self.state.repeat == Repeat::Key && (new.lacks_key() || new.key() == old.key()) {
            let kept = old.key().filter(|_| change == Change::Representation);
            new = new.with_key(Some(&kept.map_or_else(new_operation_key, Ok)?));
        }

        self.originals.push(Self {
            state: self.state.clone(),
            originals: Vec::new(),
        });
        self.state.arguments = new;
        self.state.history.clear();
        if change == Change::Effect {
            self.state.needs_review = true;
            self.forget_authorization();
        }
        Ok(change)
    }

    /// The rejected actions that this one corrects, oldest first, each with its attempts.
    pub fn originals(&self) -> &[Self] {
        &self.originals
    }

    /// Whether a correction changed the effect, and has not been reviewed since.
    pub fn needs_review(&self) -> bool {
        self.state.needs_review
    }

    /// Records that whoever approved the original has seen the corrected arguments.
    pub fn mark_reviewed(&mut self) {
        self.state.needs_review = false;
    }
}

/// In doubt, `false`: a needless review costs less than a missing one.
fn same_meaning(a: Json<'_>, b: Json<'_>, depth: usize) -> bool {
    use JsonType::{Array, Null, Object};

    let Some(depth) = depth.checked_sub(1) else {
        return false;
    };
    let same = |a: Json<'_>, b: Json<'_>| same_meaning(a, b, depth);
    let quotes = |text: Json<'_>, value: Json<'_>| {
        text.as_str().is_some_and(|text| {
            !nests_deeper_than(text.as_bytes(), depth)
                && Json::parse(&text)
                    .is_ok_and(|inner| inner.json_type() == value.json_type() && same(inner, value))
        })
    };
    let wraps = |list: Json<'_>, value: Json<'_>| {
        let mut items = list.items();
        matches!((items.next(), items.next()), (Some(only), None) if same(only, value))
    };

    match (a.json_type(), b.json_type()) {
        (Object, Object) => {
            let (a, b) = (sorted_members(a), sorted_members(b));
            a.len() == b.len() && (a.iter().zip(&b)).all(|(a, b)| a.0 == b.0 && same(a.1, b.1))
        }
        (Array, Array) => {
            a.items().count() == b.items().count()
                && a.items().zip(b.items()).all(|(a, b)| same(a, b))
        }
        (left, right) if left == right => a.canonical() == b.canonical(),
        // Null clears a field, which neither `"null"` nor `[null]` does.
        (Null, _) | (_, Null) => false,
        _ => quotes(a, b) || quotes(b, a) || wraps(a, b) || wraps(b, a),
    }
}

fn sorted_members(object: Json<'_>) -> Vec<(std::borrow::Cow<'_, str>, Json<'_>)> {
    let members = object.members();
    let mut members: Vec<_> = members
        .map(|(key, value)| (key.canonical(), value))
        .collect();
    members.sort_by(|a, b| a.0.cmp(&b.0));
    members
}
