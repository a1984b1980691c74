//! Keeps a call's private values out of the texts that the audit shows.
//!
//! The catalog says which arguments are private, but a response, a purpose or
//! a provider's answer can quote them under any name, or in part.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use serde_json::Value;
use toolroute::__private::ledger::error_code;
use toolroute_model::json::{Json, JsonType, nests_deeper_than};
use toolroute_model::mask::MASK;

use crate::record::budget::{MAX_SHOWN_BYTES, MAX_STATEMENT_BYTES, abridge, cut, not_shown};
use crate::record::json::{harmless_name, scalar, string, view};

const MAX_NESTING: usize = 64;
/// A shorter value is hidden only where it stands alone: it occurs by chance,
/// and the places of the masks would give it away.
const MIN_QUOTE: usize = 4;
/// A long value is recognised by its pieces of this length. One starts every
/// 8 bytes, so any quotation of 23 bytes holds a whole piece.
const PIECE: usize = 16;

/// A call's private values, and the names under which they came.
#[derive(Default)]
pub(crate) struct Private {
    values: HashSet<String>,
    names: HashSet<String>,
    /// The call's other values. They stay visible, even where a private value repeats one.
    public: HashSet<String>,
    /// These are hidden even where a public value quotes one.
    credentials: HashSet<String>,
}

impl Private {
    pub(crate) fn add(&mut self, value: &str) {
        if !value.is_empty() {
            self.values.insert(value.to_owned());
        }
    }

    pub(crate) fn add_credential(&mut self, word: &str) {
        self.credentials.insert(word.to_owned());
    }

    /// Adds what `masked` hides of `whole`.
    pub(crate) fn add_masked(&mut self, whole: Json<'_>, masked: Json<'_>) {
        if is_mask(masked) {
            return self.add_all(whole);
        }
        self.public.extend(masked.as_str().map(String::from));
        for (item, masked) in whole.items().zip(masked.items()) {
            self.add_masked(item, masked);
        }
        for ((name, value), (_, masked)) in whole.members().zip(masked.members()) {
            if is_mask(masked) {
                self.names.extend(name.as_str().map(String::from));
            }
            self.add_masked(value, masked);
        }
    }

    /// Adds all of a body that no schema describes.
    pub(crate) fn add_unknown(&mut self, body: &[u8]) {
        match view(body, MAX_NESTING) {
            Some(json) => self.add_all(json),
            None => self.add(&String::from_utf8_lossy(body)),
        }
    }

    /// Takes back the values that `shown` holds.
    pub(crate) fn remove_all(&mut self, shown: Json<'_>) {
        let mut public = Self::default();
        public.add_all(shown);
        self.values.retain(|value| !public.values.contains(value));
    }

    fn add_all(&mut self, json: Json<'_>) {
        match json.as_str() {
            Some(text) => self.add(&text),
            None if json.as_number().is_some() => self.add(json.text()),
            None => {}
        }
        let inner = json.items().chain(json.members().map(|(_, value)| value));
        inner.for_each(|value| self.add_all(value));
    }

    /// Whether the search for quotations is long enough to hold up the other tasks of a thread.
    pub(crate) fn is_large(&self) -> bool {
        let size = |values: &HashSet<String>| values.iter().map(String::len).sum::<usize>();
        !self.values.is_empty() && size(&self.values) + size(&self.public) > MAX_SHOWN_BYTES
    }

    pub(crate) fn scrubber(&self) -> Scrubber<'_> {
        Scrubber {
            private: self,
            values: Pieces::of(&self.values),
            credentials: Pieces::of(&self.credentials),
            public: OnceCell::new(),
        }
    }
}

fn is_mask(json: Json<'_>) -> bool {
    json.json_type() == JsonType::String && json.as_str().is_some_and(|text| text == MASK)
}

/// Finds quotations of some values.
struct Pieces<'a> {
    /// Each piece's value, and its place there.
    pieces: HashMap<&'a [u8], (&'a [u8], usize)>,
    lengths: BTreeSet<usize>,
}

impl<'a> Pieces<'a> {
    fn of(values: &'a HashSet<String>) -> Self {
        let mut pieces = HashMap::new();
        for value in values.iter().map(String::as_bytes) {
            if value.len() >= MIN_QUOTE {
                let length = value.len().min(PIECE);
                for start in (0..=value.len() - length).step_by(PIECE / 2) {
                    pieces
                        .entry(&value[start..start + length])
                        .or_insert((value, start));
                }
            }
        }
        let lengths = pieces.keys().map(|piece| piece.len()).collect();
        Self { pieces, lengths }
    }

    /// They are in order, and do not overlap.
    fn quotes(&self, text: &str) -> Vec<Range<usize>> {
        let (mut quotes, mut done, mut at) = (Vec::new(), 0, 0);
        while at < text.len() {
            let Some(quote) = self.quote_at(text.as_bytes(), at, done) else {
                at += 1;
                continue;
            };
            done = text.ceil_char_boundary(quote.end);
            quotes.push(text.floor_char_boundary(quote.start)..done);
            at = done;
        }
        quotes
    }

    /// The quotation around a piece that starts at `at`, no earlier than `floor`.
    fn quote_at(&self, text: &[u8], at: usize, floor: usize) -> Option<Range<usize>> {
        let find = |length: &usize| self.pieces.get(text.get(at..at + length)?);
        let &(value, start) = self.lengths.iter().rev().find_map(find)?;
        let before = text[floor..at]
            .iter()
            .rev()
            .zip(value[..start].iter().rev());
        let after = text[at..].iter().zip(&value[start..]);
        let same = |(ours, theirs): &(&u8, &u8)| ours == theirs;
        Some(at - before.take_while(same).count()..at + after.take_while(same).count())
    }
}

pub(crate) struct Scrubber<'a> {
    private: &'a Private,
    values: Pieces<'a>,
    credentials: Pieces<'a>,
    public: OnceCell<Pieces<'a>>,
}

impl Scrubber<'_> {
    pub(crate) fn text(&self, text: &str) -> String {
        let mut hidden = self.private_parts(text);
        hidden.extend(self.credentials.quotes(text));
        hidden.sort_by_key(|part| part.start);
        let (mut shown, mut done) = (String::new(), 0);
        for part in hidden {
            if part.start > done || shown.is_empty() {
                shown.push_str(&text[done..part.start]);
                shown.push_str(MASK);
            }
            done = part.end.max(done);
        }
        shown + &text[done..]
    }

    /// The quotations of private values, without what also quotes a public one.
    fn private_parts(&self, text: &str) -> Vec<Range<usize>> {
        let quotes = match text {
            _ if self.private.public.contains(text) => return Vec::new(),
            _ if self.private.values.contains(text) => std::iter::once(0..text.len()).collect(),
            _ => self.values.quotes(text),
        };
        if quotes.is_empty() {
            return quotes;
        }
        let public = (self.public.get_or_init(|| Pieces::of(&self.private.public))).quotes(text);
        let mut parts = Vec::new();
        for mut quote in quotes {
            let first = public.partition_point(|shown| shown.end <= quote.start);
            for shown in public[first..]
                .iter()
                .take_while(|shown| shown.start < quote.end)
            {
                // A short public value may occur in a private one by chance, and would give that part away.
                if shown.len() >= PIECE || shown.start <= quote.start && quote.end <= shown.end {
                    parts.push(quote.start..shown.start.max(quote.start));
                    quote.start = shown.end.min(quote.end);
                }
            }
            parts.push(quote);
        }
        parts.retain(|part| !text[part.clone()].trim().is_empty());
        parts
    }

    fn value(&self, json: Json<'_>) -> Value {
        let member = |(name, value)| {
            let name = string(name);
            let value = match self.private.names.contains(&name) {
                true => MASK.into(),
                false => self.value(value),
            };
            (harmless_name(self.text(&name)), value)
        };
        match json.json_type() {
            JsonType::String => self.text(&string(json)).into(),
            JsonType::Array => json.items().map(|item| self.value(item)).collect(),
            JsonType::Object => Value::Object(json.members().map(member).collect()),
            _ => {
                let value = scalar(json);
                let is_private = |text: &str| self.private.values.contains(text);
                match value.is_number() && is_private(&value.to_string()) || is_private(json.text())
                {
                    true => MASK.into(),
                    false => value,
                }
            }
        }
    }

    /// A body as the audit shows it: JSON, text, or a note in its place.
    pub(crate) fn body(&self, body: &[u8]) -> Value {
        if body.len() > MAX_SHOWN_BYTES || nests_deeper_than(body, MAX_NESTING) {
            return not_shown(body.len());
        }
        let shown = match (view(body, MAX_NESTING), str::from_utf8(body)) {
            (Some(json), _) => self.value(json),
            (_, Ok(text)) => self.text(text).into(),
            _ => not_shown(body.len()),
        };
        abridge(shown, MAX_SHOWN_BYTES)
    }

    /// A purpose, a label or a reference as the audit shows it.
    pub(crate) fn statement(&self, text: &str) -> String {
        // The last cut comes after masking, so that no quotation is cut too short to be recognised.
        let start = &text[..text.floor_char_boundary(2 * MAX_STATEMENT_BYTES)];
        cut(self.text(start), MAX_STATEMENT_BYTES)
    }

    /// The code of an error's body, unless it quotes a private value.
    pub(crate) fn error_code(&self, body: &[u8]) -> Option<String> {
        error_code(body).filter(|code| self.text(code) == *code)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_body_is_stored_in_a_form_that_reads_back() {
        let private = Private::default();
        for body in [
            r#"{"$serde_json::private::RawValue":"{\"$serde_json::private::RawValue\":1}"}"#,
            r#"{"z":1,"$serde_json::private::RawValue":"}"}"#,
            r#"{"\u0024serde_json::private::RawValue":"}"}"#,
            r#"{"z":1e999,"\ud800":[true,null,-2.5]}"#,
        ] {
            let shown = private.scrubber().body(body.as_bytes());

            assert_eq!(shown.to_string().parse::<Value>().unwrap(), shown);
        }
        assert_eq!(private.scrubber().body(br#"{"z":1e999}"#)["z"], "1e999");
    }

    #[test]
    fn a_short_public_value_gives_away_no_part_of_a_private_one() {
        let mut private = Private::default();
        let (whole, masked) = (
            r#"["4471-2290","2290","2290"]"#,
            r#"["[private]","2290","[private]"]"#,
        );
        private.add_masked(Json::assume(whole), Json::assume(masked));

        assert_eq!(
            private.scrubber().text("Room 2290 has 4471-2290"),
            "Room 2290 has [private]"
        );
    }

    #[test]
    fn no_quotation_of_23_bytes_survives() {
        let mut random = fastrand::Rng::with_seed(6);
        let mut letters = |alphabet: &str, most| -> Vec<char> {
            let alphabet: Vec<char> = alphabet.chars().collect();
            (0..random.usize(..most))
                .map(|_| alphabet[random.usize(..alphabet.len())])
                .collect()
        };
        for _ in 0..2000 {
            let secret = letters("abcdéè€😀", 90);
            let (skip, keep) = (letters("x", 30).len(), letters("x", 90).len());
            let quote: String = secret.iter().skip(skip).take(keep).collect();
            let secret = String::from_iter(secret);
            let (before, after) = (
                String::from_iter(letters("xyê₭", 9)),
                String::from_iter(letters("xyê₭", 9)),
            );
            let mut private = Private::default();
            private.add(&secret);

            let shown = private.scrubber().text(&format!("{before}{quote}{after}"));

            if quote.len() >= 23 || quote == secret && quote.len() >= MIN_QUOTE {
                assert!(
                    shown.contains(MASK) && !shown.contains(&quote),
                    "{quote} in {shown}"
                );
            }
            assert_eq!(private.scrubber().text(&before), before);
        }
    }
}
