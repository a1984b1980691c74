//! Checks that text is JSON while it picks out the members that a reader wants.
//!
//! It exists so that a JSON-RPC message is read, and an answer is shaped, in one pass.
//! It must accept exactly the text that serde_json accepts, which a test checks.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::scan::plain_length;
use super::view::{Json, JsonType};

/// The text is not JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Malformed;

pub struct Parser<'a> {
    text: &'a str,
    offset: usize,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, offset: 0 }
    }

    /// Checks that nothing but space is left.
    pub fn finish(mut self) -> Result<(), Malformed> {
        self.peek().map_or(Ok(()), |_| Err(Malformed))
    }

    /// The type of the next value, if that is well formed.
    #[inline]
    pub fn next_type(&mut self) -> JsonType {
        self.peek();
        Json::assume(&self.text[self.offset..]).json_type()
    }

    /// Reads an array. `read_item` gets each index, and must read that item.
    pub fn array(
        &mut self,
        mut read_item: impl FnMut(usize, &mut Self) -> Result<(), Malformed>,
    ) -> Result<(), Malformed> {
        self.expect(b'[')?;
        if self.accept(b']') {
            return Ok(());
        }
        for index in 0.. {
            read_item(index, self)?;
            if !self.accept(b',') {
                break;
            }
        }
        self.expect(b']')
    }

    /// Reads an object. `read_member` gets each key, and must read that member's value.
    ///
    /// A key with half of a surrogate pair is given as an empty one.
    #[inline]
    pub fn object(
        &mut self,
        mut read_member: impl FnMut(&str, &mut Self) -> Result<(), Malformed>,
    ) -> Result<(), Malformed> {
        self.expect(b'{')?;
        if self.accept(b'}') {
            return Ok(());
        }
        loop {
            let key = self.key()?;
            read_member(&key, self)?;
            if !self.accept(b',') {
                return self.expect(b'}');
            }
        }
    }

    /// Reads a value of any type.
    pub fn value(&mut self) -> Result<Json<'a>, Malformed> {
        let first = self.peek();
        let start = self.offset;
        match first {
            Some(b'[' | b'{') => self.container()?,
            _ => self.scalar()?,
        }
        Ok(Json::assume(&self.text[start..self.offset]))
    }

    #[inline(always)]
    fn scalar(&mut self) -> Result<(), Malformed> {
        match self.rest().first() {
            Some(b'"') => self.string().map(drop),
            Some(b't') => self.word("true"),
            Some(b'f') => self.word("false"),
            Some(b'n') => self.word("null"),
            _ => self.number(),
        }
    }

    /// It keeps its own stack, so no nesting can overflow the thread's.
    #[inline(never)]
    fn container(&mut self) -> Result<(), Malformed> {
        let mut closers = SmallVec::<[u8; 16]>::new();
        loop {
            match self.peek().ok_or(Malformed)? {
                opener @ (b'[' | b'{') => {
                    self.offset += 1;
                    let closer = if opener == b'[' { b']' } else { b'}' };
                    if !self.accept(closer) {
                        closers.push(closer);
                        self.start_child(closer)?;
                        continue;
                    }
                }
                _ => self.scalar()?,
            }
            // A value has ended. Close what ends with it, up to the next comma.
            loop {
                let Some(&closer) = closers.last() else {
                    return Ok(());
                };
                if self.accept(b',') {
                    self.start_child(closer)?;
                    break;
                }
                self.expect(closer)?;
                closers.pop();
            }
        }
    }

    /// In an object, a value comes after its key.
    #[inline(always)]
    fn start_child(&mut self, closer: u8) -> Result<(), Malformed> {
        if closer == b'}' {
            self.string()?;
            self.expect(b':')?;
        }
        Ok(())
    }

    #[inline(always)]
    fn key(&mut self) -> Result<Cow<'a, str>, Malformed> {
        self.peek();
        let start = self.offset;
        let key = match self.string()? {
            Escapes::None => self.text[start + 1..self.offset - 1].into(),
            Escapes::Some => {
                (Json::assume(&self.text[start..self.offset]).as_str()).unwrap_or_default()
            }
        };
        self.expect(b':')?;
        Ok(key)
    }

    #[inline(always)]
    fn string(&mut self) -> Result<Escapes, Malformed> {
        self.expect(b'"')?;
        let mut escapes = Escapes::None;
        loop {
            self.offset += plain_length(self.rest());
            self.offset += match self.rest() {
                [b'"', ..] => break,
                [
                    b'\\',
                    b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't',
                    ..,
                ] => 2,
                [b'\\', b'u', digits @ ..]
                    if digits
                        .first_chunk::<4>()
                        .is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit)) =>
                {
                    6
                }
                _ => return Err(Malformed),
            };
            escapes = Escapes::Some;
        }
        self.offset += 1;
        Ok(escapes)
    }

    #[inline(never)]
    fn number(&mut self) -> Result<(), Malformed> {
        self.step_over(b"-");
        if !self.step_over(b"0") {
            self.digits()?;
        }
        if self.step_over(b".") {
            self.digits()?;
        }
        if self.step_over(b"eE") {
            self.step_over(b"+-");
            self.digits()?;
        }
        Ok(())
    }

    fn digits(&mut self) -> Result<(), Malformed> {
        let count = self
            .rest()
            .iter()
            .take_while(|byte| byte.is_ascii_digit())
            .count();
        self.offset += count;
        if count == 0 { Err(Malformed) } else { Ok(()) }
    }

    #[inline]
    fn word(&mut self, word: &str) -> Result<(), Malformed> {
        self.rest().strip_prefix(word.as_bytes()).ok_or(Malformed)?;
        self.offset += word.len();
        Ok(())
    }

    #[inline(always)]
    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.offset..]
    }

    /// Steps over the very next byte, if it is one of `choices`.
    #[inline(always)]
    fn step_over(&mut self, choices: &[u8]) -> bool {
        let is_next =
            (self.rest().first()).is_some_and(|byte| choices.iter().any(|choice| choice == byte));
        self.offset += usize::from(is_next);
        is_next
    }

    /// Skips space, and gives the next byte.
    #[inline(always)]
    fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.text.as_bytes().get(self.offset)? {
                b' ' | b'\t' | b'\n' | b'\r' => self.offset += 1,
                byte => return Some(byte),
            }
        }
    }

    /// Skips space, and then `byte` if it comes next.
    #[inline(always)]
    fn accept(&mut self, byte: u8) -> bool {
        let is_next =
            self.text.as_bytes().get(self.offset) == Some(&byte) || self.peek() == Some(byte);
        self.offset += usize::from(is_next);
        is_next
    }

    #[inline(always)]
    fn expect(&mut self, byte: u8) -> Result<(), Malformed> {
        if self.accept(byte) {
            Ok(())
        } else {
            Err(Malformed)
        }
    }
}

#[derive(Clone, Copy)]
enum Escapes {
    None,
    Some,
}
