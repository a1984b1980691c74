//! Splits text into the terms that a query and an operation are compared by.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;

/// English words that say nothing about a tool. Words such as `all`, `off` and `out` are not among
/// them, because two tools may differ in nothing else.
static STOP_WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    "a about also am an and any are as at be been being but by can could did do does for from had \
     has have he her here him his how i if in into is it its just may me might must my of on or our \
     please s shall she should so some such t than that the their them then there these they this \
     those to us was we were what when where which while who whom whose why will with would you your"
        .split(' ')
        .collect()
});

/// Calls `emit` with each term of `text`, in order.
///
/// A word gives its stem, in lower case and without accents. `listUsers` and `list_users` are two
/// words. Text in a script without spaces gives each character and each pair of neighbours.
pub fn for_each_term(text: &str, mut emit: impl FnMut(&str)) {
    let text = without_accents(text);
    for mut rest in text.split(|character: char| !character.is_alphanumeric()) {
        while let Some(first) = rest.chars().next() {
            let is_other_script = |character| is_unspaced(character) != is_unspaced(first);
            let run;
            (run, rest) = rest.split_at(rest.find(is_other_script).unwrap_or(rest.len()));
            match is_unspaced(first) {
                true => emit_characters_and_pairs(run, &mut emit),
                false => emit_words(run, &mut emit),
            }
        }
    }
}

/// The rules are those of English, so a word in another alphabet is left as it is.
pub fn stem(word: &str) -> Cow<'_, str> {
    match word.is_ascii() {
        true => Stemmer::create(Algorithm::English).stem(word),
        false => word.into(),
    }
}

/// Also gives full-width letters and ligatures their ordinary forms.
fn without_accents(text: &str) -> Cow<'_, str> {
    let is_accent = |character: &char| ('\u{300}'..='\u{36f}').contains(character);
    match text.is_ascii() {
        true => text.into(),
        false => (text.nfkd().filter(|character| !is_accent(character)).nfc()).collect(),
    }
}

/// Korean has spaces, but joins endings to its words, so it is split in the same way.
fn is_unspaced(character: char) -> bool {
    matches!(character,
        '\u{e00}'..='\u{fff}' // Thai, Lao and Tibetan
        | '\u{1000}'..='\u{109f}' // Myanmar
        | '\u{1780}'..='\u{17ff}' // Khmer
        | '\u{3005}'..='\u{9fff}' // Kana and Han
        | '\u{ac00}'..='\u{d7af}' // Hangul
        | '\u{20000}'..='\u{3ffff}' // Rarer Han
    )
}

fn emit_characters_and_pairs(run: &str, emit: &mut impl FnMut(&str)) {
    let mut previous = None;
    for (start, character) in run.char_indices() {
        let end = start + character.len_utf8();
        emit(&run[start..end]);
        if let Some(previous) = previous.replace(start) {
            emit(&run[previous..end]);
        }
    }
}

/// A run in mixed case gives its parts and then the whole, so that `github` finds `GitHub`.
fn emit_words(run: &str, emit: &mut impl FnMut(&str)) {
    let mut emit_word = |word: &str| {
        let word = word.to_lowercase();
        if !STOP_WORDS.contains(word.as_str()) {
            emit(&stem(&word));
        }
    };
    let (mut start, mut follows_lowercase) = (0, false);
    for (position, character) in run.char_indices() {
        if follows_lowercase && character.is_uppercase() {
            emit_word(&run[start..position]);
            start = position;
        }
        follows_lowercase = character.is_lowercase();
    }
    if start > 0 {
        emit_word(&run[start..]);
    }
    emit_word(run);
}

#[cfg(test)]
mod tests {
    use super::for_each_term;

    #[test]
    fn text_gives_stems_without_stop_words_case_or_accents() {
        for (text, expected) in [
            ("Lists the user's invoices.", "list user invoic"),
            ("list_users", "list user"),
            ("GitHub", "git hub github"),
            ("Café ＡＰＩ", "cafe api"),
            ("取消订单v2", "取 消 取消 订 消订 单 订单 v2"),
            ("?! \u{301}", ""),
        ] {
            let mut terms = Vec::new();
            for_each_term(text, |term| terms.push(term.to_owned()));
            assert_eq!(terms.join(" "), expected, "{text}");
        }
    }
}
