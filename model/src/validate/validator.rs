//! What a validation keeps while it walks a value, and its limits.

use std::borrow::Cow;
use std::collections::HashMap;
use std::hash::RandomState;

use smallvec::SmallVec;

use super::violation::{MAX_VIOLATIONS, Pointer, Violation};
use crate::json::{Json, Outline};
use crate::schema::Types;

/// The most nesting that any setting admits, safely below `serde_json`'s own 128.
pub const MAX_NESTING: usize = 100;

/// How far arguments may grow, beyond what escaping needs, unless a setting says otherwise.
pub const DEFAULT_GROWTH_BYTES: usize = 1 << 20;

/// The most bytes that arguments of `size` bytes may become. Percent-encoding can triple any text.
pub fn size_limit(size: usize, growth: usize) -> usize {
    size.saturating_mul(3).saturating_add(growth)
}

/// The place of the value in hand, or `None` while a union's branch is only tried.
pub(super) type At<'p> = Option<&'p Pointer<'p>>;

/// Which branches of a union a value fits.
#[derive(Clone, Copy)]
pub(super) enum Verdict {
    None,
    Branch(usize),
    Ambiguous(usize, usize),
}

/// The property that tells a union's branches apart, and the branches for each of its values.
pub(super) struct Tags {
    pub name: String,
    pub branches_by_fingerprint: HashMap<u64, SmallVec<[usize; 2]>>,
}

/// Answers that took real work, kept by address. Without them, recursive schemas take exponential time.
#[derive(Default)]
pub(super) struct Memory {
    pub hasher: RandomState,
    /// For a union and an array or object.
    pub verdicts: HashMap<(usize, usize), Verdict>,
    /// For an array or object.
    pub fingerprints: HashMap<usize, u64>,
    /// For a union.
    pub tags: HashMap<usize, Option<Tags>>,
}

pub struct Validator<'t> {
    pub(super) types: &'t Types,
    pub(super) violations: Vec<Violation>,
    /// How many calls of `value` are on the stack.
    pub(super) depth: usize,
    /// A rough count of the steps whose results are not in `memory`.
    pub(super) work: usize,
    /// How often an `integer` refused a number that is whole as a handler reads it: one beyond
    /// 64 bits, or one whose fraction an `f64` loses. The published schema admits those.
    pub(super) near_integers: usize,
    /// Set while a branch of `oneOf` is tried again, with those numbers admitted.
    pub(super) admits_near_integers: bool,
    pub(super) outline: Outline,
    /// `false` if the whole value has no backslash, so that no string of it need be searched for one.
    pub(super) may_have_escapes: bool,
    /// Most calls never need it.
    pub(super) memory: Option<Box<Memory>>,
    pub(super) rewrite: Rewrite<'t>,
}

/// The normalised value. It stays empty until the first change.
#[derive(Default)]
pub(super) struct Rewrite<'t> {
    pub source: &'t str,
    pub output: String,
    /// How much of `source` has been copied or replaced.
    pub consumed: usize,
    pub limit: usize,
    pub is_over_limit: bool,
    /// Whether a default landed under a keyword that it could break, such as `uniqueItems`.
    pub needs_second_look: bool,
}

impl<'t> Validator<'t> {
    /// A validator remembers addresses, so use it only while its values live.
    pub fn new(types: &'t Types) -> Self {
        Self {
            types,
            violations: Vec::new(),
            depth: 0,
            work: 0,
            near_integers: 0,
            admits_near_integers: false,
            outline: Outline::default(),
            may_have_escapes: true,
            memory: None,
            rewrite: Rewrite::default(),
        }
    }

    pub(super) fn memory(&mut self) -> &mut Memory {
        self.memory.get_or_insert_default()
    }

    /// As [`Json::as_str`], for a part of the value in hand.
    #[inline(always)]
    pub(super) fn text_of<'a>(&self, json: Json<'a>) -> Option<Cow<'a, str>> {
        match self.may_have_escapes {
            true => json.as_str(),
            false => json.inside_quotes().map(Cow::Borrowed),
        }
    }

    /// As [`Json::get`], through the outline.
    pub(super) fn member<'a>(&self, object: Json<'a>, name: &str) -> Option<Json<'a>> {
        let mut members = self.outline.members(object);
        let (_, value) = members.find(|(key, _)| key.as_str().is_some_and(|key| key == name))?;
        Some(value)
    }

    /// Replaces `part`, a slice of the source that lies after every earlier change.
    pub(super) fn replace(&mut self, part: &str, pieces: &[&str]) -> bool {
        let rewrite = &mut self.rewrite;
        let start = part.as_ptr().addr() - rewrite.source.as_ptr().addr();
        // A union and its branch may both respell one number, and a refused value needs no output.
        if start < rewrite.consumed || !self.violations.is_empty() {
            return true;
        }
        rewrite
            .output
            .push_str(&rewrite.source[rewrite.consumed..start]);
        rewrite.output.extend(pieces.iter().copied());
        rewrite.consumed = start + part.len();
        self.room().is_some() || self.refuse_growth()
    }

    /// How many more bytes changes may add; `None` past the limit.
    pub(super) fn room(&self) -> Option<usize> {
        let rewrite = &self.rewrite;
        (rewrite.limit).checked_sub(rewrite.output.len() + rewrite.source.len() - rewrite.consumed)
    }

    /// Always `false`.
    pub(super) fn refuse_growth(&mut self) -> bool {
        self.rewrite.is_over_limit = true;
        let limit = self.rewrite.limit;
        self.refuse(Some(&Pointer::ROOT), || {
            format!("grows past {limit} bytes once its defaults are filled in; send fewer items")
        })
    }

    /// Records a violation, unless a branch is only being tried. Always `false`.
    #[cold]
    pub(super) fn refuse(&mut self, at: At<'_>, message: impl FnOnce() -> String) -> bool {
        if let Some(pointer) = at
            && self.violations.len() < MAX_VIOLATIONS
        {
            self.violations
                .push(Violation::new(pointer.render(), message()));
        }
        false
    }

    /// Whether a walk that has found a fault has nothing more to do.
    pub(super) fn is_done(&self, at: At<'_>) -> bool {
        at.is_none() || self.violations.len() >= MAX_VIOLATIONS || self.rewrite.is_over_limit
    }

    /// Checks a size against its least and its most. `units` is the singular and the plural.
    #[inline]
    pub(super) fn check_size(
        &mut self,
        size: usize,
        bounds: SizeBounds,
        units: [&str; 2],
        at: At<'_>,
    ) -> bool {
        let (relation, bound) = match bounds {
            [Some(minimum), _] if (size as u64) < minimum => ("at least", minimum),
            [_, Some(maximum)] if size as u64 > maximum => ("at most", maximum),
            _ => return true,
        };
        self.refuse(at, || {
            let count = crate::words::count(bound, units[0], units[1]);
            format!("must have {relation} {count}")
        })
    }
}

/// The least and the most characters, items or properties.
pub(super) type SizeBounds = [Option<u64>; 2];

pub(super) fn is_over(size: usize, [_, maximum]: SizeBounds) -> bool {
    maximum.is_some_and(|maximum| size as u64 > maximum)
}
