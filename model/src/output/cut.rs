//! Cuts a result down to its budget, and keeps JSON valid.

use std::ops::Range;

use serde::Serialize;

use crate::json::{Json, Outline};
use crate::words;

/// The most arrays and texts that are cut in one result. Each costs a pass over it.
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

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    Items,
    Characters,
}

/// Makes `text` at most `budget` bytes long. `None` if no cut of arrays and texts could, as for an object with very many members.
pub fn cut_to(text: &mut String, budget: usize) -> Option<Vec<Cut>> {
    if Json::parse(text).is_err() {
        let of = text.chars().count();
        text.truncate(text.floor_char_boundary(budget));
        let shown = text.chars().count();
        return Some(vec![Cut {
            pointer: String::new(),
            shown,
            of,
            unit: Unit::Characters,
        }]);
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
            spare_items_bytes,
            string,
        } = Longest::find(text);
        if spare_items_bytes.max(string.len().saturating_sub(2)) * cuts_left < excess {
            return None;
        }
        // An array keeps at least one item. If that frees far less than a long text holds, or would
        // use up the cuts that are left, the text is cut.
        let enough = (string.len() / 4).max(excess.div_ceil(cuts_left));
        let (place, (removed, mut cut)) =
            if spare_items_bytes >= enough.min(excess).min(string.len()).max(1) {
                (array.start, cut_array(&text[array], excess))
            } else {
                (string.start, cut_string(&text[string], excess)?)
            };
        cut.pointer = pointer_to(Json::assume(text), place);
        text.drain(place + removed.start..place + removed.end);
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

#[derive(Default)]
struct Longest {
    /// The array with the most bytes after its first item.
    array: Range<usize>,
    spare_items_bytes: usize,
    /// The longest string that is a value, with its quotes.
    string: Range<usize>,
}

impl Longest {
    fn find(text: &str) -> Self {
        let mut longest = Self::default();
        // For each open array or object: its start, and where its first child ends.
        let mut open: Vec<(usize, Option<usize>)> = Vec::new();
        for token in Json::assume(text).tokens() {
            let start = offset_in(text, token);
            let end = start + token.len();
            match token {
                "[" | "{" => {
                    open.push((start, None));
                    continue;
                }
                "]" | "}" => {
                    if let Some((opened, Some(first_end))) = open.pop()
                        && token == "]"
                        && text[first_end..start].trim_ascii_start().starts_with(',')
                        && start - first_end > longest.spare_items_bytes
                    {
                        (longest.array, longest.spare_items_bytes) =
                            (opened..end, start - first_end);
                    }
                }
                _ if token.len() > longest.string.len()
                    && token.starts_with('"')
                    && !text[end..].trim_ascii_start().starts_with(':') =>
                {
                    longest.string = start..end;
                }
                _ => {}
            }
            if let Some((_, first_end)) = open.last_mut() {
                first_end.get_or_insert(end);
            }
        }
        longest
    }
}

fn offset_in(text: &str, part: &str) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}

/// The bytes of `array` to remove, so that as many items stay as can.
fn cut_array(array: &str, excess: usize) -> (Range<usize>, Cut) {
    let closer = array.len() - 1;
    let (mut kept_end, mut shown, mut of) = (closer, 0, 0);
    for item in Json::assume(array).items() {
        let end = offset_in(array, item.text()) + item.text().len();
        of += 1;
        if shown == 0 || end + excess <= closer {
            (kept_end, shown) = (end, of);
        }
    }
    (
        kept_end..closer,
        Cut {
            pointer: String::new(),
            shown,
            of,
            unit: Unit::Items,
        },
    )
}

/// The bytes of the JSON string `quoted` to remove, so that it ends after a whole character.
fn cut_string(quoted: &str, excess: usize) -> Option<(Range<usize>, Cut)> {
    let closer = quoted.len() - 1;
    let characters_before = |end: usize| {
        let kept = format!("{}\"", quoted.get(..end)?);
        Json::assume(&kept)
            .as_str()
            .map(|text| text.chars().count())
    };
    let most = closer.saturating_sub(excess).max(1);
    // The longest escape, a surrogate pair, has twelve bytes.
    let (end, shown) = (most.saturating_sub(12).max(1)..=most)
        .rev()
        .find_map(|end| Some((end, characters_before(end)?)))?;
    let of = characters_before(closer).unwrap_or(closer - 1);
    Some((
        end..closer,
        Cut {
            pointer: String::new(),
            shown,
            of,
            unit: Unit::Characters,
        },
    ))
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
