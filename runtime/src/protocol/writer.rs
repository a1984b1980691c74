//! Writes a JSON message straight into the body that carries it.
//!
//! serde_json would need the whole message in one buffer. This writer shares a cached tool list
//! without copying it, and escapes a long text only as the client reads it.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::pin::Pin;
use std::task::{Context, Poll};

use axum::body::{Body, Bytes};
use http_body::{Frame, SizeHint};

/// Past this much text in a message, a second buffer for it costs more than sending it in pieces.
const LONG_TEXT: usize = 128 << 10;

/// The escaper reserves six times its input, so it gets a long text in chunks of this size.
const CHUNK: usize = 8 << 10;

pub(crate) struct Writer {
    /// What comes before `buffer`.
    pieces: VecDeque<Piece>,
    buffer: Vec<u8>,
    needs_comma: bool,
    text_bytes: usize,
}

enum Piece {
    Ready(Bytes),
    /// The inside of a JSON string, of which `sent` bytes have been escaped and sent.
    Text {
        text: String,
        sent: usize,
    },
}

impl Writer {
    /// `text_bytes` is how much text the message will hold, which decides the buffer's size.
    pub fn for_text(text_bytes: usize) -> Self {
        let eager = if text_bytes > LONG_TEXT {
            0
        } else {
            text_bytes
        };
        Self {
            pieces: VecDeque::new(),
            buffer: Vec::with_capacity(384 + eager + 6 * eager.min(CHUNK)),
            needs_comma: false,
            text_bytes: 0,
        }
    }

    #[inline]
    fn start_value(&mut self) {
        if std::mem::replace(&mut self.needs_comma, true) {
            self.buffer.push(b',');
        }
    }

    #[inline]
    fn enclosed(&mut self, [open, close]: [u8; 2], write: impl FnOnce(&mut Self)) {
        self.start_value();
        self.buffer.push(open);
        self.needs_comma = false;
        write(self);
        self.buffer.push(close);
        self.needs_comma = true;
    }

    #[inline]
    pub fn object(&mut self, members: impl FnOnce(&mut Self)) {
        self.enclosed(*b"{}", members);
    }

    #[inline]
    pub fn array(&mut self, items: impl FnOnce(&mut Self)) {
        self.enclosed(*b"[]", items);
    }

    /// Starts a member. Its value comes next.
    #[inline(always)]
    pub fn key(&mut self, name: &'static str) -> &mut Self {
        self.start_value();
        self.buffer.push(b'"');
        self.buffer.extend_from_slice(name.as_bytes());
        self.buffer.extend_from_slice(b"\":");
        self.needs_comma = false;
        self
    }

    /// A string of toolroute's own, which needs no escaping.
    #[inline]
    pub fn word(&mut self, word: &'static str) {
        self.enclosed(*b"\"\"", |writer| {
            writer.buffer.extend_from_slice(word.as_bytes())
        });
    }

    /// A value that is JSON text already.
    #[inline]
    pub fn json(&mut self, json: &str) {
        self.start_value();
        self.buffer.extend_from_slice(json.as_bytes());
    }

    /// A value that is JSON text already, and is shared, not copied.
    pub fn shared_json(&mut self, json: Bytes) {
        self.start_value();
        self.push_piece(Piece::Ready(json));
    }

    pub fn value(&mut self, value: impl serde::Serialize) {
        self.start_value();
        // Writing to a `Vec` cannot fail, and no value of ours has a key that is not a string.
        let _ = serde_json::to_writer(&mut self.buffer, &value);
    }

    /// A string that may be long.
    pub fn text(&mut self, text: String) {
        self.text_bytes += text.len();
        if self.text_bytes > LONG_TEXT {
            return self.enclosed(*b"\"\"", |writer| {
                writer.push_piece(Piece::Text { text, sent: 0 })
            });
        }
        if text.len() <= CHUNK {
            self.start_value();
            return json_escape_simd::escape_into(&text, &mut self.buffer);
        }
        self.enclosed(*b"\"\"", |writer| {
            let mut sent = 0;
            while let Some(escaped) = escape_next(&text, &mut sent) {
                writer.buffer.extend_from_slice(&escaped);
            }
        });
    }

    fn push_piece(&mut self, piece: Piece) {
        let before = std::mem::take(&mut self.buffer);
        self.pieces.extend([Piece::Ready(before.into()), piece]);
    }

    pub fn into_body(mut self) -> Body {
        if self.pieces.is_empty() {
            return self.buffer.into();
        }
        self.pieces.push_back(Piece::Ready(self.buffer.into()));
        Body::new(Pieces(self.pieces))
    }

    /// The whole message, for a reader in the same process.
    #[cfg(any(test, feature = "rmcp"))]
    pub fn into_bytes(self) -> Vec<u8> {
        let mut pieces = Pieces(self.pieces);
        let mut whole = Vec::new();
        while let Some(bytes) = pieces.next_bytes() {
            whole.extend_from_slice(&bytes);
        }
        whole.extend_from_slice(&self.buffer);
        whole
    }
}

/// The next chunk of `text`, escaped and without quotes; `None` at the end.
fn escape_next(text: &str, sent: &mut usize) -> Option<Bytes> {
    let rest = text.get(*sent..).filter(|rest| !rest.is_empty())?;
    let chunk = &rest[..rest.floor_char_boundary(CHUNK)];
    *sent += chunk.len();
    let mut quoted = Vec::new();
    json_escape_simd::escape_into(chunk, &mut quoted);
    // A copy, so that a chunk which waits to be sent does not hold the escaper's spare room.
    Some(Bytes::copy_from_slice(&quoted[1..quoted.len() - 1]))
}

struct Pieces(VecDeque<Piece>);

impl Pieces {
    fn next_bytes(&mut self) -> Option<Bytes> {
        loop {
            if let Piece::Text { text, sent } = self.0.front_mut()?
                && let Some(escaped) = escape_next(text, sent)
            {
                return Some(escaped);
            }
            if let Piece::Ready(bytes) = self.0.pop_front()? {
                return Some(bytes);
            }
        }
    }
}

impl http_body::Body for Pieces {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        _: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        Poll::Ready(self.next_bytes().map(|bytes| Ok(Frame::data(bytes))))
    }

    fn is_end_stream(&self) -> bool {
        self.0.is_empty()
    }

    /// The length of a text is not known until it is escaped.
    fn size_hint(&self) -> SizeHint {
        let lengths = self.0.iter().map(|piece| match piece {
            Piece::Ready(bytes) => Some(bytes.len() as u64),
            Piece::Text { .. } => None,
        });
        lengths
            .sum::<Option<u64>>()
            .map_or_else(SizeHint::new, SizeHint::with_exact)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn a_text_of_any_length_reads_back_whole() {
        for repeats in [0, 1, CHUNK / 3, LONG_TEXT] {
            let text = "é\"\n".repeat(repeats);
            let mut writer = Writer::for_text(text.len());

            writer.object(|writer| {
                writer.key("texts").array(|writer| {
                    writer.text(text.clone());
                    writer.shared_json("[1]".into());
                    writer.text(text.clone());
                });
                writer.key("end").value(true);
            });

            let read: Value = serde_json::from_slice(&writer.into_bytes()).unwrap();
            assert_eq!(read, json!({ "texts": [text, [1], text], "end": true }));
        }
    }
}
