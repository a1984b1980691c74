//! Cuts a result down to its budget, and keeps JSON valid.

use std::ops::Range;

use serde::Serialize;

use crate::json::{Json, Outline, quote};
use crate::words;

/// The most places that are cut in one result. Each costs a pass over it.
const MAX_CUTS: usize = 32;

/// What was cut at one place.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Cut {
    /// A JSON Pointer. It is empty for the result as a whole.
    pub pointer: String,
    pub shown: usize,
    pub of: usize,
    pub unit: Unit,
}

crate::keyword_enum! {
    pub enum Unit {
        Items = "items",
        Members = "members",
        Characters = "characters",
    }
}

/// What stays of a text that is cut.
#[derive(Clone, Copy, PartialEq)]
pub enum Keep {
    Start,
    /// Its start and its end, around `[…]`. An error's cause may stand at either.
    Ends,
}

const ELISION: &str = " […] ";

/// Makes `text` at most `budget` bytes long. `None` if no cuts could, as for many lists of equal length.
pub fn cut_to(text: &mut String, budget: usize, keep: Keep) -> Option<Vec<Cut>> {
    if Json::parse(text).is_err() {
        let cut;
        (*text, cut) = cut_text(text, budget, keep, char::len_utf8);
        return Some(vec![cut]);
    }
    text.truncate(text.trim_ascii_end().len());
    text.drain(..text.len() - text.trim_ascii_start().len());
    let mut cuts: Vec<Cut> = Vec::new();
    for cuts_left in (1..=MAX_CUTS).rev() {
        let Some(excess) = text.len().checked_sub(budget).filter(|&excess| excess > 0) else {
            break;
        };
        let Longest {
            array,
            object,
            string,
        } = Longest::find(text);
        let in_time = |spare: usize| spare * cuts_left >= excess;
        // An array keeps at least one item. If that frees far less than a long text holds, or would
        // use up the cuts that are left, the text is cut. An object's members may be a cursor or a
        // total, so they go only where they free far more than anything else, as a map's do.
        let enough = (string.1 / 4).max(excess.div_ceil(cuts_left));
        let (place, (kept, mut cut)) = match array.1.max(string.1) {
            other
                if in_time(object.1)
                    && (!in_time(other) || other < excess && other * 8 < object.1) =>
            {
                (object.0.clone(), cut_container(&text[object.0], excess))
            }
            other if !in_time(other) => return None,
            _ if array.1 >= enough.min(excess).min(string.1).max(1) => {
                (array.0.clone(), cut_container(&text[array.0], excess))
            }
            _ => (string.0.clone(), cut_string(&text[string.0], excess, keep)),
        };
        text.replace_range(place.clone(), &kept);
        cut.pointer = pointer_to(Json::assume(text), place.start);
        cuts.retain(|earlier| !is_removed_by(earlier, &cut, Json::assume(&kept)));
        match cuts
            .iter_mut()
            .find(|earlier| earlier.pointer == cut.pointer && earlier.unit == cut.unit)
        {
            Some(earlier) => earlier.shown = cut.shown,
            None => cuts.push(cut),
        }
    }
    // The white space before an array's end may have been enough.
    cuts.retain(|cut| cut.shown < cut.of);
    (text.len() <= budget).then_some(cuts)
}

/// Whether `earlier` lies in a child that `later` removed from a container, of which `kept` is left.
fn is_removed_by(earlier: &Cut, later: &Cut, kept: Json<'_>) -> bool {
    let inner = earlier
        .pointer
        .strip_prefix(&later.pointer)
        .and_then(|rest| rest.strip_prefix('/'));
    let Some(step) = inner.and_then(|rest| rest.split('/').next()) else {
        return false;
    };
    match later.unit {
        Unit::Items => step.parse().is_ok_and(|index: usize| index >= later.shown),
        _ => !kept
            .members()
            .any(|(name, _)| words::pointer_token(&name.as_str().unwrap_or_default()) == step),
    }
}

/// Where the best value of each type to cut is, and how many bytes it can spare.
#[derive(Default)]
struct Longest {
    /// It can spare what follows its first item.
    array: (Range<usize>, usize),
    /// It can spare what follows its first member, beside its largest one.
    object: (Range<usize>, usize),
    string: (Range<usize>, usize),
}

/// An array or an object whose end has not been read yet.
struct Open {
    start: usize,
    first_end: Option<usize>,
    /// The size of its largest value after the first.
    largest: usize,
}

impl Longest {
    fn find(text: &str) -> Self {
        let (mut longest, mut open) = (Self::default(), Vec::<Open>::new());
        for token in Json::assume(text).tokens() {
            let mut value = offset_in(text, token)..offset_in(text, token) + token.len();
            let (best, spare) = match token.as_bytes()[0] {
                b'[' | b'{' => {
                    open.push(Open {
                        start: value.start,
                        first_end: None,
                        largest: 0,
                    });
                    continue;
                }
                b']' | b'}' => {
                    let Some(Open {
                        start,
                        first_end,
                        largest,
                    }) = open.pop()
                    else {
                        continue;
                    };
                    let rest = first_end.map_or("", |first_end| &text[first_end..value.start]);
                    let spare = if rest.trim_ascii_start().starts_with(',') {
                        rest.len()
                    } else {
                        0
                    };
                    value.start = start;
                    match token {
                        "]" => (&mut longest.array, spare),
                        _ => (&mut longest.object, spare.saturating_sub(largest)),
                    }
                }
                b',' | b':' => continue,
                b'"' if text[value.end..].trim_ascii_start().starts_with(':') => continue,
                b'"' => (&mut longest.string, token.len() - 2),
                _ => (&mut longest.string, 0),
            };
            match open.last_mut() {
                Some(Open {
                    first_end: first @ None,
                    ..
                }) => *first = Some(value.end),
                Some(parent) => parent.largest = parent.largest.max(value.len()),
                None => {}
            }
            if spare > best.1 {
                *best = (value, spare);
            }
        }
        longest
    }
}

fn offset_in(text: &str, part: &str) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}

/// An array or an object with as many of its first children as can stay, and at least one.
fn cut_container(container: &str, excess: usize) -> (String, Cut) {
    let (json, closer) = (Json::assume(container), container.len() - 1);
    let (mut kept_end, mut shown, mut of) = (closer, 0, 0);
    for child in json.items().chain(json.members().map(|(_, value)| value)) {
        let end = offset_in(container, child.text()) + child.text().len();
        of += 1;
        if shown == 0 || end + excess <= closer {
            (kept_end, shown) = (end, of);
        }
    }
    let unit = if container.starts_with('[') {
        Unit::Items
    } else {
        Unit::Members
    };
    (
        [&container[..kept_end], &container[closer..]].concat(),
        Cut {
            pointer: String::new(),
            shown,
            of,
            unit,
        },
    )
}

fn cut_string(quoted: &str, excess: usize, keep: Keep) -> (String, Cut) {
    let content = Json::assume(quoted).as_str().unwrap_or(quoted.into());
    let escaped_size = |character| match character {
        '"' | '\\' | '\n' | '\r' | '\t' => 2,
        ..' ' => 6,
        _ => character.len_utf8(),
    };
    let (kept, cut) = cut_text(
        &content,
        (quoted.len() - 2).saturating_sub(excess),
        keep,
        escaped_size,
    );
    (quote(&kept), cut)
}

/// What stays of `text` in `room` bytes, if each character takes `size` of them.
fn cut_text(text: &str, room: usize, keep: Keep, size: fn(char) -> usize) -> (String, Cut) {
    let fitting = |characters: &mut dyn Iterator<Item = char>, mut room: usize| -> usize {
        let fits = |character: &char| {
            room.checked_sub(size(*character))
                .map(|left| room = left)
                .is_some()
        };
        characters.take_while(fits).map(char::len_utf8).sum()
    };
    let keeps_end = keep == Keep::Ends && room > 2 * ELISION.len();
    let half = room.saturating_sub(ELISION.len()) / 2;
    let (start, rest) = text.split_at(fitting(
        &mut text.chars(),
        if keeps_end { half } else { room },
    ));
    let end =
        &rest[rest.len() - fitting(&mut rest.chars().rev(), if keeps_end { half } else { 0 })..];
    let (shown, of) = (
        start.chars().count() + end.chars().count(),
        text.chars().count(),
    );
    let elision = if keeps_end && shown < of { ELISION } else { "" };
    (
        [start, elision, end].concat(),
        Cut {
            pointer: String::new(),
            shown,
            of,
            unit: Unit::Characters,
        },
    )
}

/// The JSON Pointer of the value that starts at `offset`.
fn pointer_to(root: Json<'_>, offset: usize) -> String {
    let outline = Outline::new(root);
    let holds_it =
        |json: &Json<'_>| offset < offset_in(root.text(), json.text()) + json.text().len();
    let (mut json, mut pointer) = (root, String::new());
    while offset_in(root.text(), json.text()) < offset {
        let member = outline.members(json).find(|(_, value)| holds_it(value));
        let member = member.map(|(key, value)| {
            (
                words::pointer_token(&key.as_str().unwrap_or_default()),
                value,
            )
        });
        let item = || {
            let (index, item) = outline
                .items(json)
                .enumerate()
                .find(|(_, item)| holds_it(item))?;
            Some((index.to_string(), item))
        };
        let Some((step, child)) = member.or_else(item) else {
            break;
        };
        pointer.extend(["/", &step]);
        json = child;
    }
    pointer
}
