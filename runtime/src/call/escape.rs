//! Text as a JSON string, at once or piece by piece.

use axum::body::Bytes;

/// The escaper reserves six times its input, so a large text goes in pieces.
const CHUNK: usize = 8 << 10;

/// About how much room [`write_string`] needs, with the worst case of the piece in hand.
pub(super) fn room_for(text: &str) -> usize {
    text.len() + text.len() / 4 + 6 * text.len().min(CHUNK)
}

fn first_chunk(text: &str) -> &str {
    &text[..text.floor_char_boundary(CHUNK)]
}

pub(super) fn write_string(text: &str, out: &mut Vec<u8>) {
    let first = first_chunk(text);
    json_escape_simd::escape_into(first, out);
    let mut rest = &text[first.len()..];
    while !rest.is_empty() {
        let chunk = first_chunk(rest);
        rest = &rest[chunk.len()..];
        // Each piece comes in quotes; the two between pieces go.
        out.pop();
        let seam = out.len();
        json_escape_simd::escape_into(chunk, out);
        out.remove(seam);
    }
}

/// What stands between the string's quotes, escaped only as it is asked for.
pub(crate) fn escaped_pieces(text: String) -> impl Iterator<Item = Bytes> {
    let (mut done, mut quoted) = (0, Vec::new());
    std::iter::from_fn(move || {
        let chunk = Some(first_chunk(&text[done..])).filter(|chunk| !chunk.is_empty())?;
        done += chunk.len();
        quoted.clear();
        json_escape_simd::escape_into(chunk, &mut quoted);
        Some(Bytes::copy_from_slice(&quoted[1..quoted.len() - 1]))
    })
}
