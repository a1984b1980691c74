//! Makes text from elsewhere safe to show: nothing in it moves a cursor,
//! reorders a line or hides from its reader.

use std::fmt::Write;

/// Controls, line separators, direction overrides and invisible tags.
pub fn is_hidden(character: char) -> bool {
    character.is_control()
        || matches!(
            character,
            '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{e0000}'..='\u{e007f}'
        )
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

/// As [`text`], on one line.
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
    fn json_keeps_its_value() {
        let before = "{\r\n \"a \\\" <\" : [ \"\u{7f}\u{e0041}\\\\\" , 1 ] }";
        let after = super::json(before, &['<']);
        assert_eq!(after, r#"{"a \" \u003c":["\u007f\udb40\udc41\\",1]}"#);
        let value = |text| serde_json::from_str::<serde_json::Value>(text).unwrap();
        assert_eq!(value(&after), value(before));
    }
}
