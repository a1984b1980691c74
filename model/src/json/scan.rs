//! Finds where values end, in text that serde_json has judged already.
//!
//! Asking serde_json again for each value would double the cost of a call.

/// Whether `text` has a quote, a backslash or a control character. Inside a JSON string, that is an escape.
#[inline]
pub(super) fn has_escape(text: &str) -> bool {
    plain_length(text.as_bytes()) < text.len()
}

/// How many bytes come before the first quote, backslash or control character.
///
/// It looks at eight bytes at a time. Most keys and values end before a vectorised search would pay.
#[inline(always)]
pub(super) fn plain_length(bytes: &[u8]) -> usize {
    const ONES: u64 = u64::MAX / 255;
    // In a byte that is below `bound`, this wraps around and sets the top bit.
    let below = |word: u64, bound: u8| word.wrapping_sub(ONES * u64::from(bound));
    let mut rest = bytes;
    while let Some((word, after)) = rest.split_first_chunk() {
        let word = u64::from_le_bytes(*word);
        // Flipping one bit makes a quote 0x20, just above the control characters.
        let quote_or_control = below(word ^ (ONES * 2), 0x21);
        let backslash = below(word ^ (ONES * u64::from(b'\\')), 1);
        // A byte that is not ASCII had its top bit set already.
        let found = (quote_or_control | backslash) & !word & (ONES << 7);
        if found != 0 {
            return bytes.len() - rest.len() + found.trailing_zeros() as usize / 8;
        }
        rest = after;
    }
    let is_plain = |byte: &&u8| !matches!(byte, b'"' | b'\\' | ..b' ');
    bytes.len() - rest.len() + rest.iter().take_while(is_plain).count()
}

/// The offset after the string that opens at `start`.
#[inline(always)]
pub(super) fn string_end(bytes: &[u8], start: usize) -> Option<usize> {
    let mut offset = start + 1;
    loop {
        offset += plain_length(bytes.get(offset..)?);
        if *bytes.get(offset)? == b'"' {
            return Some(offset + 1);
        }
        offset += 2;
    }
}

/// The offset after the number, boolean or null that `bytes` starts with.
pub(super) fn word_end(bytes: &[u8]) -> Option<usize> {
    (bytes.iter()).position(|byte| matches!(byte, b',' | b']' | b'}' | ..=b' '))
}

/// The offset after the array or object that `bytes` starts with.
pub(super) fn container_end(bytes: &[u8]) -> Option<usize> {
    let (mut offset, mut depth) = (1, 1usize);
    while depth > 0 {
        match bytes.get(offset)? {
            b'"' => offset = string_end(bytes, offset)? - 1,
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth -= 1,
            _ => {}
        }
        offset += 1;
    }
    Some(offset)
}

/// Whether `text` has more than `limit` brackets open at once.
pub fn nests_deeper_than(text: &[u8], limit: usize) -> bool {
    // Counting the opening brackets settles nearly every real request.
    if text.len() <= limit || memchr::memchr2_iter(b'[', b'{', text).nth(limit).is_none() {
        return false;
    }
    let mut depth = 0usize;
    let mut in_string = false;
    let mut bytes = text.iter();
    while let Some(byte) = bytes.next() {
        match (in_string, byte) {
            (true, b'\\') => drop(bytes.next()),
            (_, b'"') => in_string = !in_string,
            (false, b'[' | b'{') if depth == limit => return true,
            (false, b'[' | b'{') => depth += 1,
            (false, b']' | b'}') => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    false
}

/// Takes the next value and the separator after it; `None` at a closing bracket.
///
/// `known_length` is asked for the length of an array or object before it is searched for.
#[inline(always)]
pub(super) fn take_value<'a>(
    rest: &mut &'a str,
    known_length: impl FnOnce(&str) -> Option<usize>,
) -> Option<&'a str> {
    let text = rest.trim_ascii_start();
    let bytes = text.as_bytes();
    let length = match bytes.first()? {
        b']' | b'}' => return None,
        b'"' => string_end(bytes, 0)?,
        b'[' | b'{' => known_length(text).or_else(|| container_end(bytes))?,
        _ => word_end(bytes)?,
    };
    let (value, after) = text.split_at_checked(length)?;
    *rest = after.trim_ascii_start().get(1..).unwrap_or_default();
    Some(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_text_ends_at_the_first_byte_that_needs_an_escape() {
        let needs_escape = |byte: &u8| matches!(byte, b'"' | b'\\' | ..b' ');
        for first in 0..=u8::MAX {
            for second in 0..=u8::MAX {
                let bytes = [b'a', first, second, b'a', b'a', b'a', b'a', b'a', b'"'];
                let expected = bytes.iter().position(needs_escape);
                assert_eq!(Some(plain_length(&bytes)), expected, "{bytes:?}");
            }
        }
    }
}
