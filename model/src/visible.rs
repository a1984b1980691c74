//! Makes text from elsewhere safe to show: nothing in it moves a cursor,
//! reorders a line or hides from its reader.

use std::fmt::Write;
use std::sync::LazyLock;

use regex_syntax::hir::{Class, ClassUnicode, HirKind};

/// Unicode counts U+2800 as a symbol, though every font draws nothing for it.
const HIDDEN: &str = r"[\p{Control}\p{Format}\p{Line_Separator}\p{Paragraph_Separator}\p{Default_Ignorable_Code_Point}\p{Noncharacter_Code_Point}\u{2800}]";

/// Whether a character is drawn as nothing, or changes how its neighbours are drawn.
pub fn is_hidden(character: char) -> bool {
    static CLASS: LazyLock<ClassUnicode> =
        LazyLock::new(
            || match regex_syntax::parse(HIDDEN).map(|tree| tree.into_kind()) {
                Ok(HirKind::Class(Class::Unicode(class))) => class,
                _ => unreachable!("the constant is a class of characters"),
            },
        );
    if character.is_ascii() {
        return character.is_ascii_control();
    }
    let ranges = CLASS.ranges();
    let next = ranges.get(ranges.partition_point(|range| range.end() < character));
    next.is_some_and(|range| range.start() <= character)
}

/// Appends `character` as JSON's `\uXXXX`.
pub fn push_escape(out: &mut String, character: char) {
    for unit in character.encode_utf16(&mut [0; 2]) {
        let _ = write!(out, "\\u{unit:04x}");
    }
}

/// `text` with hidden characters escaped, except for line breaks and tabs.
pub fn text(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for character in text.replace("\r\n", "\n").chars() {
        if is_hidden(character) && !matches!(character, '\n' | '\t') {
            push_escape(&mut out, character);
        } else {
            out.push(character);
        }
    }
    out
}

/// As [`text`], with a space for each line break and tab.
pub fn inline(words: &str) -> String {
    text(words).replace(['\n', '\t'], " ")
}

/// As [`inline`], with one space between words.
pub fn line(words: &str) -> String {
    text(&words.split_ascii_whitespace().collect::<Vec<_>>().join(" "))
}

/// Well-formed JSON with the same value, on one line, in which the hidden
/// characters and those of `also` are escaped.
pub fn json(json: &str, also: &[char]) -> String {
    let mut out = String::with_capacity(json.len());
    let mut characters = json.chars();
    let mut in_string = false;
    while let Some(character) = characters.next() {
        match character {
            '\\' => out.extend([Some('\\'), characters.next()].into_iter().flatten()),
            '"' => {
                in_string = !in_string;
                out.push('"');
            }
            _ if !in_string && character.is_ascii_whitespace() => {}
            _ if is_hidden(character) || also.contains(&character) => {
                push_escape(&mut out, character);
            }
            _ => out.push(character),
        }
    }
    out
}

#[cfg(test)]
mod tests {
    #[test]
    fn text_keeps_its_lines_and_loses_its_controls() {
        assert_eq!(
            super::text("a\r\n\tb\r\x1b[2J\u{9b}\u{202e}é"),
            "a\n\tb\\u000d\\u001b[2J\\u009b\\u202eé"
        );
    }

    #[test]
    fn what_is_drawn_as_nothing_is_hidden() {
        let hidden = "\u{e0041}\u{200b}\u{feff}\u{ad}\u{3164}\u{2800}\u{fe0f}\u{ffff}\u{85}";
        assert!(hidden.chars().all(super::is_hidden));
        assert!(!"a é\u{301}漢😀\u{a0}".chars().any(super::is_hidden));
    }

    #[test]
    fn json_keeps_its_value() {
        let before = "{\r\n \"a \\\" <\" : [ \"\u{7f}\u{e0041}\\\\\" , 1 ] }";
        let after = super::json(before, &['<']);
        assert_eq!(after, r#"{"a \" \u003c":["\u007f\udb40\udc41\\",1]}"#);
        let value = |text| serde_json::from_str::<serde_json::Value>(text).unwrap();
        assert_eq!(value(&after), value(before));
    }
}
