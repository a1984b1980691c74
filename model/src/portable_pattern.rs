//! Rewrites a pattern into the syntax that every client and provider compiles.
//!
//! JavaScript validators compile a `pattern` with the `u` flag, which forbids needless escapes such
//! as `\:`. Python's `re`, and providers that check schemas as it does, lack `\p{…}`, `\u{…}` and
//! JavaScript's named groups. With one such pattern, a whole list of tools is refused.

use std::fmt::Write;

/// The characters that the `u` flag lets a backslash escape. Inside a class, `-` is one too.
const SYNTAX: &str = r"^$\.*+?()[]{}|/";

/// A pattern with the meaning of `source`, which is valid ECMA-262. `None` if the shared syntax has none.
pub fn portable(source: &str) -> Option<String> {
    let (mut out, mut rest, mut in_class) = (String::new(), source, false);
    while let Some(character) = take(&mut rest) {
        match character {
            '\\' => write_escape(&mut rest, in_class, &mut out)?,
            '[' if !in_class => {
                // Python reads the `]` of `[]` and `[^]` as a member.
                if rest.starts_with(']') || rest.starts_with("^]") {
                    return None;
                }
                in_class = true;
                out.push('[');
            }
            ']' => {
                in_class = false;
                out.push(']');
            }
            '(' if !in_class && rest.starts_with('?') && !rest.starts_with("?:") => {
                // Nothing refers to a group's name. What else starts so is a flag, which older JavaScript lacks.
                (_, rest) = rest.strip_prefix("?<")?.split_once('>')?;
                out.push('(');
            }
            other => out.push(other),
        }
    }
    Some(out)
}

fn take(rest: &mut &str) -> Option<char> {
    let character = rest.chars().next()?;
    *rest = &rest[character.len_utf8()..];
    Some(character)
}

/// Writes the escape whose backslash has just been read.
fn write_escape(rest: &mut &str, in_class: bool, out: &mut String) -> Option<()> {
    let code = match take(rest)? {
        'p' | 'P' => return None,
        'c' => u32::from(take(rest)?) % 32,
        'u' if rest.starts_with('{') => {
            let digits;
            (digits, *rest) = rest[1..].split_once('}')?;
            u32::from_str_radix(digits, 16).ok()?
        }
        kept if kept.is_alphanumeric() || SYNTAX.contains(kept) || in_class && kept == '-' => {
            out.extend(['\\', kept]);
            return Some(());
        }
        // Doubled in a class, these are operators to some engines.
        operator @ ('&' | '~') if in_class => operator.into(),
        literal => {
            out.push(literal);
            return Some(());
        }
    };
    match code {
        ..=0xffff => write!(out, "\\u{code:04x}").ok(),
        _ => out.write_char(char::from_u32(code)?).ok(),
    }
}
