//! Text from a user's file stays text, in a comment and on a terminal.

/// What YAML forbids, some reader takes for a line break, or a reviewer would not see.
pub fn is_unprintable(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// `text` on one line, for a comment or a terminal.
pub fn printable(text: &str) -> String {
    text.replace(is_unprintable, " ")
}
